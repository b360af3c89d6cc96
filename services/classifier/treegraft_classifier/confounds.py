"""Whether a text's prompt, corpus or level gives its L1 away."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from treegraft_classifier.dataset import Dataset, Role
from treegraft_classifier.metrics import Estimate, mean_estimate
from treegraft_shared.kernels import IntArray

COLUMNS = ("prompt", "corpus", "level")
# A column is named if it surely beats chance, and goes this part of the way to a perfect score.
_NOTABLE = 0.15


def confound_warnings(dataset: Dataset) -> Iterator[str]:
    training = dataset.roles != Role.TEST
    for column in COLUMNS:
        values = np.array(dataset.column(column))
        rows = np.flatnonzero(training & (values != ""))
        l1s = len(np.unique(dataset.labels[rows]))
        if l1s < 2:
            continue
        score = guess_from(values[rows].tolist(), dataset.labels[rows], dataset.authors[rows])
        if score.low > 1 / l1s and score.value > 1 / l1s + _NOTABLE * (1 - 1 / l1s):
            yield (
                f"L1 is confounded with {column}: the {column} alone gives a balanced accuracy of "
                f"{score.value:.0%}, where chance is {1 / l1s:.0%}. The classifier may be learning "
                f"the {column}. Check with `nli evaluate --leave-out {column}` or --where."
            )


def guess_from(values: Sequence[str], labels: IntArray, authors: IntArray) -> Estimate:
    """The balanced accuracy of guessing each text's class from other authors' with its value."""
    value, label = (np.unique(each, return_inverse=True)[1] for each in (values, labels))
    truth = np.eye(label.max() + 1)[label]

    def totals(groups: IntArray) -> IntArray:
        """For each text, the number of texts of each class in its group."""
        members = sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
        return np.asarray(members @ truth)[groups]

    others = totals(value) - totals(np.unique([value, authors], axis=1, return_inverse=True)[1])
    rates = others / np.maximum(truth.sum(axis=0) - totals(authors), 1)
    best = rates >= rates.max(axis=1, keepdims=True) - 1e-9
    return mean_estimate(
        (best * truth).sum(axis=1) / best.sum(axis=1), label, authors, balanced=True
    )
