"""The default classifier beside the calibrated baseline, with few texts and up to ten classes.

    python -m benchmarks.studies.nli_small [STORE]

Each cut is drawn several times, with a third of each class's authors to test on. It never reads the
authors of COREFL and PELIC that nli_default sets aside.
"""

import random
import sys
from itertools import chain

import numpy as np
from benchmarks.studies.nli_default import (
    COMPARISON,
    client,
    is_set_aside,
    paired,
    run_both,
    texts_of,
)
from tests.classifier.relabelling import relabel

from treegraft.terminal import table

DRAWS, MOST_TESTED = 3, 40
GROUPS = {
    "es-A1": 80, "es-A2": 40, "es-B1": 30, "es-B2": 20, "es-C1": 10, "es-C2": 5,
    "de-B2": 5, "de-C1": 20, "de-C2": 10, "en-": 8,
}  # fmt: skip


def draw(texts, sizes, generator):
    """Up to `sizes[l1]` training texts of each L1, and test texts by other authors."""
    train, test = [], []
    for l1, size in sizes.items():
        own = [text for text in texts if text.columns["l1"] == l1]
        generator.shuffle(own)
        authors = sorted({text.columns["author"] for text in own})
        tested = set(generator.sample(authors, len(authors) // 3))
        train += [text for text in own if text.columns["author"] not in tested][:size]
        test += [text for text in own if text.columns["author"] in tested][:MOST_TESTED]
    writers = {text.columns["author"] for text in train}
    return train, [text for text in test if text.columns["author"] not in writers]


def compare(tg, corpora, texts, sizes):
    draws = (draw(texts, sizes, random.Random(seed)) for seed in range(DRAWS))
    runs = [run_both(tg, corpora, train, test, ["char_wb"]) for train, test in draws]
    _, tests, ours, theirs = zip(*runs, strict=True)
    return paired(list(chain(*tests)), np.concatenate(ours), np.concatenate(theirs))


def cuts(tg):
    def tuning(name):
        return [text for text in texts_of(tg, name) if not is_set_aside(text)]

    corefl, pelic, asag = tuning("corefl"), tuning("pelic"), texts_of(tg, "cefr-asag")
    yield "COREFL, 15 texts of 3 L1s", "corefl", corefl, dict.fromkeys(["de", "en", "es"], 15)
    yield "CEFR-ASAG, 5 to 80 texts of 3 L1s", "cefr-asag", asag, {"de": 80, "es": 80, "fr": 80}
    yield (
        "Three corpora, 20 texts of 7 L1s",
        ["corefl", "pelic", "cefr-asag"],
        corefl + pelic + [text for text in asag if text.columns["l1"] == "fr"],
        dict.fromkeys(["ar", "de", "en", "es", "fr", "ko", "zh"], 20),
    )
    relabel(tg, "corefl", "groups", lambda columns: f"{columns['l1']}-{columns['level'][:2]}")
    groups = tuning("groups")
    yield "COREFL, 12 texts of 10 groups", "groups", groups, dict.fromkeys(GROUPS, 12)
    yield "COREFL, 5 to 80 texts of 10 groups", "groups", groups, GROUPS
    tg.delete_corpus("groups")


def main():
    with client(sys.argv[1:]) as tg:
        rows = [(title, *compare(tg, *cut)) for title, *cut in cuts(tg)]
    table(("Trained on", *COMPARISON), rows)


if __name__ == "__main__":
    main()
