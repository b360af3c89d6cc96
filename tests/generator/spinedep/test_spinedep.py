"""From a few trees to a grammar, checked by enumerating all that it generates."""

from collections import Counter
from functools import cache

import numpy as np
import pytest

from treegraft_generator.spinedep.compiled import compiled_grammar
from treegraft_generator.spinedep.counts import Counts, count_events
from treegraft_generator.spinedep.mixing import Route, fit_mixture
from treegraft_generator.spinedep.selection import for_counting, is_usable
from treegraft_generator.spinedep.smoothing import build_grammar
from treegraft_generator.spinedep.tree import OWN, Tree, with_pronouns
from treegraft_generator.tokens import Token

WORDS = {
    "PRON PRP": "I you he she we me him",
    "PRON PRP$": "my her his",
    "PRON NN": "anything something",
    "DET DT": "the",
    "AUX VBD": "did/do",
    "PART RB": "not",
    "NOUN NN": "apple pear train leg boy",
    "VERB VB": "eat see",
    "VERB VBP": "like",
    "VERB VBZ": "likes/like",
    "VERB VBD": "ate/eat saw/see hurt bought/buy started/start",
    "VERB VBG": "eating/eat moving/move",
    "PUNCT .": ".",
}
TOKENS = {
    word.split("/")[0]: Token(word.split("/")[0], word.split("/")[-1], *tags.split())
    for tags, words in WORDS.items()
    for word in words.split()
}
CLASSES = {("apple", "NOUN"): "noun.food.1", ("pear", "NOUN"): "noun.food.1"}


def tree(text):
    """Each word is form:head:relation, with heads counted from 1. A full stop is added."""
    forms, heads, deprels = zip(*(word.split(":", 2) for word in text.split()), strict=True)
    tokens = [TOKENS[form] for form in (*forms, ".")]
    return Tree(tokens, [*(int(h) - 1 for h in heads), heads.index("0")], [*deprels, "punct"])


def simple(subject, verb, *rest):
    if len(rest) == 1:
        return tree(f"{subject}:2:nsubj {verb}:0:root {rest[0]}:2:obj")
    relation = "det" if rest[0] == "the" else "nmod:poss"
    return tree(f"{subject}:2:nsubj {verb}:0:root {rest[0]}:4:{relation} {rest[1]}:2:obj")


TREES = [
    *(simple(*text.split()) for text in ["I ate the apple"] * 3 + ["she ate the apple"]),
    *(simple(*text.split()) for text in ("we bought the pear", "he bought the apple")),
    *(simple(*text.split()) for text in ("he likes the pear", "I like the train")),
    *(simple(*text.split()) for text in ("I saw you", "you saw me", "she saw something")),
    *(simple(*text.split()) for text in ("I hurt my leg", "she hurt the boy")),
    tree("I:4:nsubj did:4:aux not:4:advmod see:0:root anything:4:obj"),
    tree("the:2:det boy:3:nsubj started:0:root eating:3:xcomp"),
    tree("the:2:det train:3:nsubj started:0:root moving:3:xcomp"),
]


def counted(trees=TREES, **options):
    return count_events(map(for_counting, trees), CLASSES, **options)


def language(counts, **options):
    """Every sentence of the grammar, with its probability."""
    grammar = build_grammar(counts, **options)
    rules = grammar.rules

    @cache
    def expand(item):
        if item < 0:
            return {(counts.tokens[grammar.symbol_tokens[~item]].form,): 1.0}
        total = Counter()
        for rule in range(rules.first_rule[item], rules.first_rule[item + 1]):
            ways = {(): float(rules.weights[rule])}
            for part in rules.items[rules.first_item[rule] : rules.first_item[rule + 1]]:
                ways = {a + b: p * q for a, p in ways.items() for b, q in expand(part).items()}
            total.update(ways)
        return total

    return {" ".join(words[:-1]): p for words, p in expand(len(rules.first_rule) - 2).items()}


def test_without_smoothing_a_sentence_is_as_likely_as_it_was_frequent():
    seen = Counter(" ".join(t.form for t in for_counting(tree).tokens[:-1]) for tree in TREES)
    expected = {text: count / len(TREES) for text, count in seen.items()}
    assert language(counted(), smooth=False) == pytest.approx(expected, rel=1e-5)


def test_smoothing_keeps_a_distribution_and_makes_new_sentences():
    smoothed = language(counted())
    assert sum(smoothed.values()) == pytest.approx(1, rel=1e-5)
    assert smoothed.keys() > language(counted(), smooth=False).keys()
    assert {"I ate the pear", "we bought the apple"} <= smoothed.keys()


@pytest.mark.parametrize(
    "wrong",
    [
        "I likes the pear",
        "he like the train",
        "you saw you",
        "I saw me",
        "she saw anything",
        "I ate the train",
        "the train started eating",
    ],
)
def test_smoothing_keeps_agreement_polarity_and_the_subjects_class(wrong):
    assert wrong not in language(counted())


def test_a_possessive_follows_its_subject():
    standing_in = for_counting(simple("I", "hurt", "my", "leg"))
    assert OWN in standing_in.tokens
    changed = standing_in._replace(tokens=[TOKENS["she"], *standing_in.tokens[1:]])
    assert [token.form for token in with_pronouns(changed).tokens[:4]] == "she hurt her leg".split()
    assert OWN not in for_counting(simple("I", "hurt", "his", "leg")).tokens


def test_counts_add_up_and_survive_storage():
    base = Counts.from_bytes(counted(TREES[:7]).to_bytes())
    assert language(counted(TREES[7:], base=base)) == pytest.approx(language(counted()), rel=1e-4)


def test_singleton_pruning_keeps_only_what_was_seen_twice():
    assert language(counted(min_count=2), smooth=False).keys() == {"I ate the apple"}


@pytest.mark.parametrize(("repeats", "low", "high"), [(1, 0.0, 0.1), (10, 0.9, 1.0)])
def test_em_trusts_a_context_only_if_its_outcomes_recur(repeats, low, high):
    """On the training counts themselves, the first route would get all the weight in both cases."""
    contexts, outcomes = np.repeat(np.arange(50), 4), np.arange(200)
    routes = [Route(outcomes), Route(contexts, below=0.01, counted=False)]
    mixture = fit_mixture(contexts, np.full(200, repeats), routes)
    assert mixture.weights.sum(axis=0) == pytest.approx(1, rel=1e-5)
    assert low < mixture.weights[0].mean() < high


def test_fragments_are_counted_only_on_request():
    fragment = tree("the:2:det apple:0:root")
    assert not is_usable(fragment, min_words=1, max_words=9, clauses_only=True)
    assert is_usable(fragment, min_words=1, max_words=9, clauses_only=False)
    assert not is_usable(fragment, min_words=3, max_words=9, clauses_only=False)


def test_rules_are_built_once_and_again_if_their_files_are_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("TREEGRAFT_CACHE", str(tmp_path))
    monkeypatch.setattr("treegraft_generator.spinedep.compiled.CACHED_FROM_BYTES", 0)
    builds = []

    def load():
        grammar = compiled_grammar("digest", lambda: builds.append(1) or counted().to_bytes())
        return grammar.rules.items.tolist()

    first = load()
    assert (load(), len(builds)) == (first, 1)
    (file,) = tmp_path.glob("grammars/*/uses.npy")
    file.write_bytes(file.read_bytes()[:-8])
    assert (load(), len(builds)) == (first, 2)
