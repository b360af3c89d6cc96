"""From the members' margins to one distribution: stacking, averaging, and calibration."""

from typing import NamedTuple

import numpy as np
from scipy import optimize
from scipy.special import log_softmax, logsumexp, softmax

from treegraft_shared.kernels import FloatArray, IntArray

# Gaussian priors, as precisions. Few authors cannot say which member deserves more than its
# usual share, and a perfectly separated sample must not give infinite confidence.
_SHARE_PRECISION = 1.0
_MIXING_PRECISION = 50.0
_SCALE_PRECISION = 0.01
_BIAS_PRECISION = 0.01


class Combiner(NamedTuple):
    """Margins z become logits: (Σₘ wₘzₘ)·M + b if `stacked`, else log(Σₘ wₘ softmax(zₘ))·M + b."""

    stacked: bool
    weights: FloatArray
    mixing: FloatArray
    """M, classes by classes. It lets evidence for one class count for those that are like it."""
    biases: FloatArray

    def probabilities(self, margins: FloatArray) -> FloatArray:
        """Texts by classes, from margins that are members by texts by classes."""
        if self.stacked:
            joined = np.tensordot(self.weights, margins, 1)
        else:
            joined = _log_mixture(self.weights, margins)
        return np.asarray(softmax(joined @ self.mixing + self.biases, axis=1))


def _log_mixture(weights: FloatArray, margins: FloatArray) -> FloatArray:
    return np.asarray(logsumexp(log_softmax(margins, axis=2), axis=0, b=weights[:, None, None]))


def fit_stack(
    margins: FloatArray, labels: IntArray, weights: FloatArray, shares: FloatArray
) -> Combiner:
    """The most probable stack, given held-out margins and each member's usual share.

    No member's weight may be negative. Leaving an author out tilts a model against their class,
    which a negative weight would mistake for skill.
    """
    members, _, classes = margins.shape
    truth = np.eye(classes)[labels]
    shares = shares / shares.sum()

    # The search runs on weights in units of the margins' spread, where it is better conditioned.
    unit = max(float(margins.std()), 1e-3)

    def unpack(parameters: FloatArray) -> Combiner:
        w, change, b = np.split(parameters, [members, members + classes**2])
        return Combiner(True, w / unit, np.eye(classes) + change.reshape(classes, classes), b)

    def loss(parameters: FloatArray) -> tuple[float, FloatArray]:
        _, w, mixing, b = unpack(parameters)
        joined = np.tensordot(w, margins, 1)
        log_p = log_softmax(joined @ mixing + b, axis=1)
        errors = (np.exp(log_p) - truth) * weights[:, None]
        drift, change = w - shares * w.sum(), mixing - np.eye(classes)
        prior = (
            _SHARE_PRECISION * drift @ drift
            + _SCALE_PRECISION * w.sum() ** 2
            + _MIXING_PRECISION * np.square(change).sum()
            + _BIAS_PRECISION * b @ b
        )
        slopes = (
            np.tensordot(margins, errors @ mixing.T, 2) / unit
            + (_SHARE_PRECISION * (drift - drift @ shares) + _SCALE_PRECISION * w.sum()) / unit,
            (joined.T @ errors + _MIXING_PRECISION * change).ravel(),
            errors.sum(axis=0) + _BIAS_PRECISION * b,
        )
        return prior / 2 - weights @ (truth * log_p).sum(axis=1), np.concatenate(slopes)

    start = np.append(shares, np.zeros(classes**2 + classes))
    bounds = [(0, None)] * members + [(None, None)] * (classes**2 + classes)
    limits = {"ftol": 1e-7, "maxiter": 300}
    found = optimize.minimize(
        loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=limits
    )
    return unpack(found.x)


def average(members: int, classes: int) -> Combiner:
    """The thesis's AVG."""
    return Combiner(False, np.full(members, 1 / members), np.eye(classes), np.zeros(classes))


def fit_mixture(margins: FloatArray, labels: IntArray, weights: FloatArray) -> Combiner:
    """The thesis's AVG-EM: the mixture under which held-out labels are likeliest."""
    likelihoods = softmax(margins, axis=2)[:, np.arange(len(labels)), labels] + 1e-300
    shares = np.full(len(margins), 1 / len(margins))
    for _ in range(1000):
        joint = shares[:, None] * likelihoods
        shares, before = joint / joint.sum(axis=0) @ weights / weights.sum(), shares
        if np.abs(shares - before).max() < 1e-7:
            break
    return average(len(margins), margins.shape[2])._replace(weights=shares)


def calibrate(
    mixture: Combiner, margins: FloatArray, labels: IntArray, weights: FloatArray
) -> Combiner:
    """A mixture sharpened or flattened to fit held-out labels. Its guesses stay the same."""
    log_p = _log_mixture(mixture.weights, margins)

    def loss(log_sharpness: float) -> float:
        scaled = log_softmax(np.exp(log_sharpness) * log_p, axis=1)
        return float(log_sharpness**2 / 8 - weights @ scaled[np.arange(len(labels)), labels])

    best = optimize.minimize_scalar(loss, bounds=(-9, 5), method="bounded").x
    return mixture._replace(mixing=mixture.mixing * np.exp(best))
