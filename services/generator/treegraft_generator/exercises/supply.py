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

BATCH = 6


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

    def is_free(self, text: str) -> bool:
        return sentence_id(text) not in self._on_sheet

    def batches(self, practised: Practised, rounds: int) -> Iterator[list[Source]]:
        """Unused sentences, then up to `rounds` new batches, then those of other sheets."""
        written = self._written.setdefault(practised.word, [])
        yield [s for s in written if s.text not in self._spent and self.is_free(s.text)]
        for _ in range(rounds):
            if practised.word not in self.shortfalls:
                yield self.write(practised, BATCH)
        if practised.word in self.shortfalls:
            yield [s for s in written if s.text in self._spent and self.is_free(s.text)]

    def write(self, practised: Practised, count: int, error: Pattern | None = None) -> list[Source]:
        """New sentences, best first. With `error`, ones in which that mistake can be made."""
        own = [practised.target] if practised.target else []
        targets = own + [t for t in self._include if not own or t.text != own[0].text]
        written = self._writer.write(count, targets, self._pattern or error)
        if len(written.sentences) < count and not error:
            self.shortfalls[practised.word] = written.shortfall
        sources = [s for each in written.sentences if (s := self._source(each, practised))]
        sources.sort(key=lambda source: -source.score)
        self._written.setdefault(practised.word, []).extend(sources)
        return [source for source in sources if self.is_free(source.text)]

    def _source(self, generated: Generated, practised: Practised) -> Source | None:
        words = generated.sentence.words
        if practised.target:
            places = sorted(generated.places[0])
            first, last = places[0], places[-1]
            # A word that stands twice is not a phrase from the one place to the other.
            last = last if practised.target.term.is_phrase else first
            return Source(generated.text, words, practised.word, first, last, generated.score)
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
        return Source(generated.text, words, words[at].lemma, at, at, generated.score)
