"""A stored corpus: shards of texts with all their columns, and shards of their sentences.

Shard *n* is two Arrow files. ``texts/n.arrow`` has a row for each text, and only string columns.
``sentences/n.arrow`` has a row for each sentence, which names its text's row within the shard.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from treegraft_shared.artifacts import Artifact
from treegraft_shared.catalogue import Catalogue
from treegraft_shared.conditions import read_conditions
from treegraft_shared.sentences import Sentence, Word
from treegraft_shared.tables import Header
from treegraft_shared.trees import Int64Array, offsets, ranges

KIND = "corpora"
COLUMNS = ("id", "text", "l1", "author", "prompt", "level", "corpus")
"""What every corpus has, before its files' own columns. An unknown value is the empty string."""

_WORD = pa.struct(
    (name, pa.int32() if kind is int else pa.string())
    for name, kind in Word.__annotations__.items()
)
SENTENCES = pa.schema([("row", pa.int32()), ("brackets", pa.string()), ("words", pa.list_(_WORD))])
_SENTENCES_AT_ONCE = 2000


def open_corpus(catalogue: Catalogue, name: str) -> "Corpus":
    """The corpus called NAME or NAME@VERSION."""
    return Corpus(catalogue.open(KIND, name))


class Corpus:
    """Texts are numbered from 0, as rows. Methods that take ``rows`` go in the corpus's order."""

    def __init__(self, artifact: Artifact) -> None:
        self.artifact = artifact
        self.facts = artifact.facts
        self.shard_starts = offsets(np.array(self.facts["shards"], np.int64))

    def __len__(self) -> int:
        return int(self.shard_starts[-1])

    @property
    def name(self) -> str:
        """NAME@VERSION."""
        return self.artifact.pinned

    @property
    def parser(self) -> str:
        """What parsed it, or the empty string if all its trees were imported."""
        return str(self.facts["parser"])

    @cached_property
    def header(self) -> Header:
        return Header(f'The corpus "{self.artifact.name}"', list(self.facts["columns"]))

    def shard_texts(self, shard: int) -> pa.Table:
        return unpack_table(self.artifact.read(shard_file("texts", shard)))

    def shard_sentences(self, shard: int) -> pa.Table:
        return unpack_table(self.artifact.read(shard_file("sentences", shard)))

    def table(self, columns: Sequence[str] | None = None) -> pa.Table:
        """A row for each text, with all the columns or with those named, in any letter case."""
        names = list(self.header.columns if columns is None else columns)
        stored = [self.header.columns[self.header.require(name)] for name in names]
        parts = [pa.table([pa.array([], pa.string())] * len(names), names)]
        for shard in range(len(self.shard_starts) - 1):
            texts = self.shard_texts(shard)
            blank = pa.repeat("", len(texts))
            present = set(texts.column_names)
            parts.append(pa.table([texts[c] if c in present else blank for c in stored], names))
        return pa.concat_tables(parts)

    def column(self, name: str) -> list[str]:
        values: list[str] = self.table([name])[0].to_pylist()
        return values

    def select(self, where: Iterable[str] = ()) -> Int64Array:
        """The rows that match every column's COLUMN=VALUE filters."""
        chosen = np.ones(len(self), np.bool_)
        for condition in read_conditions(where):
            values = self.column(condition.column)
            verdicts = {value: condition.holds(value) for value in set(values)}
            chosen &= np.fromiter(map(verdicts.__getitem__, values), np.bool_, len(values))
        return np.flatnonzero(chosen)

    def texts(self, rows: ArrayLike | None = None) -> Iterator[tuple[int, dict[str, str]]]:
        """Each text's row, and the columns that its own file had."""
        for shard, first, wanted in self._shards(rows):
            found = self.shard_texts(shard).take(wanted).to_pylist()
            yield from zip((wanted + first).tolist(), found, strict=True)

    def sentences(self, rows: ArrayLike | None = None) -> Iterator[tuple[int, Sentence]]:
        """Each sentence, after its text's row."""
        for first, table in self.sentence_tables(rows):
            yield from ((first + row, sentence) for row, sentence in read_sentences(table))

    def documents(self, rows: ArrayLike | None = None) -> Iterator[list[Sentence]]:
        """The sentences of each text."""
        sentences = self.sentences(rows)
        coming = next(sentences, None)
        for row in self._rows(rows).tolist():
            document = []
            while coming and coming[0] == row:
                document.append(coming[1])
                coming = next(sentences, None)
            yield document

    def words(self, rows: ArrayLike | None = None) -> pa.Table:
        """A row for each word: its text's ``row``, its ``sentence`` in it, and its fields."""
        tables = [(0, SENTENCES.empty_table()), *self.sentence_tables(rows)]
        return pa.concat_tables(word_table(table, first) for first, table in tables)

    def _rows(self, rows: ArrayLike | None) -> Int64Array:
        return np.arange(len(self)) if rows is None else np.unique(np.asarray(rows, np.int64))

    def _shards(self, rows: ArrayLike | None) -> Iterator[tuple[int, int, Int64Array]]:
        """Each shard with any of these rows: its number, its first row, and their places in it."""
        chosen = self._rows(rows)
        bounds = np.searchsorted(chosen, self.shard_starts)
        for shard, first in enumerate(self.shard_starts[:-1].tolist()):
            if bounds[shard] < bounds[shard + 1]:
                yield shard, first, chosen[bounds[shard] : bounds[shard + 1]] - first

    def sentence_tables(self, rows: ArrayLike | None = None) -> Iterator[tuple[int, pa.Table]]:
        """Each shard's first row, and its sentences."""
        for shard, first, wanted in self._shards(rows):
            table = self.shard_sentences(shard)
            is_wanted = np.isin(table["row"].to_numpy(), wanted)
            yield first, table if is_wanted.all() else table.filter(is_wanted)


def shard_file(part: str, shard: int) -> str:
    return f"{part}/{shard:06}.arrow"


def pack_table(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_file(sink, table.schema, options=options) as writer:
        writer.write_table(table.combine_chunks())
    return bytes(sink.getvalue())


def unpack_table(data: bytes) -> pa.Table:
    return pa.ipc.open_file(data, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()


def sentence_table(documents: Iterable[Sequence[Sentence]]) -> pa.Table:
    """The sentences of consecutive texts, as a shard stores them."""
    numbered = [(row, s) for row, document in enumerate(documents) for s in document]
    columns: list[Any] = [
        [row for row, _ in numbered],
        [sentence.brackets for _, sentence in numbered],
        [sentence.words for _, sentence in numbered],
    ]
    return pa.table(columns, schema=SENTENCES)


def read_sentences(table: pa.Table) -> Iterator[tuple[int, Sentence]]:
    for batch in table.to_batches(_SENTENCES_AT_ONCE):
        fields = batch["words"].flatten().flatten()
        columns = (field.to_numpy(zero_copy_only=False).tolist() for field in fields)
        words = list(map(Word._make, zip(*columns, strict=True)))
        bounds = offsets(batch["words"].value_lengths().to_numpy()).tolist()
        rows, brackets = batch["row"].to_pylist(), batch["brackets"].to_pylist()
        for i, row in enumerate(rows):
            yield row, Sentence(words[bounds[i] : bounds[i + 1]], brackets[i])


def word_table(sentences: pa.Table, first_row: int = 0) -> pa.Table:
    """A table of sentences as `Corpus.words` gives it."""
    words = sentences["words"].combine_chunks()
    lengths = words.value_lengths().to_numpy()
    rows = sentences["row"].to_numpy().astype(np.int64)
    _, counts = np.unique(rows, return_counts=True)
    numbers = ranges(np.zeros(len(counts), np.int64), counts)
    places = [np.repeat(column, lengths).astype(np.int32) for column in (rows + first_row, numbers)]
    return pa.table([*places, *words.flatten().flatten()], ["row", "sentence", *Word._fields])
