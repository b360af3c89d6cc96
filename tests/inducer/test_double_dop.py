import gzip
import random

import pytest
from tests.inducer.oracles import pairwise_double_dop, random_tree

from treegraft_inducer import double_dop as module
from treegraft_inducer.double_dop import double_dop
from treegraft_shared.brackets import read_brackets
from treegraft_shared.productions import Productions
from treegraft_shared.trees import Treebank


def extract(treebank, **options):
    fragments, counts = double_dop(*Productions.of(treebank), **options)
    return list(zip(fragments.brackets(), counts.tolist(), strict=True))


def random_trees(seed):
    rng = random.Random(seed)
    labels = rng.choice(["A", "AB"])
    trees = [random_tree(rng, rng.randint(1, 4), labels, "xA") for _ in range(rng.randint(1, 14))]
    return trees + rng.sample(trees, rng.randint(0, 1))


def test_it_equals_the_pairwise_oracle(monkeypatch):
    monkeypatch.setattr(module, "_STEPS_PER_BATCH", 4)
    monkeypatch.setattr(module, "_SHARES", 3)
    for seed in range(80):
        trees = random_trees(seed)
        found = extract(Treebank.from_nested(trees))
        assert sorted(found) == sorted(pairwise_double_dop(trees).items()), seed


def test_workers_and_trimming_keep_the_order(monkeypatch):
    monkeypatch.setattr(module, "_STEPS_PER_BATCH", 16)
    rng = random.Random(0)
    treebank = Treebank.from_nested(random_tree(rng) for _ in range(300))
    whole = extract(treebank)
    assert [count for _, count in whole] == sorted((count for _, count in whole), reverse=True)
    assert extract(treebank, workers=3) == whole
    assert extract(treebank, workers=3, most_frequent=25) == whole[:25]
    assert extract(treebank, min_count=9) == [pair for pair in whole if pair[1] >= 9]


def test_one_tree_shares_nothing():
    assert extract(read_brackets("(S (A x) (B (A x)))")) == []


@pytest.mark.parametrize(
    "tree",
    [
        "".join(f"(S{i} (W w{i}) " for i in range(199)) + "(W end)" + ")" * 199,
        "(S " + " ".join(f"(W w{i})" for i in range(100)) + ")",
    ],
    ids=["200 words", "100 children"],
)
def test_ten_thousand_copies_share_only_the_whole_tree(tree):
    copies = read_brackets(tree).select([0] * 10_000)
    assert extract(copies) == [(tree, 10_000)]


def test_many_near_copies_of_which_no_two_differ_everywhere():
    kinds = read_brackets("(S (A y) (A x) (A x)) (S (A x) (A y) (A x)) (S (A x) (A x) (A y))")
    found = dict(extract(kinds.select([0, 1, 2] * 30_000)))
    assert found["(S (A ) (A ) (A x))"] == 60_000
    assert "(S (A ) (A ) (A ))" not in found


def test_it_equals_the_reference_output(data):
    with gzip.open(data / "reference/trees.mrg.gz", "rt", encoding="utf-8") as trees:
        found = extract(read_brackets(trees.read()))
    with gzip.open(data / "reference/double-dop.tsv.gz", "rt", encoding="utf-8") as expected:
        assert sorted(f"{f}\t{count}\n" for f, count in found) == sorted(expected)
