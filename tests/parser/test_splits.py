import itertools
import math
from dataclasses import replace

import numpy as np
import pytest

from treegraft_parser.splits.grammar import Productions, SplitGrammar
from treegraft_parser.splits.split_merge import split_merge, unsplit
from treegraft_shared.brackets import read_brackets, write_brackets

CASES = "".join(
    f"(ROOT (S (NP (PRP {subject})) (VP (VBD saw) (NP (PRP {other})))))" * 3
    for subject in ("he", "she", "we")
    for other in ("him", "her", "us")
)


def test_likelihood_counts_and_posteriors_match_enumeration():
    trees = read_brackets("(ROOT (S (A (B x)) (S (A y) (B x))))" * 3)
    plain = unsplit(Productions.of(trees))
    widths = np.array([{"A": 2, "B": 3, "S": 2}.get(symbol, 1) for symbol in plain.symbols])
    grammar = replace(plain, widths=widths)
    grammar = replace(grammar, weights=np.random.default_rng(0).random(grammar.blocks[-1]))
    nodes, _ = grammar.nodes(Productions.of(trees.slice(0, 1)))
    size = len(nodes.left) - 1
    total, counts, marginals = 0.0, np.zeros(len(grammar.weights)), np.zeros((size, 3))
    for chosen in itertools.product(*map(range, nodes.width)):
        places = [
            nodes.block[n] + np.ravel_multi_index([chosen[k] for k in family], nodes.width[family])
            for n in range(size)
            for family in [[n, nodes.left[n], nodes.right[n]]]
        ]
        probability = grammar.weights[places].prod()
        total += probability
        np.add.at(counts, places, probability)
        marginals[range(size), chosen[:-1]] += probability
    log_likelihood, expected, inside, outside = grammar.expect(nodes)
    joint = inside * outside
    assert log_likelihood == pytest.approx(math.log(total))
    assert expected == pytest.approx(counts / total)
    assert joint / joint.sum(axis=1, keepdims=True) == pytest.approx(marginals / total)


def test_subjects_are_split_from_objects_also_in_new_trees():
    fits = []
    grammar = split_merge(
        read_brackets(CASES), rounds=1, seed=0, progress=lambda *step: fits.append(step[2])
    )
    widths = dict(zip(grammar.symbols, grammar.widths.tolist(), strict=True))
    assert (widths["NP"], widths["PRP"], widths["ROOT"], sum(widths.values())) == (2, 2, 1, 10)
    assert fits[-1] > fits[0] + 20
    stored = SplitGrammar.from_arrays(grammar.to_arrays())
    new = "(ROOT (S (NP (PRP they)) (VP (VBD met) (NP (PRP them))))) (ROOT (Q (NP (PRP him))))"
    first, second = write_brackets(stored.annotate(read_brackets(new)))
    subject, other = (part[0] for part in first.split("(NP_")[1:])
    assert subject != other
    assert second.startswith(f"(ROOT (Q_0 (NP_{other} ")
