"""Reading CSV, TSV and xlsx tables as people save them."""

import csv
import io
import re
import unicodedata
import warnings
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, time
from itertools import chain, islice
from statistics import median_low
from typing import IO, NamedTuple

from treegraft_shared.errors import InvalidArgument
from treegraft_shared.unpacking import (
    MAX_LINE_CHARACTERS,
    ZIP_ERRORS,
    damaged,
    decode,
    gunzip,
    open_zip,
    read_lines,
    starts_with,
)

__all__ = [
    "Header",
    "Row",
    "Table",
    "column_key",
    "decode",
    "read_rows",
    "read_sheets",
    "read_table",
    "read_tables",
    "stream_tables",
]

MAX_COLUMNS = 1000
_SAMPLE_ROWS = 200
_ROWS_ABOVE_HEADER = 30
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)

csv.field_size_limit(MAX_LINE_CHARACTERS)


class Row(NamedTuple):
    line: int
    cells: list[str]
    width: int = 0
    """How many cells the separators made, the empty ones at the end too. A workbook gives 0."""


def column_key(name: str) -> str:
    """What is left of a column's name without its case, spaces and punctuation.

    >>> column_key("Mother tongue") == column_key("mother_tongue ")
    True
    """
    return re.sub(r"[\s_\-.:?/]+", "", unicodedata.normalize("NFKC", name).casefold())


@dataclass
class Header:
    name: str
    """The file's name, and the sheet's if the file has several."""
    columns: list[str]
    width: int = field(default=0, kw_only=True)
    """A row that is wider has a separator inside a cell, or more cells than there are columns."""

    def find(self, *names: str) -> int | None:
        """The place of the first of these columns that the table has."""
        keys = [column_key(column) for column in self.columns]
        for name in names:
            if name in self.columns:
                return self.columns.index(name)
            if column_key(name) in keys:
                return keys.index(column_key(name))
        return None

    def require(self, name: str, option: str = "") -> int:
        """The place of a column. ``option`` is how the user would choose another."""
        place = self.find(name)
        if place is None:
            remedy = f" Choose one with {option}." if option else ""
            raise InvalidArgument(
                f'{self.name} has no column "{name}". Its columns are: '
                f"{', '.join(column[:60] for column in self.columns)}.{remedy}",
                "MISSING_COLUMN",
            )
        return place


@dataclass
class Table(Header):
    rows: list[list[str]]
    """Each has at least a cell for each column."""
    lines: list[int]

    def column(self, name: str, option: str = "") -> list[str]:
        place = self.require(name, option)
        return [row[place] for row in self.rows]


def read_rows(data: bytes, name: str) -> list[list[str]]:
    """The rows of all sheets together."""
    return [row for rows in read_sheets(data, name).values() for row in rows]


def read_sheets(data: bytes, name: str) -> dict[str, list[list[str]]]:
    """Each sheet's rows that are not empty, by its title, with no header assumed."""
    sheets = _sheets(io.BytesIO(data), name, ())
    return {title: [row.cells for row in rows] for title, rows in sheets}


def read_tables(data: bytes, name: str, expected: Collection[str] = ()) -> list[Table]:
    """A table for each sheet."""
    tables = []
    for header, stream in stream_tables(io.BytesIO(data), name, expected):
        rows = list(stream)
        cells, lines = [row.cells for row in rows], [row.line for row in rows]
        tables.append(Table(header.name, header.columns, cells, lines))
    return tables


def read_table(data: bytes, name: str, expected: Collection[str] = ()) -> Table:
    """The first table with one of the ``expected`` columns, or else the first."""
    tables = read_tables(data, name, expected)
    if not tables:
        raise InvalidArgument(f"{name} is empty.", "EMPTY_FILE")
    return next((table for table in tables if table.find(*expected) is not None), tables[0])


def stream_tables(
    stream: IO[bytes], name: str, expected: Collection[str] = ()
) -> Iterator[tuple[Header, Iterator[Row]]]:
    """Each sheet's header and the rows below it, which are read only when they are asked for.

    The header is the row that names the most ``expected`` columns. If none does, it is the first
    row that is as full as most, which passes over a title.
    """
    keys = {column_key(column) for column in expected}
    for sheet, rows in _sheets(stream, name, keys):
        sample = list(islice(rows, _SAMPLE_ROWS))
        if sample:
            place = _header_place(sample, keys)
            header = Header(sheet, _column_names(sample[place].cells), width=sample[place].width)
            below, size = chain(sample[place + 1 :], rows), len(header.columns)
            yield header, (Row(n, cells + [""] * (size - len(cells)), w) for n, cells, w in below)


def _header_place(sample: Sequence[Row], keys: Collection[str]) -> int:
    named = _expected_in_each(sample, keys)
    filled = [sum(map(bool, row.cells)) for row in sample]
    usual = median_low(filled)
    if any(named):
        return max(range(len(named)), key=lambda row: (named[row], filled[row] >= usual))
    return next(row for row, count in enumerate(filled) if count >= usual)


def _expected_in_each(sample: Sequence[Row], keys: Collection[str]) -> list[int]:
    return [
        len({column_key(cell) for cell in row.cells if len(cell) < 200}.intersection(keys))
        for row in sample[:_ROWS_ABOVE_HEADER]
    ]


def _column_names(cells: list[str]) -> list[str]:
    """Names that are neither empty nor repeated."""
    seen: Counter[str] = Counter()
    names = []
    for number, cell in enumerate(cells, 1):
        name = " ".join(cell.split()) or f"column {number}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def _sheets(
    stream: IO[bytes], name: str, keys: Collection[str]
) -> Iterator[tuple[str, Iterator[Row]]]:
    stream, _ = gunzip(stream, name)
    if starts_with(stream, b"\xd0\xcf\x11\xe0"):
        raise InvalidArgument(
            f"{name} is an old or a locked Office file. Save it as xlsx or CSV, with no password.",
            "UNREADABLE_FILE",
        )
    if starts_with(stream, b"PK\x03\x04"):
        yield from _workbook_sheets(stream, name)
    else:
        yield name, _separated_rows(read_lines(stream, name), name, keys)


def _tidy_rows(rows: Iterable[Row], name: str) -> Iterator[Row]:
    for line, raw, width in rows:
        cells = [unicodedata.normalize("NFC", cell.strip()) for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if len(cells) > MAX_COLUMNS:
            raise InvalidArgument(
                f"{name}, line {line} has more than {MAX_COLUMNS:,} columns.", "TOO_MANY_COLUMNS"
            )
        if cells:
            yield Row(line, cells, width)


def _workbook_sheets(stream: IO[bytes], name: str) -> Iterator[tuple[str, Iterator[Row]]]:
    from openpyxl import load_workbook
    from openpyxl.utils.exceptions import InvalidFileException

    # Malformed XML is a SyntaxError, and a missing part a KeyError or an OSError.
    errors = (*ZIP_ERRORS, InvalidFileException, KeyError, OSError, SyntaxError, ValueError)

    def rows(values: Iterable[Iterable[object]]) -> Iterator[Row]:
        try:
            yield from (Row(n, list(map(_cell_text, row))) for n, row in enumerate(values, 1))
        except errors as error:
            raise damaged(name, error) from None

    open_zip(stream, name)
    try:
        with warnings.catch_warnings(action="ignore"):
            workbook = load_workbook(stream, read_only=True, data_only=True)
    except errors as error:
        raise damaged(name, error) from None
    sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
    for sheet in sheets:
        # Some programs write a wrong size, and openpyxl would stop there.
        sheet.reset_dimensions()
        title = f"{name}, sheet {sheet.title}" if len(sheets) > 1 else name
        yield title, _tidy_rows(rows(sheet.iter_rows(values_only=True)), title)


def _cell_text(value: object) -> str:
    from openpyxl.utils.escape import unescape

    if isinstance(value, float) and value.is_integer():
        value = int(value)
    elif isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else unescape(str(value)).replace("\r\n", "\n")


def _separated_rows(lines: Iterator[str], name: str, keys: Collection[str]) -> Iterator[Row]:
    sample = list(islice(lines, _SAMPLE_ROWS))
    if sample and (declared := _SEPARATOR_LINE.fullmatch(sample[0])):
        sample[0], separator = "\n", declared[1]
    else:
        separator = max(",\t;|", key=lambda separator: _fit(sample, separator, keys))
    yield from _tidy_rows(_split(chain(sample, lines), separator, name), name)


def _split(lines: Iterable[str], separator: str, name: str) -> Iterator[Row]:
    source = iter(lines)
    unread: deque[str] = deque()
    record: list[str] = []

    def take() -> str | None:
        line = unread.popleft() if unread else next(source, None)
        if line is not None:
            record.append(line)
        return line

    number = 1
    while True:
        reader = csv.reader(
            iter(take, None), delimiter=separator, skipinitialspace=True, strict=True
        )
        try:
            for cells in reader:
                if separator == "\t" and len(record) > 1 and _are_whole_rows(record, len(cells)):
                    break
                yield Row(number, cells, len(cells))
                number += len(record)
                record.clear()
            else:
                return
        except csv.Error as error:
            if separator != "\t":
                raise InvalidArgument(
                    f"{name}, line {number} has a quotation mark that is not closed or not "
                    f"doubled ({error}). Mend it, or save the table as xlsx.",
                    "STRAY_QUOTE",
                ) from None
        # Most tab-separated files quote nothing, so this quotation mark is part of its cell.
        cells = record[0].split("\t")
        yield Row(number, cells, len(cells))
        number += 1
        unread.extendleft(reversed(record[1:]))
        record.clear()


def _are_whole_rows(lines: list[str], width: int) -> bool:
    """Whether one row's quotation mark was closed by another's, which would make them one."""
    # With two columns, a text's indented paragraphs have as many tabs as a row.
    rows = (line.removeprefix("\t") if width == 2 else line for line in lines if line.strip())
    return width > 1 and all(row.count("\t") == width - 1 for row in rows)


def _fit(sample: list[str], separator: str, keys: Collection[str]) -> tuple[int, bool, float]:
    """How well a separator explains these lines; greater is better."""
    rows: list[Row] = []
    # The sample may end inside a quoted cell.
    with suppress(InvalidArgument):
        rows.extend(r for r in _split(sample, separator, "") if any(map(str.strip, r.cells)))
    named = _expected_in_each(rows, keys)
    most = max(named, default=0)
    widths = Counter(row.width for row in rows)
    if most and all(row.width == 1 for row, n in zip(rows, named, strict=False) if n == most):
        # In a table of one column, no separator needs quotation marks.
        return most, False, widths[1] / len(rows)
    del widths[1]
    return most, True, max(widths.values(), default=0) / max(len(rows), 1)
