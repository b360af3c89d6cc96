"""The matcher: which fragments lie over a tree, and where."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from treegraft_shared.fragments import SITE, Fragments
from treegraft_shared.productions import Skeleton, skeleton_nodes
from treegraft_shared.trees import Int32Array, Int64Array, Treebank, offsets, ranges
from treegraft_shared.tries import ABSENT, ROOT, build_trie, child, inner_kernel, value

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MATCHES_PER_BATCH = 1 << 21


class Walk(NamedTuple):
    """Working space for `overlays`, and its results."""

    fragments: Int32Array
    """The fragments found."""
    sums: NDArray[np.float64]
    """For each, the sum of the scores of the nodes under its substitution sites."""
    branches: Int64Array
    """The walk's untried branches: a node of the trie, and a node of the tree."""
    branch_sums: NDArray[np.float64]


def new_walk(skeleton: Skeleton, matches: int) -> Walk:
    longest = longest_tree(skeleton)
    return Walk(
        np.empty(matches, np.int32),
        np.empty(matches),
        np.empty((longest, 2), np.int64),
        np.empty(longest),
    )


def longest_tree(skeleton: Skeleton) -> int:
    return int(np.diff(skeleton.starts).max(initial=1))


@inner_kernel
def overlays(
    trie: Int32Array,
    skeleton: Skeleton,
    node: int,
    scores: NDArray[np.float64],
    origin: int,
    walk: Walk,
    found: int,
) -> int:
    """Append to ``walk``, after its first ``found``, each fragment that matches at a node.

    The trie and the tree are read together in preorder: at each node a fragment either has the
    tree's production, or has a site and skips the subtree. Node ``n`` has the score
    ``scores[n - origin]``. Returns the new number found, or ABSENT if they do not fit.
    """
    steps, sizes = skeleton.steps, skeleton.sizes
    end = node + sizes[node]
    prefix = child(trie, ROOT, steps[node]) if steps[node] >= 0 else ABSENT
    place, total, depth = node + 1, 0.0, 0
    while True:
        while prefix != ABSENT and place < end:
            cut = child(trie, prefix, SITE)
            if cut != ABSENT:
                walk.branches[depth, 0], walk.branches[depth, 1] = cut, place + sizes[place]
                walk.branch_sums[depth] = total + scores[place - origin]
                depth += 1
            prefix = child(trie, prefix, steps[place]) if steps[place] >= 0 else ABSENT
            place += 1
        if prefix != ABSENT:
            if found == len(walk.fragments):
                return ABSENT
            walk.fragments[found], walk.sums[found] = value(trie, prefix), total
            found += 1
        if not depth:
            return found
        depth -= 1
        prefix, place = walk.branches[depth, 0], walk.branches[depth, 1]
        total = walk.branch_sums[depth]


class Matches(NamedTuple):
    """Occurrences, in the order of the nodes at which they start."""

    nodes: Int64Array
    fragments: Int32Array


class Matcher:
    """Finds a list's fragments in trees over any symbols. Threads may share one.

    A call takes time for the trees that it is given, however many fragments there are.

    >>> from treegraft_shared.brackets import read_brackets
    >>> matcher = Matcher(Fragments.from_brackets(["(NP (DT a) (NN ))", "(NN rain)"]))
    >>> matcher.count(read_brackets("(NP (DT a) (NN rain)) (NN rain)")).toarray().tolist()
    [[1, 1], [0, 1]]
    """

    def __init__(self, fragments: Fragments) -> None:
        self.fragments = fragments
        self.trie, first = build_trie(fragments.steps, fragments.starts)
        # The trie holds a repeated fragment once, and each of its positions must be reported.
        self._repeats: tuple[Int32Array, Int64Array] | None = None
        if (first != np.arange(len(first))).any():
            positions = np.argsort(first, kind="stable").astype(np.int32)
            self._repeats = positions, offsets(np.bincount(first, minlength=len(first)))

    def find(self, treebank: Treebank) -> Matches:
        """Every occurrence of every fragment."""
        nodes, fragments = zip(*self.batches(treebank), strict=True)
        return Matches(np.concatenate(nodes), np.concatenate(fragments))

    def batches(self, treebank: Treebank) -> Iterator[Matches]:
        """Every occurrence, in one or more batches of bounded size."""
        skeleton = self.fragments.productions.encode(treebank)
        places = skeleton_nodes(treebank)
        no_scores = np.zeros(longest_tree(skeleton))
        node, room = 0, min(8 * len(places) + 8, _MATCHES_PER_BATCH)
        while True:
            walk, nodes = new_walk(skeleton, room), np.empty(room, np.int64)
            node, found = _collect(self.trie, skeleton, node, no_scores, walk, nodes)
            yield self._with_repeats(places[nodes[:found]], walk.fragments[:found])
            if node == len(places):
                return
            if not found or room < _MATCHES_PER_BATCH:
                room *= 2

    def count(
        self, treebank: Treebank, groups: ArrayLike | None = None, n_groups: int | None = None
    ) -> csr_array:
        """How often each fragment (column) occurs in each tree (row).

        With ``groups``, a row number for each tree, the trees of a group are added up.
        """
        from scipy.sparse import csr_array  # Slow to import, and inducing has no use for it.

        rows = np.arange(len(treebank)) if groups is None else np.asarray(groups, np.int64)
        height = int(rows.max(initial=-1)) + 1 if n_groups is None else n_groups
        row_of_node = np.repeat(rows.astype(np.int32), np.diff(treebank.starts))
        parts: list[csr_array] = []
        for nodes, fragments in self.batches(treebank):
            ones, cells = np.ones(len(nodes), np.int32), (row_of_node[nodes], fragments)
            parts.append(csr_array((ones, cells), shape=(height, len(self.fragments))))
            # Adding parts of like size keeps the total work near linear.
            while len(parts) > 1 and parts[-2].nnz < 2 * parts[-1].nnz:
                parts.append(parts.pop() + parts.pop())
        return sum(parts[1:], parts[0])

    def covered(self, treebank: Treebank, node: int, fragment: int) -> Cover:
        """The leaves of a fragment that occurs at ``node``, as nodes of the treebank."""
        starts = self.fragments.starts
        words, sites = [], []
        end = node + int(treebank.sizes[node])
        steps = iter(self.fragments.steps[starts[fragment] : starts[fragment + 1]].tolist())
        while node < end:
            if treebank.sizes[node] == 1 and treebank.labels[node] >= 0:
                words.append(node)
            elif next(steps) == SITE:
                sites.append(node)
                node += int(treebank.sizes[node]) - 1
            node += 1
        return Cover(words, sites)

    def _with_repeats(self, nodes: Int64Array, fragments: Int32Array) -> Matches:
        if self._repeats is None:
            return Matches(nodes, fragments)
        positions, starts = self._repeats
        copies = starts[fragments + 1] - starts[fragments]
        return Matches(np.repeat(nodes, copies), positions[ranges(starts[fragments], copies)])


class Cover(NamedTuple):
    words: list[int]
    """The words that the fragment itself holds."""
    sites: list[int]
    """The nodes under its substitution sites."""


def leaf_range(treebank: Treebank, nodes: ArrayLike) -> tuple[Int64Array, Int64Array]:
    """For each node, its first leaf and one past its last, counted over ``treebank.leaves()``."""
    first, leaves = np.asarray(nodes, np.int64), treebank.leaves()
    return np.searchsorted(leaves, first), np.searchsorted(leaves, first + treebank.sizes[first])


@inner_kernel
def _collect(
    trie: Int32Array,
    skeleton: Skeleton,
    start: int,
    no_scores: NDArray[np.float64],
    walk: Walk,
    nodes: Int64Array,
) -> tuple[int, int]:
    """Match from ``start`` until the walk is full. Returns the next node and the number found."""
    found = 0
    for node in range(start, len(skeleton.steps)):
        now = overlays(trie, skeleton, node, no_scores, node, walk, found)
        if now == ABSENT:
            return node, found
        for i in range(found, now):
            nodes[i] = node
        found = now
    return len(skeleton.steps), found
