"""Blocked Metropolis-Hastings over derivations (thesis §2.1.1 and §3.2).

A tree's derivation is taken out of the counts, and a new one is proposed from the predictive
distribution q, frozen at that moment. The true distribution p differs in that each draw changes
the counts for the next. Tables are chosen from their true conditional as the draws are seated, so
they cancel from the acceptance ratio, and a rejected proposal is undone table by table.
"""

from __future__ import annotations

from math import log
from typing import NamedTuple

import numpy as np

from treegraft_inducer.franchise import (
    Franchise,
    Histograms,
    Mixture,
    count,
    keeps_tables,
    log_predictive,
    resize_table,
    shared_probability,
    table_of,
)
from treegraft_inducer.proposal import (
    FRAGMENT,
    GRAMMAR,
    NODE,
    TABLE,
    Base,
    Catalogue,
    Chart,
    fill_chart,
    propose,
    tree_kernel,
)
from treegraft_shared.kernels import FloatArray
from treegraft_shared.productions import Skeleton
from treegraft_shared.trees import Int32Array, Int64Array
from treegraft_shared.tries import ABSENT, inner_kernel


class Derivations(NamedTuple):
    """Every tree's current derivation."""

    fragments: Int32Array
    """[node] The fragment whose top is here, or ABSENT."""
    grammars: np.ndarray
    """[node] The grammar that it was drawn from."""


class DataTypes(NamedTuple):
    of_tree: Int32Array
    grammars: Int64Array
    """The grammars that each data type may draw from, one type after another."""
    starts: Int64Array
    priors: FloatArray
    """[data type, grammar]"""
    draws: Int64Array
    """[data type, grammar]"""


@inner_kernel
def resample(
    trees: Int64Array,
    skeleton: Skeleton,
    types: DataTypes,
    derivations: Derivations,
    base: Base,
    catalogue: Catalogue,
    franchise: Franchise,
    histograms: Histograms,
    chart: Chart,
    rng: np.random.Generator,
) -> tuple[int, int]:
    """Resample these trees in order. Returns how many were done, and how many of those accepted.

    It stops early when an array may be too small for the next tree.
    """
    accepted = 0
    for done in range(len(trees)):
        tree = trees[done]
        root, nodes = skeleton.starts[tree], skeleton.sizes[skeleton.starts[tree]]
        if not _has_room(catalogue, franchise, histograms, nodes):
            return done, accepted
        kind = types.of_tree[tree]
        options = types.grammars[types.starts[kind] : types.starts[kind + 1]]
        mixture = Mixture(options, types.priors[kind], types.draws[kind])

        old = chart.old[: _read(derivations, root, nodes, chart.old)]
        log_p_old = _seat(franchise, histograms, mixture, old, -1, True, rng)
        if not fill_chart(chart, skeleton, root, base, catalogue, franchise, mixture):
            _seat(franchise, histograms, mixture, old, 1, False, rng)
            return done, accepted
        new = chart.new[: propose(chart, skeleton, root, base, catalogue, franchise, mixture, rng)]
        log_q_ratio = _log_frozen(franchise, mixture, new) - _log_frozen(franchise, mixture, old)
        log_p_new = _seat(franchise, histograms, mixture, new, 1, True, rng)

        # A tree that has no derivation yet takes its first proposal.
        if not len(old) or log(1 - rng.random()) <= log_p_new - log_p_old - log_q_ratio:
            _write(derivations, old, new)
            accepted += 1
        else:
            _seat(franchise, histograms, mixture, new, -1, False, rng)
            _seat(franchise, histograms, mixture, old, 1, False, rng)
    return len(trees), accepted


@tree_kernel
def _has_room(
    catalogue: Catalogue, franchise: Franchise, histograms: Histograms, nodes: int
) -> bool:
    fragments = catalogue.size[0]
    # A histogram that moves doubles its room, and a tree changes at most 4 tables a node.
    buckets = 5 * histograms.used[0] + 32 * nodes
    return (
        fragments + nodes <= len(franchise.roots)
        and catalogue.starts[fragments] + 2 * nodes <= len(catalogue.steps)
        and buckets <= len(histograms.buckets)
    )


@tree_kernel
def _read(derivations: Derivations, root: int, nodes: int, draws: Int32Array) -> int:
    length = 0
    for node in range(root, root + nodes):
        draws[length, NODE], draws[length, FRAGMENT] = node, derivations.fragments[node]
        draws[length, GRAMMAR] = derivations.grammars[node]
        length += derivations.fragments[node] != ABSENT
    return length


@tree_kernel
def _write(derivations: Derivations, old: Int32Array, new: Int32Array) -> None:
    for i in range(len(old)):
        derivations.fragments[old[i, NODE]] = ABSENT
    for i in range(len(new)):
        derivations.fragments[new[i, NODE]] = new[i, FRAGMENT]
        derivations.grammars[new[i, NODE]] = new[i, GRAMMAR]


@tree_kernel
def _log_frozen(franchise: Franchise, mixture: Mixture, draws: Int32Array) -> float:
    """log q of a derivation: every draw is scored as if it were the next."""
    total = 0.0
    for i in range(len(draws)):
        total += log_predictive(franchise, mixture, draws[i, FRAGMENT], draws[i, GRAMMAR])
    return total


@tree_kernel
def _seat(
    franchise: Franchise,
    histograms: Histograms,
    mixture: Mixture,
    draws: Int32Array,
    change: int,
    choose: bool,
    rng: np.random.Generator,
) -> float:
    """Add a derivation to the counts (+1), or take it out (-1), and return its log p.

    Draws leave in the opposite order to that in which they come, so that either way each is scored
    given just those before it. If ``choose``, their tables are sampled and noted; otherwise the
    noted tables are used, which undoes an earlier call.
    """
    log_p = 0.0
    for k in range(len(draws)):
        i = k if change > 0 else len(draws) - 1 - k
        fragment, grammar = draws[i, FRAGMENT], draws[i, GRAMMAR]
        if change > 0:
            log_p += log_predictive(franchise, mixture, fragment, grammar)
        if keeps_tables(franchise):
            # TABLE is the size that the draw's table has without it.
            if choose:
                weight = float(franchise.customers[fragment, grammar])
                if change > 0:
                    alpha = franchise.alpha[franchise.roots[fragment], grammar]
                    weight += alpha * shared_probability(franchise, fragment)
                size = table_of(histograms, fragment, grammar, rng.random() * weight)
                draws[i, TABLE] = size - (change < 0)
            size = draws[i, TABLE] + (change < 0)
            resize_table(franchise, histograms, fragment, grammar, size, change)
        count(franchise, mixture, fragment, grammar, change)
        if change < 0:
            log_p += log_predictive(franchise, mixture, fragment, grammar)
    return log_p
