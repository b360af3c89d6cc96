"""From counts to the values that a learner sees: feature selection, and TF-IDF."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from treegraft_classifier.counts import Counts, damped
from treegraft_classifier.recipes import Learning
from treegraft_shared.kernels import BoolArray, FloatArray, IntArray, kernel


class Weighting(NamedTuple):
    values: str
    scales: FloatArray
    """Each column's factor: its IDF or 1, and 0 if it was not selected."""
    unknown_scale: float
    """The factor of a feature that has no column."""

    def of_columns(self, kept: BoolArray) -> "Weighting":
        return self._replace(scales=self.scales[kept])

    def apply(self, counts: Counts) -> sparse.csr_array:
        """TF-IDF rows have length 1, unknown features included.

        A new text's known features then weigh as they would in a training text, and a text with
        little that is known stays near the intercept.
        """
        matrix = counts.matrix
        data = np.empty(matrix.nnz, np.float32)
        if self.values == "tf-idf":
            cells = matrix.indptr, matrix.indices, matrix.data
            _tf_idf(*cells, self.scales, self.unknown_scale, counts.others, data)
        else:
            self.scales.take(matrix.indices, out=data)
            if self.values == "count":
                data *= matrix.data
        return sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def fit_weighting(
    counts: sparse.csr_array, feature: str, labels: IntArray, authors: IntArray, learning: Learning
) -> Weighting:
    """`labels` and `authors` are those of the rows. Frequencies count authors, and not texts."""
    writers = len(np.unique(authors))
    frequency = groups_with(counts, authors)
    selected = frequency >= learning.min_authors
    if learning.selects_by_nlf and not feature.startswith("word:"):
        nlf = groups_with(counts, labels)
        below = len(np.unique(labels)) if learning.nlf_below == "all" else learning.nlf_below
        selected &= (nlf > learning.nlf_above) & (nlf < (below or np.inf))
    if learning.values != "tf-idf":
        return Weighting(learning.values, selected.astype(np.float32), 0.0)
    # A feature of one author is as rare as an unknown one, so leaving them out changes nothing.
    idf = np.log((1 + writers) / (1 + np.append(np.maximum(frequency, 1), 1))) + 1
    return Weighting(learning.values, (idf[:-1] * selected).astype(np.float32), float(idf[-1]))


def groups_with(matrix: sparse.csr_array, groups: IntArray) -> IntArray:
    """For each column, the number of groups of rows that have it."""
    order = np.argsort(groups, kind="stable")
    return _groups_with(matrix.indptr, matrix.indices, matrix.shape[1], order, groups[order])


@kernel
def _groups_with(
    firsts: IntArray, columns: IntArray, width: int, rows: IntArray, groups: IntArray
) -> IntArray:
    found, latest = np.zeros(width, np.int32), np.full(width, -1, np.int32)
    for i in range(len(rows)):
        for cell in range(firsts[rows[i]], firsts[rows[i] + 1]):
            found[columns[cell]] += latest[columns[cell]] != groups[i]
            latest[columns[cell]] = groups[i]
    return found


@kernel
def _tf_idf(
    firsts: IntArray,
    columns: IntArray,
    counts: FloatArray,
    scales: FloatArray,
    unknown_scale: float,
    others: FloatArray,
    values: FloatArray,
) -> None:
    """damped(count)·scale over the row's length, in which an unselected feature is unknown."""
    for row in range(len(others)):
        squares = others[row] * unknown_scale**2 + 1e-12
        for cell in range(firsts[row], firsts[row + 1]):
            value = damped(counts[cell])
            values[cell] = value * scales[columns[cell]]
            squares += (values[cell] if values[cell] else value * unknown_scale) ** 2
        factor = squares**-0.5
        for cell in range(firsts[row], firsts[row + 1]):
            values[cell] *= factor
