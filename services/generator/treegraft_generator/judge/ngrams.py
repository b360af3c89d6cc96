"""Evidence from the training text: which n-grams, word pairs and whole sentences it holds."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treegraft_generator.judge.bloom import BloomFilter, Keys, mix
from treegraft_generator.judge.wordtable import Batch, WordTable
from treegraft_generator.wording import wording

ORDERS = (2, 3, 4)
PAIR_REACH = 4  # in content words
NGRAM_PROBES = 6
SENTENCE_PROBES = 10
_CHUNK = 20_000

Positions = NDArray[np.int64]


class Evidence(NamedTuple):
    """What one body of text attests."""

    ngrams: BloomFilter
    sentences: BloomFilter

    @classmethod
    def of(cls, table: WordTable, texts: Sequence[str]) -> "Evidence":
        keys = []
        for start in range(0, len(texts), _CHUNK):
            batch = table.batch(texts[start : start + _CHUNK])
            found = [ngram_keys(batch, order)[0] for order in ORDERS] + [pair_keys(batch)[0]]
            keys.append(np.unique(np.concatenate(found)))
        return cls(
            BloomFilter.of(np.concatenate(keys), NGRAM_PROBES),
            BloomFilter.of(sentence_keys(texts), SENTENCE_PROBES),
        )


def ngram_keys(batch: Batch, order: int) -> tuple[Keys, Positions]:
    """The key of each n-gram, and the positions of its tokens as (order, n-grams)."""
    first = np.flatnonzero(batch.owners[: 1 - order] == batch.owners[order - 1 :])
    positions = first + np.arange(order)[:, None]
    keys = np.full(len(first), order, np.uint64)
    for words in batch.words[positions]:
        keys = mix(keys) ^ words
    return keys, positions


def pair_keys(batch: Batch) -> tuple[Keys, Positions]:
    """The key of each pair of content words in a sentence, whatever their order and endings.

    Pairs see what n-grams cannot: that *train* does not go with a distant *eating*.
    """
    content = np.flatnonzero(batch.stems)
    pairs = [np.stack([content[:-gap], content[gap:]]) for gap in range(1, PAIR_REACH + 1)]
    positions = np.concatenate(pairs, axis=1)
    positions = positions[:, batch.owners[positions[0]] == batch.owners[positions[1]]]
    low, high = np.sort(batch.stems[positions], axis=0)
    return low << np.uint64(32) | high, positions


def sentence_keys(texts: Sequence[str]) -> Keys:
    digests = (hashlib.blake2b(wording(text).encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(digests), "<u8")
