import gzip
import random
from collections import defaultdict

import pytest
from tests.inducer.transfer.classes import sentence

from treegraft_inducer.transfer.alignment import align, model_one, read_pairs
from treegraft_inducer.transfer.clusters import (
    Cluster,
    Lexicon,
    built_in_clusters,
    read_clusters,
    write_clusters,
)
from treegraft_shared.errors import InvalidArgument


def test_model_one_is_the_textbook_algorithm():
    rng = random.Random(0)
    sources, targets = (
        [[rng.randint(1, 6) for _ in range(rng.randint(1, 4))] for _ in range(20)] for _ in "st"
    )
    table = defaultdict(lambda: 1.0)
    for _ in range(8):
        counts, totals = defaultdict(float), defaultdict(float)
        for source, target in zip(sources, targets, strict=True):
            for f in target:
                whole = sum(table[e, f] for e in [0, *source])
                for e in [0, *source]:
                    counts[e, f] += table[e, f] / whole
                    totals[e] += table[e, f] / whole
        table = {pair: count / totals[pair[0]] for pair, count in counts.items()}
    found = model_one(sources, targets)
    words = zip(found.source, found.target, strict=True)
    assert dict(zip(words, found.probability, strict=True)) == pytest.approx(table)


def test_real_pairs_give_the_thesis_clusters(data):
    with gzip.open(data / "parallel" / "en-de.tsv.gz", "rt", encoding="utf-8") as file:
        clusters = align(read_pairs(list(file)[::10], "pairs"), "de")
    words = {cluster.english[0]: set(cluster.words) for cluster in clusters}
    assert {"mein", "meine", "meinen"} <= words["my"]
    assert "sehr" in words["very"]
    assert max(len(cluster.english) for cluster in clusters) <= 6


def test_bad_pairs_are_named():
    with pytest.raises(InvalidArgument, match="0 usable pairs"):
        read_pairs(["no tab"] * 300, "pairs")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("It is good.\tC'est tre\u0300s bon.", ["c'", "est", "très", "bon"]),
        ("Ist gut\tIt is good", ["ist", "gut"]),
        ("It is good\tयह अच्छा है।", ["यह", "अच्छा", "है"]),
    ],
)
def test_pairs_keep_their_words_whole_in_either_order(line, words):
    assert read_pairs([line] * 200, "pairs")[0] == (["it", "is", "good"], words)


def test_english_words_are_one_leaf_only_if_every_language_joins_them():
    spanish = Cluster("es", ("a", "an"), ("un",)), Cluster("es", ("in", "on"), ("en",))
    lexicon = Lexicon([*spanish, Cluster("de", ("a", "an"), ("ein",))])
    words = sentence("En/X/0/root un/X/1/dep An/X/1/dep on/X/1/dep ？/X/1/dep")
    assert lexicon.leaves(words, "es") == ["in", "a|an", "UNK", "UNK", "?"]
    assert lexicon.leaves(words, "en") == ["UNK", "UNK", "a|an", "on", "?"]
    fragments = ["(det a|an)", "(NOUN previous=on)", "(case in)"]
    assert lexicon.translatable(fragments, "es") == [True, False, True]


def test_a_table_comes_back_however_it_was_saved():
    assert read_clusters(write_clusters(built_in_clusters()).encode()) == built_in_clusters()
    saved = "My clusters\n\nWords;L1;English\nUn, Una;Spanish;a an\n;;\n".encode("utf-16")
    assert read_clusters(saved) == [Cluster("es", ("a", "an"), ("un", "una"))]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("es,dog,perro", '"dog" is no English function word'),
        ("es,a,un\nes,one,un", '"un" is in two clusters'),
        ("es,a,", "each row needs"),
    ],
)
def test_a_bad_row_is_named(rows, cause):
    with pytest.raises(InvalidArgument, match=cause):
        read_clusters(f"l1,english,words\n{rows}\n".encode())
