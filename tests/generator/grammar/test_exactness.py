"""Constrained draws against the distribution of rejection sampling, enumerated."""

from collections import Counter
from functools import cache

import numpy as np
import pytest
from scipy.stats import chisquare

from treegraft_generator.grammar.inclusion import Sampler
from treegraft_generator.grammar.pruning import prune
from treegraft_generator.grammar.rules import build_rules, owners_of_items
from treegraft_shared.trees import offsets

# It has cycles, a rule that implies one context twice, and a context that a vocabulary can empty.
GRAMMAR = {
    "ROOT": {"S": 1.0},
    "S": {"NP saw NP": 0.5, "NP ran": 0.3, "NP said S": 0.2},
    "NP": {"dog": 0.35, "cat": 0.25, "yak": 0.15, "dog PP": 0.15, "A cat": 0.1},
    "PP": {"near NP": 1.0},
    "A": {"odd": 0.6, "odd A": 0.4},
}
CONTEXTS = list(GRAMMAR)
WORDS = ["saw", "ran", "said", "dog", "cat", "yak", "near", "odd"]
LONGEST = 7


@pytest.fixture(scope="module")
def rules():
    table = [(c, o.split(), p) for c, outcomes in GRAMMAR.items() for o, p in outcomes.items()]
    items = [CONTEXTS.index(i) if i in GRAMMAR else ~WORDS.index(i) for _, o, _ in table for i in o]
    return build_rules(
        np.array([CONTEXTS.index(context) for context, _, _ in table]),
        np.array([weight for _, _, weight in table]),
        np.zeros(len(table), int),
        offsets([len(outcome) for _, outcome, _ in table]),
        np.array(items),
        root=0,
        heads=np.array([word != "odd" for word in WORDS]),
        lengths=np.ones(len(WORDS), int),
    )[0]


@cache
def sentences(items, longest):
    """Every sentence of at most `longest` words that the items generate, with its probability."""
    found = Counter()
    if not items:
        found[()] = 1.0
    elif len(items) <= longest and items[0] in GRAMMAR:
        for outcome, weight in GRAMMAR[items[0]].items():
            for words, p in sentences((*outcome.split(), *items[1:]), longest).items():
                found[words] += weight * p
    elif len(items) <= longest:
        for words, p in sentences(items[1:], longest - 1).items():
            found[(items[0], *words)] += p
    return found


def sampler_for(rules, banned, included, **lengths):
    distribution = prune(rules, ~np.isin(WORDS, banned))
    needs = [owners_of_items(rules)[rules.items == ~WORDS.index(word)] for word in included]
    return Sampler(rules, distribution, needs, **lengths)


def p_value(draws, exact):
    seen = Counter(tuple(WORDS[s] for s in row if s >= 0) for row in draws.symbols.tolist())
    assert seen.keys() <= exact.keys()
    expected = np.array(list(exact.values())) * len(draws.symbols) / sum(exact.values())
    observed = np.array([seen[words] for words in exact])
    bins = np.where(expected < 10, 0, 1 + np.arange(len(exact)))
    used = np.bincount(bins) > 0
    return chisquare(np.bincount(bins, observed)[used], np.bincount(bins, expected)[used]).pvalue


def rejection(banned, included, shortest=0):
    return {
        words: p
        for words, p in sentences(("ROOT",), LONGEST).items()
        if {*included} <= {*words} and not {*banned} & {*words} and len(words) >= shortest
    }


@pytest.mark.parametrize(
    ("banned", "included", "tightenings"),
    [
        ([], [], 0),
        (["yak", "odd"], [], 0),
        (["yak"], ["dog"], 0),
        (["cat"], ["said"], 0),
        ([], ["odd"], 0),
        (["yak"], ["dog", "cat"], 0),
        (["yak"], ["dog", "cat"], 1),
        ([], ["dog", "yak", "said"], 2),
    ],
)
def test_draws_have_the_distribution_of_rejection_sampling(rules, banned, included, tightenings):
    sampler = sampler_for(rules, banned, included, longest=LONGEST)
    for _ in range(tightenings):
        assert sampler.tighten()
    draws = sampler.draw(40_000, attempts=10**7, seed=1)
    assert len(draws.symbols) == 40_000
    assert p_value(draws, rejection(banned, included)) > 0.001


def test_the_check_would_notice_a_bias_toward_two_occurrences(rules):
    draws = sampler_for(rules, [], ["dog"], longest=LONGEST).draw(40_000, attempts=10**7, seed=1)
    biased = {words: p * words.count("dog") for words, p in rejection([], ["dog"]).items()}
    assert p_value(draws, biased) < 1e-9


def test_a_length_range_is_a_condition_too(rules):
    sampler = sampler_for(rules, ["yak"], ["cat"], shortest=5, longest=LONGEST)
    draws = sampler.draw(20_000, attempts=10**7, seed=2)
    assert p_value(draws, rejection(["yak"], ["cat"], shortest=5)) > 0.001


def test_goodness_is_the_fixed_point_through_cycles(rules):
    noun = (0.35 + 0.25) / (1 - 0.15)
    clause = (0.5 * noun**2 + 0.3 * noun) / (1 - 0.2 * noun)
    assert prune(rules, ~np.isin(WORDS, ["yak", "odd"])).mass == pytest.approx(clause, rel=1e-5)


def test_a_tightened_sampler_never_misses_a_word(rules):
    sampler = sampler_for(rules, ["said", "near"], ["yak", "odd"])
    assert sampler.draw(200, attempts=200, seed=0).symbols.shape[0] < 100
    sampler.tighten()
    # What is still rejected is the share 1 - 1/η of sentences with "odd" more than once.
    assert sampler.draw(200, attempts=200, seed=0).symbols.shape[0] > 100
    assert not sampler.tighten()


@pytest.mark.parametrize(
    ("banned", "included"),
    [(["dog", "cat", "yak"], []), (["cat"], ["odd"]), (["saw", "said", "near"], ["dog", "cat"])],
)
def test_impossible_constraints_give_nothing(rules, banned, included):
    sampler = sampler_for(rules, banned, included)
    sampler.tighten()
    assert not sampler.possible
    assert len(sampler.draw(5, attempts=1000, seed=0).symbols) == 0


def test_each_word_depends_on_the_head_of_the_nearest_rule(rules):
    draws = sampler_for(rules, [], ["near", "odd"], longest=5).draw(200, attempts=10**6, seed=0)
    trees = {
        " ".join(WORDS[s] for s in symbols if s >= 0): heads[:5]
        for symbols, heads in zip(draws.symbols.tolist(), draws.heads.tolist(), strict=True)
    }
    assert trees == {"dog near odd cat ran": [5, 1, 4, 2, 0]}
