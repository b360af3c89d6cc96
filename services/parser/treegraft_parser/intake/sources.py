"""Telling what each uploaded file is, and opening zips."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO, Literal, NamedTuple, TypeAlias

from treegraft_parser.intake.columns import USUAL_NAMES
from treegraft_shared.tables import column_key
from treegraft_shared.unpacking import (
    ZIP_ERRORS,
    damaged,
    gunzip,
    open_zip,
    read_lines,
    starts_with,
)

Format: TypeAlias = Literal["table", "json", "docx", "conll", "penn", "text"]

_FORMATS: dict[str, Format] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls"), "table"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "json"),
    **dict.fromkeys((".conllu", ".conll", ".conllx", ".conll-u", ".conll-x"), "conll"),
    **dict.fromkeys((".mrg", ".ptb", ".penn", ".tree", ".trees"), "penn"),
    ".docx": "docx",
}
_UNREAD = frozenset(
    """.pdf .doc .odt .ods .rtf .pages .numbers .ppt .pptx .xml .jpg .jpeg .png .gif .heic .mp3 .m4a
    .wav .mp4 .tar .tgz .rar .7z .bz2 .xz .py""".split()
)
_SYSTEM_FILE = re.compile(r"(^|/)(\.[^./]|__MACOSX/|~\$|(thumbs\.db|desktop\.ini)$)", re.IGNORECASE)
_ABOUT_THE_FOLDER = re.compile(r"/(readme|licen[cs]e|source)(\.md|\.txt)?$", re.IGNORECASE)
_CONLL_LINE = re.compile(r"1(-\d+)?(\t[^\t]*){7,9}$")
_PENN_START = re.compile(r"\s*\(\s*(\(\s*[^\s()]+|[A-Z][^\sa-z()]*)\s*\(")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_TEXT_KEYS = frozenset(map(column_key, USUAL_NAMES["text"]))
_OTHER_KEYS = {column_key(name) for names in USUAL_NAMES.values() for name in names} - _TEXT_KEYS
_OFFICE_PARTS: dict[str, Format] = {"word/document.xml": "docx", "xl/workbook.xml": "table"}


class Source(NamedTuple):
    name: str
    """With its folders, and without the ending .gz."""
    format: Format
    stream: IO[bytes]


class Unread(NamedTuple):
    name: str
    reason: str


def sources(
    files: Iterable[tuple[str, IO[bytes]]], *, in_zip: bool = False
) -> Iterator[Source | Unread]:
    """Each file, and each member of a zip. A stream is good until the next one is asked for."""
    for given, packed in files:
        stream, name = gunzip(packed, given.replace("\\", "/"))
        ending = PurePosixPath(name).suffix.lower()
        if "/" in name and _SYSTEM_FILE.search(name):
            yield Unread(name, "It is a hidden or a system file.")
        elif _ABOUT_THE_FOLDER.search(name):
            yield Unread(name, "It describes its folder.")
        elif ending in _UNREAD:
            yield Unread(name, f"{ending} files are not read. Save it as text, docx, CSV or xlsx.")
        elif not _has_bytes(stream):
            is_one_text = _FORMATS.get(ending, "docx") == "docx" and ending != ".zip"
            yield Source(name, "text", stream) if is_one_text else Unread(name, "It is empty.")
        elif _is_zip(stream):
            yield from _archive(name, stream, in_zip)
        elif ending == ".zip":
            raise damaged(name, ValueError("it holds no zip"))
        elif found := _FORMATS.get(ending) or _recognise(stream, name):
            yield Source(name, found, stream)
        else:
            yield Unread(name, "It is not text. Save it as text, docx, CSV or xlsx.")


def _has_bytes(stream: IO[bytes]) -> bool:
    first = stream.read(1)
    stream.seek(0)
    return bool(first)


def _is_zip(stream: IO[bytes]) -> bool:
    return starts_with(stream, b"PK\x03\x04") or starts_with(stream, b"PK\x05\x06")


def _archive(name: str, stream: IO[bytes], in_zip: bool) -> Iterator[Source | Unread]:
    archive = open_zip(stream, name)
    members = sorted(archive.infolist(), key=lambda member: member.filename)
    parts = {member.filename for member in members}
    office = next((found for part, found in _OFFICE_PARTS.items() if part in parts), None)

    def unpacked() -> Iterator[tuple[str, IO[bytes]]]:
        for member in members:
            if member.is_dir():
                continue
            # The readers seek, which in a zip means unpacking again from the start.
            with SpooledTemporaryFile(16 << 20) as copy:
                try:
                    with archive.open(member) as packed:
                        copy.writelines(iter(lambda: packed.read(1 << 20), b""))
                except ZIP_ERRORS as error:
                    raise damaged(name, error) from None
                copy.seek(0)
                yield f"{name.removesuffix(PurePosixPath(name).suffix)}/{member.filename}", copy

    if office:
        stream.seek(0)
        yield Source(name, office, stream)
    elif in_zip:
        yield Unread(name, "It is a zip inside a zip. Unpack it first.")
    else:
        yield from sources(unpacked(), in_zip=True)


def _recognise(stream: IO[bytes], name: str) -> Format | None:
    """The format of a file whose name does not tell it."""
    with closing(read_lines(stream, name)) as all_lines:
        lines = [line[:5000].rstrip("\n") for line in islice(all_lines, 60)]
    stream.seek(0)
    start = "\n".join(lines)
    if start.count("\0") > max(1, len(start) // 1000) or start.startswith(("%PDF", "{\\rtf")):
        return None
    if _PENN_START.match(start):
        return "penn"
    if _JSON_START.match(start):
        return "json"
    body = [line for line in lines if line.strip() and not line.startswith("#")]
    if body and _CONLL_LINE.match(body[0]):
        return "conll"
    for line in body[:5]:
        # An essay's own heading may have one such word, but hardly two.
        keys = {column_key(cell.strip('" ')) for cell in re.split("[\t,;]", line)}
        if keys & _TEXT_KEYS and keys & _OTHER_KEYS and not re.search(r"\w[,;] ", line):
            return "table"
    return "text"
