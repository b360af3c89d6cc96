"""Mixture weights by EM on held-out counts (λ and γ in the thesis's eq. 4.1).

EM on the training counts would give all the weight to the unsmoothed route. Here each
observation in turn is held out and predicted from all the others.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from treegraft_shared.kernels import FloatArray, IntArray

ITERATIONS = 25
PRIOR = 2.0  # observations' worth of belief in the first route, for buckets with few of their own
_RATIOS = 6  # how finely contexts are told apart by their outcomes per observation


class Route(NamedTuple):
    """One way in which a context may produce its events."""

    outcomes: IntArray  # by event: equal for the events that one rule of this route covers
    below: FloatArray | float = 1.0  # by event: its held-out probability once that rule is chosen
    counted: bool = True  # False for a single rule that leaves everything to another context


class Mixture(NamedTuple):
    weights: FloatArray  # by route and event: the weight of the event's context for the route
    held_out: FloatArray  # by event: its probability, were one observation of it missing


def totals(groups: IntArray, times: IntArray | FloatArray) -> FloatArray:
    """For each event, the sum of ``times`` over its group."""
    return np.asarray(np.bincount(groups, times), np.float64)[groups]


def fit_mixture(contexts: IntArray, times: IntArray, routes: Sequence[Route]) -> Mixture:
    """The routes' weights that make held-out events likeliest.

    One context has too few observations for weights of its own. It shares them with the contexts
    that were seen about as often, with about as many different outcomes.
    """
    seen = totals(contexts, times)
    repeats = totals(routes[0].outcomes, times)
    kinds = totals(contexts, times / repeats).round()
    chances = np.empty((len(routes), len(times)), np.float32)
    for chance, route in zip(chances, routes, strict=True):
        share = (totals(route.outcomes, times) - 1) / np.maximum(seen - 1, 1)
        chance[:] = (share if route.counted else 1.0) * route.below

    held_buckets, buckets = _bucket(seen - 1, kinds - (repeats == 1)), _bucket(seen, kinds)
    size = int(buckets.max(initial=0)) + _RATIOS + 1
    telling = (seen > 1) & chances.any(axis=0)
    evidence, where, count = chances[:, telling], held_buckets[telling], times[telling]
    weights = np.full((len(routes), size), 1 / len(routes), np.float32)
    for _ in range(ITERATIONS):
        shares = weights.take(where, axis=1) * evidence
        shares *= count / shares.sum(axis=0)
        weights[:] = [np.bincount(where, share, size) for share in shares]
        weights[0] += PRIOR
        weights[1:] += PRIOR / 10
        weights /= weights.sum(axis=0)
    held_out = (weights.take(held_buckets, axis=1) * chances).sum(axis=0)
    return Mixture(weights.take(buckets, axis=1), held_out)


def _bucket(seen: FloatArray, kinds: FloatArray) -> IntArray:
    ratio = np.minimum(_RATIOS * kinds / np.maximum(seen, 1), _RATIOS - 1)
    return (_RATIOS * np.floor(1.5 * np.log2(seen + 1)) + ratio).astype(np.int32)
