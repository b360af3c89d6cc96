"""Held-out predictions, summed up as the API's messages."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treegraft.v1 import classifier_pb2 as pb
from treegraft_classifier import metrics
from treegraft_classifier.abstaining import Reason
from treegraft_classifier.fold_work import Outcome
from treegraft_classifier.recipes import Recipe
from treegraft_shared.kernels import BoolArray, FloatArray, IntArray


@dataclass(frozen=True)
class Truth:
    """The class and the author of each text that was tested."""

    l1s: Sequence[str]
    labels: IntArray
    authors: IntArray

    def select(self, chosen: BoolArray) -> "Truth":
        return Truth(self.l1s, self.labels[chosen], self.authors[chosen])

    def hits(self, guesses: IntArray) -> FloatArray:
        return np.asarray(guesses == self.labels, np.float64)

    def mean(self, values: FloatArray, *, balanced: bool) -> pb.Estimate:
        estimate = metrics.mean_estimate(values, self.labels, self.authors, balanced=balanced)
        return pb.Estimate(**estimate._asdict())

    def share(self, hits: FloatArray, *, balanced: bool = False) -> pb.Estimate:
        """Resampling finds no doubt where nobody errs, so the interval is at least that case's."""
        estimate = self.mean(hits, balanced=balanced)
        surest = 0.025 ** (1 / len(np.unique(self.authors)))
        estimate.low, estimate.high = min(estimate.low, surest), max(estimate.high, 1 - surest)
        return estimate

    def score(self, name: str, guesses: IntArray) -> pb.SystemScore:
        hits = self.hits(guesses)
        return pb.SystemScore(
            name=name,
            texts=len(hits),
            accuracy=self.share(hits),
            balanced_accuracy=self.share(hits, balanced=True),
        )

    def scores(
        self, names: Sequence[str], guesses: Sequence[IntArray], against: IntArray
    ) -> list[pb.SystemScore]:
        """Several systems, each paired with the guesses `against` and with all the others."""
        hits = np.reshape([self.hits(each) for each in guesses], (-1, len(self.labels)))
        scores = list(map(self.score, names, guesses))
        for score, own, others in zip(scores, hits, metrics.complementarity(hits), strict=True):
            score.difference.CopyFrom(self.mean(own - self.hits(against), balanced=True))
            score.complements.extend(others)
        return scores


def summarise(recipe: Recipe, truth: Truth, outcome: Outcome) -> pb.Evaluation:
    guesses, hits = outcome.guesses, truth.hits(outcome.guesses)
    matrix = metrics.confusion(truth.labels, guesses, len(truth.l1s))
    precision, recall, f1 = metrics.precision_recall_f1(matrix)
    bins = metrics.calibration_bins(outcome.probabilities.max(axis=1), hits)
    answered = outcome.reasons == Reason.ANSWERED
    names = [member.name for member in recipe.members]
    return pb.Evaluation(
        texts=len(hits),
        authors=len(np.unique(truth.authors)),
        accuracy=truth.share(hits),
        balanced_accuracy=truth.share(hits, balanced=True),
        chance=1 / len(truth.l1s),
        macro_f1=f1[matrix.any(axis=1)].mean(),
        l1s=[
            pb.L1Figures(
                l1=l1, texts=row.sum(), precision=p, recall=r, f1=f, confusion=row.tolist()
            )
            for l1, row, p, r, f in zip(truth.l1s, matrix, precision, recall, f1, strict=True)
        ],
        calibration_error=metrics.calibration_error(bins),
        calibration=[pb.CalibrationBin(**each._asdict()) for each in bins],
        abstentions={each.name: np.mean(outcome.reasons == each) for each in Reason if each},
        answered_accuracy=hits[answered].mean() if answered.any() else None,
        members=truth.scores(names, list(outcome.member_guesses.T), guesses),
    )
