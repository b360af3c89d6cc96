"""The sampler's proposal: inside probabilities bottom up, then a derivation drawn top down."""

from __future__ import annotations

from math import exp, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treegraft_inducer.franchise import (
    Franchise,
    Mixture,
    backoff,
    part_kernel,
    per_customer,
    shared_probability,
    total_weight,
)
from treegraft_shared.fragments import SITE
from treegraft_shared.kernels import BoolArray, FloatArray, kernel
from treegraft_shared.matching import Walk, longest_tree, new_walk, overlays
from treegraft_shared.productions import Skeleton
from treegraft_shared.trees import Int32Array, Int64Array
from treegraft_shared.tries import ABSENT, inner_kernel, intern

tree_kernel = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True)
"""For a step taken once a tree, where a call costs nothing and inlining would slow compiling."""

NODE, FRAGMENT, GRAMMAR, TABLE = range(4)


class Base(NamedTuple):
    """P0: a CFG that leaves each node below the top as a site with probability β."""

    roots: Int32Array
    """[production] The symbol that it rewrites."""
    log_cfg: FloatArray
    """[production]"""
    beta: FloatArray
    """[symbol]"""
    log_beta: FloatArray
    """[symbol] log β and log (1 - β)."""


class Catalogue(NamedTuple):
    """The fragments met so far, with room for more."""

    trie: Int32Array
    steps: Int32Array
    symbols: Int32Array
    """The symbol of the node at each step."""
    starts: Int64Array
    size: Int64Array
    """One number: how many fragments there are."""


class Chart(NamedTuple):
    """Working space for one tree. Nodes are counted from its root."""

    walk: Walk
    """Each node's matching fragments; `fill_chart` turns their sums into cumulative weights."""
    cached: FloatArray
    """q_C of each match at the node in hand."""
    ends: Int64Array
    """[node] The end of its matches in the walk. They start at the end of the next node's."""
    total: FloatArray
    """[node] The weight of its matches and of a new fragment from P0, together."""
    log_inside: NDArray[np.float64]
    """[node] log I, the probability of its subtree if it is a site."""
    log_either: FloatArray
    """[node] log (β·I + (1 - β)·I*), the probability of its subtree below a node made by P0."""
    cut: FloatArray
    """[node] The probability that P0, having made its parent, leaves it as a site."""
    is_top: BoolArray
    weights: FloatArray
    """[grammar]"""
    old: Int32Array
    new: Int32Array
    """A derivation: rows of (NODE, FRAGMENT, GRAMMAR, TABLE)."""


def new_chart(skeleton: Skeleton, grammars: int, matches: int) -> Chart:
    nodes = longest_tree(skeleton) + 1
    total, log_inside, log_either, cut = np.empty((4, nodes))
    old, new = np.zeros((2, nodes, 4), np.int32)
    ends, is_top = np.empty(nodes, np.int64), np.zeros(nodes, np.bool_)
    walk, cached, weights = new_walk(skeleton, matches), np.empty(matches), np.empty(grammars)
    return Chart(walk, cached, ends, total, log_inside, log_either, cut, is_top, weights, old, new)


@tree_kernel
def fill_chart(
    chart: Chart,
    skeleton: Skeleton,
    root: int,
    base: Base,
    catalogue: Catalogue,
    franchise: Franchise,
    mixture: Mixture,
) -> bool:
    """Compute each node's inside probability, summed over grammars (equations 3.12 to 3.15).

        I(n)  = Σ_e q_C(e) Π_{c under e's sites} I(c)  +  q(use P0)·I*(n)
        I*(n) = CFG(n) Π_{c child of n} (β·I(c) + (1 - β)·I*(c))

    Returns False if the matches do not fit in the chart.
    """
    walk, weights = chart.walk, chart.weights
    normaliser = 1 / total_weight(mixture)
    found = chart.ends[skeleton.sizes[root]] = 0
    for n in range(skeleton.sizes[root] - 1, -1, -1):
        production = skeleton.steps[root + n]
        symbol = base.roots[production]
        log_fresh, kid = base.log_cfg[production], n + 1
        while kid < n + skeleton.sizes[root + n]:
            log_fresh += chart.log_either[kid]
            kid += skeleton.sizes[root + kid]

        new_table = 0.0
        for j in mixture.grammars:
            weights[j] = per_customer(franchise, mixture, symbol, j) * normaliser
            new_table += weights[j] * franchise.alpha[symbol, j]
        per_table, novelty = backoff(franchise, symbol)

        first = found
        matched = overlays(catalogue.trie, skeleton, root + n, chart.log_inside, root, walk, found)
        if matched == ABSENT:
            return False
        scale = log_fresh
        for i in range(first, matched):
            fragment = walk.fragments[i]
            weight = new_table * per_table * franchise.tables[fragment]
            for j in mixture.grammars:
                weight += weights[j] * franchise.customers[fragment, j]
            if weight:
                walk.fragments[found], walk.sums[found] = fragment, walk.sums[i]
                chart.cached[found - first] = weight
                scale = max(scale, walk.sums[i])
                found += 1
        total = 0.0
        for i in range(first, found):
            total += chart.cached[i - first] * exp(walk.sums[i] - scale)
            walk.sums[i] = total
        fresh = exp(log_fresh - scale)
        total += new_table * novelty * fresh

        beta = base.beta[symbol]
        either = beta * total + (1 - beta) * fresh
        chart.ends[n], chart.total[n], chart.cut[n] = found, total, beta * total / either
        chart.log_inside[n], chart.log_either[n] = scale + log(total), scale + log(either)
    return True


@tree_kernel
def propose(
    chart: Chart,
    skeleton: Skeleton,
    root: int,
    base: Base,
    catalogue: Catalogue,
    franchise: Franchise,
    mixture: Mixture,
    rng: np.random.Generator,
) -> int:
    """Draw a derivation from q into ``chart.new``, in preorder. Returns its length."""
    length = 0
    chart.is_top[0] = True
    for n in range(skeleton.sizes[root]):
        if not chart.is_top[n]:
            continue
        chart.is_top[n] = False
        point, match = rng.random() * chart.total[n], chart.ends[n + 1]
        while match < chart.ends[n] and chart.walk.sums[match] <= point:
            match += 1
        if match < chart.ends[n]:
            fragment = chart.walk.fragments[match]
        else:
            fragment = _draw_from_base(chart, skeleton, root, n, base, catalogue, franchise, rng)
        place = n
        for i in range(catalogue.starts[fragment], catalogue.starts[fragment + 1]):
            is_site = catalogue.steps[i] == SITE
            chart.is_top[place] = is_site
            place += skeleton.sizes[root + place] if is_site else 1
        chart.new[length, NODE], chart.new[length, FRAGMENT] = root + n, fragment
        chart.new[length, GRAMMAR] = _draw_grammar(chart.weights, franchise, mixture, fragment, rng)
        length += 1
    return length


@part_kernel
def _draw_from_base(
    chart: Chart,
    skeleton: Skeleton,
    root: int,
    top: int,
    base: Base,
    catalogue: Catalogue,
    franchise: Franchise,
    rng: np.random.Generator,
) -> int:
    """Grow a fragment down from a node as P0 would, given the tree, and return its id."""
    new_id = catalogue.size[0]
    stop, n = catalogue.starts[new_id], top
    while n < top + skeleton.sizes[root + top]:
        production = skeleton.steps[root + n]
        is_site = n > top and rng.random() < chart.cut[n]
        catalogue.steps[stop] = SITE if is_site else production
        catalogue.symbols[stop] = base.roots[production]
        stop, n = stop + 1, n + (skeleton.sizes[root + n] if is_site else 1)
    fragment = intern(catalogue.trie, catalogue.steps, catalogue.starts[new_id], stop, new_id)
    if fragment == new_id:
        catalogue.starts[new_id + 1], catalogue.size[0] = stop, new_id + 1
        franchise.roots[fragment] = catalogue.symbols[catalogue.starts[fragment]]
        franchise.log_base[fragment] = _log_base(base, catalogue, fragment)
    return fragment


@part_kernel
def _draw_grammar(
    cumulative: FloatArray,
    franchise: Franchise,
    mixture: Mixture,
    fragment: int,
    rng: np.random.Generator,
) -> int:
    """Draw j from q(j | e), which is proportional to P(e, j)."""
    if len(mixture.grammars) == 1:
        return mixture.grammars[0]
    symbol, seen = franchise.roots[fragment], 0
    for j in mixture.grammars:
        seen += franchise.customers[fragment, j]
    # Where no grammar has the fragment, h is a common factor, and may be too small for a float.
    shared = shared_probability(franchise, fragment) if seen else 1.0
    total = 0.0
    for j in mixture.grammars:
        weight = franchise.customers[fragment, j] + franchise.alpha[symbol, j] * shared
        total += weight * per_customer(franchise, mixture, symbol, j)
        cumulative[j] = total
    point, k = rng.random() * total, 0
    while k + 1 < len(mixture.grammars) and cumulative[mixture.grammars[k]] <= point:
        k += 1
    return mixture.grammars[k]


@part_kernel
def _log_base(base: Base, catalogue: Catalogue, fragment: int) -> float:
    """log P0(e)."""
    start = catalogue.starts[fragment]
    total = base.log_cfg[catalogue.steps[start]]
    for i in range(start + 1, catalogue.starts[fragment + 1]):
        step, symbol = catalogue.steps[i], catalogue.symbols[i]
        total += (
            base.log_beta[symbol, 0]
            if step == SITE
            else base.log_beta[symbol, 1] + base.log_cfg[step]
        )
    return total


@inner_kernel
def fill_log_base(base: Base, catalogue: Catalogue, log_base: FloatArray) -> None:
    for fragment in range(catalogue.size[0]):
        log_base[fragment] = _log_base(base, catalogue, fragment)
