"""The papers' linear learners, and their ways of balancing classes."""

import warnings

import numpy as np
from scipy import sparse

from treegraft_classifier.metrics import balancing_weights
from treegraft_classifier.recipes import Learning
from treegraft_classifier.ridge import Linear, solve_primal
from treegraft_shared.kernels import FloatArray, IntArray

_ABSENT_MARGIN = -10.0


def text_weights(labels: IntArray, authors: IntArray, learning: Learning, seed: int) -> FloatArray:
    """How much each text counts. A text that capping drops has 0, and one sampled twice has 2."""
    if learning.balance == "weights":
        # One author's texts are alike, so four of them count as two.
        return balancing_weights(labels, np.bincount(authors)[authors] ** -0.5)
    weights = np.ones(len(labels))
    if learning.balance == "none":
        return weights
    generator = np.random.default_rng(seed)
    size = learning.class_size or int(np.median(np.unique(labels, return_counts=True)[1]))
    for label in np.unique(labels):
        rows = generator.permutation(np.flatnonzero(labels == label))
        weights[rows[size:]] = 0
        if learning.balance == "sample" and len(rows) < size:
            weights[rows] += generator.multinomial(size - len(rows), [1 / len(rows)] * len(rows))
    return weights


def indicators(labels: IntArray, classes: int) -> FloatArray:
    """Ridge regression's targets. They are centred, so that no evidence gives margins of 0."""
    return np.eye(classes)[labels] - 1 / classes


def fit_linear(
    features: sparse.csr_array,
    labels: IntArray,
    weights: FloatArray,
    classes: int,
    learning: Learning,
    c: float,
) -> Linear:
    """`c` is the weight of the loss against the penalty, for an SVM or a lasso."""
    if learning.learner == "ridge":
        targets = indicators(labels, classes)
        return solve_primal(features, targets, weights[:, None], learning.penalty)[0]
    # scikit-learn takes a second to import, and the default system has no use for it.
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import LinearSVC

    rows = np.flatnonzero(weights)
    features, labels, weights = features[rows], labels[rows], weights[rows]
    features.eliminate_zeros()
    used = np.flatnonzero(np.bincount(features.indices, minlength=1))
    fitted = Linear(np.zeros((features.shape[1], classes), np.float32), np.zeros(classes))
    present = np.unique(labels)
    fitted.intercept[np.setdiff1d(range(classes), present)] = _ABSENT_MARGIN
    if not len(used) or len(present) < 2:
        return fitted
    features = features[:, used].astype(np.float64)
    features.indices, features.indptr = sparse.safely_cast_index_arrays(features)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        if learning.learner == "maxent":
            # With two classes one vector is fitted: the difference of two, with twice the variance.
            variance = learning.variance * (2 if len(present) == 2 else 1)
            models = [LogisticRegression(C=variance, max_iter=300).fit(features, labels, weights)]
        elif learning.learner == "svm":
            models = [LinearSVC(C=c, tol=0.1, random_state=0).fit(features, labels, weights)]
        else:
            lasso = {"C": c, "l1_ratio": 1, "solver": "liblinear", "random_state": 0, "tol": 0.01}
            models = [
                LogisticRegression(**lasso).fit(features, labels == label, weights)
                for label in present
            ]
    found = np.vstack([np.column_stack([model.coef_, model.intercept_]) for model in models])
    if len(found) == 1:
        found = np.vstack([-found, found]) / 2
    fitted.weights[np.ix_(used, present)] = found[:, :-1].T
    fitted.intercept[present] = found[:, -1]
    return fitted
