"""How well the starter's judge tells good sentences from bad.

    python -m benchmarks.studies.judge

It is checked on BLiMP's minimal pairs, on held-out real sentences, and on model-labelled output of
the generator, by cross-validation. The weights printed last are those of data/judge.toml.
"""

import csv
import gzip
import json
import os
from collections import defaultdict
from pathlib import Path

import numpy as np
from benchmarks.studies.blind_reading import corpus
from sklearn.metrics import roc_auc_score

from treegraft_generator.heldout import is_held_out
from treegraft_generator.judge import Judge, Labelled
from treegraft_generator.judge.features import EVIDENCE_FEATURES, NETWORK_FEATURES
from treegraft_generator.judge.training import fit_weights, labelled_features
from treegraft_generator.judge.verdicts import logistic
from treegraft_generator.model import Model
from treegraft_generator.shipped import starter

DATA = Path(os.environ.get("TREEGRAFT_DATA", "../shared/data"))
LABELS = Path(__file__).parent / "lists" / "labelled.tsv"
FEATURES = EVIDENCE_FEATURES + NETWORK_FEATURES
# The grammar seldom makes gross errors, so its output says little about what they should cost.
PRIOR = {
    "bias": 2.5,
    "attested": 0.5,
    "unseen_bigrams": -1.5,
    "unseen_trigrams": -0.6,
    "unseen_pairs": -0.5,
    "worst_fit": 0.2,
    "misfit": 0.15,
    "mean_fit": 0.5,
}
STRENGTH, FOLDS = 8, 5


def blimp(judge: Judge) -> None:
    with gzip.open(DATA / "accept" / "blimp.jsonl.gz", "rt", encoding="utf-8") as file:
        pairs = [json.loads(line) for line in file]
    sides = [[pair[key] for pair in pairs] for key in ("sentence_good", "sentence_bad")]
    known = np.array(
        [
            not judge.table.is_unknown[judge.table.encode(f"{good} {bad}")].any()
            for good, bad in zip(*sides, strict=True)
        ]
    )
    print(f"BLiMP: {len(pairs):,} pairs, {known.sum():,} of known words. A tie counts as half.")
    for name, measure in {
        "score": lambda texts: judge.assess(texts).score,
        "log probability": judge.log_probabilities,
    }.items():
        right = (np.sign(np.round(measure(sides[0]) - measure(sides[1]), 9)) + 1) / 2
        print(f"  by {name:16} {right.mean():.1%}  of known words {right[known].mean():.1%}")
    kinds = defaultdict(list)
    for pair, value in zip(pairs, right, strict=True):
        for kind in ("determiner_noun", "subject_verb", "anaphor", "npi", "island"):
            if kind in pair["UID"]:
                kinds[kind].append(value)
    print(*(f"  {kind} {np.mean(values):.1%}" for kind, values in kinds.items()))


def real(judge: Judge) -> None:
    texts = list(filter(is_held_out, corpus()))
    tokens = (judge.table.batch(texts).lengths - 1).sum()
    perplexity = np.exp(-judge.log_probabilities(texts).sum() / tokens)
    passed = judge.assess(texts).passed.mean()
    print(f"Held out: {len(texts):,} sentences, perplexity {perplexity:.1f}, {passed:.1%} pass")


def labelled(judge: Judge) -> None:
    with LABELS.open(encoding="utf-8") as file:
        rows = csv.DictReader((line for line in file if line[0] != "#"), delimiter="\t")
        items = [Labelled(r["text"], r["plausible"] == "1", (*r["given"].split(),)) for r in rows]
    features, good = labelled_features(judge, items), np.array([item.approved for item in items])
    prior = np.array([PRIOR.get(name, 0.0) for name in FEATURES])
    folds = np.arange(len(items)) // 4 % FOLDS  # neighbours share a word
    print(f"Generated: {len(items):,} new sentences, {good.mean():.1%} plausible")
    for name, size in (("screening", len(EVIDENCE_FEATURES)), ("verdict", len(FEATURES))):
        columns, scores = features[:, :size], np.zeros(len(items))
        for test in (folds == fold for fold in range(FOLDS)):
            weights = fit_weights(columns[~test], good[~test], prior[:size], STRENGTH)
            scores[test] = logistic(columns[test] @ weights)
        print(f"  {name}: AUC {roc_auc_score(good, scores):.3f}")
        for mark in (0.8, 0.9):
            kept = scores >= mark
            print(f"    {mark} keeps {kept.mean():.1%}, of which {good[kept].mean():.1%} plausible")
        weights = fit_weights(columns, good, prior[:size], STRENGTH)
        print("   ", *(f"{n}={w:.2f}" for n, w in zip(FEATURES, weights, strict=False)))


if __name__ == "__main__":
    shipped = Model(starter()).judge
    for study in (blimp, real, labelled):
        study(shipped)
