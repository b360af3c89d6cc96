"""The default classifier beside the calibrated baseline, on authors that tuning never saw.

    python -m benchmarks.studies.nli_default [STORE]

A third of each corpus's authors are set aside by hash. Both systems learn from the rest and are
tested on that third. Choose settings only with `tuning_ids`.
"""

import hashlib
import os
import sys
import tempfile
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


def texts_of(tg, name):
    """The written COREFL texts, or PELIC's of its three common L1s, with 50 words or more."""
    if name not in [corpus.name for corpus in tg.list_corpora()]:
        if name == "corefl":
            tg.add_corpus(name, sorted(LEARNERS.glob("corefl/*.csv")), where="Medium=Written")
        else:
            tg.add_corpus(name, LEARNERS / "pelic" / "pelic.jsonl")
    where = ["l1=ar", "l1=ko", "l1=zh"] if name == "pelic" else []
    return [t for t in tg.list_texts(name, where=where) if len(t.text.split()) >= MIN_WORDS]


def is_set_aside(text):
    return int.from_bytes(hashlib.sha256(text.columns["author"].encode()).digest()[:8]) % 3 == 0


def ids(texts):
    return [f"id={text.id}" for text in texts]


def tuning_ids(texts):
    return ids(text for text in texts if not is_set_aside(text))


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


def compare(tg, name):
    texts = texts_of(tg, name)
    train, test = [[t for t in texts if is_set_aside(t) == aside] for aside in (False, True)]
    found = tg.evaluate(name, where=ids(train), test=name, test_where=ids(test))
    by_id, l1s = {text.id: text for text in test}, np.array([each.l1 for each in found.l1s])
    test = [by_id[each.id] for each in found.predictions]
    authors = np.unique(column(test, "author"), return_inverse=True)[1]
    truth = Truth(l1s, l1s.searchsorted(column(test, "l1")), authors)
    ours = np.argmax([each.probabilities for each in found.predictions], axis=1)
    # The baseline's character n-grams may stop at a word's ends or cross them. Both are shown.
    for analyzer in ("char_wb", "char"):
        theirs = l1s.searchsorted(baseline(train, analyzer)(test))
        default, rival = truth.scores(["default", "baseline"], [ours, theirs], theirs)
        errors = [1 - each.balanced_accuracy.value for each in (default, rival)]
        yield (
            f"{name}, {len(test)} texts by {found.authors} authors",
            analyzer,
            percent(rival.balanced_accuracy),
            percent(default.balanced_accuracy),
            percent(default.difference, "+"),
            f"{errors[0] / errors[1] - 1:+.0%}",
            f"{found.calibration_error:.3f}",
        )


def main():
    with tempfile.TemporaryDirectory() as folder:
        store = sys.argv[1] if sys.argv[1:] else folder
        with Treegraft(store=store) as tg:
            rows = [row for name in ("corefl", "pelic") for row in compare(tg, name)]
    table(("Test", "Characters", "Baseline", "Default", "Difference", "Error", "ECE"), rows)


if __name__ == "__main__":
    main()
