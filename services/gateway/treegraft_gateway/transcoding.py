"""From the parts of an HTTP request to messages, and from errors to HTTP's terms."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message

from treegraft_gateway.routes import Route
from treegraft_shared.errors import InvalidArgument, TreegraftError
from treegraft_shared.statuses import to_status
from treegraft_shared.uploads import to_chunks

Parameters = Sequence[tuple[str, str]]

# The parameter that names a file sent as the whole body.
FILENAME = "filename"

# As google/rpc/code.proto maps them.
_HTTP_STATUSES = {
    "CANCELLED": 499,
    "INVALID_ARGUMENT": 400,
    "FAILED_PRECONDITION": 400,
    "OUT_OF_RANGE": 400,
    "UNAUTHENTICATED": 401,
    "PERMISSION_DENIED": 403,
    "NOT_FOUND": 404,
    "ALREADY_EXISTS": 409,
    "ABORTED": 409,
    "RESOURCE_EXHAUSTED": 429,
    "UNIMPLEMENTED": 501,
    "UNAVAILABLE": 503,
    "DEADLINE_EXCEEDED": 504,
}


def to_request(route: Route, parameters: Parameters, body: bytes) -> Message:
    """The message that a JSON body and the query's and the path's parameters make together."""
    request: Message = route.method.request()
    try:
        content = json.loads(body) if body.strip() else {}
    except (ValueError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise InvalidArgument(f"The body is not JSON: {cause}.", "BAD_JSON") from None
    # PHP writes an empty object as [].
    if content != [] and not isinstance(content, dict):
        raise InvalidArgument("The body must be a JSON object, in { }.", "BAD_JSON")
    if content:
        _merge(content if route.body in ("", "*") else {route.body: content}, request)
    if parameters:
        _merge(_nested(parameters, request.DESCRIPTOR), request)
    return request


def to_requests(
    route: Route, parameters: Parameters, body: Iterable[bytes], max_bytes: int
) -> Iterator[Message]:
    """A stream of messages, from a body that has one on each line. The first takes `parameters`."""
    pending = bytearray()
    for piece in body:
        *ends, rest = piece.split(b"\n")
        for end in ends:
            line, pending = bytes(pending + end), bytearray()
            if line.strip():
                yield to_request(route, parameters, line)
                parameters = ()
        pending += rest
        if len(pending) > max_bytes:
            raise too_large(max_bytes)
    if pending.strip():
        yield to_request(route, parameters, bytes(pending))


def to_upload(route: Route, parameters: Parameters, body: Iterable[bytes]) -> Iterator[Message]:
    """A stream of messages, from a body that is one file."""
    name = dict(parameters).get(FILENAME)
    if not name:
        raise InvalidArgument(f"Name the file in the address: ?{FILENAME}=essays.csv.", "NO_FILES")
    yield to_request(route, [each for each in parameters if each[0] != FILENAME], b"")
    for chunk in to_chunks([(name, body)]):
        yield route.method.request(**{route.upload_field: chunk})


def too_large(max_bytes: int) -> InvalidArgument:
    return InvalidArgument(
        f"The request is past the limit of {max_bytes >> 20} MiB. Send less in one call.",
        "REQUEST_TOO_LARGE",
    )


def from_error(error: TreegraftError) -> tuple[int, bytes]:
    """The HTTP status and the JSON body, as in AIP-193."""
    code = _HTTP_STATUSES.get(error.code, 500)
    fields = json_format.MessageToDict(to_status(error)) | {"code": code, "status": error.code}
    return code, json.dumps({"error": fields}).encode()


def _merge(content: Any, request: Message) -> None:
    try:
        json_format.ParseDict(content, request)
    except (json_format.ParseError, ValueError, TypeError, AttributeError) as error:
        cause = " ".join(str(error).split()).replace("(except extensions)", "")
        raise InvalidArgument(
            f"The request does not fit the method: {cause}", "BAD_FIELD"
        ) from None


def _nested(parameters: Parameters, descriptor: Any) -> dict[str, Any]:
    """Parameters such as options.l1=es as the JSON of a message."""
    content: dict[str, Any] = {}
    for path, text in parameters:
        holder, inside, field = content, descriptor, None
        for name in path.split("."):
            if field is not None:
                holder = holder.setdefault(field.name, {})
            field = inside and (
                inside.fields_by_name.get(name) or inside.fields_by_camelcase_name.get(name)
            )
            if field is None or (field.message_type and field.is_repeated):
                raise InvalidArgument(f'The method has no parameter "{path[:100]}".', "BAD_FIELD")
            inside = field.message_type
            if not isinstance(holder, dict):
                raise InvalidArgument(f'"{path}" is given twice.', "BAD_FIELD")
        assert field is not None
        truth = {"true": True, "1": True, "false": False, "0": False}
        value = truth.get(text.lower(), text) if field.type == field.TYPE_BOOL else text
        holder[field.name] = [*holder.get(field.name, []), value] if field.is_repeated else value
    return content
