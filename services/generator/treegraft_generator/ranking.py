"""The order in which candidates are offered: good new ones first, and the next best after them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import prometheus_client

from treegraft_generator.candidates import Candidate
from treegraft_generator.finish import Variety
from treegraft_generator.judge import Judge
from treegraft_generator.spinedep.smoothing import Step
from treegraft_generator.targets import Target

GOOD_SCORE = 0.93  # a sentence that passes with less waits until better ones are scarce
# The training text vouches for its own misspelt and antique sentences, so they score well too.
GOOD_ATTESTED_SCORE = 0.97
ATTESTED_SHARE = 0.3  # one from the training text also waits beyond this share of an answer
SETTING_SHARE = 0.2  # or one that puts the requested word among the same words yet again
# The judge misses more errors in a sentence where a word stands in for another of its class.
_SWAP_ODDS = 1.6
_SETTING_WORDS = 4

_CANDIDATES = prometheus_client.Counter(
    "treegraft_judge_candidates", "Sentences that the judge read.", ["verdict"]
)


class Scored(NamedTuple):
    score: float
    attested: bool
    candidate: Candidate


class Ranking:
    """Judges candidates only as they are needed. It passes over what `variety` would not admit."""

    def __init__(
        self, judge: Judge, targets: Sequence[Target], variety: Variety, least: float
    ) -> None:
        self._judge, self._targets, self._variety = judge, targets, variety
        self._given = [form for target in targets for form in target.given]
        self._least = least
        self._settings: Counter[tuple[str, ...]] = Counter()
        self._attested: list[Candidate] = []  # not judged yet
        self._waiting: list[Scored] = []

    def offers(
        self, batches: Iterable[list[Candidate]], count: int, rng: np.random.Generator
    ) -> Iterator[Scored]:
        """All that pass the judge, in the order that suits an answer of `count` sentences."""
        room, read = int(rng.binomial(count, ATTESTED_SHARE)), 0
        for batch in batches:
            new = self._without_attested(batch)
            for scored in self.passing(self._some_attested(2 * room) + new):
                if (scored.attested and not room) or not self._takes(scored, count):
                    self._waiting.append(scored)
                else:
                    room -= scored.attested
                    yield scored
            read += len(batch)
            if read > 100 + 20 * count:
                yield from self._next_best(count)
        yield from self._next_best(count)

    def _next_best(self, count: int) -> Iterator[Scored]:
        while self._attested:
            for scored in self.passing(self._some_attested(count + 8)):
                if self._takes(scored, count):
                    yield scored
                else:
                    self._waiting.append(scored)
        waiting, self._waiting = sorted(self._waiting, key=lambda scored: -scored.score), []
        for scored in waiting:
            if self._takes(scored, count):
                yield scored
            else:
                self._waiting.append(scored)
        yield from self._waiting
        self._waiting.clear()

    def _takes(self, scored: Scored, count: int) -> bool:
        """Whether a sentence is good, and its setting not worn out. If so, that is counted."""
        good = GOOD_ATTESTED_SCORE if scored.attested else GOOD_SCORE
        if scored.score < good or not self._variety.admits(scored.candidate.tokens):
            return False
        settings = _settings(scored.candidate)
        if any(self._settings[setting] >= max(2, SETTING_SHARE * count) for setting in settings):
            return False
        self._settings.update(settings)
        return True

    def _without_attested(self, batch: list[Candidate]) -> list[Candidate]:
        """The new sentences. The others are put by."""
        new: list[Candidate] = []
        attested = self._judge.attests([candidate.text for candidate in batch])
        for candidate, known in zip(batch, attested, strict=True):
            (self._attested if known and not candidate.is_borrowed else new).append(candidate)
        return new

    def _some_attested(self, count: int) -> list[Candidate]:
        some, self._attested = self._attested[:count], self._attested[count:]
        return some

    def passing(self, candidates: Sequence[Candidate]) -> list[Scored]:
        """Those that pass the judge, in their own order."""
        candidates = [each for each in candidates if self._variety.admits(each.tokens)]
        if not candidates:
            return []
        verdicts = self._judge.assess([each.text for each in candidates], self._given)
        kept = [candidates[row] for row in np.flatnonzero(verdicts.passed)]
        scores, attested = verdicts.score[verdicts.passed], verdicts.attested[verdicts.passed]
        swapped = np.array([each.marks & Step.OTHER_WORD for each in kept], np.bool_) & ~attested
        scores[swapped] /= scores[swapped] + _SWAP_ODDS * (1 - scores[swapped])
        for target in self._targets if kept else ():
            scores *= target.suits([each.tree.tokens for each in kept])
        passing = [
            Scored(score, known and not each.is_borrowed, each)
            for score, known, each in zip(scores.tolist(), attested.tolist(), kept, strict=True)
            if score >= self._least
        ]
        _CANDIDATES.labels("kept").inc(len(passing))
        _CANDIDATES.labels("dropped").inc(len(candidates) - len(passing))
        return passing


def _settings(candidate: Candidate) -> set[tuple[str, ...]]:
    """The runs of four words that hold a requested one: *out in this stormy*."""
    lemmas = [token.lemma for token in candidate.tokens[:-1]]
    return {
        tuple(lemmas[start : start + _SETTING_WORDS])
        for place in candidate.places
        if len(place) == 1
        for start in range(max(place[0] - _SETTING_WORDS + 1, 0), place[0] + 1)
        if start + _SETTING_WORDS <= len(lemmas)
    }
