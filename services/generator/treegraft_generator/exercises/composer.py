"""Finding, for a word and a kind of item, a sentence that makes a sound item."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence

from treegraft.v1 import exercises_pb2 as pb
from treegraft_generator.exercises import items
from treegraft_generator.exercises.checker import Checker
from treegraft_generator.exercises.mistakes import Errors, form_mistakes, transfer_mistakes
from treegraft_generator.exercises.pairs import Pairs
from treegraft_generator.exercises.sources import Change, Source
from treegraft_generator.exercises.supply import Practised, Supply

_ROUNDS = 3
_RIGHT_SENTENCES = 2
_WITH_MISTAKES = ("choice", "correct", "spot")


class Composer:
    def __init__(self, supply: Supply, checker: Checker, pairs: Pairs, rng: random.Random) -> None:
        self._supply, self._checker, self._pairs, self._rng = supply, checker, pairs, rng
        self._transfers: dict[tuple[str, str, bool], list[Change]] = {}
        self._uses: Counter[str] = Counter()

    def item(
        self, practised: Practised, kind: str, errors: Errors | None, l1s: Sequence[str]
    ) -> pb.Item | None:
        """An item whose sentences the sheet does not have yet, or None if none can be made."""
        made = next(filter(None, self._attempts(practised, kind, errors, l1s)), None)
        if made:
            for text in sentences_of(made):
                self._supply.take(text)
            self._uses[made.pattern] += 1
            made.id = f"{self._rng.getrandbits(48):012x}"
        return made

    def _attempts(
        self, practised: Practised, kind: str, errors: Errors | None, l1s: Sequence[str]
    ) -> Iterator[pb.Item | None]:
        if kind == "translate":
            for pair in self._pairs.suiting(practised, l1s):
                if self._supply.is_free(pair.english):
                    yield items.translate_pair(pair, practised.word)
        if errors and kind in _WITH_MISTAKES:
            for source, change in self._transfer_errors(practised, errors):
                made = self._make(kind, source, practised, [change])
                yield made if made and made.pattern else None
        for batch in self._supply.batches(practised, _ROUNDS):
            if kind == "order":
                batch = sorted(batch, key=lambda source: abs(len(source.words) - 8))
            for source in batch:
                yield self._make(kind, source, practised, [])

    def _transfer_errors(
        self, practised: Practised, errors: Errors
    ) -> Iterator[tuple[Source, Change]]:
        """Sentences with a mistake that they allow, the least used patterns first."""
        at_hand = [source for batch in self._supply.batches(practised, 1) for source in batch]
        yield from self._ranked(at_hand, errors)
        patterns = self._rng.sample(list(errors.patterns), len(errors.patterns))
        for pattern in sorted(patterns, key=lambda pattern: self._uses[pattern.name])[:2]:
            yield from self._ranked(self._supply.write(practised, 2, pattern), errors)

    def _ranked(self, sources: list[Source], errors: Errors) -> list[tuple[Source, Change]]:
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
            for batch in self._supply.batches(subject, 1):
                texts += [other.text for other in batch if other.text not in (source.text, *texts)]
                if len(texts) >= _RIGHT_SENTENCES:
                    return texts[:_RIGHT_SENTENCES]
        return []


def sentences_of(item: pb.Item) -> list[str]:
    """The right sentences that an item uses."""
    beside = [choice.text for choice in item.choices if item.kind == "spot" and not choice.answer]
    return [item.sentence, *beside]
