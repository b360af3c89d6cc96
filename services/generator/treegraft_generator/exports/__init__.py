"""A worksheet as a file to print, or to import into a learning platform."""

import unicodedata
from importlib import import_module
from typing import NamedTuple

from treegraft.v1.exercises_pb2 import Worksheet
from treegraft_generator.exports.packages import zipped
from treegraft_generator.exports.quiz import Notes, quiz_of
from treegraft_shared.errors import FailedPrecondition, InvalidArgument


class Format(NamedTuple):
    # It has `write(quiz, notes) -> bytes`, and is imported on first use.
    module: str
    suffix: str
    media_type: str
    holds_many_sheets: bool = True


_DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"

FORMATS = {
    "html": Format("webpage", ".html", "text/html; charset=utf-8"),
    "docx": Format("word", ".docx", _DOCX),
    "moodle": Format("moodle", "-moodle.xml", "application/xml"),
    "gift": Format("gift", "-gift.txt", "text/plain; charset=utf-8"),
    "qti": Format("qti", "-qti.zip", "application/zip"),
    "h5p": Format("h5p", ".h5p", "application/zip", holds_many_sheets=False),
    "anki": Format("anki", ".apkg", "application/zip"),
    "csv": Format("spreadsheet", ".csv", "text/csv; charset=utf-8"),
}


class Export(NamedTuple):
    filename: str
    media_type: str
    content: bytes
    # What the format could not hold as it is, and what was done with it: a sentence each.
    notes: tuple[str, ...]


def export(worksheet: Worksheet, format: str, *, key: bool = True) -> Export:
    """The worksheet in one of `FORMATS`. Without `key`, html and docx leave out the answers."""
    chosen = FORMATS.get(format.strip().lower())
    if chosen is None:
        raise InvalidArgument(
            f'There is no format "{format}". Choose one of: {", ".join(FORMATS)}.', "UNKNOWN_FORMAT"
        )
    quiz = quiz_of(worksheet, key=key)
    if not quiz.sheets:
        raise FailedPrecondition(
            "The worksheet has no items to export. Make another one.", "EMPTY_WORKSHEET"
        )
    write = import_module(f"{__name__}.{chosen.module}").write
    notes = Notes()
    stem = _file_stem(quiz.title)
    if chosen.holds_many_sheets or len(quiz.sheets) == 1:
        content = write(quiz, notes)
        return Export(stem + chosen.suffix, chosen.media_type, content, notes.sentences())
    files = {}
    for number, sheet in enumerate(quiz.sheets, 1):
        name = f"{number}-{_file_stem(sheet.label)}{chosen.suffix}"
        files[name] = write(quiz._replace(sheets=(sheet,)), notes)
    unzip = f"Each sheet is its own {chosen.suffix} file. Unzip the download to get them."
    return Export(f"{stem}.zip", "application/zip", zipped(files), (unzip, *notes.sentences()))


def _file_stem(title: str) -> str:
    """The title's letters and digits, in any script, and few enough for a name of 255 bytes."""
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in title.lower())
    return "-".join(kept[:60].split()) or "worksheet"
