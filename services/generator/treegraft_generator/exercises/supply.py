"""The sentences that a worksheet draws on, for each word that it practises."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from treegraft_generator.exercises.flaws import is_flawed
from treegraft_generator.exercises.sources import Source
from treegraft_generator.feedback import sentence_id
from treegraft_generator.ranking import GOOD_SCORE
from treegraft_generator.targets import Target
from treegraft_generator.writer import Generated, Writer
from treegraft_shared.function_words import FUNCTION_WORDS
from treegraft_shared.patterns import Pattern
from treegraft_shared.shapes import Searchable

# The teacher is asked to read a sentence that scores less.
SURE_SCORE = 0.8

_DRAWS, _SPARING_DRAWS = 16, 10
# A word that was seen less often shows its only sentences, or its usual ones, in the first sample.
_VERY_RARE, _RARE = 8, 100
_AT_HAND, _SCARCE = 2, 4
_MOST_MISSES = 3
# The judge reads a borrowed sentence once for each donor, so fewer are drawn.
_BORROWED_DRAWS = (8, 16, 32)
# The most that a sentence scores if it was written for another word.
_BORROWED_SCORE = 0.75
# A noun in a doubtful borrowed sentence is dull, but another word is often wrong: "very lot".
_LEAST_GUESS = 0.6
_NO_SENTENCE = "No good sentence is known for it. Add a word that is used like it: {}=WORD."


class Practised(NamedTuple):
    """A word or phrase to practise. With no target, each sentence offers a word of its own."""

    word: str = ""
    target: Target | None = None
    translation: str = ""


class Supply:
    """Sentences are written a few at a time, and kept until an item takes them."""

    def __init__(
        self,
        writer: Writer,
        include: Sequence[Target],
        pattern: Pattern | None,
        rng: random.Random,
        *,
        sparing: bool,
    ) -> None:
        """If `sparing`, fewer are written for each word."""
        self._sparing = sparing
        self._writer, self._include, self._pattern, self._rng = writer, include, pattern, rng
        self._written: dict[str, list[Source]] = {}
        # For each word, how many samples in a row have had no good sentence.
        self._misses: Counter[str] = Counter()
        self._spent: set[str] = set()
        self._on_sheet: set[str] = set()
        self._settings: set[tuple[str, ...]] = set()
        self._id = lru_cache(maxsize=None)(sentence_id)
        self.shortfalls: dict[str, str] = {}

    def new_sheet(self, texts: Sequence[str] = ()) -> None:
        """Start a sheet, which may already have some sentences."""
        self._on_sheet = set(map(self._id, texts))
        self._settings = set()

    def take(self, text: str, word: str) -> None:
        """Put a sentence on the sheet, in an item on a word."""
        self._spent.add(text)
        self._on_sheet.add(self._id(text))
        written = self._written.get(word) or self._written.get("", [])
        self._settings.update(*(source.settings for source in written if source.text == text))

    def score(self, text: str, word: str) -> float:
        """The judge's score of a sentence that was written for a word, and 1 for any other."""
        return next((s.score for s in self._written.get(word, ()) if s.text == text), 1.0)

    def is_free(self, text: str) -> bool:
        return self._id(text) not in self._on_sheet

    def unused(self, practised: Practised, least: float = 0) -> list[Source]:
        """The sentences already written that score at least `least`, and that no sheet has.

        None has its word among the same words as a sentence of this sheet.
        """
        written = self._written.get(practised.word, ())
        left = (s for s in written if s.score >= least and s.text not in self._spent)
        return [s for s in left if self.is_free(s.text) and self._settings.isdisjoint(s.settings)]

    def at_hand(self, practised: Practised) -> list[Source]:
        """A few of the best unused sentences, as far as they come cheaply."""
        while len(good := self.unused(practised, GOOD_SCORE)) < _AT_HAND:
            if self._misses[practised.word] > (not good):
                break
            self.draw(practised)
        return good or self.unused(practised, SURE_SCORE)

    def further(self, practised: Practised) -> Iterator[list[Source]]:
        """Ever less promising ones: more draws, low scores, borrowed, and other sheets'."""
        for _ in range(_MOST_MISSES):
            if self.draw(practised):
                yield self.unused(practised, SURE_SCORE)
        yield self.unused(practised)
        if practised.word not in self.shortfalls:
            yield from self._borrowed(practised)
        yield [source for source in self._written[practised.word] if self.is_free(source.text)]

    def _borrowed(self, practised: Practised) -> Iterator[list[Source]]:
        """Sentences written for similar words. The first time that there are none, say why."""
        targets, target = self._targets(practised), practised.target
        alone = len(targets) == 1 and not self._pattern
        if (
            target
            and target.borrowed
            and alone
            and not self._writer.vocabulary.missing_function_words
        ):
            for draws in _BORROWED_DRAWS:
                yield (kept := self._keep(self._writer.sample(draws, [target.borrowed]), practised))
            shortfall = "" if kept else _NO_SENTENCE.format(target.term.headword)
        else:
            # The writer's own search is slower, but tries every way to borrow.
            sentences, shortfall = self._writer.write(_AT_HAND, targets, self._pattern)
            yield self._keep(sentences, practised)
        if shortfall:
            self.shortfalls[practised.word] = "" if self._written[practised.word] else shortfall

    def draw(self, practised: Practised) -> bool:
        """Write more, unless the word has run dry.

        Each miss doubles the next sample. A rare phrase is too slow to search for twice, and a
        very rare word has shown all its sentences by then.
        """
        if self._misses[practised.word] >= _MOST_MISSES:
            return False
        targets = self._targets(practised)
        draws = (_SPARING_DRAWS if self._sparing else _DRAWS) << self._misses[practised.word]
        is_vain = any(map(self._has_new_hyphen, targets))
        sample = [] if is_vain else self._writer.sample(draws, targets, self._pattern)
        good = [s for s in self._keep(sample, practised) if s.score >= GOOD_SCORE]
        self._misses[practised.word] = 0 if good else self._misses[practised.word] + 1
        is_rare_phrase = len(sample) < _SCARCE and any(t.term.is_phrase for t in targets)
        if is_rare_phrase or (not good and any(t.term.count < _VERY_RARE for t in targets)):
            self._misses[practised.word] = _MOST_MISSES
        return True

    def is_worth_more(self, practised: Practised) -> bool:
        """Whether another sample is likely to bring other sorts of sentence."""
        target = practised.target
        return not (self._sparing and target and target.term.count < _RARE)

    def _has_new_hyphen(self, target: Target) -> bool:
        """A search for parts that were never joined fails, after copying the grammar twice."""
        pairs = pairwise(step.word for step in target.term.steps)
        attests = self._writer.model.judge.attests_pair
        return any(second == "-" and not attests(first, second) for first, second in pairs)

    def _targets(self, practised: Practised) -> list[Target]:
        own = [practised.target] if practised.target else []
        return own + [t for t in self._include if not own or t.text != own[0].text]

    def _keep(self, sentences: list[Generated], practised: Practised) -> list[Source]:
        sources = [source for each in sentences if (source := self._source(each, practised))]
        sources = [s for s in sources if not is_flawed(s, self._writer.model.lexicon)]
        written = self._written.setdefault(practised.word, [])
        written[:] = sorted([*written, *sources], key=lambda source: -source.score)
        return [source for source in sources if self.is_free(source.text)]

    def _source(self, generated: Generated, practised: Practised) -> Source | None:
        words = generated.sentence.words
        score = generated.score * (_BORROWED_SCORE if generated.donors else 1)
        if practised.target:
            places = sorted(generated.places[0])
            first, last = places[0], places[-1]
            term, word = practised.target.term, words[first]
            is_guess = generated.donors and not practised.target.similar and word.xpos[:2] != "NN"
            if not term.is_phrase:
                if is_guess and generated.score < _LEAST_GUESS:
                    return None
                last = first  # a word that stands twice is no phrase from one place to the other
                if word.xpos == "VB" and word.form.lower() != term.word_steps[0].word.lower():
                    return None  # a mistagged "eaten" passes for grammar that has been taught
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
