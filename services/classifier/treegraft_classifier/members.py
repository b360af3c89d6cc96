"""Training one linear member, and finding its margins on authors that it has not seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from treegraft_classifier import ridge
from treegraft_classifier.counts import Counts
from treegraft_classifier.essays import Essays
from treegraft_classifier.finders import Finder
from treegraft_classifier.folds import Split
from treegraft_classifier.hashing import Hashes
from treegraft_classifier.learners import fit_linear, indicators
from treegraft_classifier.recipes import Learning, Member
from treegraft_classifier.ridge import Linear
from treegraft_classifier.scorers import LinearScorer, Scorer, Space, pool
from treegraft_classifier.weighting import Weighting, fit_weighting
from treegraft_shared.kernels import FloatArray, IntArray

# Up to here, the exact solution is quicker than iterating. Its time is cubic in the texts.
MOST_DUAL_TEXTS = 4000
# A sentence tells about a tenth as much as a text.
_SENTENCE_PENALTY = 10


class Lesson(NamedTuple):
    """The training texts, with a label, an author and a weight for each."""

    essays: Essays
    labels: IntArray
    authors: IntArray
    weights: FloatArray
    classes: int
    inner: Sequence[Split]


class Block(NamedTuple):
    """One kind of feature, counted in the lesson's texts or sentences."""

    finder: Finder
    keys: Hashes
    counts: Counts


class Fitted(NamedTuple):
    scorer: Scorer
    held_out: FloatArray | None
    """Texts by classes, each from a model that never saw the text's author."""


def fit_member(
    lesson: Lesson, blocks: Sequence[Block], member: Member, learning: Learning, *, held_out: bool
) -> Fitted:
    if member.unit == "sentence":
        learning = learning.model_copy(update={"penalty": learning.penalty * _SENTENCE_PENALTY})
    if member.commonest:
        learning = learning.model_copy(update={"min_authors": max(learning.min_authors, 2)})
    problem = _Problem(lesson, blocks, member, learning)
    everyone = np.arange(len(lesson.labels))
    weightings, features = problem.features(everyone)
    margins: FloatArray | None
    # Selection by NLF reads the labels, so it must be made again without each held-out text.
    if learning.learner == "ridge" and not learning.selects_by_nlf:
        linear, margins = problem.solve_ridge(features)
    else:
        grid = learning.c if learning.learner in ("svm", "lasso") else learning.c[:1]
        c, margins = problem.search(grid) if held_out or len(grid) > 1 else (grid[0], None)
        linear = problem.fit(features, everyone, c)
    parts = np.split(linear.weights, np.cumsum([len(block.keys) for block in blocks])[:-1])
    weights = {}
    for block, weighting, part in zip(blocks, weightings, parts, strict=True):
        kept = weighting.scales > 0
        space = Space(block.finder, member.unit, block.keys[kept], weighting.of_columns(kept))
        weights[space] = part[kept] * np.float32(problem.block_scale)
    return Fitted(LinearScorer(weights, linear.intercept), margins)


class _Problem:
    """A member's training data. Rows are texts or sentences; splits always number the texts."""

    def __init__(
        self, lesson: Lesson, blocks: Sequence[Block], member: Member, learning: Learning
    ) -> None:
        self._lesson, self._blocks, self._learning = lesson, blocks, learning
        self._unit, self._ignores_rare = member.unit, bool(member.commonest)
        self._owners = lesson.essays.owners(member.unit)
        self._labels, self._authors = lesson.labels[self._owners], lesson.authors[self._owners]
        # Several blocks of length 1 make a row of length 1 together.
        self.block_scale = len(blocks) ** -0.5 if learning.values == "tf-idf" else 1.0

    def features(self, train: IntArray) -> tuple[list[Weighting], sparse.csr_array]:
        """Every row's features, selected and weighted by the texts in `train` alone."""
        rows = np.flatnonzero(np.isin(self._owners, train))
        labels, authors = self._labels[rows], self._authors[rows]
        weightings, parts = [], []
        for finder, _, counts in self._blocks:
            seen = counts.matrix if len(rows) == len(self._owners) else counts.matrix[rows]
            weighting = fit_weighting(seen, finder.feature, labels, authors, self._learning)
            if self._ignores_rare:
                weighting = weighting._replace(unknown_scale=0.0)
            weightings.append(weighting)
            parts.append(weighting.apply(counts))
        features = sparse.hstack(parts, format="csr") if len(parts) > 1 else parts[0]
        features.data *= self.block_scale
        return weightings, features

    def fit(self, features: sparse.csr_array, train: IntArray, c: float) -> Linear:
        weights, classes = self._weights(train), self._lesson.classes
        return fit_linear(features, self._labels, weights, classes, self._learning, c)

    def search(self, grid: Sequence[float]) -> tuple[float, FloatArray]:
        """The value of C that is right most often in the inner folds, and its margins there."""
        lesson = self._lesson
        margins = np.zeros((len(grid), len(lesson.labels), lesson.classes))
        for _, train, test in lesson.inner:
            features = self.features(train)[1]
            for own, c in zip(margins, grid, strict=True):
                own[test] = self._margins(features, self.fit(features, train, c))[test]
        best = int(np.argmax((margins.argmax(axis=2) == lesson.labels) @ lesson.weights))
        return grid[best], margins[best]

    def solve_ridge(self, features: sparse.csr_array) -> tuple[Linear, FloatArray]:
        lesson, penalty = self._lesson, self._learning.penalty
        targets = indicators(self._labels, lesson.classes)
        if self._unit == "text" and len(targets) <= MOST_DUAL_TEXTS and lesson.weights.all():
            products = ridge.gram(features)
            alphas, margins = ridge.solve_dual(
                products, targets, lesson.weights, lesson.authors, penalty
            )
            return ridge.from_dual(features, alphas), margins
        trains = [*(split.train for split in lesson.inner), np.arange(len(lesson.labels))]
        weights = np.column_stack([self._weights(train) for train in trains])
        *partial, whole = ridge.solve_primal(features, targets, weights, penalty)
        margins = np.zeros((len(lesson.labels), lesson.classes))
        for split, linear in zip(lesson.inner, partial, strict=True):
            margins[split.test] = self._margins(features, linear)[split.test]
        return whole, margins

    def _weights(self, train: IntArray) -> FloatArray:
        """Each row's weight, 0 outside `train`. A class keeps its share however long its texts."""
        lesson = self._lesson
        weights = lesson.weights[self._owners] * np.isin(self._owners, train)
        shares = np.bincount(lesson.labels, lesson.weights) / lesson.weights.sum()
        totals = np.bincount(self._labels, weights)
        return np.asarray(
            weights * (shares * weights.sum() / np.maximum(totals, 1e-12))[self._labels]
        )

    def _margins(self, features: sparse.csr_array, linear: Linear) -> FloatArray:
        return pool(self._lesson.essays, self._unit, features @ linear.weights + linear.intercept)
