"""The thesis's comparison of generators (figures 4.3 to 4.5), within the A1 vocabulary.

    python -m benchmarks.studies.generators STORE CORPUS [--sheet FILE]

CORPUS is the parsed text of the starter model. Like the thesis, the study trains on 140,000
sentences. No sentence is filtered: "judged" is the share that the starter's judge would pass.
--sheet writes a shuffled sample of each system's output, for a reader to label.
"""

import argparse
import csv
import os
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from benchmarks.studies.sentence_baselines import KneserNey, ValenceModel
from scipy.stats import chi2_contingency

from treegraft_generator.finish import render
from treegraft_generator.grammar.inclusion import Sampler
from treegraft_generator.grammar.pruning import Distribution, prune
from treegraft_generator.levels import read_levels
from treegraft_generator.lexicon import Lexicon
from treegraft_generator.model import Model
from treegraft_generator.settings import GeneratorSettings
from treegraft_generator.shipped import starter
from treegraft_generator.spinedep.classes import cluster_classes, hypernym_classes, open_lemmas
from treegraft_generator.spinedep.counts import Counts, count_events
from treegraft_generator.spinedep.smoothing import build_grammar
from treegraft_generator.spinedep.tree import Tree, with_pronouns
from treegraft_generator.symbols import Symbols
from treegraft_generator.tokens import Token
from treegraft_generator.training import Recipe, gather
from treegraft_generator.vocabulary import Vocabulary
from treegraft_generator.wordnet import read_wordnet
from treegraft_shared.catalogue import Catalogue
from treegraft_shared.corpora import open_corpus
from treegraft_shared.store import Store

DATA = Path(os.environ.get("TREEGRAFT_DATA", "../shared/data"))
TRAINING, SAMPLE, PER_WORD, JUDGED, LABELLED = 140_000, 100_000, 1000, 2000, 60
LEVELS = DATA / "vocab" / "cefrj-vocabulary-profile-1.5.csv"

Words = tuple[Token, ...]


class SpineDep:
    def __init__(self, counts: Counts, *, smooth: bool = True) -> None:
        self.lexicon = Lexicon.build(
            counts.tokens, counts.token_counts(), read_levels(LEVELS.read_bytes())
        )
        grammar = build_grammar(counts, smooth=smooth)
        self.rules, self.symbols = grammar.rules, Symbols(grammar, self.lexicon)
        allowed = Vocabulary(self.lexicon, level="A1").allowed
        self.vocabulary = {t for t, ok in zip(self.lexicon.tokens, allowed, strict=True) if ok}
        self.allowed = self.symbols.of_tokens(allowed)
        self.exact = prune(self.rules, self.allowed)

    def renormalised(self, weights: np.ndarray) -> Distribution:
        """The rules that pruning leaves, with other weights. Only for generating down."""
        flows = (weights * (self.exact.flows > 0)).astype(np.float32)
        totals = np.bincount(self.rules.contexts, flows, len(self.exact.expected))
        return Distribution(flows, totals.astype(np.float32), 1.0)

    def draw(self, distribution: Distribution, count: int, seed: int = 0) -> np.ndarray:
        """Rows of symbols, and beside them their heads."""
        draws = Sampler(self.rules, distribution).draw(count, attempts=20 * count, seed=seed)
        return np.stack([draws.symbols, draws.heads], axis=1)

    def by_rejection(self, seed: int) -> np.ndarray:
        free, kept = prune(self.rules, np.ones_like(self.allowed)), []
        while sum(map(len, kept)) < SAMPLE:
            rows = self.draw(free, SAMPLE, seed * 1000 + len(kept))
            kept.append(rows[(self.allowed[rows[:, 0]] | (rows[:, 0] < 0)).all(axis=1)])
        return np.concatenate(kept)[:SAMPLE]

    def including(self, headword: str, word_class: str) -> np.ndarray:
        wanted = self.symbols.of_tokens(self.lexicon.find(headword, word_class)) & self.allowed
        sampler = Sampler(self.rules, self.exact, [self.symbols.rules_with(wanted)])
        draws = sampler.draw(PER_WORD, attempts=5 * PER_WORD, seed=0)
        return np.stack([draws.symbols, draws.heads], axis=1)

    def words(self, rows: np.ndarray) -> Iterator[Words]:
        for row in rows:
            if tree := with_pronouns(self.symbols.tree(*row[:, row[0] >= 0].tolist())):
                yield tuple(tree.tokens)


def rejection_sample(model: KneserNey | ValenceModel, allowed: set[Token]) -> Iterator[Words]:
    rng = random.Random(0)
    while True:
        if words := model.attempt(allowed, rng):
            yield tuple(words)


def likelihood_ratio(one: Sequence[Words], other: Sequence[Words]) -> float:
    """G for each degree of freedom, which is near 1 if two samples share a distribution.

    The cells are the sentences drawn ten times or more, and one for all the rest.
    """
    counts = Counter(one), Counter(other)
    common = [words for words, times in (counts[0] + counts[1]).items() if times >= 10]
    table = np.array([[each[words] for words in common] for each in counts])
    table = np.column_stack([table, [len(one), len(other)] - table.sum(axis=1)])
    result = chi2_contingency(table, lambda_="log-likelihood")
    return float(result.statistic / result.dof)


class Report:
    def __init__(self, known: Iterable[Words]) -> None:
        self.judge, self.known = Model(starter()).judge, set(known)
        self.sheet: list[tuple[str, str]] = []

    def row(self, name: str, sample: Sequence[Words], figures: str = "") -> None:
        texts = [render(words) for words in sample[:JUDGED]]
        self.sheet += [(name, text) for text in texts[:LABELLED]]
        distinct = set(sample)
        figures = figures or (
            f"distinct {len(distinct) / len(sample):6.1%}"
            f"  distinct and new {len(distinct - self.known) / len(sample):6.1%}"
        )
        judged = self.judge.assess(texts).passed.mean()
        print(f"  {name:30} judged {judged:6.1%}  {figures}", flush=True)


def compare(trees: list[Tree]) -> list[tuple[str, str]]:
    """Print the three tables, and return the sentences to label."""
    rng, wordnet = random.Random(0), read_wordnet(GeneratorSettings().wordnet)
    trees = rng.sample(trees, min(TRAINING, len(trees)))
    printed = [tree for each in trees if (tree := with_pronouns(each))]
    report = Report(tuple(tree.tokens) for tree in printed)

    print("Figure 4.3: systems")
    hypernyms = hypernym_classes(open_lemmas(trees), wordnet)
    counts = count_events(trees, hypernyms)
    plain, smooth = SpineDep(counts, smooth=False), SpineDep(counts)

    def systems() -> Iterator[tuple[str, SpineDep]]:
        yield "SpineDep, unsmoothed", plain
        yield "SpineDep, WordNet", smooth
        yield "… without singletons", SpineDep(count_events(trees, hypernyms, min_count=2))
        for size in (2000, 500):
            classes = cluster_classes(trees, size, seed=0, wordnet=wordnet)
            yield f"SpineDep, {size} clusters", SpineDep(count_events(trees, classes))

    for name, system in systems():
        report.row(name, list(system.words(system.draw(system.exact, SAMPLE))))
    baselines = KneserNey(tree.tokens for tree in printed), ValenceModel(printed)
    for name, model in zip(("Kneser-Ney 5-gram", "DMV"), baselines, strict=True):
        report.row(name, list(islice(rejection_sample(model, smooth.vocabulary), SAMPLE)))

    print("Figure 4.4: distance from rejection sampling")
    reference = list(smooth.words(smooth.by_rejection(1)))
    weights = smooth.rules.weights
    for name, rows in {
        "Rejection sampling again": smooth.by_rejection(2),
        "Uniform": smooth.draw(smooth.renormalised(np.ones_like(weights)), SAMPLE),
        "G(c) = 1": smooth.draw(smooth.renormalised(weights), SAMPLE),
        "Exact G(c)": smooth.draw(smooth.exact, SAMPLE, seed=1),
    }.items():
        sample = list(smooth.words(rows))
        report.row(name, sample, f"G/df {likelihood_ratio(sample, reference):6.2f}")

    entries = [row[:2] for row in read_levels(LEVELS.read_bytes()) if row.level == 0]
    print(f"Figure 4.5: distinct sentences for each of {len(entries):,} words")
    holding: dict[Token, set[Words]] = {token: set() for token in smooth.vocabulary}
    for words in sorted(filter(smooth.vocabulary.issuperset, report.known)):
        for token in words:
            holding[token].add(words)

    def searched(headword: str, word_class: str) -> list[Words]:
        tokens = (smooth.lexicon.tokens[n] for n in smooth.lexicon.find(headword, word_class))
        found = sorted(set().union(*(holding.get(token, ()) for token in tokens)))
        return rng.choices(found, k=PER_WORD) if found else []

    for name, draw in {
        "Corpus search": searched,
        "Unsmoothed, with a word": lambda *entry: list(plain.words(plain.including(*entry))),
        "Smoothed, with a word": lambda *entry: list(smooth.words(smooth.including(*entry))),
    }.items():
        sizes, firsts = [], []
        for sample in (draw(*entry) for entry in entries):
            sizes.append(len(set(sample)))
            firsts += sample[:1]
        rng.shuffle(firsts)
        few, many = sum(size < 10 for size in sizes), sum(size > 100 for size in sizes)
        report.row(name, firsts, f"under 10: {few:4}  over 100: {many:4}")
    return rng.sample(report.sheet, len(report.sheet))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    parser.add_argument("corpus")
    parser.add_argument("--sheet", type=Path)
    arguments = parser.parse_args()
    corpus = open_corpus(Catalogue(Store(arguments.store)), arguments.corpus)
    sentences = (sentence for _, sentence in corpus.sentences())
    sheet = compare(gather(sentences, Recipe(hold_out=True, counts_only=True)).trees)
    if arguments.sheet:
        with arguments.sheet.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter="\t").writerows(sheet)


if __name__ == "__main__":
    main()
