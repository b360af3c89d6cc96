"""The sentences of a model's own texts, which a request may ask for before generated ones."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from safetensors.numpy import load

from treegraft_generator.tokens import Token, normalise
from treegraft_shared.artifacts import pack_arrays
from treegraft_shared.corpora import pack_table, read_sentences, sentence_table, unpack_table
from treegraft_shared.kernels import BoolArray
from treegraft_shared.sentences import Sentence
from treegraft_shared.trees import offsets

_AT_ONCE = 64


def pack_real(sentences: Sequence[Sentence], ids: Mapping[Token, int]) -> bytes:
    """The sentences whose words all have ids, and those ids, so that a search reads no string."""
    numbered = [(s, [ids.get(token, -1) for token in normalise(s.words)]) for s in sentences]
    numbered = [(sentence, numbers) for sentence, numbers in numbered if -1 not in numbers]
    table = pack_table(sentence_table([sentence] for sentence, _ in numbered))
    return pack_arrays(
        {
            "ids": np.array([n for _, numbers in numbered for n in numbers], np.int32),
            "starts": offsets([len(numbers) for _, numbers in numbered])[:-1],
            "table": np.frombuffer(table, np.uint8),
        }
    )


class RealSentences:
    def __init__(self, data: bytes) -> None:
        arrays = load(data)
        self._ids, self._starts = arrays["ids"], arrays["starts"]
        self._table = unpack_table(arrays["table"].tobytes())

    def __iter__(self) -> Iterator[Sentence]:
        return (sentence for _, sentence in read_sentences(self._table))

    def search(
        self, allowed: BoolArray, required: Sequence[Sequence[int]], rng: np.random.Generator
    ) -> Iterator[Sentence]:
        """In a random order, those of allowed tokens that have one token of each required set."""
        if not len(self._starts):
            return
        found = np.logical_and.reduceat(allowed[self._ids], self._starts)
        for ids in required:
            found &= np.logical_or.reduceat(np.isin(self._ids, ids), self._starts)
        rows = rng.permutation(np.flatnonzero(found))
        for start in range(0, len(rows), _AT_ONCE):
            for _, sentence in read_sentences(self._table.take(rows[start : start + _AT_ONCE])):
                yield sentence
