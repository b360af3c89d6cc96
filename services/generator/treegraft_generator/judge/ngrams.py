"""Evidence from the training text: which n-grams, word pairs and whole sentences it holds."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treegraft_generator.judge.bloom import BloomFilter, Keys, mix
from treegraft_generator.judge.wordtable import Batch, WordTable
from treegraft_generator.wording import wording

KINDS = ("bigrams", "trigrams", "shapes", "gists", "pairs")
PAIR_REACH = 4  # in content words
NGRAM_PROBES = 5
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
            found = [outline_keys(batch), *(each for each, _ in all_keys(batch))]
            keys.append(np.unique(np.concatenate(found)))
        return cls(
            BloomFilter.of(np.concatenate(keys), NGRAM_PROBES),
            BloomFilter.of(sentence_keys(texts), SENTENCE_PROBES),
        )


def all_keys(batch: Batch) -> list[tuple[Keys, Positions]]:
    """For each of KINDS, its keys and the positions of their tokens, as (tokens, keys)."""
    return [
        _ngram_keys(batch, batch.words, 2, salt=2),
        _ngram_keys(batch, batch.words, 3, salt=3),
        _ngram_keys(batch, batch.shapes, 3, salt=4),
        _ngram_keys(batch, batch.gists, 3, salt=5),
        _pair_keys(batch),
    ]


def outline_keys(batch: Batch) -> Keys:
    """A key for each sentence, which *She lost her key* shares with *I lose my keys*."""
    places = np.arange(len(batch.ids)) - batch.starts[batch.owners]
    return np.add.reduceat(
        mix(batch.shapes << np.uint64(16) | places.astype(np.uint64)), batch.starts
    )


def _ngram_keys(batch: Batch, hashes: Keys, order: int, *, salt: int) -> tuple[Keys, Positions]:
    """The n-grams of the tokens that have a hash."""
    kept = np.flatnonzero(hashes)
    owners = batch.owners[kept]
    first = np.flatnonzero(owners[: 1 - order] == owners[order - 1 :])
    positions = kept[first + np.arange(order)[:, None]]
    keys = np.full(len(first), salt, np.uint64)
    for column in hashes[positions]:
        keys = mix(keys) ^ column
    return keys, positions


def _pair_keys(batch: Batch) -> tuple[Keys, Positions]:
    """The key of each pair of content words in a sentence, whatever their order and endings.

    Pairs see what n-grams cannot: that *train* does not go with a distant *eating*.
    """
    content = np.flatnonzero(batch.topics)
    pairs = [np.stack([content[:-gap], content[gap:]]) for gap in range(1, PAIR_REACH + 1)]
    positions = np.concatenate(pairs, axis=1)
    positions = positions[:, batch.owners[positions[0]] == batch.owners[positions[1]]]
    low, high = np.sort(batch.topics[positions], axis=0)
    return low << np.uint64(32) | high, positions


def sentence_keys(texts: Sequence[str]) -> Keys:
    digests = (hashlib.blake2b(wording(text).encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(digests), "<u8")
