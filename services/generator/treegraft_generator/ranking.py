"""The order in which candidates are offered: good new ones first, and the next best after them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from prometheus_client import Counter

from treegraft_generator.candidates import Candidate
from treegraft_generator.finish import Variety
from treegraft_generator.judge import Judge
from treegraft_generator.spinedep.smoothing import Step
from treegraft_generator.targets import Target

GOOD_SCORE = 0.93  # a sentence that passes with less waits until better ones are scarce
ATTESTED_SHARE = 0.3  # and so does one from the training text, beyond this share of an answer
# The judge misses more errors in a sentence where a word stands in for another of its class.
_SWAP_ODDS = 1.6

_CANDIDATES = Counter("treegraft_judge_candidates", "Sentences that the judge read.", ["verdict"])


class Scored(NamedTuple):
    score: float
    attested: bool
    candidate: Candidate


class Ranking:
    """Judges candidates only as they are needed. It passes over what `variety` would not admit."""

    def __init__(self, judge: Judge, targets: Sequence[Target], variety: Variety) -> None:
        self._judge, self._targets, self._variety = judge, targets, variety
        self._given = [form for target in targets for form in target.given]
        self._least = min((target.least_score for target in targets), default=0)
        self._attested: list[Candidate] = []  # not judged yet
        self._waiting: list[Scored] = []

    def offers(
        self, batches: Iterable[list[Candidate]], count: int, rng: np.random.Generator
    ) -> Iterator[Scored]:
        """All that pass the judge, in the order that suits an answer of `count` sentences."""
        room, read = int(rng.binomial(count, ATTESTED_SHARE)), 0
        for batch in batches:
            new = self._without_attested(batch)
            for scored in self._passing(self._some_attested(2 * room) + new):
                if scored.score < GOOD_SCORE or (scored.attested and not room):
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
            for scored in self._passing(self._some_attested(count + 8)):
                if scored.score < GOOD_SCORE:
                    self._waiting.append(scored)
                else:
                    yield scored
        yield from sorted(self._waiting, key=lambda scored: -scored.score)
        self._waiting.clear()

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

    def _passing(self, candidates: Sequence[Candidate]) -> list[Scored]:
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
