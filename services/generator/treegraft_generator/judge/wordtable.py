"""The words that the judge knows, and what it makes of the rest."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treegraft_generator.inflection import irregular_lemmas
from treegraft_generator.wording import fold, split

EDGE = "<edge>"  # before the first token and after the last
_ENDINGS = ("ing", "ed", "ly", "est", "er", "ss", "s")
_UNKNOWN = ("<Unknown>", "<unknown>", *(f"<unknown>{ending}" for ending in _ENDINGS))
# In any English text, the commonest words go with everything.
_WORDS_WITHOUT_CONTENT = 100
_PEOPLE = "i me my you your he him his she her we us our they them their <he> <she>".split()
_BE = "am is are was were 'm 's 're".split()
_SHAPES = dict.fromkeys(_PEOPLE, "<person>") | dict.fromkeys(_BE, "be") | {"has": "hav"}
_WITHOUT_GIST = frozenset(
    """be been 've 'll 'd do does did will would wo can could ca should may might must not n't
    has a the this that these those some , . ? !""".split()
).union(_PEOPLE, _BE)


class Batch(NamedTuple):
    """Sentences laid end to end, each with the edge on both sides. A row for each token."""

    ids: NDArray[np.int64]
    words: NDArray[np.uint64]  # a hash, which tells unknown words apart too
    shapes: NDArray[np.uint64]  # a hash of the stem, which is the same for every person
    gists: NDArray[np.uint64]  # the shape, or 0 for a person, auxiliary, determiner or stop
    topics: NDArray[np.uint64]  # the shape, or 0 for any of the commonest words
    owners: NDArray[np.int64]  # the token's sentence
    lengths: NDArray[np.int64]  # a row for each sentence

    @property
    def starts(self) -> NDArray[np.int64]:
        return np.cumsum(self.lengths) - self.lengths


def stem(word: str) -> str:
    """A word without its ending, roughly: all that matters is that its forms agree."""
    word = re.sub(r"(?<=...)(ing|ed|es|s|ly|er|est|e)$", "", word)
    return re.sub(r"(.)\1$", r"\1", word).removesuffix("i").removesuffix("y")


def unknown_class(token: str) -> str:
    """What stands for an unknown word: only its capital or its ending is kept."""
    if token[0].isupper():
        return "<Unknown>"
    return "<unknown>" + next((ending for ending in _ENDINGS if token.endswith(ending)), "")


def _hash(word: str) -> int:
    return zlib.crc32(word.encode(errors="replace"))


class WordTable:
    """Folded words with their training counts. Word 0 is the sentence's edge."""

    def __init__(self, words: Sequence[str], counts: Iterable[int]) -> None:
        self.words = list(words)
        self.counts = np.fromiter(counts, np.int32)
        self.ids = {word: number for number, word in enumerate(self.words)}
        self.log_rates = np.log(self.counts / self.counts.sum()).astype(np.float32)
        self.is_unknown = np.isin(np.arange(len(self)), [self.ids[word] for word in _UNKNOWN])
        self._row = lru_cache(maxsize=100_000)(self._describe)

    @classmethod
    def count(cls, texts: Sequence[str], *, min_count: int = 3, size: int = 15_000) -> "WordTable":
        """The commonest words of a text, commonest first."""
        written = Counter(token for text in texts for token in split(text))
        folded: Counter[str] = Counter()
        for token, count in written.items():
            folded[fold(token)] += count
        kept = {word: count for word, count in folded.most_common(size) if count >= min_count}
        counts = Counter(dict.fromkeys(_UNKNOWN, 1) | kept)
        for token, count in written.items():
            if fold(token) not in kept:
                counts[unknown_class(token)] += count
        words, totals = zip((EDGE, len(texts)), *counts.most_common(), strict=True)
        return cls(words, totals)

    def number(self, token: str) -> int:
        """The id of a written token, or of its unknown class."""
        return self.ids.get(fold(token)) or self.ids[unknown_class(token)]

    def encode(self, text: str) -> list[int]:
        """A sentence's ids, with the edge on both sides."""
        return [0, *map(self.number, split(text)), 0]

    def batch(self, texts: Sequence[str]) -> Batch:
        edge = (0, _hash(EDGE), _hash(EDGE), _hash(EDGE), 0)
        rows: list[tuple[int, ...]] = []
        lengths = []
        for text in texts:
            tokens = split(text)
            rows += (edge, *map(self._row, tokens), edge)
            lengths.append(len(tokens) + 2)
        columns = np.array(rows, np.int64).reshape(-1, len(edge)).T
        owners = np.repeat(np.arange(len(texts)), lengths)
        words, shapes, gists, topics = columns[1:].astype(np.uint64)
        return Batch(columns[0], words, shapes, gists, topics, owners, np.array(lengths, np.int64))

    def _describe(self, token: str) -> tuple[int, int, int, int, int]:
        word = fold(token)
        has_content = word.isalpha() and self.ids.get(word, np.inf) > _WORDS_WITHOUT_CONTENT
        shape = _hash(_SHAPES.get(word) or stem(irregular_lemmas().get(word, word)))
        gist = shape * (word not in _WITHOUT_GIST)
        return self.number(token), _hash(word), shape, gist, shape * has_content

    def __len__(self) -> int:
        return len(self.words)
