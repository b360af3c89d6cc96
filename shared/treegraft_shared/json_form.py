"""Messages as JSON, the same on the command line and over HTTP."""

from google.protobuf.json_format import MessageToJson
from google.protobuf.message import Message


def to_json(message: Message, indent: int | None = None) -> str:
    """Fields have the protos' own names, and empty ones are written too."""
    return MessageToJson(
        message,
        preserving_proto_field_name=True,
        always_print_fields_with_no_presence=True,
        ensure_ascii=False,
        indent=indent,
    )
