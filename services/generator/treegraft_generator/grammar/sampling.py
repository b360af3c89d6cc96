"""Drawing sentences: down from the root, or up the spine from a required rule (thesis §4.4)."""

from typing import NamedTuple

import numpy as np

from treegraft_generator.grammar.pruning import Distribution
from treegraft_generator.grammar.rules import Rules
from treegraft_shared.kernels import FloatArray, IntArray, kernel

MAX_SYMBOLS = 48  # a longer sentence is rejected, as one over the requested length is
MAX_STEPS = 256  # likewise a derivation of more rules

# These allocate nothing, which spares counting references to every array at every call.
_inner_kernel = kernel(_nrt=False)


class Demands(NamedTuple):
    """What a sentence must hold. Each requirement is one bit, set on the rules that meet it."""

    meets: IntArray  # by rule
    wanted: int  # the bits that the sentence must gather
    aimed: int  # the bits that each draw is sure to gather, in proportion to their rules' number
    seeds: IntArray  # the rules that a spine starts from; none to generate down from the root
    seed_weights: FloatArray  # their flows, cumulated
    shortest: int
    longest: int


class Draws(NamedTuple):
    """Sentences, a row each. The rows of ``symbols`` and ``heads`` end in -1."""

    symbols: IntArray
    heads: IntArray  # counted from 1, and 0 for the root
    marks: IntArray  # the union of the marks of the sentence's rules
    attempts: int


def draw(
    rules: Rules,
    distribution: Distribution,
    demands: Demands,
    *,
    count: int,
    attempts: int,
    seed: int,
) -> Draws:
    """Up to ``count`` independent sentences, in at most ``attempts`` tries."""
    symbols = np.full((count, MAX_SYMBOLS), -1, np.int32)
    heads = np.full((count, MAX_SYMBOLS), -1, np.int32)
    marks = np.zeros(count, np.uint8)
    made = tried = 0
    if distribution.mass > 0:
        state = np.random.SeedSequence(seed).generate_state(1, np.uint64)
        draws = Draws(symbols, heads, marks, attempts)
        made, tried = _draw(rules, distribution, demands, draws, state)
    return Draws(symbols[:made], heads[:made], marks[:made], tried)


@kernel
def _draw(
    rules: Rules, distribution: Distribution, demands: Demands, draws: Draws, state: IntArray
) -> tuple[int, int]:
    spine, steps = np.empty((MAX_STEPS, 2), np.int32), np.empty(MAX_STEPS, np.int32)
    stack = np.empty((MAX_STEPS + MAX_SYMBOLS, 2), np.int32)
    places = np.zeros(MAX_STEPS + 1, np.int32)
    made = tried = 0
    while made < len(draws.marks) and tried < draws.attempts:
        tried += 1
        height = _climb(rules, distribution, demands, spine, state) if len(demands.seeds) else 0
        if height == MAX_STEPS:
            continue
        size = _descend(rules, distribution, demands, spine[:height], steps, stack, state)
        if size and _accepts(demands, steps[:size], state):
            _spell(rules, steps[:size], stack, places, draws, made)
            made += 1
    return made, tried


@_inner_kernel
def _uniform(state: IntArray) -> float:
    """The next number in [0, 1) of a SplitMix64 stream."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = (state[0] ^ (state[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return ((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) / 2.0**53


@_inner_kernel
def _climb(
    rules: Rules, distribution: Distribution, demands: Demands, spine: IntArray, state: IntArray
) -> int:
    """A seed and the rules above it, each drawn by its flow E(c)·P_V(o|c) (eqs. 4.5 and 4.6).

    A row of the spine is a rule, and the position of the item that leads down to the seed.
    """
    target = _uniform(state) * demands.seed_weights[-1]
    low, high = 0, len(demands.seeds) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if target < demands.seed_weights[middle] else (middle + 1, high)
    rule = demands.seeds[low]
    spine[0, 0], spine[0, 1] = rule, -1
    for height in range(1, MAX_STEPS):
        context = rules.contexts[rule]
        if context == len(distribution.expected) - 1:
            return height
        left, chosen = _uniform(state) * distribution.expected[context], 0
        for use in range(rules.first_use[context], rules.first_use[context + 1]):
            flow = distribution.flows[rules.uses[use]]
            if flow > 0:
                chosen, left = use, left - flow
                if left < 0:
                    break
        rule = rules.uses[chosen]
        # A rule that implies the context twice is listed twice: the nth use is its nth such item.
        position = rules.first_item[rule] - 1
        while chosen >= rules.first_use[context] and rules.uses[chosen] == rule:
            chosen, position = chosen - 1, position + 1
            while rules.items[position] != context:
                position += 1
        spine[height, 0], spine[height, 1] = rule, position
    return MAX_STEPS


@_inner_kernel
def _descend(
    rules: Rules,
    distribution: Distribution,
    demands: Demands,
    spine: IntArray,
    steps: IntArray,
    stack: IntArray,
    state: IntArray,
) -> int:
    """A derivation's rules in preorder: the spine's where it passes, elsewhere drawn by P_V.

    Returns their number, or 0 for a sentence of the wrong length.
    """
    stack[0, 0], stack[0, 1] = len(distribution.expected) - 1, len(spine)
    depth, size, symbols, words = 1, 0, 0, 0
    while depth:
        depth -= 1
        context, height = stack[depth, 0], stack[depth, 1]
        rule, onward = -1, -1
        if height:
            rule, onward = spine[height - 1, 0], spine[height - 1, 1]
        else:
            left = _uniform(state) * distribution.expected[context]
            for option in range(rules.first_rule[context], rules.first_rule[context + 1]):
                if distribution.flows[option] > 0:
                    rule, left = option, left - distribution.flows[option]
                    if left < 0:
                        break
        if rule < 0:
            return 0
        steps[size] = rule
        size += 1
        for position in range(rules.first_item[rule + 1] - 1, rules.first_item[rule] - 1, -1):
            item = rules.items[position]
            if item < 0:
                symbols += 1
                words += rules.lengths[~item]
            else:
                stack[depth, 0], stack[depth, 1] = item, height - 1 if position == onward else 0
                depth += 1
            if words > demands.longest or symbols > MAX_SYMBOLS or size + depth > MAX_STEPS:
                return 0
    return size if words >= demands.shortest else 0


@_inner_kernel
def _accepts(demands: Demands, steps: IntArray, state: IntArray) -> bool:
    """Whether a derivation meets every requirement, and survives with probability 1/η.

    A derivation with η rules that could have been aimed at is drawn η times too often (eq. 4.12).
    """
    eta, bit = 1, 1
    while bit <= demands.wanted:
        times = 0
        for rule in steps:
            times += demands.meets[rule] & bit != 0
        if times == 0 and demands.wanted & bit:
            return False
        if demands.aimed & bit:
            eta *= times
        bit *= 2
    return eta == 1 or _uniform(state) * eta < 1


@_inner_kernel
def _spell(
    rules: Rules, steps: IntArray, stack: IntArray, places: IntArray, draws: Draws, row: int
) -> None:
    """Write a derivation's symbols. Each depends on the head of the nearest rule that has one.

    Governors are steps, counted from 1, until ``places`` can say where each step's head is.
    """
    symbols, heads = draws.symbols[row], draws.heads[row]
    stack[0, 0], stack[0, 1] = 0, 0
    depth, step, size = 1, 0, 0
    while depth:
        depth -= 1
        item, governor = stack[depth, 0], stack[depth, 1]
        if item < 0:
            owner, governor = divmod(governor, MAX_STEPS + 1)
            symbols[size], heads[size] = ~item, governor
            size += 1
            if owner:
                places[owner] = size
            continue
        rule = steps[step]
        step += 1
        draws.marks[row] |= rules.marks[rule]
        first, stop, inner = rules.first_item[rule], rules.first_item[rule + 1], governor
        for position in range(first, stop):
            if rules.items[position] < 0 and rules.heads[~rules.items[position]]:
                inner = step
        for position in range(stop - 1, first - 1, -1):
            item = rules.items[position]
            is_head = item < 0 and rules.heads[~item]
            stack[depth, 0] = item
            stack[depth, 1] = step * (MAX_STEPS + 1) + governor if is_head else inner
            depth += 1
    for word in range(size):
        heads[word] = places[heads[word]]
