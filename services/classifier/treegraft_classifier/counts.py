"""How often each feature occurs in each text or sentence, as a sparse matrix."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from treegraft_classifier.essays import Essays, Unit
from treegraft_classifier.features import Occurrences
from treegraft_classifier.hashing import ROW_BITS, Hashes
from treegraft_shared.kernels import FloatArray, IntArray
from treegraft_shared.trees import offsets

_LOW_BITS = np.uint64((1 << int(ROW_BITS)) - 1)


class Counts(NamedTuple):
    matrix: sparse.csr_array
    others: FloatArray
    """For each row, Σ (1 + log count)² over its features that have no column."""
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


def count(batches: Iterable[Cells], known: Hashes) -> Counts:
    """The batches' rows in order, with a column for each known key."""
    blocks, others, distinct = [], [], []
    for cells in batches:
        columns = columns_of(cells.keys, known).astype(np.int32).repeat(cells.spreads)
        kept = columns >= 0
        squares = (1 + np.log(cells.counts[~kept], dtype=np.float64)) ** 2
        others.append(np.bincount(cells.rows[~kept], squares, cells.height).astype(np.float64))
        distinct.append(np.bincount(cells.rows, minlength=cells.height))
        rows = cells.rows[kept]
        # A stable sort of 16-bit numbers is a radix sort.
        order = np.argsort(rows.astype(np.min_scalar_type(cells.height)), kind="stable")
        firsts = offsets(np.bincount(rows, minlength=cells.height)).astype(np.int32)
        entries = cells.counts[kept][order].astype(np.float32), columns[kept][order], firsts
        blocks.append(sparse.csr_array(entries, shape=(cells.height, len(known))))
    matrix = blocks[0] if len(blocks) == 1 else sparse.vstack(blocks, format="csr")
    return Counts(matrix, np.concatenate(others), np.concatenate(distinct))


def _runs(ascending: Hashes) -> tuple[IntArray, IntArray]:
    """Where each run of equal values starts in a sorted array, and its length."""
    is_first = np.ones(len(ascending) + 1, np.bool_)
    np.not_equal(ascending[1:], ascending[:-1], out=is_first[1:-1])
    bounds = np.flatnonzero(is_first)
    return bounds[:-1], np.diff(bounds).astype(np.int32)
