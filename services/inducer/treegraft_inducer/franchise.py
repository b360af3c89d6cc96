"""The counts of the multi-grammar model (thesis §3.2): a Chinese restaurant franchise.

Each draw of a fragment ``e``, with root ``s``, is a customer of one grammar ``j``:

    P(e, j) = θ_j · (n_je + α_js·h_e) / (n_js + α_js)        h_e = (m_e + γ_s·P0(e)) / (m_s + γ_s)

``n`` counts customers, ``m`` counts tables over all grammars, and θ is the data type's smoothed
share of draws. With γ infinite, h is P0 and tables change nothing, so none are kept. One grammar
with γ infinite is the model of §2.1.1.
"""

from __future__ import annotations

from math import exp, inf, log
from typing import NamedTuple

import numpy as np

from treegraft_shared.kernels import FloatArray, kernel
from treegraft_shared.trees import Int32Array, Int64Array, ranges

part_kernel = kernel(_nrt=False, forceinline=True, no_cfunc_wrapper=True, no_cpython_wrapper=True)
"""For a part of the sampler that Python never calls, and that so needs no wrapper compiled."""

SIZE, TABLES = 0, 1
FIRST, LENGTH, ROOM = 0, 1, 2


class Franchise(NamedTuple):
    roots: Int32Array
    """[fragment] Its top symbol."""
    log_base: FloatArray
    """[fragment] log P0."""
    customers: Int32Array
    """[fragment, grammar]"""
    tables: Int32Array
    """[fragment]"""
    symbol_customers: Int64Array
    """[symbol, grammar]"""
    symbol_tables: Int64Array
    """[symbol]"""
    alpha: FloatArray
    """[symbol, grammar]"""
    gamma: FloatArray
    """[symbol]"""


class Histograms(NamedTuple):
    """For each fragment in each grammar, how many tables there are of each size."""

    shelves: Int32Array
    """[fragment, grammar] The FIRST of its buckets, their LENGTH, and the ROOM kept for them."""
    buckets: Int32Array
    """Rows of (SIZE, TABLES), largest first, since a search by customer mostly ends in those."""
    used: Int64Array
    """One number: the rows of ``buckets`` handed out."""


class Mixture(NamedTuple):
    """One data type's use of the grammars."""

    grammars: Int64Array
    """Those that it may draw from."""
    prior: FloatArray
    """[grammar] ν."""
    draws: Int64Array
    """[grammar]"""


@part_kernel
def total_weight(mixture: Mixture) -> float:
    total = 0.0
    for grammar in mixture.grammars:
        total += mixture.draws[grammar] + mixture.prior[grammar]
    return total


@part_kernel
def per_customer(franchise: Franchise, mixture: Mixture, symbol: int, grammar: int) -> float:
    """θ_j / (n_js + α_js), where θ is not yet divided by `total_weight`."""
    return (mixture.draws[grammar] + mixture.prior[grammar]) / (
        franchise.symbol_customers[symbol, grammar] + franchise.alpha[symbol, grammar]
    )


@part_kernel
def backoff(franchise: Franchise, symbol: int) -> tuple[float, float]:
    """The two weights in h_e = m_e·per_table + P0(e)·novelty."""
    tables, gamma = franchise.symbol_tables[symbol], franchise.gamma[symbol]
    return 1 / (tables + gamma), 1 / (1 + tables / gamma)


@part_kernel
def shared_probability(franchise: Franchise, fragment: int) -> float:
    """h_e, the probability of a fragment in the grammar that all the others back off to."""
    per_table, novelty = backoff(franchise, franchise.roots[fragment])
    return franchise.tables[fragment] * per_table + novelty * exp(franchise.log_base[fragment])


@part_kernel
def log_predictive(franchise: Franchise, mixture: Mixture, fragment: int, grammar: int) -> float:
    """log P(e, j) for the next draw (equations 3.4 to 3.7)."""
    symbol, customers = franchise.roots[fragment], franchise.customers[fragment, grammar]
    scale = per_customer(franchise, mixture, symbol, grammar) / total_weight(mixture)
    alpha = franchise.alpha[symbol, grammar]
    if customers or franchise.tables[fragment]:
        return log(scale * (customers + alpha * shared_probability(franchise, fragment)))
    # P0 of a large fragment is too small for a float, and here nothing is added to it.
    return log(scale * alpha * backoff(franchise, symbol)[1]) + franchise.log_base[fragment]


@part_kernel
def keeps_tables(franchise: Franchise) -> bool:
    return franchise.gamma[0] < inf


@part_kernel
def count(franchise: Franchise, mixture: Mixture, fragment: int, grammar: int, change: int) -> None:
    franchise.customers[fragment, grammar] += change
    franchise.symbol_customers[franchise.roots[fragment], grammar] += change
    mixture.draws[grammar] += change


@part_kernel
def table_of(histograms: Histograms, fragment: int, grammar: int, customer: float) -> int:
    """The size of the table of the given customer, or 0 if there are not so many customers."""
    first = histograms.shelves[fragment, grammar, FIRST]
    before = int(customer)
    for i in range(first, first + histograms.shelves[fragment, grammar, LENGTH]):
        before -= histograms.buckets[i, SIZE] * histograms.buckets[i, TABLES]
        if before < 0:
            return histograms.buckets[i, SIZE]
    return 0


@part_kernel
def resize_table(
    franchise: Franchise,
    histograms: Histograms,
    fragment: int,
    grammar: int,
    size: int,
    change: int,
) -> None:
    """Add or take one customer at a table of this size. A table of size 0 is a new one."""
    opened = (size == 0) - (size + change == 0)
    franchise.tables[fragment] += opened
    franchise.symbol_tables[franchise.roots[fragment]] += opened

    shelf, buckets = histograms.shelves[fragment, grammar], histograms.buckets
    if shelf[LENGTH] == shelf[ROOM]:
        moved = histograms.used[0]
        _move(buckets, shelf[FIRST], shelf[FIRST] + shelf[LENGTH], moved - shelf[FIRST])
        shelf[FIRST], shelf[ROOM] = moved, 2 * shelf[ROOM] + 2
        histograms.used[0] += shelf[ROOM]
    first, end = shelf[FIRST], shelf[FIRST] + shelf[LENGTH]
    here, past = first, end
    while here < past:
        middle = (here + past) >> 1
        here, past = (middle + 1, past) if buckets[middle, SIZE] > size else (here, middle)
    emptied = False
    if size:
        buckets[here, TABLES] -= 1
        emptied = buckets[here, TABLES] == 0
    beside = here - change
    if first <= beside < end and buckets[beside, SIZE] == size + change:
        buckets[beside, TABLES] += 1
    elif size + change:
        if not emptied:
            here = max(here, beside)
            _move(buckets, here, end, 1)
            shelf[LENGTH] += 1
        buckets[here, SIZE], buckets[here, TABLES] = size + change, 1
        return
    if emptied:
        _move(buckets, here + 1, end, -1)
        shelf[LENGTH] -= 1


@part_kernel
def _move(buckets: Int32Array, first: int, end: int, distance: int) -> None:
    for k in range(end - first):
        i = end - 1 - k if distance > 0 else first + k
        buckets[i + distance, SIZE] = buckets[i, SIZE]
        buckets[i + distance, TABLES] = buckets[i, TABLES]


def shelve(seating: Int32Array, shape: tuple[int, int], spare: int) -> Histograms:
    """Histograms from the rows that `unshelve` gives, with ``spare`` more buckets to hand out."""
    cells = seating[:, 0].astype(np.int64) * shape[1] + seating[:, 1]
    firsts = np.flatnonzero(np.diff(cells, prepend=-1))
    lengths = np.diff(firsts, append=len(cells))
    shelves = np.zeros((*shape, 3), np.int32)
    shelves.reshape(-1, 3)[cells[firsts]] = np.stack([firsts, lengths, lengths], axis=1)
    buckets = np.empty((len(seating) + spare, 2), np.int32)
    buckets[: len(seating)] = seating[:, 2:]
    return Histograms(shelves, buckets, np.array([len(seating)]))


def unshelve(histograms: Histograms, fragments: Int64Array) -> Int32Array:
    """Rows of (position in ``fragments``, grammar, table size, tables of that size)."""
    shelves = histograms.shelves[fragments].reshape(-1, 3)
    cells = np.flatnonzero(shelves[:, LENGTH])
    firsts, lengths = shelves[cells, FIRST], shelves[cells, LENGTH]
    owners = np.divmod(np.repeat(cells, lengths), histograms.shelves.shape[1])
    return np.column_stack([*owners, histograms.buckets[ranges(firsts, lengths)]]).astype(np.int32)
