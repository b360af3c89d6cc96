"""Files that are one text each: plain text and docx. And JSON, which has one for each object."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from treegraft_parser.intake.columns import USUAL_NAMES
from treegraft_parser.intake.entries import Entry, Report
from treegraft_parser.intake.sources import Source
from treegraft_parser.passages import Layout
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.tables import MAX_COLUMNS, Header
from treegraft_shared.unpacking import MAX_LINE_CHARACTERS, ZIP_ERRORS, damaged, read_lines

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


def read_json(source: Source, text_column: str, report: Report) -> Iterator[Entry]:
    """JSON Lines, or one array of objects."""
    for place, value in _json_values(source, report):
        if not isinstance(value, dict) or len(value) > MAX_COLUMNS:
            report.skip(place, f"It is not a JSON object of at most {MAX_COLUMNS:,} keys.")
            continue
        columns = {_cell(key): _cell(item) for key, item in value.items()}
        header = Header(place, list(columns))
        found = header.find(*([text_column] if text_column else USUAL_NAMES["text"]))
        if found is None:
            keys = ", ".join(key[:60] for key in header.columns[:20])
            report.skip(
                place,
                f'It has no key "{text_column or "text"}". Its keys are: {keys}. '
                "Choose one with --text-column.",
            )
        elif isinstance(list(value.values())[found], list | dict):
            report.skip(place, "Its text is not a string.")
        else:
            yield Entry(place, text_first(columns, header.columns[found]))


def text_first(columns: dict[str, str], text_column: str) -> dict[str, str]:
    """The columns, with that of the texts named "text"."""
    text = columns.pop(text_column)
    if "text" in columns:
        columns["text (original)"] = columns.pop("text")
    return {"text": text} | columns


def _json_values(source: Source, report: Report) -> Iterator[tuple[str, Any]]:
    lines = ((n, line) for n, line in enumerate(read_lines(source.stream, source.name), 1))
    filled = ((number, line) for number, line in lines if line.strip())
    opening = list(islice(filled, 1))
    if opening and (opening[0][1].lstrip()[0] == "[" or opening[0][1].strip() == "{"):
        rest = chain([opening[0][1]], (line for _, line in lines))
        yield from _json_document(source.name, opening[0][0], rest)
        return
    for number, line in chain(opening, filled):
        place = f"{source.name}, line {number}"
        try:
            yield place, json.loads(line.rstrip().removesuffix(","), strict=False)
        except (ValueError, RecursionError) as error:
            report.skip(place, f"It is not JSON: {getattr(error, 'msg', 'it is too deep')}.")


def _json_document(name: str, first_line: int, lines: Iterator[str]) -> Iterator[tuple[str, Any]]:
    text = next(_parts(lines, 4 * MAX_LINE_CHARACTERS))
    if next(lines, None) is not None:
        raise InvalidArgument(f"{name} is too long for one JSON value. Save it as JSON Lines.")
    try:
        whole = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        problem = getattr(error, "msg", "it is too deep")
        raise InvalidArgument(f"{name}, line {line} is not JSON: {problem}.", "BAD_JSON") from None
    for number, value in enumerate(whole if isinstance(whole, list) else [whole], 1):
        yield f"{name}, item {number}", value


def _cell(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    # JSON can spell half of a surrogate pair, which no other format can hold.
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return "" if value is None else whole.replace("\r\n", "\n").strip()
