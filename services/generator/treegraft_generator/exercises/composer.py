"""Finding, for a word and a kind of item, a sentence that makes a sound item."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence

from treegraft.v1 import exercises_pb2 as pb
from treegraft_generator.exercises import items
from treegraft_generator.exercises.checker import Checker
from treegraft_generator.exercises.distractors import tests_meaning
from treegraft_generator.exercises.mistakes import Errors, form_mistakes, transfer_mistakes
from treegraft_generator.exercises.pairs import Pairs
from treegraft_generator.exercises.sources import Change, Source
from treegraft_generator.exercises.supply import Practised, Supply

WITH_MISTAKES = ("choice", "correct", "spot")
# The teacher is asked to read a sentence that scores less.
SURE_SCORE = 0.8
# A spot item calls its other sentences right, so they need more.
_RIGHT_SCORE = 0.93

_ROUNDS, _TRANSFER_ROUNDS = 3, 2
_RIGHT_SENTENCES = 2


class Composer:
    """Its items never hold a sentence that the supply's current sheet already has."""

    def __init__(self, supply: Supply, checker: Checker, pairs: Pairs, rng: random.Random) -> None:
        self._supply, self._checker, self._pairs, self._rng = supply, checker, pairs, rng
        self._transfers: dict[tuple[str, str, bool], list[Change]] = {}
        self._uses: Counter[str] = Counter()

    def general_item(self, practised: Practised, kind: str, l1s: Sequence[str]) -> pb.Item | None:
        return self._first(self._general_attempts(practised, kind, l1s))

    def transfer_item(self, practised: Practised, kind: str, errors: Errors) -> pb.Item | None:
        """An item with one of an L1's errors, the least used if there is a choice.

        It looks only among the word's ordinary sentences. The errors' shapes are narrow, and a
        search for one of them beside a given word takes ten times as long and mostly fails.
        """
        batches = self._supply.batches(practised, _TRANSFER_ROUNDS)
        found = (pair for batch in batches for pair in self._mistakes(batch, errors))
        attempts = (self._make(kind, source, practised, [change]) for source, change in found)
        return self._first(item for item in attempts if item and item.pattern)

    def _first(self, attempts: Iterator[pb.Item | None]) -> pb.Item | None:
        made = next(filter(None, attempts), None)
        if made:
            for text in sentences_of(made):
                self._supply.take(text)
            self._uses[made.pattern] += 1
            made.id = f"{self._rng.getrandbits(48):012x}"
        return made

    def _general_attempts(
        self, practised: Practised, kind: str, l1s: Sequence[str]
    ) -> Iterator[pb.Item | None]:
        if kind == "translate":
            for pair in self._pairs.suiting(practised, l1s):
                if self._supply.is_free(pair.english):
                    yield items.translate_pair(pair, practised.word)
        for batch in self._supply.batches(practised, _ROUNDS):
            for source in sorted(batch, key=lambda source: _unsuitability(kind, source)):
                yield self._make(kind, source, practised, [])

    def _mistakes(self, sources: list[Source], errors: Errors) -> list[tuple[Source, Change]]:
        found = []
        for source in sources:
            key = source.text, errors.l1, errors.alone
            if key not in self._transfers:
                self._transfers[key] = transfer_mistakes(source, errors, self._checker)
            found += [(source, change) for change in self._transfers[key]]
        return sorted(found, key=lambda pair: self._uses[pair[1].pattern])

    def _make(
        self, kind: str, source: Source, practised: Practised, transfers: list[Change]
    ) -> pb.Item | None:
        checker, rng = self._checker, self._rng
        match kind:
            case "cloze":
                return items.cloze(source, checker, rng, practised.translation)
            case "choice":
                return items.choice(source, transfers, checker, rng)
            case "order":
                return items.order(source, checker, rng)
            case "translate":
                return items.translate(source)
        mistakes = transfers or form_mistakes(source, checker, rng)
        if not mistakes:
            return None
        if kind == "correct":
            return items.correct(source, mistakes[0])
        others = self._right_sentences(source, practised)
        return items.spot(source, mistakes[0], others, rng) if others else None

    def _right_sentences(self, source: Source, practised: Practised) -> list[str]:
        """Sentences to stand beside a wrong one: on the same word, as far as there are any."""
        texts: list[str] = []
        for subject in (practised, Practised()):
            for batch in self._supply.batches(subject, 1 if subject.target else _ROUNDS):
                sure = (other.text for other in batch if other.score >= _RIGHT_SCORE)
                texts += [text for text in sure if text not in (source.text, *texts)]
                if len(texts) >= _RIGHT_SENTENCES:
                    return texts[:_RIGHT_SENTENCES]
        return []


def _unsuitability(kind: str, source: Source) -> tuple[bool, int]:
    """Sure sentences come first; then those that test meaning, or that have about seven words."""
    fault = {"choice": not tests_meaning(source), "order": abs(len(source.words) - 8)}
    return source.score < SURE_SCORE, fault.get(kind, 0)


def sentences_of(item: pb.Item) -> list[str]:
    """The right sentences that an item uses."""
    beside = [choice.text for choice in item.choices if item.kind == "spot" and not choice.answer]
    return [item.sentence, *beside]
