"""JSON and JSON Lines, which have a text in each object."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from treegraft_parser.intake.columns import USUAL_NAMES, text_first
from treegraft_parser.intake.entries import Entry, Report
from treegraft_parser.intake.sources import Source
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.tables import MAX_COLUMNS, Header
from treegraft_shared.unpacking import read_lines

MAX_DOCUMENT_CHARACTERS = 64_000_000
"""Unlike JSON Lines, a value over several lines is held in memory whole."""

_DECODER = json.JSONDecoder(strict=False)
_OPENS_A_DOCUMENT = re.compile(r"\s*(\[|\{(.*[\[{]|[^}]*,)?\s*$)")
_VALUE_START = re.compile(r"[^\s,]")

_Values = Iterator[tuple[str, Any]]
"""Each value, after its place in the file."""


def read_json(source: Source, text_column: str, report: Report) -> Iterator[Entry]:
    """Objects or strings: one after another, in an array, or in the one array of an object."""
    names = [text_column] if text_column else USUAL_NAMES["text"]
    for outer, whole in _values(source, report):
        for place, item in _items(outer, whole, names):
            value = _flat(item) if isinstance(item, dict) else {names[0]: item}
            if not isinstance(item, dict | str) or len(value) > MAX_COLUMNS:
                report.skip(place, f"It is not a JSON object of at most {MAX_COLUMNS:,} keys.")
                continue
            header = Header(place, list(value))
            found = header.find(*names)
            if found is None:
                keys = ", ".join(key[:60] for key in header.columns[:20])
                report.skip(
                    place,
                    f'It has no key "{names[0]}". Its keys are: {keys}. '
                    "Choose one with --text-column.",
                )
            elif isinstance(value[header.columns[found]], list | dict):
                report.skip(place, "Its text is not a string.")
            else:
                columns = {key: _cell(cell) for key, cell in value.items()}
                yield Entry(place, text_first(columns, header.columns[found]))


def _items(place: str, value: Any, text_names: Sequence[str]) -> _Values:
    """The items of an array, with what the object around it says of them all."""
    around = {}
    if isinstance(value, dict) and Header(place, list(value)).find(*text_names) is None:
        arrays = [key for key, item in value.items() if _holds_objects(item)]
        if len(arrays) == 1:
            around = {key: item for key, item in value.items() if key not in (*arrays, "id")}
            value = value[arrays[0]]
    if not isinstance(value, list):
        yield place, value
        return
    for number, item in enumerate(value, 1):
        yield f"{place}, item {number}", around | item if isinstance(item, dict) else item


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value[:1])


def _flat(value: dict[str, Any]) -> dict[str, Any]:
    """An inner object, such as "meta", gives columns too. Its "id" is that of its own key."""
    flat = {_cell(key): item for key, item in value.items() if not isinstance(item, dict)}
    for outer, inner in value.items():
        for key, item in inner.items() if isinstance(inner, dict) else ():
            is_taken = key in flat or key in ("id", "name")
            flat[_cell(f"{outer}.{key}" if is_taken else key)] = item
    return flat


def _values(source: Source, report: Report) -> _Values:
    lines = enumerate(read_lines(source.stream, source.name), 1)
    filled = ((number, line) for number, line in lines if line.strip())
    opening = list(islice(filled, 1))
    if opening and _OPENS_A_DOCUMENT.match(opening[0][1]):
        number, line = opening[0]
        yield from _document(source.name, chain(["\n" * (number - 1), line], (x for _, x in lines)))
        return
    for number, line in chain(opening, filled):
        place = f"{source.name}, line {number}"
        try:
            yield place, _DECODER.decode(line.rstrip().removesuffix(","))
        except (ValueError, RecursionError) as error:
            report.skip(place, f"It is not JSON: {_problem(error)}.")


def _document(name: str, lines: Iterator[str]) -> _Values:
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        size += len(line)
        if size > MAX_DOCUMENT_CHARACTERS:
            raise InvalidArgument(f"{name} is too long for one JSON value. Save it as JSON Lines.")
    text, number, last, end = "".join(kept), 1, 0, 0
    while start := _VALUE_START.search(text, end):
        number += text.count("\n", last, start.start())
        last = start.start()
        try:
            value, end = _DECODER.raw_decode(text, last)
        except (ValueError, RecursionError) as error:
            number = getattr(error, "lineno", number)
            raise InvalidArgument(
                f"{name}, line {number} is not JSON: {_problem(error)}.", "BAD_JSON"
            ) from None
        yield (f"{name}, line {number}" if number > 1 else name), value


def _problem(error: Exception) -> str:
    return getattr(error, "msg", "it is too deep, or has too long a number")


def _cell(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    # JSON can spell half of a surrogate pair, which no other format can hold.
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return "" if value is None else whole.replace("\r\n", "\n").strip()
