"""The thesis's measures of a feature (§3.3.2, eq. 3.16), for groups of any sizes.

`counts` holds the sentences that show a feature, with the L1 on its last axis, and `sizes` all the
sentences of each L1. Logarithms are natural.

>>> counts, sizes = np.array([20, 5, 5, 5]), np.full(4, 2500)
>>> round(float(chi_square(counts, sizes)), 2), round(float(information_gain(counts, sizes)), 4)
(19.29, 0.0008)
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

Numbers: TypeAlias = NDArray[Any]

_FITTING_ROUNDS = 30


def divided(top: Numbers | float, bottom: Numbers | float) -> Numbers:
    """A quotient that is 0 wherever the divisor is."""
    top, bottom = np.broadcast_arrays(top, bottom)
    quotient: Numbers = np.divide(top, bottom, out=np.zeros(top.shape), where=bottom != 0)
    return quotient


def shares(counts: Numbers) -> Numbers:
    return divided(counts, counts.sum(-1, keepdims=True))


def _entropy(counts: Numbers) -> Numbers:
    entropy: Numbers = entr(shares(counts)).sum(-1)
    return entropy


def _presence_entropy(present: Numbers | float, total: float) -> Numbers:
    return _entropy(np.stack([present, total - present], axis=-1))


def information_gain(counts: Numbers, sizes: Numbers) -> Numbers:
    """H(L) − H(L|X)."""
    present = counts.sum(-1) / sizes.sum()
    absent = np.maximum(sizes - counts, 0)
    gain: Numbers = _entropy(sizes) - present * _entropy(counts) - (1 - present) * _entropy(absent)
    return gain


def symmetric_uncertainty(counts: Numbers, sizes: Numbers) -> Numbers:
    """2 IG / (H(L) + H(X))."""
    spread = _entropy(sizes) + _presence_entropy(counts.sum(-1), sizes.sum())
    return divided(2 * information_gain(counts, sizes), spread)


def chi_square(counts: Numbers, sizes: Numbers) -> Numbers:
    """χ² of the sentences with the feature, against a spread in proportion to the groups' sizes."""
    expected = counts.sum(-1, keepdims=True) * shares(sizes)
    statistic: Numbers = divided((counts - expected) ** 2, expected).sum(-1)
    return statistic


RELEVANCE = {"chi2": chi_square, "ig": information_gain, "su": symmetric_uncertainty}


def dataset_dependence(counts: Numbers, sizes: Numbers) -> Numbers:
    """χ² against each L1 having one relative rate in all datasets. The axes end [dataset, L1].

    With cells of equal size this is the thesis's test of L–D independence. Otherwise the expected
    counts are those of a log-linear model with the sizes as offsets, so an L1 may lack a dataset.
    """
    expected = np.broadcast_to(sizes, counts.shape).astype(float)
    for _ in range(_FITTING_ROUNDS):
        for axis in (-1, -2):
            expected *= divided(counts.sum(axis, keepdims=True), expected.sum(axis, keepdims=True))
    statistic: Numbers = divided((counts - expected) ** 2, expected).sum((-1, -2))
    return statistic


def expected_loss(training_rates: Numbers, test_rates: Numbers) -> Numbers:
    """How often an L1 drawn from the training rates is wrong for a test sentence with the feature.

    Rates in place of counts make the groups equal, so chance is 1 − 1/M for M L1s.
    """
    loss: Numbers = 1 - (shares(training_rates) * shares(test_rates)).sum(-1)
    return loss


def cross_validated_loss(counts: Numbers, sizes: Numbers) -> Numbers:
    """Expected loss with each dataset held out in turn. The axes end [dataset, L1].

    A fold uses the L1s that are on both of its sides, and weighs as much as it has sentences with
    the feature. The result is NaN if no fold can be scored.
    """
    other_counts, other_sizes = counts.sum(-2, keepdims=True) - counts, sizes.sum(0) - sizes
    usable = (sizes > 0) & (other_sizes > 0)
    usable &= usable.sum(-1, keepdims=True) > 1
    training, test = divided(other_counts, other_sizes) * usable, divided(counts, sizes) * usable
    weights = (counts * usable).sum(-1) * (training.sum(-1) > 0)
    total = weights.sum(-1)
    mean = divided((expected_loss(training, test) * weights).sum(-1), total)
    return np.where(total > 0, mean, np.nan)


def pair_uncertainty(first: float, second: Numbers, both: Numbers, total: float) -> Numbers:
    """The symmetric uncertainty of two features, from the sentences with each and with both."""
    joint = np.stack([both, first - both, second - both, total - first - second + both], axis=-1)
    apart = _presence_entropy(first, total) + _presence_entropy(second, total)
    return divided(2 * (apart - _entropy(np.maximum(joint, 0))), apart)


def pair_npmi(first: float, second: Numbers, both: Numbers, total: float) -> Numbers:
    """Normalised pointwise mutual information: −1 if never together, and 1 if always."""
    together = np.maximum(both, 1e-12) / total
    mutual = np.log(together * total**2 / np.maximum(first * second, 1e-12))
    return np.where(both > 0, divided(mutual, -np.log(together)), -1.0)
