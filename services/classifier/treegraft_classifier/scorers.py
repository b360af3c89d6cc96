"""What turns essays into margins: one number for each text and class."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from treegraft_classifier.counts import Cells, count, tally
from treegraft_classifier.essays import Essays, Unit
from treegraft_classifier.features import Occurrences
from treegraft_classifier.finders import Finder
from treegraft_classifier.hashing import Hashes
from treegraft_classifier.weighting import Weighting
from treegraft_shared.grammars import Grammar
from treegraft_shared.kernels import FloatArray, IntArray
from treegraft_shared.views import ViewSpec


@dataclass(frozen=True, eq=False)
class Space:
    """One kind of feature as training left it: a column for each key, and how it is weighted."""

    finder: Finder
    unit: Unit
    keys: Hashes
    weighting: Weighting


class Reading:
    """One batch of essays. What several scorers need of it is computed once."""

    def __init__(self, essays: Essays) -> None:
        self.essays = essays
        self._occurrences: dict[Finder, Occurrences] = {}
        self._cells: dict[tuple[Finder, Unit], Cells] = {}
        self._margins: dict[Scorer, FloatArray] = {}

    def occurrences(self, finder: Finder) -> Occurrences:
        if finder not in self._occurrences:
            self._occurrences[finder] = finder.find(self.essays)
        return self._occurrences[finder]

    def cells(self, finder: Finder, unit: Unit) -> Cells:
        if (finder, unit) not in self._cells:
            self._cells[finder, unit] = tally(self.essays, self.occurrences(finder), unit)
        return self._cells[finder, unit]

    def features(self, space: Space) -> sparse.csr_array:
        return space.weighting.apply(count([self.cells(space.finder, space.unit)], space.keys))

    def margins(self, scorer: Scorer) -> FloatArray:
        if scorer not in self._margins:
            self._margins[scorer] = scorer.margins(self)
        return self._margins[scorer]


@dataclass(frozen=True, eq=False)
class LinearScorer:
    weights: dict[Space, FloatArray]
    """For each space, features by classes."""
    intercept: FloatArray

    def margins(self, reading: Reading) -> FloatArray:
        margins = np.tile(self.intercept, (len(reading.essays), 1))
        for space, weights in self.weights.items():
            margins += pool(reading.essays, space.unit, reading.features(space) @ weights)
        return margins


@dataclass(frozen=True, eq=False)
class GenerativeScorer:
    """A text's margins are its log probabilities under each class's grammar."""

    view: ViewSpec
    grammar: Grammar
    data_types: IntArray
    """Each class's place among the grammar's data types."""

    def by_tree(self, essays: Essays) -> FloatArray:
        trees = essays.view(self.view).trees
        return self.grammar.scorer.log_probabilities(trees)[:, self.data_types]

    def margins(self, reading: Reading) -> FloatArray:
        margins = np.zeros((len(reading.essays), len(self.data_types)))
        np.add.at(margins, reading.essays.view(self.view).rows, self.by_tree(reading.essays))
        return margins


Scorer = LinearScorer | GenerativeScorer


def row_shares(essays: Essays, unit: Unit) -> FloatArray:
    """How much each text or sentence counts within its text. Longer sentences tell more."""
    if unit == "text":
        return np.ones(len(essays))
    roots = np.sqrt(np.diff(essays.first_words))
    return np.asarray(roots / np.bincount(essays.text_of_sentence, roots)[essays.text_of_sentence])


def pool(essays: Essays, unit: Unit, margins: FloatArray) -> FloatArray:
    """Texts' margins, from those of the unit."""
    if unit == "text":
        return margins
    return np.add.reduceat(margins * row_shares(essays, unit)[:, None], essays.first_sentences[:-1])
