"""Teachers' word lists: lines of text, or a table in CSV, TSV or xlsx."""

import re
from collections.abc import Callable, Iterable, Sequence

from treegraft_generator.entries import Entry, parse_entry
from treegraft_generator.wordclasses import read_classes
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.tables import decode, read_sheets

__all__ = ["Entry", "parse_entry", "read_word_list"]

MAX_BYTES = 5_000_000
MAX_ENTRIES = 50_000

_TABLE_NAMES = re.compile(r"\.(csv|tsv|xlsx?|xlsm|ods)(\.gz)?$", re.IGNORECASE)
_UNIT_WORDS = "unit|lesson|chapter|module|week|section|topic"
_UNIT = re.compile(rf"(?:{_UNIT_WORDS}|u|l)\.?\s*(\d+[a-z]?(?:\.\d+)?)\b[\s:.–—-]*(.*)", re.I)
_COMMENT = re.compile(r"#(?![A-Z/0]*[!?]?$)")  # not a column of numbers, nor #N/A
_COLUMNS = {
    "word": r"(english |new |key |target )?(word|headword|vocab|vocabulary|term|entry|item|lemma"
    r"|phrase|expression)s?( (or )?phrases?)?|english|en|englisch|inglés|anglais|front"
    r"|infinitive|base form",
    "class": r"pos|p o s|parts? of speech|(word )?(class|type)|grammar",
    "unit": rf"({_UNIT_WORDS})( (no|number))?",
    "form": r"past( simple| tense| participle)?|simple past|participle|plural|forms",
    "translation": r"translation|meaning|definition|l1|back|spanish|german|french|italian|japanese"
    r"|chinese|korean|arabic|portuguese|russian|turkish|polish|español|deutsch|français",
}
_HEADER_WITHIN = 10
_SAMPLE_ROWS = 200

Knows = Callable[[str], bool]
Columns = dict[str, list[int]]


def read_word_list(data: bytes, name: str, knows: Knows | None = None) -> list[Entry]:
    """The entries of a file.

    `knows` tells English words from others, which finds the word columns of a table that has no
    header. Without it, they are taken to be the first column of text.
    """
    if len(data) > MAX_BYTES:
        raise InvalidArgument(
            f"{name} is larger than {MAX_BYTES // 1_000_000} MB, the limit for a word list.",
            reason="WORD_LIST_TOO_LARGE",
        )
    is_table = _TABLE_NAMES.search(name) or data.startswith(b"PK\x03\x04")
    lines = [] if is_table else [line.strip() for line in decode(data, name).splitlines()]
    # A table may also be saved or pasted as text.
    titles = (re.split("[,;|]", line) for line in lines[:_HEADER_WITHIN])
    has_header = any(len(row) > 1 and len(_header(row) or ()) > 1 for row in titles)
    if is_table or has_header or any("\t" in line for line in lines):
        sheets = read_sheets(data, name)
    else:
        sheets = {name: [[line] for line in lines if line]}
    if sum(map(len, sheets.values())) > MAX_ENTRIES:
        raise InvalidArgument(
            f"{name} has more than {MAX_ENTRIES:,} rows, the limit for a word list.",
            reason="WORD_LIST_TOO_LARGE",
        )
    try:
        entries = [
            entry
            for title, rows in sheets.items()
            for entry in _entries(rows, knows, _sheet_unit(title.removeprefix(name)))
        ]
    except InvalidArgument as error:
        raise InvalidArgument(f"{name}: {error.message}", error.reason) from error
    if not entries:
        raise InvalidArgument(
            f"{name} has no words. Put a word or phrase on each line.", reason="EMPTY_WORD_LIST"
        )
    return entries


def _sheet_unit(title: str) -> str:
    match = _UNIT.fullmatch(title.removeprefix(", sheet "))
    return match[1] if match else ""


def _entries(rows: list[list[str]], knows: Knows | None, unit: str) -> Iterable[Entry]:
    width = max(map(len, rows), default=0)
    rows = [row + [""] * (width - len(row)) for row in rows if not _COMMENT.match(row[0])]
    for number, row in enumerate(rows[:_HEADER_WITHIN]):
        if (columns := _header(row)) and _is_header(row, columns, number, rows):
            rows = [later for later in rows[number + 1 :] if later != row]
            break
    else:
        # A header may call the words' column something else, or lack it.
        rows = [row for n, row in enumerate(rows) if n >= _HEADER_WITHIN or len(_roles(row)) < 2]
        columns = _guess_columns(rows, knows)
    section: tuple[str, ...] = ()
    units_above: dict[int, str] = {}  # where each unit has a column of its own
    for row in rows:
        filled = {at: cell for at, cell in enumerate(row) if cell}
        headings = {at: match for at, cell in filled.items() if (match := _UNIT.fullmatch(cell))}
        if len(headings) == len(filled) > 1:
            units_above = {at: match[1] for at, match in headings.items()}
            continue
        if len(filled) == 1:
            ((at, cell),) = filled.items()
            label, colon, listed = cell.partition(":")
            if headings:
                unit, section, listed = headings[at][1], (), headings[at][2]
            elif read_classes(label) and (colon or label.lower().endswith("s")):
                section = read_classes(label)
            elif colon and (not listed or listed.count(",") > 1):
                section = ()
            else:
                listed = cell
            if listed != cell:
                row[at] = listed if listed.count(",") > 1 or (section and not headings) else ""
        cells = {role: [row[at] for at in columns.get(role, ()) if row[at]] for role in _COLUMNS}
        unit = next(map(_unit_name, cells["unit"]), unit)  # merged cells name it only once
        labelled = read_classes(",".join(cells["class"])) or section
        classes = tuple(word_class for word_class in labelled if word_class != "phrase")
        for at in columns["word"]:
            for entry in _cell_entries(row[at], cells["form"]):
                yield entry._replace(
                    classes=entry.classes or classes,
                    unit=units_above.get(at, unit),
                    translation=entry.translation or "; ".join(cells["translation"]),
                )


def _cell_entries(cell: str, forms: list[str]) -> list[Entry]:
    lines = [" – ".join([cell, *forms])] if cell and forms else cell.splitlines()
    # A whole list may come on one line.
    items = [i for line in lines for i in (_items(line) if line.count(",") > 8 else [line])]
    return [entry for item in items for entry in parse_entry(item)]


def _items(line: str) -> list[str]:
    return re.findall(r"(?:\([^()]*\)|[^,;])+", line)


def _unit_name(cell: str) -> str:
    match = _UNIT.fullmatch(cell)
    return match[1] if match else cell.removesuffix(".0")


def _header(row: Sequence[str]) -> Columns | None:
    """The columns that a row names, if one of them is the words'."""
    columns = _roles(row)
    return columns if "word" in columns else None


def _roles(row: Sequence[str]) -> Columns:
    columns: Columns = {}
    for at, cell in enumerate(row):
        title = " ".join(re.findall(r"[^\W_]+", re.sub(r"\(.*\)", "", cell.lower())))
        for role, pattern in _COLUMNS.items():
            if re.fullmatch(pattern, title):
                columns.setdefault(role, []).append(at)
    return columns


def _is_header(row: list[str], columns: Columns, number: int, rows: list[list[str]]) -> bool:
    """*word* and *English* are also words that a class learns."""
    if len(columns) > 1:
        return True
    if any(map(read_classes, row)) or any(cell.isdigit() for cell in row):
        return False
    if len(row) == 1:
        return number == 0 or (row[0].lower() in ("word", "words") and number < 3)
    return sum(map(bool, row)) > 1 and all(sum(map(bool, above)) < 2 for above in rows[:number])


def _guess_columns(rows: list[list[str]], knows: Knows | None) -> Columns:
    """Tell the columns of a table without a header by what they hold."""
    sample = [row for row in rows[:_SAMPLE_ROWS] if sum(map(bool, row)) > 1] or rows
    columns: Columns = {"word": []}
    english = {}
    for at, column in enumerate(zip(*sample, strict=True)):
        if not (cells := [cell for cell in column if cell and not _UNIT.fullmatch(cell)]):
            if any(column):
                columns.setdefault("unit", []).append(at)
        elif _share(cells, lambda cell: bool(read_classes(cell))) > 0.6:
            columns.setdefault("class", []).append(at)
        elif _share(cells, lambda cell: bool(re.fullmatch(r"[\d.]+[a-z]?", cell))) > 0.6:
            columns.setdefault("unit", []).append(at)
        elif knows and _share(cells, lambda cell: len(cell.split()) > 3) < 0.5:
            english[at] = _share(cells, lambda cell: _is_english(cell, knows))
        else:
            english[at] = 0.0
    if english:
        best = max(english, key=lambda at: english[at])
        columns["word"] = [at for at in english if at == best or english[at] > 0.7]
        columns["translation"] = [at for at in english if at not in columns["word"]][:1]
    return columns


def _share(cells: list[str], test: Callable[[str], bool]) -> float:
    return sum(map(test, cells)) / len(cells)


def _is_english(cell: str, knows: Knows) -> bool:
    entries = parse_entry(cell[:100])
    return bool(entries) and all(map(knows, entries[0].headword.split()))
