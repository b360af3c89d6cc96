"""How often each feature occurs in each text or sentence, as a sparse matrix."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np
from scipy import sparse

from treegraft_classifier.essays import Essays, Unit
from treegraft_classifier.features import Occurrences
from treegraft_classifier.hashing import ROW_BITS, Hashes
from treegraft_shared.kernels import FloatArray, IntArray, kernel
from treegraft_shared.trees import offsets

_LOW_BITS = np.uint64((1 << int(ROW_BITS)) - 1)


class Counts(NamedTuple):
    matrix: sparse.csr_array
    others: FloatArray
    """For each row, Σ damped(count)² over its features that have no column."""
    distinct: IntArray
    """For each row, its number of different features, with a column or without."""


class Cells(NamedTuple):
    """The non-zero cells of one batch's counts, in order of feature."""

    keys: Hashes
    """The distinct features, ascending."""
    spreads: IntArray
    """For each of them, its number of cells."""
    rows: IntArray
    counts: IntArray
    height: int


def keys_of(hashes: Hashes) -> Hashes:
    return hashes >> ROW_BITS


def columns_of(keys: Hashes, known: Hashes) -> IntArray:
    """Each key's position among the known ones, or -1."""
    if not len(known):
        return np.full(len(keys), -1)
    columns = np.minimum(known.searchsorted(keys), len(known) - 1)
    return np.where(known[columns] == keys, columns, -1)


def tally(essays: Essays, found: Occurrences, unit: Unit) -> Cells:
    """One sort of plain integers, each a key above a row, counts every pair of the two."""
    rows = essays.units_at(found.starts, unit)
    packed = found.hashes & ~_LOW_BITS | rows.astype(np.uint64)
    packed.sort()
    firsts, counts = _runs(packed)
    cells = packed[firsts]
    keys = keys_of(cells)
    firsts, spreads = _runs(keys)
    counts = np.minimum(counts, 2**16 - 1).astype(np.uint16)
    rows = (cells & _LOW_BITS).astype(np.int32)
    return Cells(keys[firsts], spreads, rows, counts, len(essays.owners(unit)))


def commonest(batches: Sequence[Cells], most: int) -> Hashes:
    """The keys that are in the most rows, ascending, or with 0 all. Ties stay or go together."""
    packed = np.concatenate(
        [cells.keys << ROW_BITS | cells.spreads.astype(np.uint64) for cells in batches]
    )
    packed.sort()
    spreads = (packed & _LOW_BITS).astype(np.int32)
    packed >>= ROW_BITS
    firsts, _ = _runs(packed)
    if not 0 < most < len(firsts):
        return packed[firsts]
    spreads = np.add.reduceat(spreads, firsts, dtype=np.int32)
    return packed[firsts[spreads > np.partition(spreads, -most - 1)[-most - 1]]]


def count(batches: Sequence[Cells], known: Hashes) -> Counts:
    """The batches' rows in order, with a column for each known key."""
    found = [columns_of(cells.keys, known).astype(np.int32) for cells in batches]
    tops = offsets([cells.height for cells in batches])
    lengths, distinct = np.zeros((2, tops[-1]), np.int64)
    others = np.zeros(tops[-1])
    for cells, columns, top in zip(batches, found, tops, strict=False):
        _measure_rows(cells, columns, lengths[top:], distinct[top:], others[top:])
    firsts = offsets(lengths)
    entries = np.empty(firsts[-1], np.float32), np.empty(firsts[-1], np.int32)
    for cells, columns, top in zip(batches, found, tops, strict=False):
        _fill_rows(cells, columns, firsts[top : top + cells.height].copy(), *entries)
    if firsts[-1] < 2**31:
        firsts = firsts.astype(np.int32)
    return Counts(sparse.csr_array((*entries, firsts), (tops[-1], len(known))), others, distinct)


@kernel
def _measure_rows(
    cells: Cells, columns: IntArray, lengths: IntArray, distinct: IntArray, others: FloatArray
) -> None:
    cell = 0
    for key in range(len(columns)):
        for _ in range(cells.spreads[key]):
            row = cells.rows[cell]
            distinct[row] += 1
            if columns[key] >= 0:
                lengths[row] += 1
            else:
                others[row] += damped(cells.counts[cell]) ** 2
            cell += 1


@kernel
def _fill_rows(
    cells: Cells, columns: IntArray, places: IntArray, counts: FloatArray, indices: IntArray
) -> None:
    """`places` is where each row's next entry goes."""
    cell = 0
    for key in range(len(columns)):
        for _ in range(cells.spreads[key]):
            row = cells.rows[cell]
            if columns[key] >= 0:
                counts[places[row]], indices[places[row]] = cells.counts[cell], columns[key]
                places[row] += 1
            cell += 1


@kernel(inline="always")
def damped(count: float) -> float:
    return 1.0 if count == 1 else 1 + log(count)


def _runs(ascending: Hashes) -> tuple[IntArray, IntArray]:
    """Where each run of equal values starts in a sorted array, and its length."""
    is_first = np.ones(len(ascending) + 1, np.bool_)
    np.not_equal(ascending[1:], ascending[:-1], out=is_first[1:-1])
    bounds = np.flatnonzero(is_first)
    return bounds[:-1], np.diff(bounds).astype(np.int32)
