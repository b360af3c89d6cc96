"""The probability of a tree under a grammar, and its best derivation.

Every kind of grammar gives a fragment ``e`` with top symbol ``s`` the probability

    P(e) = cached(e) + novelty(s)·P0(e)

where P0 expands nodes by a CFG, and leaves each below the top as a site with probability β.
"""

from __future__ import annotations

from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treegraft_shared.fragments import SITE, Fragments
from treegraft_shared.kernels import BoolArray, FloatArray
from treegraft_shared.matching import Matcher, Walk, new_walk, overlays
from treegraft_shared.productions import Productions, Skeleton
from treegraft_shared.trees import Int32Array, Int64Array, Treebank, offsets
from treegraft_shared.tries import ABSENT, inner_kernel

UNSEEN_CHILD = 0.001
"""A production that a grammar never saw counts as this much of one sighting, to the power of its
number of children. It is the same for all grammars, so that their scores can be compared."""


class Weights(NamedTuple):
    """Symbols are numbered as by `number_symbols`."""

    cached: NDArray[np.float32]
    """[fragment, data type]"""
    novelty: FloatArray
    """[symbol, data type]"""
    beta: FloatArray
    """[symbol]"""
    production_counts: Int64Array


def number_symbols(productions: Productions) -> tuple[Int32Array, int]:
    """A number for each symbol that some production rewrites, in order, and how many there are.

    Words and all other symbols get that last number, and so does one more entry at the end.
    """
    rewritten = np.unique(productions.roots)
    numbers = np.full(len(productions.symbols) + 1, len(rewritten), np.int32)
    numbers[rewritten] = np.arange(len(rewritten))
    return numbers, len(rewritten)


class Derivation(NamedTuple):
    fragments: list[str]
    """In preorder."""
    log_probabilities: list[float]
    indices: list[int]
    """Each one's place in the grammar, or -1."""


class _Nodes(NamedTuple):
    """What P0 knows of each node of some trees."""

    log_cfg: FloatArray
    log_site: FloatArray
    log_expanded: FloatArray
    symbols: Int32Array


class _Chart(NamedTuple):
    inside: NDArray[np.float64]
    """[node] log I, the probability of its subtree if it is a site."""
    either: FloatArray
    """[node] The same below a node that P0 made."""
    choice: Int32Array
    """[node] The best fragment to start here, or ABSENT for a new one from P0."""
    cut: BoolArray
    """[node] Whether P0 does best to leave it as a site."""


class Scorer:
    """Scores trees over any symbols. Threads may share one."""

    def __init__(self, matcher: Matcher, weights: Weights) -> None:
        self._matcher, self._weights = matcher, weights
        self._productions = productions = matcher.fragments.productions
        self._numbers, symbols = number_symbols(productions)
        self._roots = self._numbers[productions.roots]
        self._totals = np.bincount(self._roots, weights.production_counts, symbols + 1)
        self._log_cfg = np.log(weights.production_counts / self._totals[self._roots])
        # A symbol that the grammar never rewrites is always a site, and always left to P0.
        beta = np.append(weights.beta, 1)
        self._log_site, self._log_expanded = np.log(beta), _log(1 - beta)
        self._log_novelty = np.pad(np.log(weights.novelty), [(0, 1), (0, 0)])

    def log_probabilities(self, treebank: Treebank) -> FloatArray:
        """[tree, data type] log P(tree | its top symbol), summed over all its derivations."""
        skeleton, nodes = self._encode(treebank, *Productions.of(treebank))
        result = np.empty((len(treebank), self._weights.cached.shape[1]))
        for kind, cached in enumerate(self._weights.cached.T):
            chart = self._chart(skeleton, nodes, _log(cached), kind, best=False)
            result[:, kind] = chart.inside[skeleton.starts[:-1]]
        return result

    def unknown_productions(self, treebank: Treebank) -> Int64Array:
        """[tree] How many of its nodes have a production that the grammar never saw."""
        skeleton = self._productions.encode(treebank)
        return np.diff(offsets(skeleton.steps == len(self._productions))[skeleton.starts])

    def best_derivations(self, treebank: Treebank, data_type: int = 0) -> list[Derivation]:
        """The most probable derivation of each tree."""
        productions, own = Productions.of(treebank)
        skeleton, nodes = self._encode(treebank, productions, own)
        tops = self._numbers[self._matcher.fragments.roots]
        log_weights = np.logaddexp(
            _log(self._weights.cached[:, data_type]),
            self._log_novelty[tops, data_type] + self._log_base(),
        )
        chart = self._chart(skeleton, nodes, log_weights, data_type, best=True)

        steps: list[int] = []
        lengths, scores, choices, ends = [], [], [], [0]
        for root in own.starts[:-1].tolist():
            pending = [root]
            while pending:
                top = pending.pop()
                spelling, sites = self._read_fragment(own, chart, top)
                steps += spelling
                lengths.append(len(spelling))
                scores.append(float(chart.inside[top] - sum(chart.inside[n] for n in sites)))
                choices.append(int(chart.choice[top]))
                pending += reversed(sites)
            ends.append(len(lengths))
        found = Fragments(productions, np.array(steps, np.int32), offsets(lengths)).brackets()
        parts = map(slice, ends, ends[1:])
        return [Derivation(found[part], scores[part], choices[part]) for part in parts]

    def _read_fragment(
        self, trees: Skeleton, chart: _Chart, top: int
    ) -> tuple[list[int], list[int]]:
        """The steps of the best fragment at a node, and the nodes under its sites."""
        known, choice = self._matcher.fragments, chart.choice[top]
        steps: list[int] = []
        sites = []
        node = top
        while node < top + trees.sizes[top]:
            if choice == ABSENT:
                is_site = node > top and chart.cut[node]
            else:
                is_site = known.steps[known.starts[choice] + len(steps)] == SITE
            steps.append(SITE if is_site else int(trees.steps[node]))
            sites += [node] if is_site else []
            node += int(trees.sizes[node]) if is_site else 1
        return steps, sites

    def _log_base(self) -> FloatArray:
        """log P0 of each of the grammar's fragments."""
        fragments, productions = self._matcher.fragments, self._productions
        # Each production pays for leaving all its children as sites, and one that expands a site
        # takes that payment back.
        kids = productions.labels
        sites = np.where(kids < 0, self._log_site[self._numbers[np.maximum(kids, ~kids)]], 0)
        at_top = self._log_cfg + np.add.reduceat(sites, productions.starts[:-1])
        below = at_top + (self._log_expanded - self._log_site)[self._roots]
        terms, tops = np.append(below, 0)[fragments.steps], fragments.starts[:-1]
        terms[tops] = at_top[fragments.steps[tops]]
        return np.add.reduceat(terms, tops)

    def _encode(
        self, treebank: Treebank, productions: Productions, own: Skeleton
    ) -> tuple[Skeleton, _Nodes]:
        """The trees in the grammar's terms, given them in their own."""
        skeleton = self._productions.encode(treebank)
        roots = self._numbers[self._productions.symbol_ids(treebank)[productions.roots]]
        children = np.diff(productions.starts) - 1
        unseen = children * log(UNSEEN_CHILD) - np.log(self._totals[roots] + 1)
        known = np.append(self._log_cfg, 0)[skeleton.steps]
        log_cfg = np.where(skeleton.steps < len(self._productions), known, unseen[own.steps])
        symbols = roots[own.steps]
        return skeleton, _Nodes(
            log_cfg, self._log_site[symbols], self._log_expanded[symbols], symbols
        )

    def _chart(
        self, skeleton: Skeleton, nodes: _Nodes, log_weights: FloatArray, kind: int, *, best: bool
    ) -> _Chart:
        size = len(skeleton.steps)
        chart = _Chart(
            np.empty(size), np.empty(size), np.empty(size, np.int32), np.empty(size, np.bool_)
        )
        walk, log_novelty = new_walk(skeleton, len(log_weights)), self._log_novelty[:, kind].copy()
        _fill(chart, self._matcher.trie, skeleton, nodes, log_weights, log_novelty, walk, best)
        return chart


def _log(values: FloatArray) -> FloatArray:
    with np.errstate(divide="ignore"):
        return np.log(values, dtype=np.float64)


@inner_kernel
def _fill(
    chart: _Chart,
    trie: Int32Array,
    skeleton: Skeleton,
    nodes: _Nodes,
    log_weights: FloatArray,
    log_novelty: FloatArray,
    walk: Walk,
    best: bool,
) -> None:
    """I(n) of the thesis's equations 2.10 to 2.12, or with ``best`` its largest term."""
    for n in range(len(skeleton.steps) - 1, -1, -1):
        fresh, kid = nodes.log_cfg[n], n + 1
        while kid < n + skeleton.sizes[n]:
            fresh += chart.either[kid]
            kid += skeleton.sizes[kid]
        inside, choice = log_novelty[nodes.symbols[n]] + fresh, ABSENT
        for i in range(overlays(trie, skeleton, n, chart.inside, 0, walk, 0)):
            score = log_weights[walk.fragments[i]] + walk.sums[i]
            if not best:
                inside = np.logaddexp(inside, score)
            # P0 may spell a fragment that the grammar has, and rounding must not hide that.
            elif score > inside - 1e-9:
                inside, choice = score, walk.fragments[i]
        site, expanded = nodes.log_site[n] + inside, nodes.log_expanded[n] + fresh
        chart.inside[n], chart.choice[n], chart.cut[n] = inside, choice, site >= expanded
        chart.either[n] = max(site, expanded) if best else np.logaddexp(site, expanded)
