"""How good predictions are, with intervals from resampling authors."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from treegraft_shared.kernels import FloatArray, IntArray

RESAMPLES = 2000
CALIBRATION_BINS = 10


class Estimate(NamedTuple):
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float


class Bin(NamedTuple):
    """Predictions of about the same confidence."""

    confidence: float
    accuracy: float
    texts: int


def confusion(truth: IntArray, guesses: IntArray, classes: int) -> IntArray:
    """How many texts of each class (row) were given each class (column)."""
    return np.bincount(truth * classes + guesses, minlength=classes**2).reshape(classes, classes)


def precision_recall_f1(matrix: IntArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    hits, given, held = matrix.diagonal(), matrix.sum(axis=0), matrix.sum(axis=1)
    return (
        hits / np.maximum(given, 1),
        hits / np.maximum(held, 1),
        2 * hits / np.maximum(given + held, 1),
    )


def balancing_weights(labels: IntArray, sizes: FloatArray | None = None) -> FloatArray:
    """Weights with a mean of 1 under which every class weighs the same, each split by `sizes`."""
    totals = np.bincount(labels, sizes)
    shares = (1 if sizes is None else sizes) / totals[labels]
    return np.asarray(shares * len(labels) / np.count_nonzero(totals))


def mean_estimate(
    values: FloatArray, truth: IntArray, authors: IntArray, *, balanced: bool, seed: int = 0
) -> Estimate:
    """The mean of a value over texts or, if `balanced`, the mean of its means in each class.

    Authors are resampled within their class, since one author's texts are not independent. With
    1 for a right guess this is accuracy; with one system's hits minus another's, their paired
    difference.
    """
    generator = np.random.default_rng(seed)
    sums, sizes = [], []
    for label in np.unique(truth):
        rows = np.flatnonzero(truth == label)
        author = np.unique(authors[rows], return_inverse=True)[1]
        totals = np.stack([np.bincount(author, values[rows]), np.bincount(author)], axis=1)
        # Authors with equal totals are interchangeable, and there are few kinds of them.
        kinds, members = np.unique(totals, axis=0, return_counts=True)
        draws = generator.multinomial(len(totals), members / len(totals), RESAMPLES)
        resampled = np.vstack([members, draws]) @ kinds
        sums.append(resampled[:, 0])
        sizes.append(resampled[:, 1])
    means = np.divide(sums, sizes).mean(axis=0) if balanced else np.sum(sums, 0) / np.sum(sizes, 0)
    return Estimate(float(means[0]), *map(float, np.quantile(means[1:], [0.025, 0.975])))


def calibration_bins(confidences: FloatArray, hits: FloatArray) -> list[Bin]:
    """Mean confidence and accuracy in each tenth of the scale that holds a prediction."""
    bins = np.minimum((confidences * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return [
        Bin(float(confidences[bins == b].mean()), float(hits[bins == b].mean()), int(size))
        for b, size in zip(*np.unique(bins, return_counts=True), strict=True)
    ]


def calibration_error(bins: list[Bin]) -> float:
    """The expected calibration error: the mean gap between confidence and accuracy."""
    gaps = sum(each.texts * abs(each.confidence - each.accuracy) for each in bins)
    return gaps / sum(each.texts for each in bins)


def complementarity(hits: FloatArray) -> FloatArray:
    """For systems a and b (rows of `hits`), the share of texts that a gets right and b wrong."""
    return hits @ (1 - hits).T / hits.shape[1]


def mean_pmi(presence: sparse.csr_array, *, most: int = 2000, seed: int = 0) -> float:
    """The mean of log P(a|b)/P(a) over pairs of features (thesis eq. 2.23), by sentence.

    A pair that never meets has no finite value, so log(1 + its count) is compared with what chance
    gives, which is then 0 for rare and common features alike. Lower means that the features exclude
    each other more. At most `most` are sampled.
    """
    present = (presence > 0).astype(np.float32).tocsc()
    used = np.flatnonzero(np.diff(present.indptr))
    present = present[:, np.random.default_rng(seed).permutation(used)[:most]]
    together = (present.T @ present).toarray()
    expected = np.outer(together.diagonal(), together.diagonal()) / present.shape[0]
    pairs = np.triu_indices(len(together), 1)
    return float((np.log1p(together[pairs]) - _expected_log1p(expected[pairs])).mean())


def _expected_log1p(means: FloatArray) -> FloatArray:
    """E log(1 + X) for Poisson counts X. It falls short of log(1 + EX), but not for large means."""
    grid, counts = np.geomspace(1e-4, 500, 400), np.arange(1000)
    chances = np.exp(np.outer(np.log(grid), counts) - grid[:, None] - gammaln(counts + 1))
    shortfalls = np.log1p(grid) - chances @ np.log1p(counts)
    return np.asarray(np.log1p(means) - np.interp(means, grid, shortfalls, left=0, right=0))
