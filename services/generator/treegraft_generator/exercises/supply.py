"""The sentences that a worksheet draws on, for each word that it practises."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from treegraft_generator.exercises.sources import Source
from treegraft_generator.feedback import sentence_id
from treegraft_generator.targets import Target
from treegraft_generator.writer import Generated, Writer
from treegraft_shared.function_words import FUNCTION_WORDS
from treegraft_shared.patterns import Pattern
from treegraft_shared.shapes import Searchable

BATCH = 3
# The most that a sentence scores if it was written for another word.
_BORROWED_SCORE = 0.75


class Practised(NamedTuple):
    """A word or phrase to practise. With no target, each sentence offers a word of its own."""

    word: str = ""
    target: Target | None = None
    translation: str = ""


class Supply:
    """Sentences are written a few at a time, and kept until an item takes them."""

    def __init__(
        self, writer: Writer, include: Sequence[Target], pattern: Pattern | None, rng: random.Random
    ) -> None:
        self._writer, self._include, self._pattern, self._rng = writer, include, pattern, rng
        self._written: dict[str, list[Source]] = {}
        self._spent: set[str] = set()
        self._on_sheet: set[str] = set()
        self.shortfalls: dict[str, str] = {}

    def new_sheet(self, texts: Sequence[str] = ()) -> None:
        """Start a sheet, which may already have some sentences."""
        self._on_sheet = set(map(sentence_id, texts))

    def take(self, text: str) -> None:
        self._spent.add(text)
        self._on_sheet.add(sentence_id(text))

    def score(self, text: str, word: str) -> float:
        """The judge's score of a sentence that was written for a word, and 1 for any other."""
        return next((s.score for s in self._written.get(word, ()) if s.text == text), 1.0)

    def is_free(self, text: str) -> bool:
        return sentence_id(text) not in self._on_sheet

    def batches(self, practised: Practised, rounds: int) -> Iterator[list[Source]]:
        """Unused sentences and new ones, about `rounds` batches in all; then other sheets'."""
        written = self._written.setdefault(practised.word, [])
        unused = [s for s in written if s.text not in self._spent and self.is_free(s.text)]
        yield unused
        for _ in range(rounds - len(unused) // BATCH):
            if practised.word not in self.shortfalls:
                yield self._write(practised)
        if practised.word in self.shortfalls:
            yield [s for s in written if s.text in self._spent and self.is_free(s.text)]

    def _write(self, practised: Practised) -> list[Source]:
        """New sentences, best first."""
        own = [practised.target] if practised.target else []
        targets = own + [t for t in self._include if not own or t.text != own[0].text]
        written = self._writer.write(BATCH, targets, self._pattern)
        if len(written.sentences) < BATCH:
            self.shortfalls[practised.word] = written.shortfall
        sources = [s for each in written.sentences if (s := self._source(each, practised))]
        sources.sort(key=lambda source: -source.score)
        self._written.setdefault(practised.word, []).extend(sources)
        return [source for source in sources if self.is_free(source.text)]

    def _source(self, generated: Generated, practised: Practised) -> Source | None:
        words = generated.sentence.words
        score = generated.score * (_BORROWED_SCORE if generated.donors else 1)
        if practised.target:
            places = sorted(generated.places[0])
            first, last = places[0], places[-1]
            # A word that stands twice is not a phrase from the one place to the other.
            last = last if practised.target.term.is_phrase else first
            return Source(generated.text, words, practised.word, first, last, score)
        content = [
            at
            for at, word in enumerate(words)
            if word.upos in ("NOUN", "VERB", "ADJ") and word.lemma not in FUNCTION_WORDS
        ]
        if self._pattern:
            searchable = Searchable(generated.sentence)
            found = [o for shape in self._pattern.right_shapes for o in searchable.find(shape)]
            content = [occurrence.head - 1 for occurrence in found] or content
        if not content:
            return None
        at = self._rng.choice(content)
        return Source(generated.text, words, words[at].lemma, at, at, score)
