"""Stored worksheets.

A worksheet's request, with its word lists, has a record of its own, so an edit does not copy it.
"""

import secrets
from collections.abc import Callable
from typing import Any

from google.protobuf.json_format import MessageToDict, ParseDict

from treegraft.v1 import exercises_pb2 as pb
from treegraft_generator.exercises.kinds import INSTRUCTIONS
from treegraft_shared.calls import Call
from treegraft_shared.errors import AlreadyExists, InvalidArgument, NotFound
from treegraft_shared.records import Data, Record

KIND, _REQUESTS = "worksheets", "worksheet-requests"
MAX_TITLE_CHARACTERS = 200


def earlier(call: Call, name: str, request_id: str) -> pb.Worksheet | None:
    """The worksheet that a first try of this request made. Any other of that name is an error."""
    record = call.records(KIND).read(name)
    if record.data is not None:
        _check_is_retry(name, record.data, request_id)
        return from_record(record)
    return None


def create(call: Call, worksheet: pb.Worksheet, request: pb.CreateWorksheetRequest) -> pb.Worksheet:
    key = secrets.token_hex(12)

    def first(data: Data | None) -> Data:
        if data is not None:
            _check_is_retry(worksheet.name, data, request.request_id)
            return data
        call.records(_REQUESTS).change(key, lambda _: MessageToDict(request))
        stored = MessageToDict(worksheet)
        return {"worksheet": stored, "request": key, "request_id": request.request_id, "seen": []}

    return from_record(call.records(KIND).change(worksheet.name, first))


def load(call: Call, name: str) -> pb.Worksheet:
    return from_record(call.records(KIND).read(name))


def from_record(record: Record) -> pb.Worksheet:
    worksheet = _parsed(record.name, record.data)
    worksheet.etag = record.etag
    return worksheet


def request_of(call: Call, name: str) -> pb.CreateWorksheetRequest:
    data = _present(name, call.records(KIND).read(name).data)
    stored = _present(name, call.records(_REQUESTS).read(data["request"]).data)
    return ParseDict(stored, pb.CreateWorksheetRequest())


def change(
    call: Call, name: str, etag: str, edit: Callable[[pb.Worksheet, list[str]], None]
) -> pb.Worksheet:
    """Store what `edit` does to a worksheet, and to the list of sentences taken off it."""

    def changed(data: Data | None) -> Data:
        worksheet, seen = _parsed(name, data), list(_present(name, data)["seen"])
        edit(worksheet, seen)
        return _present(name, data) | {"worksheet": MessageToDict(worksheet), "seen": seen}

    return from_record(call.records(KIND).change(name, changed, etag=etag))


def delete(call: Call, name: str, etag: str) -> None:
    data = _present(name, call.records(KIND).read(name).data)
    call.records(KIND).delete(name, etag=etag)
    call.records(_REQUESTS).erase(data["request"])


def locate(worksheet: pb.Worksheet, item_id: str) -> tuple[pb.Sheet, int]:
    """An item's sheet, and its place there."""
    for sheet in worksheet.sheets:
        for place, item in enumerate(sheet.items):
            if item.id == item_id:
                return sheet, place
    raise NotFound(
        f'The worksheet "{worksheet.name}" has no item "{item_id[:40]}". Read it again.',
        "NO_ITEM",
    )


def item_of(worksheet: pb.Worksheet, item_id: str) -> pb.Item:
    sheet, place = locate(worksheet, item_id)
    return sheet.items[place]


def put_instead(worksheet: pb.Worksheet, item_id: str, new: pb.Item | None) -> None:
    """Replace or remove an item. The summary then names a word that has lost its last one."""
    sheet, place = locate(worksheet, item_id)
    word = sheet.items[place].word
    if new:
        sheet.items[place].CopyFrom(new)
        sheet.items.sort(key=lambda item: list(INSTRUCTIONS).index(item.kind))
        return
    del sheet.items[place]
    if word in worksheet.words and not any(item.word == word for item in sheet.items):
        where = f" on sheet {sheet.label}" if sheet.label else ""
        worksheet.notes.append(f'"{word}" has no item{where}: it was rejected.')
        if not any(item.word == word for other in worksheet.sheets for item in other.items):
            worksheet.words.remove(word)
            worksheet.missing_words.append(word)


def default_title(worksheet: pb.Worksheet) -> str:
    words = ", ".join(worksheet.words[:3])[:100] + "…" * (len(worksheet.words) > 3)
    return f"Practice: {words}" if words else "English practice"


def check_title(title: str) -> str:
    if len(title) > MAX_TITLE_CHARACTERS:
        raise InvalidArgument(
            f"The title is longer than {MAX_TITLE_CHARACTERS} characters.", "TITLE_TOO_LONG"
        )
    return " ".join(title.split())


def _check_is_retry(name: str, data: Data, request_id: str) -> None:
    if not request_id or data["request_id"] != request_id:
        raise AlreadyExists(
            f'There is already a worksheet "{name}". Choose another name, or delete that one.',
            "WORKSHEET_EXISTS",
        )


def _parsed(name: str, data: Data | None) -> pb.Worksheet:
    return ParseDict(_present(name, data)["worksheet"], pb.Worksheet())


def _present(name: str, data: Data | None) -> dict[str, Any]:
    if data is None:
        raise NotFound(
            f'There is no worksheet "{name}". See `treegraft worksheet list`.', "NO_WORKSHEET"
        )
    return data
