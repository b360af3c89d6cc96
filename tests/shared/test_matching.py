import random

import numpy as np
import pytest
from tests.inducer.oracles import cuts, occurrences, random_tree, show, subtrees

from treegraft_shared import matching
from treegraft_shared.brackets import read_brackets
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.fragments import Fragments
from treegraft_shared.matching import Matcher, leaf_range
from treegraft_shared.trees import Treebank


@pytest.mark.parametrize("seed", range(8))
def test_counts_equal_naive_matching_on_other_trees(seed, monkeypatch):
    monkeypatch.setattr(matching, "_MATCHES_PER_BATCH", 16)
    rng = random.Random(seed)
    nodes = [node for _ in range(30) for node, _ in subtrees(random_tree(rng, 2, words="xA"))]
    fragments = [rng.choice(list(cuts(node)))[0] for node in nodes]
    trees = [random_tree(rng, words="xAz") for _ in range(12)]
    expected = np.array([[occurrences(f, tree) for f in fragments] for tree in trees])
    assert expected.any()

    stored = Fragments.from_brackets(map(show, fragments)).to_bytes()
    matcher, treebank = Matcher(Fragments.from_bytes(stored)), Treebank.from_nested(trees)
    assert matcher.fragments.brackets() == list(map(show, fragments))
    assert (matcher.count(treebank).toarray() == expected).all()
    grouped = matcher.count(treebank, [0, 1] * 6, 3).toarray()
    assert (grouped == [expected[::2].sum(0), expected[1::2].sum(0), 0 * expected[0]]).all()


def test_an_occurrence_gives_its_words_and_sites():
    treebank = read_brackets("(X y) (S (NP (DT a) (NN cat)) (VP (V sat) (RB down)))")
    matcher = Matcher(Fragments.from_brackets(["(S (NP ) (VP (V sat) (RB )))"]))
    (node,), (fragment,) = matcher.find(treebank)
    words, sites = matcher.covered(treebank, node, fragment)
    assert [treebank.symbol(word) for word in words] == ["sat"]
    assert [part.tolist() for part in leaf_range(treebank, sites)] == [[1, 4], [3, 5]]


def test_nothing_to_match():
    assert Matcher(Fragments.from_brackets([])).count(read_brackets("(A x)")).shape == (1, 0)
    assert Matcher(Fragments.from_brackets(["(A x)"])).count(read_brackets("")).shape == (0, 1)


def test_a_selection_keeps_no_word_of_the_rest():
    fragments = Fragments.from_brackets(["(A secret)", "(B (A kept) (A ))"])
    kept = Fragments.concatenate([fragments.select([1]), Fragments.from_brackets(["(C z)"])])
    assert kept.brackets() == ["(B (A kept) (A ))", "(C z)"]
    assert b"secret" not in kept.to_bytes()


@pytest.mark.parametrize("bad", ["(NP )", "(NP (DT a)", "", "(A x) (A y)", "NP"])
def test_bad_fragments_are_refused(bad):
    with pytest.raises(InvalidArgument, match=r"line 2|no fragment"):
        Fragments.from_brackets(["(A x)", bad])
