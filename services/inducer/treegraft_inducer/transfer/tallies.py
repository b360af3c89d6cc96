"""Tables of counts, by L1 and by dataset, for the thesis's measures."""

import numpy as np
from scipy.sparse import csc_array, csr_array

from treegraft_inducer.transfer.design import Design
from treegraft_inducer.transfer.metrics import Numbers, divided
from treegraft_inducer.transfer.sample import Sample
from treegraft_inducer.transfer.significance import Comparison

_MOST_FOLDS = 10


def summing(codes: Numbers, weights: Numbers, size: int | None = None) -> csr_array:
    """The matrix that adds up the sentences with each code, with these weights."""
    rows = np.flatnonzero(weights)
    shape = size or int(codes.max()) + 1, len(codes)
    return csr_array((weights[rows].astype(float), (codes[rows], rows)), shape)


class Tallies:
    """Tables have the feature on their first axis, and the design's classes on their last."""

    def __init__(self, sample: Sample, design: Design) -> None:
        self.sample, self.design = sample, design
        self._class = np.searchsorted(design.classes, sample.group).clip(
            max=len(design.classes) - 1
        )

    def like_for_like(self, features: csc_array, chosen: Numbers) -> tuple[Numbers, Numbers]:
        """Counts and sizes, as if all classes had the same mix of prompts, levels and lengths.

        A class's count is its share of all, times its ratio of observed to expected.
        """
        weights = self.design.weights * chosen
        by_class = summing(self._class, weights, len(self.design.classes))
        sizes, observed = by_class.sum(1), (by_class @ features).toarray().T
        expected = self._expected(by_class, features, weights)
        overall = observed.sum(1, keepdims=True) / sizes.sum()
        return np.minimum(divided(observed, expected) * overall, 1) * sizes, sizes

    def by_dataset(
        self, features: csc_array, comparison: Comparison, codes: Numbers
    ) -> tuple[Numbers, Numbers]:
        """Observed and expected counts [feature, dataset, side]. The target is side 0."""
        datasets = int(codes.max()) + 1
        cells = summing(2 * codes + ~comparison.target, comparison.weights, 2 * datasets)
        expected = self._expected(cells, features, comparison.weights)
        shape = features.shape[1], datasets, 2
        return (cells @ features).toarray().T.reshape(shape), expected.reshape(shape)

    def by_fold(self, features: csc_array) -> tuple[Numbers, Numbers]:
        """Counts [feature, fold, class] and sizes. Folds are datasets, or else the two halves."""
        design, classes = self.design, len(self.design.classes)
        codes = (
            self.sample.factors[design.datasets[0]].codes if design.datasets else design.held_out
        )
        folds = np.searchsorted(np.unique(codes[design.compared]), codes) % _MOST_FOLDS
        cells = summing(
            folds * classes + self._class, design.weights * design.compared, _MOST_FOLDS * classes
        )
        counts = (cells @ features).toarray().T.reshape(features.shape[1], _MOST_FOLDS, classes)
        return counts, cells.sum(1).reshape(_MOST_FOLDS, classes)

    def _expected(self, cells: csr_array, features: csc_array, weights: Numbers) -> Numbers:
        """[feature, cell] The counts if every sentence had its stratum's rate."""
        strata = self.design.strata
        rates = summing(strata, divided(weights, np.bincount(strata, weights)[strata])) @ features
        exposure = cells @ summing(strata, np.ones(len(strata))).T
        expected: Numbers = (exposure @ rates).toarray().T
        return expected
