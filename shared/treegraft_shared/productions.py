"""Trees as sequences of productions, the form in which they are matched and counted."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from treegraft_shared.trees import Int32Array, Int64Array, Treebank, offsets, relabel
from treegraft_shared.tries import ABSENT, build_trie, inner_kernel, intern, new_trie


class Skeleton(NamedTuple):
    """Trees without their word nodes, in preorder. The words live on in the productions."""

    steps: Int32Array
    """Each node's production, or ``~symbol`` for a substitution site."""
    sizes: Int32Array
    starts: Int64Array


class Productions:
    """Interned productions. Each is a fragment of depth one, such as ``(NP (DT ) (NN ))``."""

    def __init__(self, symbols: tuple[str, ...], labels: Int32Array, starts: Int64Array) -> None:
        self.symbols = symbols
        self.labels = labels
        """For each production, its symbol and then its children: words, or ``~symbol``."""
        self.starts = starts

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def roots(self) -> Int32Array:
        """The symbol that each production rewrites."""
        return self.labels[self.starts[:-1]]

    @cached_property
    def arities(self) -> Int32Array:
        """How many of each production's children are not words."""
        return np.diff(offsets(self.labels < 0)[self.starts]).astype(np.int32)

    @classmethod
    def of(cls, treebank: Treebank) -> tuple[Productions, Skeleton]:
        """The productions that a treebank uses, and its trees in their terms."""
        skeleton = _empty_skeleton(treebank)
        same = np.arange(len(treebank.symbols), dtype=np.int32)
        room = _longest(treebank) + min(2 * len(treebank.labels), 1 << 18)
        while True:
            table = _Table(new_trie(room), np.empty(room, np.int32), np.zeros(room + 1, np.int64))
            count = _encode(_arrays(treebank), same, table, ABSENT, skeleton)
            if count != ABSENT:
                starts = table.starts[: count + 1].copy()
                return cls(treebank.symbols, table.labels[: starts[-1]].copy(), starts), skeleton
            room *= 4

    def encode(self, treebank: Treebank) -> Skeleton:
        """Trees over any symbols, in these terms. An unknown production gets ``len(self)``."""
        skeleton = _empty_skeleton(treebank)
        table = _Table(self._trie, np.empty(_longest(treebank), np.int32), np.zeros(1, np.int64))
        _encode(_arrays(treebank), self.symbol_ids(treebank), table, len(self), skeleton)
        return skeleton

    def symbol_ids(self, treebank: Treebank) -> Int32Array:
        """The id here of each of a treebank's symbols; ``len(self.symbols)`` if it has none."""
        ids, unknown = self._ids, len(self.symbols)
        return np.array([ids.get(symbol, unknown) for symbol in treebank.symbols], np.int32)

    def subset(self, used: Int64Array) -> tuple[Productions, Int32Array]:
        """These productions over only the symbols that they need, and each old symbol's new id."""
        chosen = Treebank(self.symbols, self.labels, self.labels, self.starts).select(used)
        needed = np.zeros(len(self.symbols), bool)
        needed[np.maximum(chosen.labels, ~chosen.labels)] = True
        new = (np.cumsum(needed) - 1).astype(np.int32)
        symbols = tuple(self.symbols[i] for i in np.flatnonzero(needed).tolist())
        return Productions(symbols, relabel(chosen.labels, new), chosen.starts), new

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {symbol: i for i, symbol in enumerate(self.symbols)}

    @cached_property
    def _trie(self) -> Int32Array:
        return build_trie(self.labels, self.starts)[0]


def skeleton_nodes(treebank: Treebank) -> Int64Array:
    """For each node of a treebank's skeleton, the same node in the treebank."""
    return np.flatnonzero(_is_not_word(treebank))


class _Table(NamedTuple):
    trie: Int32Array
    labels: Int32Array
    starts: Int64Array


def _arrays(treebank: Treebank) -> tuple[Int32Array, Int32Array, Int64Array]:
    # numba would compile again for writable arrays if some callers passed read-only ones.
    labels, sizes, starts = treebank.labels.view(), treebank.sizes.view(), treebank.starts.view()
    labels.flags.writeable = sizes.flags.writeable = starts.flags.writeable = False
    return labels, sizes, starts


def _longest(treebank: Treebank) -> int:
    return int(np.diff(treebank.starts).max(initial=1))


def _is_not_word(treebank: Treebank) -> np.ndarray:
    return (treebank.sizes > 1) | (treebank.labels < 0)


def _empty_skeleton(treebank: Treebank) -> Skeleton:
    nodes = np.count_nonzero(_is_not_word(treebank))
    return Skeleton(
        np.empty(nodes, np.int32), np.empty(nodes, np.int32), np.zeros(len(treebank) + 1, np.int64)
    )


@inner_kernel
def _encode(
    treebank: tuple[Int32Array, Int32Array, Int64Array],
    symbol_ids: Int32Array,
    table: _Table,
    unknown: int,
    skeleton: Skeleton,
) -> int:
    """Fill the skeleton, from its last node to its first.

    If ``unknown`` is ABSENT, new productions join the table, and the result is their number, or
    ABSENT when the table is full. Otherwise a new production gets the id ``unknown``.
    """
    labels, sizes, starts = treebank
    count, place = 0, len(skeleton.steps)
    for tree in range(len(starts) - 1, 0, -1):
        skeleton.starts[tree] = place
        for node in range(starts[tree] - 1, starts[tree - 1] - 1, -1):
            if labels[node] < 0:
                place -= 1
                skeleton.steps[place], skeleton.sizes[place] = ~symbol_ids[~labels[node]], 1
            if sizes[node] == 1:
                continue
            place -= 1
            start = table.starts[count]
            if start + sizes[node] > len(table.labels):
                return ABSENT
            table.labels[start] = symbol_ids[labels[node]]
            stop, size, kid = start + 1, 1, node + 1
            while kid < node + sizes[node]:
                symbol = symbol_ids[max(labels[kid], ~labels[kid])]
                if sizes[kid] > 1 or labels[kid] < 0:
                    symbol = ~symbol
                    size += skeleton.sizes[place + size]
                table.labels[stop] = symbol
                stop, kid = stop + 1, kid + sizes[kid]
            new_id = count if unknown == ABSENT else ABSENT
            production = intern(table.trie, table.labels, start, stop, new_id)
            if production == ABSENT:
                production = unknown
            elif production == new_id:
                count += 1
                table.starts[count] = stop
            skeleton.steps[place], skeleton.sizes[place] = production, size
    return count
