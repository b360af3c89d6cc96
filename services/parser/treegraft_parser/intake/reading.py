"""From files to the texts of a corpus, with an account of every row."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import cast, get_args

from treegraft.v1.parser_pb2 import IntakeOptions
from treegraft_parser.intake.columns import (
    USUAL_NAMES,
    Roles,
    find_text_column,
    named_columns,
    text_first,
)
from treegraft_parser.intake.documents import read_document
from treegraft_parser.intake.entries import MAX_TEXT_CHARACTERS, Entry, Files, Report
from treegraft_parser.intake.joins import Joins, SideTable
from treegraft_parser.intake.objects import read_json
from treegraft_parser.intake.sources import Source, Unread, sources
from treegraft_parser.passages import MARKUP, Layout, has_words
from treegraft_shared.conditions import read_conditions
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.tables import Header, Row, column_key, stream_tables

_SAMPLE_ROWS = 50


def read_layout(layout: str) -> Layout | None:
    if layout and layout not in get_args(Layout):
        choices = ", ".join(get_args(Layout))
        raise InvalidArgument(f'There is no layout "{layout}". Choose from: {choices}.')
    return cast(Layout, layout) or None


class Intake:
    """Reads some files once. ``report`` is whole when their texts have been used up."""

    def __init__(self, files: Files, options: IntakeOptions) -> None:
        self.report = Report()
        self._files = files
        self._options = options
        self._layout = read_layout(options.layout)
        self._conditions = read_conditions(options.where)
        self._roles = Roles(options, self.report)
        self._expected = [*named_columns(options).values(), *chain(*USUAL_NAMES.values())]
        self._names: list[str] = []

    def every_text(self) -> Iterator[Entry]:
        """The texts that match the filters, in order, with the empty and the repeated ones."""
        for entry in self._matching():
            self._count(entry)
            yield entry
        self.check_any()

    def corpus_texts(self, stored: Iterable[Mapping[str, str]] = ()) -> Iterator[Entry]:
        """The texts worth keeping. One is not if its writer or its id has the same text already."""
        # On disk, so that memory does not grow with the corpus.
        with closing(sqlite3.connect("", check_same_thread=False)) as seen:
            seen.execute("CREATE TABLE seen (digest BLOB PRIMARY KEY) WITHOUT ROWID")

            def repeats(columns: Mapping[str, str], *names: str) -> list[bool]:
                text = hashlib.blake2b(" ".join(columns["text"].split()).encode(), digest_size=12)
                found = []
                for name in names:
                    digest = text.copy()
                    digest.update(f"\0{name}\0{columns.get(name, '')}".encode())
                    added = seen.execute("INSERT OR IGNORE INTO seen VALUES (?)", [digest.digest()])
                    found.append(not added.rowcount and columns.get(name) != "")
                return found

            for columns in stored:
                repeats(columns, "", "id", "author")
            for entry in self._matching():
                if entry.sentences is None and (problem := text_problem(entry.text)):
                    self.report.skip(entry.place, problem)
                    continue
                of_anyone, of_id, of_writer = repeats(entry.columns, "", "id", "author")
                self.report.summary.duplicates += of_anyone
                if of_id or (of_writer and entry.sentences is None):
                    owner = "id" if of_id else "writer"
                    self.report.skip(entry.place, f"It repeats a text with the same {owner}.")
                    continue
                if entry.sentences is None and MARKUP.search(entry.text):
                    self.report.note("HTML tags such as <br> were read as white space.")
                if "\ufffd" in entry.text:
                    self.report.note(
                        "Some texts have \ufffd for a lost letter. Save their files as UTF-8."
                    )
                self._count(entry)
                yield entry

    def check_any(self) -> None:
        """Raise if the files gave no text, and say why not."""
        summary = self.report.summary
        if summary.texts:
            return
        if summary.filtered:
            where = " and ".join(self._options.where)
            raise InvalidArgument(
                f"None of the {summary.filtered:,} texts has {where}.", "NO_TEXTS"
            )
        cause = "".join(f" {row.place}: {row.reason}" for row in summary.skipped[:1])
        raise InvalidArgument(f"Found no texts in {self._source()}.{cause}", "NO_TEXTS")

    def _count(self, entry: Entry) -> None:
        self.report.summary.texts += 1
        self.report.summary.l1s[entry.columns["l1"]] += 1

    def _source(self) -> str:
        return self._names[0] if len(self._names) == 1 else "these files"

    def _matching(self) -> Iterator[Entry]:
        sides = list(self._side_tables())
        joins = Joins(sides, self._options.join_key, self.report)
        has_texts = False
        for source in sources(self._files()):
            if isinstance(source, Unread):
                self.report.skip(*source)
                continue
            stem = source.name.removesuffix(PurePosixPath(source.name).suffix)
            for number, entry in enumerate(self._entries(source), 1):
                has_texts = True
                joins.extend(entry.columns)
                entry.columns = self._roles.assign(entry.columns, f"{stem}-{number}")
                if entry.layout != "tokens":
                    entry.layout = self._layout or entry.layout
                if self._matches(entry.columns):
                    yield entry
                else:
                    self.report.summary.filtered += 1
        for side in sides:
            if not side.is_used and (not has_texts or self._options.text_column):
                side.header.require(self._options.text_column or "text", "--text-column")
            if not side.is_used:
                self.report.skip(
                    side.header.name,
                    "It has no column of texts, and no row that matches a text. Name its column "
                    "with --text-column or --join-key.",
                )
        if has_texts:
            self._roles.check_chosen(self._source())
            for condition in self._conditions:
                header = Header(self._source(), [*USUAL_NAMES, *self._roles.columns])
                header.require(condition.column, "--where")

    def _matches(self, columns: Mapping[str, str]) -> bool:
        if not self._conditions:
            return True
        values = {column_key(name): value for name, value in columns.items()}
        return all(c.holds(values.get(column_key(c.column), "")) for c in self._conditions)

    def _side_tables(self) -> Iterator[SideTable]:
        for source in sources(self._files()):
            self._names = [*self._names[:1], source.name]
            if isinstance(source, Source) and source.format == "table":
                for header, rows, text_column in self._sheets(source):
                    if text_column is None:
                        yield SideTable(header, rows)

    def _sheets(self, source: Source) -> Iterator[tuple[Header, Iterator[Row], int | None]]:
        for header, rows in stream_tables(source.stream, source.name, self._expected):
            sample = list(islice(rows, _SAMPLE_ROWS))
            cells = [row.cells for row in sample]
            yield (
                header,
                chain(sample, rows),
                find_text_column(header, cells, self._options.text_column),
            )

    def _entries(self, source: Source) -> Iterator[Entry]:
        if source.format == "table":
            return self._rows(source)
        if source.format == "json":
            return read_json(source, self._options.text_column, self.report)
        if source.format in ("conll", "penn"):
            from treegraft_parser.intake.treebanks import read_treebank

            return read_treebank(source, self.report)
        return read_document(source, self._layout, self.report)

    def _rows(self, source: Source) -> Iterator[Entry]:
        for header, rows, text_column in self._sheets(source):
            if text_column is None:
                continue
            names = header.columns
            if column_key(names[text_column]) != "text":
                self.report.note(f'The column "{names[text_column]}" gives the text.')
            for line, cells, width in rows:
                place = f"{header.name}, line {line}"
                if len(cells) > len(names) and width > header.width:
                    self.report.skip(
                        place,
                        f"It has {len(cells)} cells under {len(names)} headings. Put its text in "
                        "quotation marks, or name every column.",
                    )
                elif cells == names:
                    self.report.skip(place, "It repeats the header.")
                else:
                    unnamed = (f"column {n + 1}" for n in range(len(names), len(cells)))
                    columns = dict(zip(chain(names, unnamed), cells, strict=True))
                    yield Entry(place, text_first(columns, names[text_column]))


def text_problem(text: str) -> str:
    """Why a text cannot be parsed, or the empty string."""
    if len(text) > MAX_TEXT_CHARACTERS:
        return f"The text is longer than {MAX_TEXT_CHARACTERS:,} characters. Split it."
    return "" if has_words(text) else "The text is empty."
