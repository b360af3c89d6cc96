"""Tables that describe texts: an index of files, or a list of writers or of courses."""

from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from treegraft_parser.intake.columns import USUAL_NAMES, find_role, names_files, tidy_label
from treegraft_parser.intake.entries import Report
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.languages import l1_code
from treegraft_shared.tables import Header, Row, column_key

MAX_ROWS = 1_000_000

_FILE_COLUMNS = ("filename", "file", "path", "document", *USUAL_NAMES["id"], *USUAL_NAMES["author"])


def _comparable(value: str) -> str:
    key = tidy_label(value).casefold().replace("\\", "/").removeprefix("./")
    # A spreadsheet drops the zeros of 007.
    return (key.lstrip("0") or "0") if key.isdecimal() else key


class SideTable:
    """A table without texts, whose rows are looked up by the value of one column."""

    def __init__(self, header: Header, rows: Iterable[Row]) -> None:
        self.header = header
        self.is_used = False
        self._rows: list[Row] = []
        self._indexes: dict[int, dict[str, list[Row]]] = {}
        for row in rows:
            self._rows.append(row)
            if len(self._rows) > MAX_ROWS:
                raise InvalidArgument(
                    f"{header.name} has no column of texts, and more than {MAX_ROWS:,} rows. "
                    "Choose one with --text-column.",
                    "MISSING_COLUMN",
                )

    def key_for(self, texts: Header, chosen: str) -> tuple[str, int] | None:
        """The column of the texts, and the place of this table's, that hold the same values."""
        own = self.header
        texts_name, _, own_name = chosen.partition("=")
        pairs = [(texts.find(texts_name), own.find(own_name or texts_name))] if chosen else []
        if texts.columns[:2] == ["text", "file"]:
            listing = (p for p in range(len(own.columns)) if names_files(self._column(p)[:50]))
            for place in (own.find(chosen), next(listing, None), own.find(*_FILE_COLUMNS)):
                pairs.append((1, place))
        pairs.append((texts.find(own.columns[0]), 0))
        for role in ("id", "author"):
            pairs += [(texts.find(name), own.find(name)) for name in USUAL_NAMES[role]]
        authors = USUAL_NAMES["author"]
        pairs.append((texts.find(*authors), own.find(*authors, "id")))
        for theirs, place in pairs:
            if theirs is not None and place is not None and texts.columns[theirs] != "text":
                # A bare "id" counts the texts in one table and the writers in the other.
                is_vague = column_key(texts.columns[theirs]) == "id" and not chosen
                if not is_vague or texts.find(*authors) is None:
                    return texts.columns[theirs], place
        return None

    def lookup(self, place: int, value: str, *, is_file: bool) -> dict[str, str] | None:
        if place not in self._indexes:
            index = self._indexes[place] = {}
            for row in self._rows:
                index.setdefault(_comparable(row.cells[place]), []).append(row)
        key = _comparable(value)
        for spelling in _file_spellings(key) if is_file else [key]:
            if spelling and (rows := self._indexes[place].get(spelling)):
                self.is_used = True
                exact = [row for row in rows if row.cells[place] == value]
                return self._agreed(exact or rows, value)
        return None

    def _agreed(self, rows: list[Row], value: str) -> dict[str, str]:
        """What rows with one key agree on. They may not differ in the L1."""
        agreed = {}
        l1 = find_role(self.header, "l1")
        for place, name in enumerate(self.header.columns):
            same = l1_code if place == l1 else _comparable
            values = {same(row.cells[place]): row.cells[place] for row in rows if row.cells[place]}
            if len(values) > 1 and place == l1:
                raise InvalidArgument(
                    f'{self.header.name}, lines {rows[0].line} and {rows[-1].line} give "{value}" '
                    "different L1s. Keep one row, or choose another key with --join-key.",
                    "AMBIGUOUS_JOIN",
                )
            agreed[name] = values.popitem()[1] if len(values) == 1 else ""
        return agreed

    def _column(self, place: int) -> list[str]:
        return [row.cells[place] for row in self._rows]


def _file_spellings(path: str) -> list[str]:
    """A file's path with ever fewer of its folders, with its ending and without."""
    parts = path.split("/")
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    stems = (_comparable(tail.removesuffix(PurePosixPath(tail).suffix)) for tail in tails)
    return [spelling for pair in zip(tails, stems, strict=True) for spelling in pair]


class Joins:
    """Adds to each text the columns of the side tables, also of those that others lead to."""

    def __init__(self, tables: Sequence[SideTable], key: str, report: Report) -> None:
        self._tables = tables
        self._key = key
        self._report = report
        self._plans: dict[tuple[str, ...], list[tuple[SideTable, str, int]]] = {}

    def extend(self, columns: dict[str, str]) -> None:
        """A text's own value outweighs a side table's."""
        if not self._tables:
            return
        for table, name, place in self._plan(tuple(columns)):
            found = table.lookup(place, columns[name], is_file=name == "file")
            if found is None:
                self._report.note(f'Some texts have no row in {table.header.name}, by "{name}".')
            else:
                key = table.header.columns[place]
                self._report.note(f'{table.header.name} was joined on "{key}".')
            spellings = {column_key(column): column for column in columns}
            for other, column in enumerate(table.header.columns):
                own = spellings.get(column_key(column), column)
                is_key = other == place and column_key(column) in ("id", "filename")
                if not columns.get(own) and not is_key and own != "text":
                    columns[own] = found[column] if found else ""

    def _plan(self, names: tuple[str, ...]) -> list[tuple[SideTable, str, int]]:
        if names not in self._plans:
            texts, plan, waiting = Header("", list(names)), [], list(self._tables)
            while joinable := [(t, key) for t in waiting if (key := t.key_for(texts, self._key))]:
                for table, key in joinable:
                    plan.append((table, *key))
                    waiting.remove(table)
                    own = table.header.columns
                    texts.columns += [c for c in own if c != own[key[1]] and texts.find(c) is None]
            self._plans[names] = plan
        return self._plans[names]
