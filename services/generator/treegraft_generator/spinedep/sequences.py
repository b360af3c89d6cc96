"""Many short integer sequences at once: numbering, slicing and joining them in numpy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treegraft_shared.kernels import BoolArray, IntArray
from treegraft_shared.trees import offsets, ranges


class Sequences(NamedTuple):
    """Sequence ``n`` is ``items[starts[n] : starts[n] + sizes[n]]``."""

    items: IntArray
    starts: IntArray
    sizes: IntArray

    @classmethod
    def packed(cls, items: IntArray, sizes: IntArray) -> "Sequences":
        return cls(items, offsets(sizes)[:-1].astype(np.int32), sizes.astype(np.int32))

    @classmethod
    def singles(cls, items: IntArray, present: BoolArray | bool = True) -> "Sequences":
        """One item each, or none where ``present`` is false."""
        sizes = np.ones(len(items), np.int32) * present
        return cls(items.astype(np.int32), np.arange(len(items), dtype=np.int32), sizes)

    def cut(self, start: IntArray | int, stop: IntArray | None = None) -> "Sequences":
        sizes = (self.sizes if stop is None else stop) - start
        return Sequences(self.items, self.starts + start, sizes)

    def select(self, rows: IntArray | BoolArray) -> "Sequences":
        return Sequences(self.items, self.starts[rows], self.sizes[rows])

    def flat(self) -> IntArray:
        return self.items[ranges(self.starts, self.sizes)]

    def hashes(self) -> NDArray[np.uint64]:
        """64 bits for each sequence, which depend on its items and their order."""
        mixed = digest(self.flat(), ranges(np.zeros_like(self.sizes), self.sizes))
        sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(mixed, out=mixed)])
        return np.diff(sums[offsets(self.sizes)])


def join(parts: Sequence[Sequences]) -> Sequences:
    """Row by row, each part's sequence followed by the next part's."""
    sizes = np.sum([part.sizes for part in parts], axis=0)
    joined = Sequences.packed(np.empty(int(sizes.sum()), np.int32), sizes)
    cursor = joined.starts.copy()
    for part in parts:
        joined.items[ranges(cursor, part.sizes)] = part.flat()
        cursor += part.sizes
    return joined


def digest(*columns: NDArray[np.integer] | BoolArray) -> NDArray[np.uint64]:
    """A 64-bit hash of each row. Among ten million rows, two collide once in 300,000 runs."""
    state = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        state += column.astype(np.uint64)
        state += np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            state ^= state >> np.uint64(shift)
            state *= np.uint64(factor)
    return state


def number(*columns: NDArray[np.integer] | BoolArray) -> IntArray:
    """Numbers from 0 that are equal exactly for equal rows."""
    return np.unique(digest(*columns), return_inverse=True)[1].astype(np.int32)


def one_of_each(groups: IntArray) -> IntArray:
    """The first row of each group."""
    first = np.zeros(int(groups.max(initial=-1)) + 1, np.int32)
    first[groups[::-1]] = np.arange(len(groups) - 1, -1, -1, dtype=np.int32)
    return first
