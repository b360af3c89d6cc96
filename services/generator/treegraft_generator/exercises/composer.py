"""Finding, for a word and a kind of item, a sentence that makes a sound item."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import chain

from treegraft.v1 import exercises_pb2 as pb
from treegraft_generator.exercises import items
from treegraft_generator.exercises.checker import Checker
from treegraft_generator.exercises.distractors import shares_gap
from treegraft_generator.exercises.marking import words_only
from treegraft_generator.exercises.meanings import clues
from treegraft_generator.exercises.mistakes import (
    TRANSFER_MARGIN,
    Errors,
    form_mistakes,
    is_stock,
    transfer_mistakes,
)
from treegraft_generator.exercises.orders import MAX_TILES
from treegraft_generator.exercises.pairs import Pairs
from treegraft_generator.exercises.sources import Change, Source
from treegraft_generator.exercises.supply import SURE_SCORE, Practised, Supply
from treegraft_generator.ranking import GOOD_ATTESTED_SCORE, GOOD_SCORE

WITH_MISTAKES = ("choice", "correct", "spot")

_RIGHT_SENTENCES = 2
# Of the sentences at hand, how many are compared for one kind, and how many are then tried.
_COMPARED, _TRIED = 4, 2
_LEAST_CLUE = 12.0  # nats. A sentence that points less clearly to its word seldom rules out others
# The share of sheets that may have an error in a stock phrase, such as "I am want".
_STOCK_SHARE = 0.25


class Effort(Enum):
    BEST = auto()  # a sentence at hand, and no multiple choice with absurd choices
    AT_HAND = auto()
    THOROUGH = auto()  # any sentence that can be found


class Composer:
    """Its items never hold a sentence that the supply's current sheet already has."""

    def __init__(self, supply: Supply, checker: Checker, pairs: Pairs, rng: random.Random) -> None:
        self._supply, self._checker, self._pairs, self._rng = supply, checker, pairs, rng
        self._transfers: dict[tuple[str, str, bool], list[Change]] = {}
        self._unsuited: set[tuple[str, str, str, bool]] = set()
        self._clues: dict[tuple[str, int], float] = {}
        self._uses: Counter[str] = Counter()
        self._planted: set[tuple[str, str]] = set()
        self._takes_stock = False

    def new_sheet(self, texts: Sequence[str] = ()) -> None:
        """Start a sheet, which may already have some sentences."""
        self._supply.new_sheet(texts)
        self._planted.clear()
        self._takes_stock = self._rng.random() < _STOCK_SHARE

    def general_item(
        self, practised: Practised, kind: str, l1s: Sequence[str], effort: Effort
    ) -> pb.Item | None:
        return self._first(self._general_attempts(practised, kind, l1s, effort))

    def transfer_item(self, practised: Practised, kind: str, errors: Errors) -> pb.Item | None:
        """An item with one of an L1's errors, the least used if there is a choice.

        It looks only among the word's ordinary sentences. The errors' shapes are narrow, and a
        search for one of them beside a given word takes ten times as long and mostly fails.
        """
        found = self._mistakes(self._supply.at_hand(practised), errors)
        placed = [pair for pair in found if kind != "choice" or shares_gap(*pair)]
        for source, change in placed[:_COMPARED]:
            if self._checker.doubts(source, change, TRANSFER_MARGIN) and (
                made := self._first([self._make(kind, source, practised, change)])
            ):
                self._planted.add(_wording(change))
                return made
        return None

    def _first(self, attempts: Iterable[pb.Item | None]) -> pb.Item | None:
        made = next(filter(None, attempts), None)
        if made:
            for text in sentences_of(made):
                self._supply.take(text, made.word)
            self._uses[made.pattern] += 1
            made.id = f"{self._rng.getrandbits(48):012x}"
        return made

    def _general_attempts(
        self, practised: Practised, kind: str, l1s: Sequence[str], effort: Effort
    ) -> Iterator[pb.Item | None]:
        if kind == "translate":
            for pair in self._pairs.suiting(practised, l1s):
                if self._supply.is_free(pair.english):
                    yield items.translate_pair(pair, practised.word)
        thorough, easy = effort is Effort.THOROUGH, effort is not Effort.BEST
        further = self._supply.further(practised) if thorough else ()
        for batch in chain([self._supply.at_hand(practised)], further):
            keys = {s.text: (s.text, s.word, kind, kind == "choice" and easy) for s in batch}
            untried = [source for source in batch if keys[source.text] not in self._unsuited]
            untried = self._by_suitability(kind, untried if thorough else untried[:_COMPARED])
            if kind == "choice" and not easy:
                untried = [source for source in untried if self._may_rule_out(source)]
            for source in untried if thorough or kind == "order" else untried[:_TRIED]:
                yield self._make(kind, source, practised, easy=easy)
                self._unsuited.add(keys[source.text])  # had it suited, no more would be asked for

    def _by_suitability(self, kind: str, sources: list[Source]) -> list[Source]:
        """Sure sentences first. A gap wants one that points to its word, and tiles a short one."""
        faults = [0.0] * len(sources)
        if kind in ("choice", "cloze") and len(sources) > 1:
            if new := [source for source in sources if _gap(source) not in self._clues]:
                self._clues.update(zip(map(_gap, new), clues(new, self._checker), strict=True))
            faults = [-self._clues[_gap(source)] for source in sources]
        elif kind == "order":
            faults = [abs(len(source.words) - MAX_TILES - 1) for source in sources]
        ranked = sorted(
            zip(sources, faults, strict=True),
            key=lambda pair: (
                pair[0].score < SURE_SCORE,
                pair[0].score < GOOD_ATTESTED_SCORE,
                pair[1],
            ),
        )
        return [source for source, _ in ranked]

    def _may_rule_out(self, source: Source) -> bool:
        """Whether wrong choices are worth seeking. A verb has wrong forms, whatever its clues."""
        clue = self._clues.get(_gap(source), _LEAST_CLUE)
        return clue >= _LEAST_CLUE or source.words[source.head].upos == "VERB"

    def _mistakes(self, sources: list[Source], errors: Errors) -> list[tuple[Source, Change]]:
        found = []
        for source in sources:
            key = source.text, errors.l1, errors.alone
            if key not in self._transfers:
                self._transfers[key] = transfer_mistakes(source, errors, self._checker)
            found += [(source, change) for change in self._transfers[key]]
        # A teacher who names one pattern wants it wherever it fits.
        if len(errors.patterns) > 1:
            found = [pair for pair in found if not self._is_stale(*pair)]
        return sorted(found, key=lambda pair: (self._uses[pair[1].pattern], not shares_gap(*pair)))

    def _is_stale(self, source: Source, change: Change) -> bool:
        return _wording(change) in self._planted or (
            not self._takes_stock and is_stock(source, change, self._checker)
        )

    def _make(
        self,
        kind: str,
        source: Source,
        practised: Practised,
        transfer: Change | None = None,
        *,
        easy: bool = False,
    ) -> pb.Item | None:
        checker, rng = self._checker, self._rng
        match kind:
            case "cloze":
                return items.cloze(source, checker, rng, practised.translation)
            case "choice":
                return items.choice(source, transfer, checker, rng, easy=easy)
            case "order":
                return items.order(source, checker, rng)
            case "translate":
                return items.translate(source)
        mistakes = [transfer] if transfer else form_mistakes(source, checker, rng)
        if not mistakes:
            return None
        if kind == "correct":
            return items.correct(source, mistakes[0])
        others = self._right_sentences(source, practised)
        return items.spot(source, mistakes[0], others, rng) if others else None

    def _right_sentences(self, source: Source, practised: Practised) -> list[str]:
        """Sentences to stand beside a wrong one: on the same word, as far as there are any."""
        texts = [source.text]
        supply, general = self._supply, Practised()
        others = chain(
            supply.unused(practised),
            chain.from_iterable(map(supply.at_hand, [general])),
            chain.from_iterable(supply.further(general)),
        )
        for other in others:
            # The item calls them right. One that is much like the wrong one would show its fault.
            if other.score >= GOOD_SCORE and not any(_alike(other.text, text) for text in texts):
                texts.append(other.text)
            if len(texts) > _RIGHT_SENTENCES:
                return texts[1:]
        return []


def _gap(source: Source) -> tuple[str, int]:
    return source.text, source.first


def _wording(change: Change) -> tuple[str, str]:
    return change.pattern, change.words.lower()


def _alike(one: str, other: str) -> bool:
    these, those = (set(words_only(text).split()) for text in (one, other))
    return len(these & those) > max(min(len(these), len(those)) / 2, 2) or these == those


def sentences_of(item: pb.Item) -> list[str]:
    """The right sentences that an item uses."""
    beside = [choice.text for choice in item.choices if item.kind == "spot" and not choice.answer]
    return [item.sentence, *beside]
