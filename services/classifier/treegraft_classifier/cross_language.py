"""Cross-language NLI (thesis §3.4.3): learning from the L1s themselves, and testing on English."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from treegraft.v1 import classifier_pb2 as pb
from treegraft_classifier.learners import fit_linear
from treegraft_classifier.metrics import balancing_weights
from treegraft_classifier.recipes import Learning
from treegraft_shared.artifacts import Artifact
from treegraft_shared.errors import FailedPrecondition, InvalidArgument
from treegraft_shared.kernels import BoolArray, FloatArray, IntArray

SIZES = (1, 2, 5, 10, 20, 50, 100)
LARGEST = 1000

_FILE = "features.safetensors"
_CASES = 1000
_RESAMPLES = 200


class Sentences(NamedTuple):
    presence: sparse.csr_array
    """Sentences by fragments."""
    l1s: Sequence[str]
    labels: IntArray
    writers: IntArray
    is_learner: BoolArray


def check_request(transfer: Artifact, sizes: Sequence[int]) -> None:
    if not all(1 <= size <= LARGEST for size in sizes):
        raise InvalidArgument(f"A test case holds from 1 to {LARGEST:,} sentences.")
    if _FILE not in transfer.files:
        raise FailedPrecondition(
            f'"{transfer.name}" was not found with two or more treebanks of L1s and their '
            "learners' texts. Run `transfer discover` with --native for each L1.",
            "NO_TREEBANKS",
        )


def read_sentences(transfer: Artifact) -> Sentences:
    arrays = transfer.arrays(_FILE)
    cells = np.ones(len(arrays["indices"]), np.float32), arrays["indices"], arrays["indptr"]
    presence = sparse.csr_array(cells, shape=(len(arrays["l1"]), arrays["n_features"].item()))
    l1s = transfer.facts["feature_l1s"]
    return Sentences(presence, l1s, arrays["l1"], arrays["writer"], arrays["learner"] > 0)


def evaluate_cross_language(
    sentences: Sentences, sizes: Sequence[int], seed: int
) -> pb.CrossLanguageEvaluation:
    """A test case is a random draw of one L1's learner sentences, whose margins are summed."""
    presence, l1s, labels, writers, is_learner = sentences
    sizes = sorted(set(sizes or SIZES))
    classes = np.intersect1d(labels[is_learner], labels[~is_learner])
    if len(classes) < 2:
        raise FailedPrecondition(
            "Fewer than two L1s have both a treebank and learners' sentences.", "TOO_FEW_L1S"
        )
    train = np.flatnonzero(~is_learner & np.isin(labels, classes))
    known = classes.searchsorted(labels[train])
    maxent = Learning(learner="maxent", variance=0.1)
    linear = fit_linear(presence[train], known, balancing_weights(known), len(classes), maxent, 1)
    margins = presence @ linear.weights + linear.intercept
    generator = np.random.default_rng(seed)
    recalls = []
    for number, label in enumerate(classes):
        rows = np.flatnonzero(is_learner & (labels == label))
        recalls.append(_recalls(margins[rows], writers[rows], number, sizes, generator))
    balanced = np.mean(recalls, axis=0)
    result = pb.CrossLanguageEvaluation(
        l1s=[l1s[label] for label in classes], chance=1 / len(classes), fragments=presence.shape[1]
    )
    for size, figures in zip(sizes, balanced.T, strict=True):
        low, high = np.quantile(figures[1], [0.025, 0.975])
        estimate = pb.Estimate(value=figures[0].mean(), low=low, high=high)
        result.points.add(sentences=size, balanced_accuracy=estimate)
    return result


def _recalls(
    margins: FloatArray,
    writers: IntArray,
    label: int,
    sizes: Sequence[int],
    generator: np.random.Generator,
) -> FloatArray:
    """Resamples by 2 by sizes: the recall on the writers as they are, and on a resample of them."""
    writer = np.unique(writers, return_inverse=True)[1]
    number = writer.max() + 1
    ends = np.array(sizes) - 1

    def recall(rows: IntArray, cases: int) -> FloatArray:
        totals = margins[generator.choice(rows, (cases, max(sizes)))].cumsum(axis=1)[:, ends]
        return np.asarray((totals.argmax(axis=2) == label).mean(axis=0))

    everyone = np.arange(len(writer))
    resamples = generator.multinomial(number, np.full(number, 1 / number), _RESAMPLES)
    return np.array(
        [
            (recall(everyone, _CASES // 10), recall(everyone.repeat(copies[writer]), _CASES))
            for copies in resamples
        ]
    )
