"""Files that are one text each: plain text and docx."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from treegraft_parser.intake.entries import Entry, Report
from treegraft_parser.intake.sources import Source
from treegraft_parser.passages import Layout
from treegraft_shared.unpacking import ZIP_ERRORS, damaged, read_lines

LONG_FILE_CHARACTERS = 200_000
"""A longer file is stored in parts, so that several workers can parse it."""

_PART_CHARACTERS = 10_000
_LIST_LINES = 200
_ONE_SENTENCE = re.compile(r"""[^a-z\s].{0,300}[.!?]["'’”)]*""")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_DOCX_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOT_SHOWN = ("Fallback", "moveFrom", "del", "pPr")


def read_document(source: Source, layout: Layout | None, report: Report) -> Iterator[Entry]:
    name = source.name
    lines = _docx_lines(source) if source.format == "docx" else read_lines(source.stream, name)
    opening = list(islice(_parts(lines, LONG_FILE_CHARACTERS), 1)) or [""]
    if not layout and (layout := _layout(opening[0])):
        report.note(f"{name} was read as a sentence a line. --layout prose reads it as prose.")
    following = next(lines, None)
    if following is None:
        yield Entry(name, {"text": opening[0].strip(), "file": name}, layout=layout)
        return
    report.note(f"{name} is long, and so became several texts.")
    everything = chain(opening[0].splitlines(keepends=True), [following], lines)
    for number, part in enumerate(_parts(everything, _PART_CHARACTERS, layout), 1):
        columns = {"text": part.strip(), "file": name, "id": f"{name}#{number}"}
        yield Entry(f"{name}, part {number}", columns, layout=layout)


def _parts(lines: Iterable[str], size: int, layout: Layout | None = "lines") -> Iterator[str]:
    """Runs of whole lines. Prose is cut where a line ends a sentence, if one does in time."""
    part: list[str] = []
    length = 0
    for line in lines:
        part.append(line)
        length += len(line)
        may_end = layout or line.rstrip()[-1:] in ".!?" or length > 2 * size
        if length >= size and may_end:
            yield "".join(part)
            part, length = [], 0
    if part:
        yield "".join(part)


def _layout(text: str) -> Layout | None:
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    alone = sum(bool(_ONE_SENTENCE.fullmatch(line)) and ". " not in line for line in lines)
    return "lines" if len(lines) >= _LIST_LINES and alone > 0.8 * len(lines) else None


def _docx_lines(source: Source) -> Iterator[str]:
    """The paragraphs of the body, its tables and text boxes, with tracked changes accepted."""
    from docx import Document
    from docx.opc.exceptions import OpcError

    try:
        body = Document(source.stream).element.body
    except (*ZIP_ERRORS, OpcError, KeyError, SyntaxError, ValueError) as error:
        raise damaged(source.name, error) from None
    for hidden in list(body.iter(*(f"{{*}}{tag}" for tag in _NOT_SHOWN))):
        hidden.getparent().remove(hidden)
    for paragraph in body.iter(f"{_WORD}p"):
        pieces = [
            _DOCX_SIGNS.get(element.tag.removeprefix(_WORD)) or element.text or ""
            for element in paragraph.iter(*(_WORD + tag for tag in ("t", *_DOCX_SIGNS)))
            if next(element.iterancestors(f"{_WORD}p")) is paragraph
        ]
        if text := "".join(pieces).strip():
            yield text + "\n\n"
