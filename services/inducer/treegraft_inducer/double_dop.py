"""Double-DOP: the largest fragments that any two trees share, with exact counts.

No pair of trees is ever visited. A fragment grows in preorder, carrying the list of its
occurrences. At each open site it either takes a production, which splits the list, or leaves a
substitution site. It is the largest common fragment of two occurrences just when they lie in
different trees, hang from different places, and have different productions at every site. So a
branch lives only while some two of its occurrences differ in all those *traits*, and every living
branch ends in at least one result.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import NamedTuple

import numpy as np

from treegraft_shared.fragments import SITE, Fragments
from treegraft_shared.kernels import BoolArray
from treegraft_shared.matching import longest_tree
from treegraft_shared.productions import Productions, Skeleton
from treegraft_shared.trees import Int32Array, Int64Array, offsets
from treegraft_shared.tries import inner_kernel

_SHARES = 64
"""Root productions are dealt into this many shares, however many threads then work on them."""
_STEPS_PER_BATCH = 1 << 20

_NONE = -1
_NODE, _LAST_TRAIT = 0, 1
_VALUE, _PREVIOUS = 0, 1
_SIZE, _PAIRED = 0, 1


class _Search(NamedTuple):
    """A depth-first search, held in arrays so that it can stop when one is full, and go on."""

    occurrences: Int32Array
    """Rows of (next node to read, last trait). One known to pair with no other has no traits."""
    traits: Int32Array
    """Rows of (value, previous trait): a linked list for each occurrence."""
    branches: Int64Array
    """Rows of (first occurrence, end of occurrences, end of traits, length, step, open sites)."""
    path: Int32Array
    """The steps of the fragment being grown."""
    tallies: Int32Array
    """For each production, its occurrences at the open site, and how many of those have traits."""
    seen: Int32Array
    blamed: BoolArray


class _Found(NamedTuple):
    steps: Int32Array
    starts: Int64Array
    counts: Int64Array


def double_dop(
    productions: Productions,
    skeleton: Skeleton,
    *,
    min_count: int = 2,
    most_frequent: int = 0,
    workers: int = 1,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> tuple[Fragments, Int64Array]:
    """The recurring maximal fragments, most frequent first, and how many nodes each matches.

    ``most_frequent``, if not zero, keeps only that many. Rarer fragments are then never grown.

    >>> from treegraft_shared.brackets import read_brackets
    >>> trees = read_brackets("(S (A x) (B y)) (S (A x) (B z))")
    >>> fragments, counts = double_dop(*Productions.of(trees))
    >>> fragments.brackets(), counts.tolist()
    (['(S (A x) (B ))'], [2])
    """
    places = np.empty(len(skeleton.steps), np.int32)
    _find_places(skeleton, productions.starts, places)
    share_of = (skeleton.steps % _SHARES).astype(np.uint8)
    sizes = np.bincount(share_of, minlength=_SHARES)
    shares = np.split(np.argsort(share_of, kind="stable"), np.cumsum(sizes)[:-1])
    floor = _Floor(min_count, most_frequent)
    done = np.zeros(_SHARES, np.int64)

    def extract(share: int) -> list[_Found]:
        batches = []
        search = _new_search(skeleton, len(productions), shares[share], places)
        for found in _run(search, skeleton, productions.arities, floor):
            batches.append(found)
            progress(int(done.sum()), len(places))
        done[share] = sizes[share]
        return batches

    with ThreadPoolExecutor(workers) as pool:
        batches = [b for part in pool.map(extract, np.argsort(-sizes, kind="stable")) for b in part]
    counts = np.concatenate([batch.counts for batch in batches])
    starts = offsets(np.concatenate([np.diff(batch.starts) for batch in batches]))
    steps = np.concatenate([batch.steps for batch in batches])
    del batches
    order = np.argsort(-counts, kind="stable")[: most_frequent or None]
    return Fragments(productions, steps, starts).take(order), counts[order]


class _Floor:
    """The least count worth growing. It rises as more frequent fragments are found."""

    def __init__(self, count: int, most_frequent: int) -> None:
        self.count = count
        self._most_frequent = most_frequent
        self._best = np.zeros(0, np.int64)
        self._lock = Lock()

    def note(self, counts: Int64Array) -> None:
        if self._most_frequent:
            with self._lock:
                self._best = np.sort(np.append(self._best, counts))[-self._most_frequent :]
                if len(self._best) == self._most_frequent:
                    self.count = max(self.count, int(self._best[0]))


def _new_search(
    skeleton: Skeleton, n_productions: int, nodes: Int64Array, places: Int32Array
) -> _Search:
    """A search whose one branch is the empty fragment, which occurs at all these nodes."""
    n, longest = len(nodes), longest_tree(skeleton)
    occurrences, traits = np.empty((4 * n + 1, 2), np.int32), np.empty((8 * n + 1, 2), np.int32)
    occurrences[:n, _NODE], occurrences[:n, _LAST_TRAIT] = nodes, np.arange(n, 2 * n)
    traits[:n, _VALUE], traits[:n, _PREVIOUS] = (
        np.searchsorted(skeleton.starts, nodes, "right"),
        _NONE,
    )
    traits[n : 2 * n, _VALUE], traits[n : 2 * n, _PREVIOUS] = places[nodes], np.arange(n)
    branches = np.empty((n + 2, 6), np.int64)
    branches[0] = 0, n, 2 * n, 0, SITE, 1
    return _Search(
        occurrences,
        traits,
        branches,
        path=np.empty(longest + 1, np.int32),
        tallies=np.zeros((n_productions, 2), np.int32),
        seen=np.empty(n_productions, np.int32),
        blamed=np.empty(longest + 2, np.bool_),
    )


def _run(
    search: _Search, skeleton: Skeleton, arities: Int32Array, floor: _Floor
) -> Iterator[_Found]:
    room = _STEPS_PER_BATCH + len(search.path)
    out = _Found(np.empty(room, np.int32), np.zeros(room + 1, np.int64), np.empty(room, np.int64))
    depth = 1
    while depth:
        depth, n = _grow(search, depth, skeleton, arities, floor.count, out)
        floor.note(out.counts[:n])
        yield _Found(
            out.steps[: out.starts[n]].copy(), out.starts[: n + 1].copy(), out.counts[:n].copy()
        )
        first, end, traits = search.branches[max(depth - 1, 0), :3].tolist()
        search = search._replace(
            occurrences=_enlarged(search.occurrences, 2 * end - first),
            traits=_enlarged(search.traits, traits + end - first),
            branches=_enlarged(search.branches, depth + end - first),
        )


def _enlarged(rows: np.ndarray, needed: int) -> np.ndarray:
    if needed <= len(rows):
        return rows
    larger = np.empty((2 * needed, rows.shape[1]), rows.dtype)
    larger[: len(rows)] = rows
    return larger


@inner_kernel
def _find_places(skeleton: Skeleton, production_starts: Int64Array, places: Int32Array) -> None:
    """Number what each node hangs from: a slot of its parent's production, or a root itself."""
    for tree in range(len(skeleton.starts) - 1):
        places[skeleton.starts[tree]] = ~tree
    for node in range(len(places)):
        kid, place = node + 1, production_starts[skeleton.steps[node]]
        while kid < node + skeleton.sizes[node]:
            places[kid] = place
            kid, place = kid + skeleton.sizes[kid], place + 1


@inner_kernel
def _grow(
    search: _Search,
    depth: int,
    skeleton: Skeleton,
    arities: Int32Array,
    min_count: int,
    out: _Found,
) -> tuple[int, int]:
    """Search until done or an array is full. Returns the branches left and the fragments found."""
    found = 0
    while depth:
        branch = search.branches[depth - 1]
        first, end, traits_end = branch[0], branch[1], branch[2]
        length, step, open_sites = branch[3], branch[4], branch[5]
        size, written = end - first, out.starts[found]
        if (
            end + size > len(search.occurrences)
            or traits_end + size > len(search.traits)
            or depth + size > len(search.branches)
            or written + len(search.path) > len(out.steps)
        ):
            break
        depth -= 1
        search.path[length] = step
        if size < min_count or not _some_pair_differs(search, first, end):
            continue
        kinds = 0
        while open_sites:
            kinds = _tally(search, skeleton, first, end)
            if kinds > 1:
                break
            # With one production at the site there is nothing to split, and no pair could cut it.
            step = search.seen[0]
            search.tallies[step, _SIZE] = search.tallies[step, _PAIRED] = 0
            length, open_sites = length + 1, open_sites + arities[step] - 1
            search.path[length] = step
            for i in range(first, end):
                search.occurrences[i, _NODE] += 1
        if open_sites:
            if length:
                depth = _push(
                    search, depth, first, end, traits_end + size, length + 1, SITE, open_sites - 1
                )
            top = end
            for production in search.seen[:kinds]:
                count, paired = (
                    search.tallies[production, _SIZE],
                    search.tallies[production, _PAIRED],
                )
                search.tallies[production, _SIZE] = top if paired > 1 else _NONE
                if paired > 1:
                    sites = open_sites + arities[production] - 1
                    depth = _push(
                        search,
                        depth,
                        top,
                        top + count,
                        traits_end + size,
                        length + 1,
                        production,
                        sites,
                    )
                    top += count
            _split(search, skeleton, first, end, traits_end)
            for production in search.seen[:kinds]:
                search.tallies[production, _SIZE] = search.tallies[production, _PAIRED] = 0
        else:
            for i in range(length):
                out.steps[written + i] = search.path[i + 1]
            out.counts[found], out.starts[found + 1] = size, written + length
            found += 1
    return depth, found


@inner_kernel
def _push(
    search: _Search,
    depth: int,
    first: int,
    end: int,
    traits_end: int,
    length: int,
    step: int,
    sites: int,
) -> int:
    row = search.branches[depth]
    row[0], row[1], row[2], row[3], row[4], row[5] = first, end, traits_end, length, step, sites
    return depth + 1


@inner_kernel
def _tally(search: _Search, skeleton: Skeleton, first: int, end: int) -> int:
    """Count the productions at these occurrences' open site. Returns how many kinds there are."""
    kinds = 0
    for i in range(first, end):
        production = skeleton.steps[search.occurrences[i, _NODE]]
        if not search.tallies[production, _SIZE]:
            search.seen[kinds] = production
            kinds += 1
        search.tallies[production, _SIZE] += 1
        search.tallies[production, _PAIRED] += search.occurrences[i, _LAST_TRAIT] != _NONE
    return kinds


@inner_kernel
def _split(search: _Search, skeleton: Skeleton, first: int, end: int, new_trait: int) -> None:
    """Copy each occurrence to its production's list, and step the original over the site.

    The tallies now say where each production's list goes on.
    """
    occurrences = search.occurrences
    for i in range(first, end):
        node, trait = occurrences[i, _NODE], occurrences[i, _LAST_TRAIT]
        production = skeleton.steps[node]
        copy = search.tallies[production, _SIZE]
        if copy != _NONE:
            occurrences[copy, _NODE], occurrences[copy, _LAST_TRAIT] = node + 1, trait
            search.tallies[production, _SIZE] += 1
        occurrences[i, _NODE] = node + skeleton.sizes[node]
        if trait != _NONE:
            search.traits[new_trait, _VALUE], search.traits[new_trait, _PREVIOUS] = (
                production,
                trait,
            )
            occurrences[i, _LAST_TRAIT] = new_trait
            new_trait += 1


@inner_kernel
def _some_pair_differs(search: _Search, first: int, end: int) -> bool:
    """Whether two of these occurrences differ in every trait.

    When one finds no partner, a few of its traits are to blame: each other occurrence shares one
    of them. Any occurrence that has all the blamed traits must fail too, here and in every branch
    below, so they are all struck off at once. That keeps long lists of near-copies linear.
    """
    occurrences, traits, blamed = search.occurrences, search.traits, search.blamed
    for i in range(first, end):
        own = occurrences[i, _LAST_TRAIT]
        if own == _NONE:
            continue
        a, k = own, 0
        while a != _NONE:
            blamed[k] = False
            a, k = traits[a, _PREVIOUS], k + 1
        for j in range(i + 1, end):
            a, b, k, shared = own, occurrences[j, _LAST_TRAIT], 0, _NONE
            if b == _NONE:
                continue
            while a != _NONE and (shared == _NONE or not blamed[shared]):
                if traits[a, _VALUE] == traits[b, _VALUE] and (shared == _NONE or blamed[k]):
                    shared = k
                a, b, k = traits[a, _PREVIOUS], traits[b, _PREVIOUS], k + 1
            if shared == _NONE:
                return True
            blamed[shared] = True
        for j in range(i, end):
            a, b, k = own, occurrences[j, _LAST_TRAIT], 0
            while b != _NONE and (not blamed[k] or traits[a, _VALUE] == traits[b, _VALUE]):
                a, b, k = traits[a, _PREVIOUS], traits[b, _PREVIOUS], k + 1
            if b == _NONE:
                occurrences[j, _LAST_TRAIT] = _NONE
    return False
