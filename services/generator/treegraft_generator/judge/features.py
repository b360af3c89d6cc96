"""What the judge measures in a sentence.

A word that was asked for is not the sentence's fault. So what is missing around it counts against
the sentence only as far as the word is common enough for its absence to mean something.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from treegraft_generator.judge.network import Network, log_probabilities
from treegraft_generator.judge.ngrams import KINDS, Evidence, all_keys, outline_keys
from treegraft_generator.judge.wordtable import Batch, WordTable

HALF_TRUSTED_COUNT = 30

EVIDENCE_FEATURES = (
    "bias",
    "attested",
    "log_length",
    "outline_attested",
    *(f"unseen_{kind}" for kind in KINDS),
    "excused",
)
NETWORK_FEATURES = ("worst_fit", "misfit", "mean_fit", "worst_surprise", "mean_surprise")

Matrix = NDArray[np.float64]


def trust(table: WordTable, batch: Batch, given: Iterable[str]) -> Matrix:
    """For each token, from 0 to 1: how much the lack of evidence about it is worth."""
    requested = table.batch([" ".join(given)]).words[1:-1]
    counts = np.where(table.is_unknown[batch.ids], 0, table.counts[batch.ids])
    return np.where(np.isin(batch.words, requested), counts / (counts + HALF_TRUSTED_COUNT), 1.0)


def evidence_features(
    evidence: Sequence[Evidence], batch: Batch, trusted: Matrix, attested: NDArray[np.bool_]
) -> Matrix:
    """A row of EVIDENCE_FEATURES for each sentence."""
    total = _totals(batch)
    unseen, excused = [], np.zeros(len(batch.lengths))
    for keys, positions in all_keys(batch):
        seen = np.any([body.ngrams.holds(keys) for body in evidence], axis=0)
        missing = positions[:, ~seen]
        weights = trusted[missing].min(axis=0)
        unseen.append(np.log1p(total(missing[0], weights)))
        excused += total(missing[0], 1 - weights)
    outlined = np.any([body.ngrams.holds(outline_keys(batch)) for body in evidence], axis=0)
    bias, length = np.ones(len(batch.lengths)), np.log(batch.lengths / 8)
    return np.column_stack([bias, attested, length, outlined, *unseen, np.log1p(excused)])


def network_features(network: Network, table: WordTable, batch: Batch, trusted: Matrix) -> Matrix:
    """A row of NETWORK_FEATURES for each sentence.

    A word's *fit* is log P(word | context) - log P(word), which asks nothing of its frequency.
    """
    surprise: Matrix = -log_probabilities(network, batch.ids, batch.lengths).astype(float)
    fit = -surprise - table.log_rates[batch.ids]
    fit[batch.starts] = 0
    fit = np.where(fit < 0, fit * np.minimum(trusted, np.roll(trusted, 1)), fit)
    surprise = surprise * trusted
    predicted = batch.lengths - 1
    inner_fit = fit.copy()
    inner_fit[batch.starts] = inner_fit[batch.starts + 1] = np.inf  # the first word has no context
    return np.column_stack(
        [
            np.minimum(np.minimum.reduceat(inner_fit, batch.starts), 3),
            np.add.reduceat(np.minimum(fit, 0), batch.starts),
            np.add.reduceat(fit, batch.starts) / predicted - 3,
            np.maximum.reduceat(surprise, batch.starts) / 2 - 3,
            np.add.reduceat(surprise, batch.starts) / predicted - 3,
        ]
    )


def _totals(batch: Batch) -> Callable[[NDArray[np.int64], Matrix], Matrix]:
    return lambda at, values: np.bincount(batch.owners[at], values, len(batch.lengths)).astype(
        float
    )
