"""Whether one group's writers use a feature more than the others do, within the same strata.

The statistic is the Mantel–Haenszel excess, observed less expected. A writer's sentences are not
independent, so its null distribution is that of dealing whole writers to the groups at random.
The tail is found by the saddlepoint method, which holds for rare features and unequal groups,
where the normal approximation does not.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array
from scipy.special import expit, logit, ndtr

from treegraft_inducer.transfer.metrics import Numbers, divided

Z_95 = 1.959964
_CELLS_AT_ONCE = 2_000_000
_NEWTON_STEPS = 40
_NORMAL_BELOW = 1.0
"""Below this z the p-value is large either way, and the normal one is used."""


class Ratio(NamedTuple):
    """The target's rate and the others', over the same mix of strata, and their quotient."""

    own: Numbers
    others: Numbers
    value: Numbers
    low: Numbers
    high: Numbers


class Comparison:
    """The `target` sentences against the other `members`, in the strata that hold both.

    Methods take a 0-1 matrix of all the sample's sentences by some features.
    """

    def __init__(
        self, target: Numbers, members: Numbers, writer: Numbers, strata: Numbers, weights: Numbers
    ) -> None:
        weights = weights * members
        share = divided(np.bincount(strata, weights * target), np.bincount(strata, weights))[strata]
        self.weights = weights = weights * ((share > 1e-9) & (share < 1 - 1e-9))
        self.target, self.share = target, share
        self.excess_weights = weights * (target - share)
        self.information = weights * share * (1 - share)
        rows = np.flatnonzero(weights)
        _, first, writers = np.unique(writer[rows], return_index=True, return_inverse=True)
        _, cells = np.unique(strata[rows], return_inverse=True)
        n_writers, n_cells = len(first), int(cells.max(initial=-1)) + 1
        used = weights[rows]
        sizes, cell_sizes = np.bincount(writers, used, n_writers), np.bincount(cells, used, n_cells)
        self._by_writer = csr_array((used, (writers, rows)), (n_writers, len(weights)))
        self._cell_rates = csr_array(
            (used / cell_sizes[cells], (cells, rows)), (n_cells, len(weights))
        )
        self._exposure = csr_array((used, (writers, cells)), (n_writers, n_cells))
        self._in_target = target[rows][first]
        self._chances = np.bincount(writers, used * share[rows], n_writers) / sizes
        # A residual is shrunk by its own writer's part in the stratum's rate. This undoes that.
        leverage = (self._exposure**2 @ (1 / cell_sizes)) / sizes
        self._stretch = 1 / np.sqrt(1 - leverage)

    def excess(self, features: csc_array) -> Numbers:
        """The target's sentences with each feature, less those expected."""
        excess: Numbers = self.excess_weights @ features
        return excess

    def p_values(self, features: csc_array, signs: Numbers, *, above: float = 0) -> Numbers:
        """One-sided, for overuse where `signs` is 1 and underuse where it is −1.

        A feature whose z is not `above` some value gets 1, which saves most of the work.
        """
        result = np.ones(features.shape[1])
        if not len(self._chances):
            return result
        excess = self.excess(features) * signs
        spread = self._chances * (1 - self._chances)
        by_writer, rates = (
            (self._by_writer @ features).tocsc(),
            (self._cell_rates @ features).tocsc(),
        )
        step = max(1, _CELLS_AT_ONCE // max(self._exposure.shape))
        for first in range(0, len(result), step):
            part = slice(first, first + step)
            residuals = by_writer[:, part].toarray() - self._exposure @ rates[:, part].toarray()
            residuals *= self._stretch[:, None]
            deviation = np.sqrt(spread @ residuals**2)
            z = np.where(deviation > 1e-9, divided(excess[part], deviation), 0)
            tails = np.where(z > above, ndtr(-z), 1)
            far = z > max(above, _NORMAL_BELOW)
            scaled = residuals[:, far] * (signs[part] / np.maximum(deviation, 1e-9))[far]
            tails[far] = saddlepoint_tail(scaled, self._chances, z[far])
            result[part] = tails
        return result

    def users(self, features: csc_array, signs: Numbers) -> Numbers:
        """The writers who use each feature, on the side that uses it more."""
        used = (self._by_writer @ features) > 0
        own, others = self._in_target.astype(float) @ used, (~self._in_target).astype(float) @ used
        return np.where(signs > 0, own, others)

    def ratios(self, features: csc_array) -> Ratio:
        """The Mantel–Haenszel rate ratio, with a 95% interval that treats writers as the units.

        One more sentence, shared in proportion to the groups, keeps the interval finite, and the
        ratio too where a rate is 0.
        """
        prior = float(divided(self.information.sum(), self.weights.sum()))
        rates, logs, variance = [], [], np.zeros(features.shape[1])
        for own, side in ((self._in_target, self.target), (~self._in_target, ~self.target)):
            weighing = self._by_writer[np.flatnonzero(own)] * np.abs(self.target - self.share)
            uses, sizes = (weighing @ features).toarray(), weighing.sum(1)
            total = uses.sum(0) + max(prior, 1e-9)
            rates.append(divided(uses.sum(0), sizes.sum()))
            between = ((uses - np.outer(sizes, rates[-1])) ** 2).sum(0)
            poisson = 1 / ((self.weights * side) @ features + 0.5)
            variance += np.maximum(
                between * len(sizes) / max(len(sizes) - 1, 1) / total**2, poisson
            )
            logs.append(np.log(total))
        middle, margin = logs[0] - logs[1], Z_95 * np.sqrt(variance)
        value = np.where(rates[0] * rates[1] > 0, divided(rates[0], rates[1]), np.exp(middle))
        low, high = np.exp(middle - margin), np.exp(middle + margin)
        return Ratio(rates[0], rates[1], value, np.minimum(low, value), np.maximum(high, value))


def saddlepoint_tail(scores: Numbers, chances: Numbers, observed: Numbers) -> Numbers:
    """P(Σ (Z − chance) · score ≥ observed) for each column, with Z independent 0-1 variables.

    This is Barndorff-Nielsen's formula. It is never less than the chance of the most extreme
    outcome, where the formula breaks down.
    """
    odds, chance = logit(chances)[:, None], chances[:, None]
    mean = chances @ scores
    most = np.maximum(scores, 0).sum(0) - mean
    extreme = np.where(scores > 1e-12, np.log(chance), np.log1p(-chance))
    least = np.exp((extreme * (np.abs(scores) > 1e-12)).sum(0))
    goal = np.minimum(observed, most * (1 - 1e-3))
    t, low, high = goal / 2, np.zeros(len(goal)), np.full(len(goal), np.inf)
    curvature, active = np.ones(len(goal)), np.arange(len(goal))
    for _ in range(_NEWTON_STEPS):
        part = scores[:, active]
        tilted = expit(odds + t[active] * part)
        slope = (tilted * part).sum(0) - mean[active] - goal[active]
        curvature[active] = np.maximum((tilted * (1 - tilted) * part**2).sum(0), 1e-12)
        unsettled = np.abs(slope) > 1e-4
        active, slope = active[unsettled], slope[unsettled]
        if not len(active):
            break
        low[active] = np.where(slope < 0, t[active], low[active])
        high[active] = np.where(slope > 0, t[active], high[active])
        newton = np.minimum(t[active] - slope / curvature[active], 4 * t[active])
        inside = (newton > low[active]) & (newton < high[active])
        t[active] = np.where(inside, newton, (low[active] + high[active]) / 2)
    cumulant = (np.logaddexp(0, odds + t * scores) + np.log1p(-chance)).sum(0) - t * mean
    w = np.sqrt(np.maximum(2 * (t * goal - cumulant), 1e-12))
    tail: Numbers = np.maximum(ndtr(-w - np.log(t * np.sqrt(curvature) / w) / w), least)
    return tail


def q_values(p_values: Numbers, weights: Numbers) -> Numbers:
    """The least false discovery rate at which each hypothesis is accepted.

    This is Benjamini and Hochberg's procedure with weights (Genovese, Roeder and Wasserman 2006),
    which must not depend on the p-values.
    """
    weighted = p_values * weights.sum() / weights
    order = np.argsort(weighted, kind="stable")
    steps = weighted[order] / np.arange(1, len(order) + 1)
    result = np.empty(len(order))
    result[order] = np.minimum(np.minimum.accumulate(steps[::-1])[::-1], 1)
    return result


def rate_interval(uses: Numbers, sizes: Numbers) -> tuple[float, float]:
    """Wilson's 95% interval for a rate, widened by how much its writers differ."""
    total = float(sizes.sum())
    rate = float(uses.sum()) / total
    between = float(((uses - rate * sizes) ** 2).sum())
    n = total / max(1, float(divided(between, total * rate * (1 - rate))))
    middle = rate + Z_95**2 / (2 * n)
    margin = Z_95 * float(np.sqrt(rate * (1 - rate) / n + Z_95**2 / (4 * n * n)))
    scale = 1 + Z_95**2 / n
    return max(0.0, (middle - margin) / scale), min(1.0, (middle + margin) / scale)
