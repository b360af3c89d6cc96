"""What finds one kind of feature in essays: a rule over words, or a list of tree fragments."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treegraft_classifier.essays import Essays
from treegraft_classifier.features import Occurrences, extract
from treegraft_classifier.hashing import ROW_BITS
from treegraft_shared.fragments import Fragments
from treegraft_shared.kernels import IntArray
from treegraft_shared.matching import Matcher, leaf_range
from treegraft_shared.views import View, ViewSpec


@dataclass(frozen=True)
class WordFinder:
    feature: str

    def find(self, essays: Essays) -> Occurrences:
        return extract(essays, self.feature)


@dataclass(frozen=True, eq=False)
class FragmentFinder:
    """A fragment's key is its place in the list, and its span is that of its top node."""

    feature: str
    view: ViewSpec
    fragments: Fragments

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.fragments)

    def find(self, essays: Essays) -> Occurrences:
        view = essays.view(self.view)
        nodes, fragments = self.matcher.find(view.trees)
        return Occurrences(fragments.astype(np.uint64) << ROW_BITS, *spans(essays, view, nodes))


Finder = WordFinder | FragmentFinder


def spans(essays: Essays, view: View, nodes: IntArray) -> tuple[IntArray, IntArray]:
    """Where the words below each node start and end in the joined texts."""
    first, stop = leaf_range(view.trees, nodes)
    shift = essays.first_characters[view.rows[view.trees.tree_of(nodes)]]
    return view.starts[first] + shift, view.ends[stop - 1] + shift
