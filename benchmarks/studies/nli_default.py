"""The default classifier beside the calibrated baseline, on authors that tuning never saw.

    python -m benchmarks.studies.nli_default [STORE]

A third of each corpus's authors are set aside by hash. Both systems learn from the rest and are
tested on that third. Choose settings only on texts for which `is_set_aside` is false.
"""

import hashlib
import os
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from treegraft import Treegraft
from treegraft.nli_output import percent
from treegraft.terminal import table
from treegraft_classifier.summary import Truth

LEARNERS = Path(os.environ.get("TREEGRAFT_DATA", "../shared/data")) / "learner"
MIN_WORDS = 50
# The baseline's character n-grams may stop at a word's ends or cross them. Both are shown.
ANALYZERS = "char_wb", "char"
COMPARISON = "Baseline", "Default", "Difference", "Error"


def texts_of(tg, name):
    """A corpus's texts of 50 words or more: COREFL's written ones, and PELIC's of three L1s."""
    if name not in [corpus.name for corpus in tg.list_corpora()]:
        if name == "corefl":
            tg.add_corpus(name, sorted(LEARNERS.glob("corefl/*.csv")), where="Medium=Written")
        else:
            tg.add_corpus(name, LEARNERS / name / f"{name}.jsonl")
    where = ["l1=ar", "l1=ko", "l1=zh"] if name == "pelic" else []
    return [t for t in tg.list_texts(name, where=where) if len(t.text.split()) >= MIN_WORDS]


def is_set_aside(text):
    return int.from_bytes(hashlib.sha256(text.columns["author"].encode()).digest()[:8]) % 3 == 0


def ids(texts):
    return [f"id={text.id}" for text in texts]


def column(texts, name):
    return np.array([text.columns[name] for text in texts])


def baseline(train, analyzer):
    """TF-IDF of words and characters into an SVM, and logistic regression on its margins."""
    tf_idf = {"sublinear_tf": True, "min_df": 2}
    vectorizer = make_union(
        TfidfVectorizer(ngram_range=(1, 2), **tf_idf),
        TfidfVectorizer(analyzer=analyzer, ngram_range=(2, 5), **tf_idf),
    )
    features, l1s = vectorizer.fit_transform([text.text for text in train]), column(train, "l1")
    svm = LinearSVC(class_weight="balanced", random_state=0)
    folds = {"cv": StratifiedGroupKFold(5), "groups": column(train, "author")}
    margins = cross_val_predict(svm, features, l1s, method="decision_function", **folds)
    calibrator = LogisticRegression(class_weight="balanced").fit(margins, l1s)
    plain = make_pipeline(vectorizer, svm.fit(features, l1s))
    return lambda texts: calibrator.predict(plain.decision_function([text.text for text in texts]))


def run_both(tg, corpora, train, test, analyzers=ANALYZERS):
    """The default's evaluation, the tested texts, and the default's and each baseline's guesses."""
    found = tg.evaluate(corpora, where=ids(train), test=corpora, test_where=ids(test))
    by_id, l1s = {text.id: text for text in test}, np.array([each.l1 for each in found.l1s])
    test = [by_id[each.id] for each in found.predictions]
    ours = l1s[np.argmax([each.probabilities for each in found.predictions], axis=1)]
    return found, test, ours, *(baseline(train, analyzer)(test) for analyzer in analyzers)


def paired(test, ours, theirs):
    """The cells under COMPARISON."""
    l1s, labels = np.unique(column(test, "l1"), return_inverse=True)
    truth = Truth(l1s, labels, np.unique(column(test, "author"), return_inverse=True)[1])
    ours, theirs = l1s.searchsorted(ours), l1s.searchsorted(theirs)
    default, rival = truth.scores(["default", "baseline"], [ours, theirs], theirs)
    errors = [1 - each.balanced_accuracy.value for each in (default, rival)]
    return (
        percent(rival.balanced_accuracy),
        percent(default.balanced_accuracy),
        percent(default.difference, "+"),
        f"{errors[0] / errors[1] - 1:+.0%}",
    )


@contextmanager
def client(arguments):
    """A client of the store that the arguments name, or of a temporary one."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Treegraft(store=os.path.abspath(arguments[0]) if arguments else folder) as tg,
    ):
        yield tg


def compare(tg, name):
    texts = texts_of(tg, name)
    train, test = [[t for t in texts if is_set_aside(t) == aside] for aside in (False, True)]
    found, test, ours, *baselines = run_both(tg, name, train, test)
    tested = f"{name}, {len(test)} texts by {found.authors} authors"
    for analyzer, theirs in zip(ANALYZERS, baselines, strict=True):
        yield tested, analyzer, *paired(test, ours, theirs), f"{found.calibration_error:.3f}"


def main():
    with client(sys.argv[1:]) as tg:
        rows = [row for name in ("corefl", "pelic") for row in compare(tg, name)]
    table(("Test", "Characters", *COMPARISON, "ECE"), rows)


if __name__ == "__main__":
    main()
