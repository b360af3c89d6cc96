"""A batch of parsed texts as flat arrays, which every kind of feature is read from."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from treegraft_shared.kernels import IntArray
from treegraft_shared.sentences import Sentence
from treegraft_shared.trees import Int64Array, offsets, ranges
from treegraft_shared.views import View, ViewSpec

Unit = Literal["text", "sentence"]

_BATCH_CHARACTERS = 400_000
_WORDS_REMEMBERED = 20_000


@dataclass(frozen=True)
class Words:
    """One entry for each word. Forms, tags and relations index the essays' symbols."""

    forms: IntArray
    tags: IntArray
    relations: IntArray
    heads: IntArray
    """How many words to the right the head stands; 0 for a root."""
    starts: IntArray
    ends: IntArray
    """Character offsets in the word's own text."""

    def select(self, words: IntArray) -> Words:
        return Words(*(column[words] for column in vars(self).values()))


@dataclass(frozen=True)
class Essays:
    """Features can be read only if every text has a word. Selections keep the texts' order."""

    texts: Sequence[str]
    symbols: Sequence[str]
    words: Words
    first_words: Int64Array
    """Each sentence's first word, and then the number of words."""
    first_sentences: Int64Array
    """Each text's first sentence, and then the number of sentences."""
    _origins: IntArray
    """Each text's row in the views."""
    _load_view: Callable[[ViewSpec], View] | None = None
    _tables: dict[Callable[[str], Any], NDArray[Any]] = field(default_factory=dict, repr=False)

    @classmethod
    def from_sentences(
        cls, texts: Sequence[str], documents: Iterable[Sequence[Sentence]]
    ) -> Essays:
        ids: dict[str, int] = {}
        cells = array("i")
        sentence_lengths, text_lengths = [], []
        for document in documents:
            sentences = [sentence.words for sentence in document if sentence.words]
            text_lengths.append(len(sentences))
            for words in sentences:
                sentence_lengths.append(len(words))
                for number, word in enumerate(words, 1):
                    cells.extend(
                        (
                            ids.setdefault(word.form, len(ids)),
                            ids.setdefault(word.xpos or word.upos, len(ids)),
                            ids.setdefault(word.deprel, len(ids)),
                            word.head and word.head - number,
                            word.start,
                            word.end,
                        )
                    )
        columns = np.array(cells, np.int32).reshape(-1, 6).T.copy()
        firsts = offsets(sentence_lengths), offsets(text_lengths)
        return cls(texts, list(ids), Words(*columns), *firsts, np.arange(len(texts)))

    def with_views(self, load: Callable[[ViewSpec], View]) -> Essays:
        """The essays with their trees. A tree's row in what `load` gives is its text's place."""
        return replace(self, _origins=np.arange(len(self)), _load_view=load)

    def view(self, spec: ViewSpec) -> View:
        """The trees of these texts. A tree's row is its text's place here."""
        assert self._load_view
        view = self._load_view(spec).of_rows(self._origins)
        return replace(view, rows=self._origins.searchsorted(view.rows).astype(np.int32))

    def __len__(self) -> int:
        return len(self.texts)

    def select(self, rows: IntArray) -> Essays:
        if len(rows) == len(self):
            return self
        counts = np.diff(self.first_sentences)[rows]
        sentences = ranges(self.first_sentences[rows], counts)
        lengths = np.diff(self.first_words)[sentences]
        return Essays(
            [self.texts[row] for row in rows],
            self.symbols,
            self.words.select(ranges(self.first_words[sentences], lengths)),
            offsets(lengths),
            offsets(counts),
            self._origins[rows],
            self._load_view,
            self._tables,
        )

    def batches(self) -> Iterator[Essays]:
        """Runs of whole texts, short enough that all their features fit in memory at once."""
        cuts = np.flatnonzero(np.diff(self.first_characters[:-1] // _BATCH_CHARACTERS)) + 1
        for start, stop in pairwise([0, *cuts.tolist(), len(self)]):
            yield self.select(np.arange(start, stop))

    def table(self, describe: Callable[[str], Any], dtype: DTypeLike = np.uint64) -> NDArray[Any]:
        """A function's value for every symbol, computed once for all selections of the essays."""
        if describe not in self._tables:
            self._tables[describe] = np.fromiter(map(_remembering(describe), self.symbols), dtype)
        return self._tables[describe]

    @cached_property
    def joined(self) -> str:
        """All the texts end to end. Features give their spans in this string."""
        return "".join(self.texts)

    @cached_property
    def first_characters(self) -> Int64Array:
        return offsets([len(text) for text in self.texts])

    @cached_property
    def text_of_sentence(self) -> IntArray:
        return np.repeat(np.arange(len(self)), np.diff(self.first_sentences))

    @cached_property
    def text_of_word(self) -> IntArray:
        return np.repeat(self.text_of_sentence, np.diff(self.first_words))

    @cached_property
    def word_spans(self) -> tuple[Int64Array, Int64Array]:
        """Where each word starts and ends in the joined texts."""
        shift = self.first_characters[self.text_of_word]
        return self.words.starts + shift, self.words.ends + shift

    @cached_property
    def lengths(self) -> IntArray:
        """The number of words in each text, punctuation and numbers aside."""
        return self.total(has_letter)

    def total(self, measure: Callable[[str], int]) -> IntArray:
        """For each text, the sum of a function over its words."""
        values = self.table(measure, np.int64)[self.words.forms]
        return np.bincount(self.text_of_word, values, len(self)).astype(np.int64)

    def owners(self, unit: Unit) -> IntArray:
        """For each text or sentence, its text."""
        return np.arange(len(self)) if unit == "text" else self.text_of_sentence

    def units_at(self, characters: IntArray, unit: Unit) -> IntArray:
        """The text or sentence of these places in the joined texts."""
        return (self._text_of_character if unit == "text" else self._sentence_of_character)[
            characters
        ]

    @cached_property
    def _text_of_character(self) -> IntArray:
        return np.arange(len(self), dtype=np.int32).repeat(np.diff(self.first_characters))

    @cached_property
    def _sentence_of_character(self) -> IntArray:
        starts = self.word_spans[0][self.first_words[:-1]]
        starts[self.first_sentences[:-1]] = self.first_characters[:-1]
        lengths = np.diff(starts, append=self.first_characters[-1])
        return np.arange(len(starts), dtype=np.int32).repeat(lengths)


@cache
def _remembering(describe: Callable[[str], Any]) -> Callable[[str], Any]:
    """Most words of a new text were in an earlier one."""
    return lru_cache(maxsize=_WORDS_REMEMBERED)(describe)


def has_letter(form: str) -> bool:
    return any(map(str.isalpha, form))
