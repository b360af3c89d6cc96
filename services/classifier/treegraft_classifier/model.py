"""A trained classifier."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from treegraft_classifier.abstaining import Familiarity, reasons, unscorable
from treegraft_classifier.combining import Combiner
from treegraft_classifier.finders import FragmentFinder
from treegraft_classifier.recipes import Recipe
from treegraft_classifier.scorers import GenerativeScorer, LinearScorer, Reading, Scorer, Space
from treegraft_shared.kernels import FloatArray, IntArray
from treegraft_shared.views import ViewSpec


class Verdicts(NamedTuple):
    probabilities: FloatArray
    """Texts by classes."""
    reasons: IntArray
    """For each text, why the classifier abstains."""


@dataclass(frozen=True)
class Model:
    recipe: Recipe
    scorers: list[Scorer]
    combiner: Combiner
    familiarity: Familiarity | None

    @property
    def views(self) -> list[ViewSpec]:
        """The distinct views of a text that it reads."""
        specs = []
        for scorer in self.scorers:
            if isinstance(scorer, GenerativeScorer):
                specs.append(scorer.view)
            else:
                finders = (space.finder for space in scorer.weights)
                specs += [each.view for each in finders if isinstance(each, FragmentFinder)]
        return [spec for i, spec in enumerate(specs) if spec not in specs[:i]]

    def margins(self, reading: Reading) -> FloatArray:
        """Members by texts by classes."""
        return np.stack([reading.margins(scorer) for scorer in self.scorers])

    def judge(self, reading: Reading, min_probability: float | None = None) -> Verdicts:
        probabilities = self.combiner.probabilities(self.margins(reading))
        unfamiliar = np.zeros(len(probabilities), np.bool_)
        if self.familiarity:
            unfamiliar = self.familiarity.rejects(reading)
        least = self.recipe.min_probability if min_probability is None else min_probability
        unscored = unscorable(reading.essays, self.recipe.min_words)
        return Verdicts(probabilities, reasons(unscored, unfamiliar, probabilities, least))

    def merged(self) -> Model:
        """The same classifier. A stack of linear members becomes one, which is quicker to use."""
        linear = [scorer for scorer in self.scorers if isinstance(scorer, LinearScorer)]
        if not self.combiner.stacked or len(linear) < len(self.scorers):
            return self
        weights: dict[Space, FloatArray] = {}
        _, shares, mixing, intercept = self.combiner
        for share, scorer in zip(shares, linear, strict=True):
            intercept = intercept + share * scorer.intercept @ mixing
            for space, part in scorer.weights.items() if share else ():
                weights[space] = part @ (share * mixing).astype(np.float32)
        combiner = Combiner(True, np.ones(1), np.eye(len(mixing)), np.zeros(len(mixing)))
        return replace(self, scorers=[LinearScorer(weights, intercept)], combiner=combiner)
