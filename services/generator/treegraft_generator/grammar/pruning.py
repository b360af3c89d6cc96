"""The exact distribution of a generator's sentences within a vocabulary (thesis §4.3)."""

import mmap
from typing import NamedTuple

import numpy as np

from treegraft_generator.grammar.rules import Rules
from treegraft_shared.kernels import BoolArray, FloatArray, IntArray, kernel

TOLERANCE = 1e-6  # the relative change at which a fixed point is reached: about float32's
MAX_SWEEPS = 500


class Distribution(NamedTuple):
    """How often each rule and context is expected in one sentence that obeys the constraints.

    ``flows`` is E(c)·P_V(o|c). It sums to ``expected`` both over a context's own rules and over
    the rules that imply it, so the one array serves to generate down and up.
    """

    flows: FloatArray  # by rule
    expected: FloatArray  # by context: E(c)
    mass: float  # G(root): the chance that an unconstrained sentence obeys the constraints


class _Live(NamedTuple):
    """The rules that may still be used, with their words left out."""

    numbers: IntArray
    contexts: IntArray
    weights: FloatArray
    ends: IntArray  # where each rule's implied contexts end
    implied: IntArray


def prune(rules: Rules, allowed: BoolArray) -> Distribution:
    """The distribution that rejection sampling would give, keeping sentences of allowed symbols."""
    size = len(rules.first_rule) - 1
    live, good = _live(rules, allowed), _zeros(size, np.float64)
    _goodness(live, good)
    _condition(live, good)
    flows, expected = _zeros(len(rules.weights), np.float32), _zeros(size, np.float32)
    _expect(live, _zeros(size, np.float64), expected, flows)
    return Distribution(flows, expected, float(good[-1]))


def _zeros(size: int, kind: type) -> np.ndarray:
    """Zeros in pages of their own, which go back to the system with the array.

    malloc would keep a pruning's 80 MB for each thread that ever ran one.
    """
    pages = mmap.mmap(-1, max(size, 1) * np.dtype(kind).itemsize, access=mmap.ACCESS_COPY)
    return np.frombuffer(pages, kind, size)


def _live(rules: Rules, allowed: BoolArray) -> _Live:
    kinds = (np.int32, np.int32, np.float32, np.int32)
    columns = [_zeros(len(rules.weights), kind) for kind in kinds]
    implied = _zeros(len(rules.uses), np.int32)
    kept = _within(rules, np.array(allowed), _Live._make([*columns, implied]))
    return _Live._make([*(column[:kept] for column in columns), implied])


@kernel
def _within(rules: Rules, allowed: BoolArray, live: _Live) -> int:
    """Keep the rules whose own words are allowed, and whose earlier contexts have such a rule."""
    numbers, contexts, kept_weights, ends, implied = live
    weights = rules.weights
    alive = np.zeros(len(rules.first_rule), np.bool_)
    kept = end = 0
    for rule in range(len(weights)):
        context, cursor, usable = rules.contexts[rule], end, weights[rule] > 0
        for position in range(rules.first_item[rule], rules.first_item[rule + 1]):
            item = rules.items[position]
            if item < 0:
                usable &= allowed[~item]
            else:
                usable &= alive[item] | (item >= context)
                implied[cursor] = item
                cursor += 1
        if usable:
            numbers[kept], contexts[kept] = rule, context
            kept_weights[kept], ends[kept] = weights[rule], cursor
            alive[context], end = True, cursor
            kept += 1
    return kept


@kernel
def _goodness(live: _Live, good: FloatArray) -> None:
    """The least fixed point of G(c) = Σ P(o|c) Π G(c'), where o implies each c' (eq. 4.3)."""
    for _ in range(MAX_SWEEPS):
        settled, total, start = True, 0.0, 0
        for rule in range(len(live.weights)):
            product = np.float64(live.weights[rule])
            for position in range(start, live.ends[rule]):
                product *= good[live.implied[position]]
            total += product
            start = live.ends[rule]
            context = live.contexts[rule]
            if rule + 1 == len(live.weights) or live.contexts[rule + 1] != context:
                settled &= total - good[context] <= TOLERANCE * total
                good[context], total = total, 0.0
        if settled:
            break


@kernel
def _condition(live: _Live, good: FloatArray) -> None:
    """Set each weight to P_V(o|c) = P(o|c) Π G(c') / G(c) (eq. 4.2), in place."""
    start = 0
    for rule in range(len(live.weights)):
        product = np.float64(live.weights[rule])
        for position in range(start, live.ends[rule]):
            product *= good[live.implied[position]]
        start = live.ends[rule]
        live.weights[rule] = product / good[live.contexts[rule]] if product > 0 else 0.0


@kernel
def _expect(live: _Live, arrived: FloatArray, expected: FloatArray, flows: FloatArray) -> None:
    """E = Σ z₀ Mⁱ, with the mean matrix M of P_V (eq. 4.4). Fills in each rule's flow.

    Each sweep passes on what has arrived at a context since the last one.
    """
    arrived[-1] = 1.0
    for _ in range(MAX_SWEEPS):
        settled, context, passing = True, -1, 0.0
        for rule in range(len(live.weights) - 1, -1, -1):
            if live.contexts[rule] != context:
                context = live.contexts[rule]
                passing = arrived[context]
                if passing <= TOLERANCE * expected[context]:
                    passing = 0.0
                else:
                    expected[context] += passing
                    arrived[context], settled = 0.0, False
            if passing > 0:
                for position in range(live.ends[rule - 1] if rule else 0, live.ends[rule]):
                    arrived[live.implied[position]] += passing * live.weights[rule]
        if settled:
            break
    for rule in range(len(live.weights)):
        flows[live.numbers[rule]] = expected[live.contexts[rule]] * live.weights[rule]
