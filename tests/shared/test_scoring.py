"""The scorer against sums over every derivation."""

import random
from collections import Counter
from math import exp, log, prod

import numpy as np
import pytest
from tests.inducer.oracles import (
    base_distribution,
    cuts,
    derivations,
    production,
    random_tree,
    show,
    subtrees,
)

from treegraft_shared.brackets import read_brackets
from treegraft_shared.fragments import Fragments
from treegraft_shared.grammars import Grammar
from treegraft_shared.productions import Productions
from treegraft_shared.scoring import UNSEEN_CHILD, Weights
from treegraft_shared.trees import Treebank


def small_trees(rng, count):
    trees = (random_tree(rng, 3) for _ in range(10 * count))
    return [tree for tree in trees if len(list(subtrees(tree))) <= 8][:count]


def over(trees, chosen):
    """These fragments over the trees' productions, and how often the trees have each production."""
    productions, skeleton = Productions.of(Treebank.from_nested(trees))
    steps, _, starts = productions.encode(Treebank.from_nested(chosen))
    return Fragments(productions, np.maximum(steps, -1), starts), np.bincount(skeleton.steps)


def some_fragments(rng, trees):
    every = {f for tree in trees for node, _ in subtrees(tree) for f, _ in cuts(node)}
    return rng.sample(sorted(every, key=show), 30)


@pytest.mark.parametrize("seed", range(6))
def test_sums_and_best_derivations_equal_enumeration(seed):
    rng, generator = random.Random(seed), np.random.default_rng(seed)
    trees = small_trees(rng, 25)
    chosen = some_fragments(rng, trees)
    fragments, production_counts = over(trees, chosen)
    cached, novelty = generator.random((30, 2), np.float32) / 30, generator.random((2, 2))
    weights = Weights(cached, novelty, np.full(2, 0.3), production_counts)
    grammar = Grammar(fragments, np.ones((30, 1), np.int32), weights, data_types=("x", "y"))
    scorer = Grammar.from_bytes(grammar.to_bytes()).scorer
    symbols = [s for s in fragments.productions.symbols if s in "AB"]
    p0, treebank = base_distribution(trees, 0.3), Treebank.from_nested(trees[::-1])

    def probability(fragment, kind):
        own = float(cached[chosen.index(fragment), kind]) if fragment in chosen else 0
        return own + novelty[symbols.index(fragment[0]), kind] * p0(fragment)

    for kind in range(2):
        totals = scorer.log_probabilities(treebank)[:, kind]
        bests = scorer.best_derivations(treebank, kind)
        for tree, total, best in zip(trees[::-1], totals, bests, strict=True):
            every = {
                tuple(map(show, d)): [probability(f, kind) for f in d] for d in derivations(tree)
            }
            assert total == pytest.approx(log(sum(map(prod, every.values()))))
            assert exp(sum(best.log_probabilities)) == pytest.approx(max(map(prod, every.values())))
            assert np.exp(best.log_probabilities) == pytest.approx(every[tuple(best.fragments)])
            known = {show(fragment): i for i, fragment in enumerate(chosen)}
            assert best.indices == [known.get(line, -1) for line in best.fragments]


def test_counts_give_relative_frequencies_and_trimming_keeps_them_whole():
    rng = random.Random(0)
    trees = small_trees(rng, 25)
    chosen = some_fragments(rng, trees)
    counts = dict(zip(chosen, range(2, 32), strict=True))
    counts |= Counter(production(node) for tree in trees for node, _ in subtrees(tree))
    totals = {s: sum(n for f, n in counts.items() if f[0] == s) for s in "AB"}
    fragments, production_counts = over(trees, chosen)
    grammar = Grammar.from_counts(fragments, np.arange(2, 32), production_counts)

    expected = [
        log(sum(prod(counts.get(f, 0) / totals[f[0]] for f in d) for d in derivations(tree)))
        for tree in trees
    ]
    assert grammar.scorer.log_probabilities(Treebank.from_nested(trees))[:, 0] == pytest.approx(
        expected, abs=1e-5
    )
    trimmed = grammar.take(range(0, 30, 3)).weights
    assert trimmed.cached.sum() + trimmed.novelty.sum() == pytest.approx(2)


def cfg(text):
    productions, skeleton = Productions.of(read_brackets(text))
    counts = np.bincount(skeleton.steps)
    return Grammar.from_counts(Fragments.of_productions(productions), counts, counts)


def test_what_was_never_seen_gets_its_stated_floor():
    scorer = cfg("(S (A x) (A y))").scorer
    trees = read_brackets("(S (A x) (A new)) (Q (A x) z)")
    assert np.exp(scorer.log_probabilities(trees)[:, 0]) == pytest.approx(
        [0.5 * UNSEEN_CHILD / 3, UNSEEN_CHILD**2 * 0.5]
    )
    assert scorer.unknown_productions(trees).tolist() == [1, 1]
    assert scorer.best_derivations(trees)[1].fragments == ["(Q (A ) z)", "(A x)"]


def test_a_huge_tree_does_not_underflow():
    tree = "(S " + " ".join(f"(W w{i})" for i in range(1000)) + ")"
    scorer = cfg(tree).scorer
    assert scorer.log_probabilities(read_brackets(tree))[0, 0] == pytest.approx(-1000 * log(1000))
    assert len(scorer.best_derivations(read_brackets(tree))[0].fragments) == 1001


def test_stored_bytes_hold_no_word_of_trees_left_out():
    kept = read_brackets("(S (A public)) (S (A secret))").select([0])
    productions, skeleton = Productions.of(kept)
    counts = np.bincount(skeleton.steps)
    data = Grammar.from_counts(Fragments.of_productions(productions), counts, counts).to_bytes()
    assert b"public" in data
    assert b"secret" not in data
