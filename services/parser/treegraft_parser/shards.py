"""Writing a version of a corpus, shard by shard."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treegraft_shared.catalogue import Draft
from treegraft_shared.corpora import COLUMNS, Corpus, pack_table, shard_file

_SHARD_BYTES = 8 << 20


def text_table(texts: Sequence[Mapping[str, str]]) -> pa.Table:
    names = dict.fromkeys([*COLUMNS, *(name for text in texts for name in text)])
    return pa.table(
        {name: pa.array([text.get(name, "") for text in texts], pa.string()) for name in names}
    )


class ShardWriter:
    """Gathers texts and their sentences into shards, and the facts of the manifest."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._texts: list[pa.Table] = []
        self._sentences: list[pa.Table] = []
        self._shards: list[int] = []
        self._columns = dict.fromkeys(COLUMNS)
        self._l1s: Counter[str] = Counter()
        self._authors: set[str] = set()
        self._counts = Counter(sentences=0, words=0, without_dependencies=0)

    def add(self, texts: pa.Table, sentences: pa.Table) -> None:
        """Add some texts. The sentences count their rows from the first of these."""
        rows = sentences["row"].to_numpy() + sum(map(len, self._texts))
        self._sentences.append(sentences.set_column(0, "row", pa.array(rows, pa.int32())))
        self._texts.append(texts)
        self._columns |= dict.fromkeys(texts.column_names)
        self._l1s.update(texts["l1"].to_pylist())
        self._authors.update(texts["author"].to_pylist())
        relations = pc.struct_field(pc.list_flatten(sentences["words"]), "deprel")
        unattached = pc.sum(pc.equal(relations, "")).as_py() or 0
        self._counts.update(
            sentences=len(sentences), words=len(relations), without_dependencies=unattached
        )
        if sum(table.nbytes for table in self._sentences) >= _SHARD_BYTES:
            self._flush()

    def copy(self, corpus: Corpus, without: Iterable[int] = ()) -> None:
        """Add a stored corpus's texts, but for some rows."""
        dropped = np.fromiter(without, np.int64)
        for shard, first in enumerate(corpus.shard_starts[:-1].tolist()):
            texts, sentences = corpus.shard_texts(shard), corpus.shard_sentences(shard)
            stays = ~np.isin(np.arange(len(texts)) + first, dropped)
            rows = sentences["row"].to_numpy()
            renumbered = pa.array((np.cumsum(stays) - 1)[rows], pa.int32())
            sentences = sentences.set_column(0, "row", renumbered)
            if stays.any():
                self.add(texts.filter(stays), sentences.filter(stays[rows]))

    def facts(self, parser: str) -> dict[str, Any]:
        """Write what is left, and describe it all."""
        self._flush()
        return {
            "parser": parser,
            "shards": self._shards,
            "columns": list(self._columns),
            "texts": sum(self._shards),
            "sentences": self._counts["sentences"],
            "words": self._counts["words"],
            "has_dependencies": not self._counts["without_dependencies"],
            "authors": len(self._authors - {""}),
            "l1s": dict(sorted(self._l1s.items())),
        }

    def _flush(self) -> None:
        if self._texts:
            merged = pa.concat_tables(self._texts, promote_options="default")
            texts = pa.table(
                [column.fill_null("") for column in merged.columns], merged.column_names
            )
            number = len(self._shards)
            self._draft.write(shard_file("texts", number), pack_table(texts))
            self._draft.write(
                shard_file("sentences", number), pack_table(pa.concat_tables(self._sentences))
            )
            self._shards.append(len(texts))
            self._texts, self._sentences = [], []
