"""The judge: how plausible a printed sentence is."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treegraft_generator.judge import storage
from treegraft_generator.judge.features import Matrix, evidence_features, network_features, trust
from treegraft_generator.judge.network import Floats, Network, log_probabilities
from treegraft_generator.judge.ngrams import Evidence, all_keys, sentence_keys
from treegraft_generator.judge.wordtable import WordTable

PASS_MARK = 0.8
# Below this on the n-gram evidence alone, the network seldom lifts a sentence to the pass mark.
SCREENING_MARK = 0.7
VOUCHED_SCORE = 0.95


class Verdicts(NamedTuple):
    """A value for each sentence."""

    score: Matrix  # the estimated probability that a generated sentence is plausible
    passed: NDArray[np.bool_]
    attested: NDArray[np.bool_]  # it is in the training text, names aside


@dataclass(frozen=True)
class Judge:
    """Two logistic regressions: a quick one on n-gram evidence, then one that adds the network."""

    table: WordTable
    network: Network
    evidence: tuple[Evidence, ...]
    screening_weights: Matrix
    weights: Matrix

    @property
    def words(self) -> list[str]:
        return self.table.words

    @property
    def vectors(self) -> Floats:
        """A vector for each of `words`. Words that are used alike lie close."""
        return self.network.vectors

    @cached_property
    def directions(self) -> Floats:
        """`vectors` centred and at unit length, so that a dot product is a cosine."""
        centred = self.vectors - self.vectors.mean(axis=0)
        return np.asarray(centred / np.linalg.norm(centred, axis=1, keepdims=True))

    def assess(self, texts: Sequence[str], given: Iterable[str] = ()) -> Verdicts:
        """Judge sentences. `given` are the word forms that they were required to hold."""
        given = list(given)
        features = self.evidence_features(texts, given)
        score = logistic(features @ self.screening_weights)
        hopeful = np.flatnonzero(score >= SCREENING_MARK)
        more = self.network_features([texts[number] for number in hopeful.tolist()], given)
        score[hopeful] = logistic(np.hstack([features[hopeful], more]) @ self.weights)
        # The network never read a school's added text or its approved sentences.
        for body in self.evidence[1:]:
            vouched = body.sentences.holds(sentence_keys(texts))
            score[vouched] = np.maximum(score[vouched], VOUCHED_SCORE)
        return Verdicts(score, score >= PASS_MARK, features[:, 1] > 0)

    def attests(self, texts: Sequence[str]) -> NDArray[np.bool_]:
        """Whether each is in the training text. One new sentence in a thousand is said to be."""
        keys = sentence_keys(texts)
        return np.asarray(np.any([body.sentences.holds(keys) for body in self.evidence], axis=0))

    def attests_pair(self, first: str, second: str) -> bool:
        """Whether one word follows the other in the training text. It errs once in 32 times."""
        (bigrams, _), *_ = all_keys(self.table.batch([f"{first} {second}"]))
        return any(body.ngrams.holds(bigrams[1:-1]).all() for body in self.evidence)

    def log_probabilities(self, texts: Sequence[str]) -> Matrix:
        """The network's log probability of each sentence, for comparing the fillers of one gap."""
        batch = self.table.batch(texts)
        each = log_probabilities(self.network, batch.ids, batch.lengths)
        return np.bincount(batch.owners, each, len(texts)).astype(float)

    def evidence_features(self, texts: Sequence[str], given: Iterable[str] = ()) -> Matrix:
        batch = self.table.batch(texts)
        trusted = trust(self.table, batch, given)
        return evidence_features(self.evidence, batch, trusted, self.attests(texts))

    def network_features(self, texts: Sequence[str], given: Iterable[str] = ()) -> Matrix:
        batch = self.table.batch(texts)
        return network_features(self.network, self.table, batch, trust(self.table, batch, given))

    def to_bytes(self) -> bytes:
        return storage.dump(
            self.table, self.network, self.evidence, self.screening_weights, self.weights
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "Judge":
        return cls(*storage.load(data))


def logistic(logits: Matrix) -> Matrix:
    return 0.5 + 0.5 * np.tanh(logits / 2)
