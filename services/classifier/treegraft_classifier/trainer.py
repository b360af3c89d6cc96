"""Fitting recipes to the training texts of a dataset."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from treegraft_classifier import combining
from treegraft_classifier.abstaining import Familiarity, fit_familiarity, reasons, unscorable
from treegraft_classifier.combining import Combiner
from treegraft_classifier.counts import Cells, Counts, commonest, count, tally
from treegraft_classifier.dataset import Dataset, Role
from treegraft_classifier.essays import Unit
from treegraft_classifier.finders import Finder, WordFinder
from treegraft_classifier.folds import Split, by_author
from treegraft_classifier.hashing import Hashes
from treegraft_classifier.induction import Induction
from treegraft_classifier.learners import text_weights
from treegraft_classifier.members import Block, Fitted, Lesson, fit_member
from treegraft_classifier.model import Model, Verdicts
from treegraft_classifier.recipes import Learning, Member, Recipe, is_fragments
from treegraft_classifier.scorers import Reading
from treegraft_shared.errors import FailedPrecondition
from treegraft_shared.kernels import BoolArray, FloatArray, IntArray

_CELLS_KEPT = 40_000_000
_SCORING_FOLDS = 10


class Trained(NamedTuple):
    model: Model
    held_out: FloatArray | None
    """Members by texts by classes: the margins of the training texts, without their authors."""
    alone: list[Combiner]
    """For each member, what would combine it if it were the only one."""

    def member_guesses(self, margins: FloatArray) -> IntArray:
        """Texts by members."""
        pairs = zip(self.alone, margins, strict=True)
        return np.column_stack([alone.probabilities(own[None]).argmax(1) for alone, own in pairs])


class Trainer:
    """Nothing that it learns depends on a text outside `rows`. Recipes share what they can."""

    def __init__(
        self,
        dataset: Dataset,
        rows: IntArray,
        induction: Induction,
        seed: int,
        progress: Callable[[str, float, float], None],
    ) -> None:
        self.classes, self._labels = np.unique(dataset.labels[rows], return_inverse=True)
        self._rows, self._authors = rows, dataset.authors[rows]
        self._essays = induction.essays.select(rows)
        self._induction, self._seed, self._progress = induction, seed, progress
        # Extra corpora teach the members, but must not set the confidence shown on the main ones.
        self._judged = np.flatnonzero(dataset.roles[rows] == Role.MAIN)
        if len(np.unique(self._labels[self._judged])) < len(self.classes):
            self._judged = np.arange(len(rows))
        self._cells: dict[tuple[Finder, Unit], list[Cells]] = {}
        self._familiarities: dict[tuple[str, int], tuple[Familiarity, BoolArray]] = {}

    def train(self, recipes: Sequence[Recipe], *, scored: bool = False) -> list[Trained]:
        """With `scored`, each gets held-out margins even if its own training needs none."""
        wanted: dict[tuple[Member, Learning], bool] = {}
        for recipe in recipes:
            self._familiarity(recipe)
            for key in ((member, recipe.learning) for member in recipe.members):
                wanted[key] = wanted.get(key, scored) or recipe.needs_held_out
        fitted = {}
        for number, (key, held_out) in enumerate(wanted.items()):
            self._progress("Training", number, len(wanted))
            fitted[key] = self._fit(*key, held_out)
        self._cells.clear()
        return [self._combine(r, [fitted[m, r.learning] for m in r.members]) for r in recipes]

    def held_out_verdicts(self, trained: Trained) -> tuple[IntArray, Verdicts, IntArray]:
        """Rows, verdicts and members' guesses. The combiner too is fitted without each row."""
        recipe, margins, rows = trained.model.recipe, trained.held_out, self._judged
        assert margins is not None
        probabilities = np.zeros(margins.shape[1:])
        for split in by_author(rows, self._labels, self._authors, _SCORING_FOLDS, self._seed):
            combiner = self._fit_combiner(recipe, margins, split.train)
            probabilities[split.test] = combiner.probabilities(margins[:, split.test])
        unscored, unfamiliar = (
            unscorable(self._essays, recipe.min_words),
            self._familiarity(recipe)[1],
        )
        why = reasons(unscored, unfamiliar, probabilities, recipe.min_probability)
        verdicts = Verdicts(probabilities[rows], why[rows])
        return self._rows[rows], verdicts, trained.member_guesses(margins[:, rows])

    def _fit(self, member: Member, learning: Learning, held_out: bool) -> Fitted:
        everyone = np.arange(len(self._rows))
        inner = by_author(everyone, self._labels, self._authors, learning.inner_folds, self._seed)
        if learning.learner == "generative":
            return self._fit_generative(member.features[0], learning, inner if held_out else [])
        classes = len(self.classes)
        if learning.selects_by_nlf and classes < 3:
            raise FailedPrecondition(
                f"Selection by native language frequency needs three or more L1s, and there are "
                f"{classes}. Turn it off with --set nlf_above=0 --set nlf_below=0.",
                "TOO_FEW_L1S",
            )
        blocks = []
        for feature in member.features:
            finder: Finder = WordFinder(feature)
            if is_fragments(feature):
                finder = self._induction.finder(feature, learning, self._rows)
            most = member.commonest or learning.max_features
            blocks.append(Block(finder, *self._count(finder, member.unit, most)))
        weights = text_weights(self._labels, self._authors, learning, self._seed)
        lesson = Lesson(self._essays, self._labels, self._authors, weights, classes, inner)
        return fit_member(lesson, blocks, member, learning, held_out=held_out)

    def _fit_generative(self, feature: str, learning: Learning, inner: list[Split]) -> Fitted:
        margins = np.zeros((len(self._rows), len(self.classes)))
        for _, train, test in inner:
            scorer = self._induction.generative(feature, learning, self._rows[train])
            found = scorer.margins(Reading(self._essays.select(test)))
            margins[test] = found.min(axis=1, keepdims=True)
            margins[np.ix_(test, np.unique(self._labels[train]))] = found
        scorer = self._induction.generative(feature, learning, self._rows)
        return Fitted(scorer, margins if inner else None)

    def _count(self, finder: Finder, unit: Unit, most: int) -> tuple[Hashes, Counts]:
        batches = self._cells.pop((finder, unit), None)
        while sum(len(each.rows) for kept in self._cells.values() for each in kept) > _CELLS_KEPT:
            del self._cells[next(iter(self._cells))]
        if batches is None:
            batches = [tally(each, finder.find(each), unit) for each in self._essays.batches()]
        if sum(len(each.rows) for each in batches) <= _CELLS_KEPT:
            self._cells[finder, unit] = batches
        keys = commonest(batches, most)
        return keys, count(batches, keys)

    def _familiarity(self, recipe: Recipe) -> tuple[Familiarity | None, BoolArray]:
        if recipe.familiarity == "none":
            return None, np.zeros(len(self._rows), np.bool_)
        if (key := (recipe.familiarity, recipe.min_words)) not in self._familiarities:
            finder = WordFinder(recipe.familiarity)
            keys, counts = self._count(finder, "text", recipe.max_features)
            scorable = unscorable(self._essays, recipe.min_words) == 0
            self._familiarities[key] = fit_familiarity(
                finder, keys, counts, self._authors, scorable
            )
        return self._familiarities[key]

    def _combine(self, recipe: Recipe, members: list[Fitted]) -> Trained:
        classes, held_out = len(self.classes), None
        combiner = combining.average(len(members), classes)
        alone = [combining.average(1, classes)] * len(members)
        if len(margins := [m.held_out for m in members if m.held_out is not None]) == len(members):
            held_out = np.stack(margins)
            combiner = self._fit_combiner(recipe, held_out, self._judged)
            if combiner.stacked:
                alone = [self._fit_combiner(recipe, own[None], self._judged) for own in held_out]
        scorers = [member.scorer for member in members]
        return Trained(
            Model(recipe, scorers, combiner, self._familiarity(recipe)[0]), held_out, alone
        )

    def _fit_combiner(self, recipe: Recipe, margins: FloatArray, rows: IntArray) -> Combiner:
        margins, labels = margins[:, rows], self._labels[rows]
        balance = Learning(balance="none" if recipe.balance == "none" else "weights")
        weights = text_weights(labels, self._authors[rows], balance, self._seed)
        if recipe.combine == "stack":
            shares = np.array([member.share for member in recipe.members[: len(margins)]])
            return combining.fit_stack(margins, labels, weights, shares)
        mixture = combining.average(len(margins), len(self.classes))
        if recipe.combine == "em":
            mixture = combining.fit_mixture(margins, labels, weights)
        return (
            combining.calibrate(mixture, margins, labels, weights) if recipe.calibrate else mixture
        )
