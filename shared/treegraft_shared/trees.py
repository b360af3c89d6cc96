"""Trees as flat integer arrays over interned symbols."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Int32Array: TypeAlias = NDArray[np.int32]
Int64Array: TypeAlias = NDArray[np.int64]

Nested: TypeAlias = "str | tuple[str, Sequence[Nested]]"
"""A word, or a label with its children: ``("NP", [("DT", ["the"]), ("NN", [])])``."""

_SPACE = re.compile(r"\s")


def escape(symbol: str) -> str:
    """The spelling that a word or label has in a tree, which brackets can always hold.

    >>> escape(":-)"), escape("New York")
    (':--RRB-', 'New_York')
    """
    return _SPACE.sub("_", symbol).replace("(", "-LRB-").replace(")", "-RRB-") or "_"


def ranges(starts: NDArray[np.integer[Any]], lengths: NDArray[np.integer[Any]]) -> Int64Array:
    """The concatenation of ``arange(start, start + length)`` for each pair."""
    ends = np.cumsum(lengths, dtype=np.int64)
    total = int(ends[-1]) if len(ends) else 0
    return np.arange(total, dtype=np.int64) + np.repeat(starts - (ends - lengths), lengths)


@dataclass(frozen=True, eq=False)
class Treebank:
    """A sequence of trees, with the nodes of each in preorder.

    The first child of node ``n`` is ``n + 1`` and its next sibling is ``n + sizes[n]``. A node of
    size 1 is a leaf. A leaf is a word, unless its label is negative: then it is a substitution
    site for the symbol ``~label``, as in a fragment.
    """

    symbols: tuple[str, ...]
    labels: Int32Array
    """For each node, an index into ``symbols``."""
    sizes: Int32Array
    """For each node, the number of nodes in its subtree, itself and its leaves included."""
    starts: Int64Array
    """Each tree's root node, and then the number of nodes."""

    def __len__(self) -> int:
        return len(self.starts) - 1

    @classmethod
    def from_nested(cls, trees: Iterable[Nested]) -> Treebank:
        builder = TreebankBuilder()
        for tree in trees:
            builder.add(tree)
        return builder.build()

    def symbol(self, node: int) -> str:
        label = int(self.labels[node])
        return self.symbols[label if label >= 0 else ~label]

    def children(self, node: int) -> Iterator[int]:
        child, end = node + 1, node + int(self.sizes[node])
        while child < end:
            yield child
            child += int(self.sizes[child])

    def leaves(self) -> Int64Array:
        """The leaf nodes of all trees, from left to right."""
        return np.flatnonzero(self.sizes == 1)

    def words(self, tree: int) -> list[str]:
        nodes = slice(self.starts[tree], self.starts[tree + 1])
        labels = self.labels[nodes][self.sizes[nodes] == 1]
        return [self.symbols[label] for label in labels.tolist() if label >= 0]

    def tree_of(self, nodes: ArrayLike) -> Int64Array:
        """The tree that holds each of these nodes."""
        return np.searchsorted(self.starts, np.asarray(nodes), side="right") - 1

    def nested(self, tree: int) -> Nested:
        """One tree as nested tuples, for code that rewrites or draws it."""
        start, end = int(self.starts[tree]), int(self.starts[tree + 1])
        top: list[Nested] = []
        parents = [(end, top)]
        labels, sizes = self.labels[start:end].tolist(), self.sizes[start:end].tolist()
        for node, label, size in zip(range(start, end), labels, sizes, strict=True):
            while parents[-1][0] <= node:
                parents.pop()
            if size == 1 and label >= 0:
                parents[-1][1].append(self.symbols[label])
            else:
                children: list[Nested] = []
                parents[-1][1].append((self.symbols[max(label, ~label)], children))
                parents.append((node + size, children))
        return top[0]

    def nodes_of(self, trees: ArrayLike) -> Int64Array:
        """The nodes of the trees with these indices, or under this mask, in that order."""
        chosen = _index(trees)
        return ranges(self.starts[:-1][chosen], np.diff(self.starts)[chosen])

    def select(self, trees: ArrayLike) -> Treebank:
        """The trees with these indices, or under this mask, over the same symbols."""
        nodes = self.nodes_of(trees)
        starts = offsets(np.diff(self.starts)[_index(trees)])
        return Treebank(self.symbols, self.labels[nodes], self.sizes[nodes], starts)

    def slice(self, start: int, stop: int) -> Treebank:
        """Consecutive trees, sharing this treebank's memory."""
        starts = self.starts[start : stop + 1]
        nodes = slice(starts[0], starts[-1])
        return Treebank(self.symbols, self.labels[nodes], self.sizes[nodes], starts - starts[0])

    @classmethod
    def concatenate(cls, treebanks: Sequence[Treebank]) -> Treebank:
        """All the trees in order, over the union of their symbols."""
        if len(treebanks) <= 1:
            return treebanks[0] if treebanks else TreebankBuilder().build()
        ids: dict[str, int] = {}
        labels = []
        for treebank in treebanks:
            new = np.array([ids.setdefault(s, len(ids)) for s in treebank.symbols], np.int32)
            labels.append(relabel(treebank.labels, new))
        return cls(
            tuple(ids),
            np.concatenate(labels),
            np.concatenate([treebank.sizes for treebank in treebanks]),
            offsets(np.concatenate([np.diff(treebank.starts) for treebank in treebanks])),
        )


def relabel(labels: Int32Array, new: Int32Array) -> Int32Array:
    """Replace each symbol ``s`` by ``new[s]``, keeping substitution sites as sites."""
    return np.concatenate([new, ~new[::-1]])[labels]


def offsets(lengths: ArrayLike) -> Int64Array:
    """Where each of some consecutive runs starts, and then where the last one ends."""
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(lengths, dtype=np.int64)])


def _index(trees: ArrayLike) -> NDArray[np.int64 | np.bool_]:
    chosen = np.asarray(trees)
    return chosen if chosen.dtype == np.bool_ else chosen.astype(np.int64)


class TreebankBuilder:
    """Collects trees node by node. Closing a node that has no children makes a substitution site.

    >>> builder = TreebankBuilder()
    >>> builder.open("NP"); builder.open("NN"); builder.word("rain"); builder.close(2)
    >>> builder.build().nested(0)
    ('NP', [('NN', ['rain'])])
    """

    def __init__(self) -> None:
        self._ids: dict[str, int] = {}
        self._symbols: dict[str, int] = {}
        self._labels = array("i")
        self._sizes = array("i")
        self._starts = array("q", [0])
        self._open: list[int] = []

    def __len__(self) -> int:
        return len(self._starts) - 1

    def open(self, label: str) -> None:
        self._open.append(len(self._labels))
        self.word(label)

    def word(self, word: str) -> None:
        label = self._ids.get(word)
        if label is None:
            label = self._ids[word] = self._symbols.setdefault(escape(word), len(self._symbols))
        self._labels.append(label)
        self._sizes.append(1)

    def close(self, count: int = 1) -> None:
        end = len(self._labels)
        for _ in range(count):
            node = self._open.pop()
            self._sizes[node] = end - node
            if end - node == 1:
                self._labels[node] = ~self._labels[node]
            if not self._open:
                self._starts.append(end)

    def add(self, tree: Nested) -> None:
        """Add a whole tree, or a subtree of the open node."""
        pending: list[Nested | None] = [tree]
        while pending:
            item = pending.pop()
            if item is None:
                self.close()
            elif isinstance(item, str):
                self.word(item)
            else:
                self.open(item[0])
                pending.append(None)
                pending.extend(reversed(item[1]))

    def build(self) -> Treebank:
        if len(self._labels) != self._starts[-1]:
            raise ValueError("The last tree was not closed.")
        return Treebank(
            tuple(self._symbols),
            np.array(self._labels, np.int32),
            np.array(self._sizes, np.int32),
            np.array(self._starts, np.int64),
        )
