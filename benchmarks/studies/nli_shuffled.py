"""The default classifier on authors whose L1s were shuffled, where it must score at chance.

python -m benchmarks.studies.nli_shuffled [STORE]
"""

import sys

from benchmarks.studies.nli_default import client, ids, texts_of
from tests.classifier.relabelling import shuffle_authors_labels

from treegraft.nli_output import percent
from treegraft.terminal import table


def rows_of(tg, name):
    texts = texts_of(tg, name)
    shuffle_authors_labels(tg, name, "shuffled", texts)
    for found in (
        tg.evaluate("shuffled", where=ids(texts), folds=3),
        tg.train_classifier("shuffled", "shuffled", where=ids(texts)).evaluation,
    ):
        abstains = f"{sum(found.abstentions.values()):.1%}"
        yield name, found.method, percent(found.balanced_accuracy), f"{found.chance:.1%}", abstains
    tg.delete_artifact("classifiers", "shuffled")
    tg.delete_corpus("shuffled")


def main():
    with client(sys.argv[1:]) as tg:
        rows = [row for name in ("corefl", "pelic") for row in rows_of(tg, name)]
    table(("Corpus", "Method", "Balanced accuracy", "Chance", "Abstains"), rows)


if __name__ == "__main__":
    main()
