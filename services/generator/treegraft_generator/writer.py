"""From candidates to the sentences of an answer: judged, safe, varied and printed."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from treegraft_generator.candidates import Candidate, Limits, Search, annotate
from treegraft_generator.entries import Entry
from treegraft_generator.finish import Variety, render, vary_names
from treegraft_generator.judge.verdicts import PASS_MARK
from treegraft_generator.model import Model
from treegraft_generator.names import DEFAULT_NAMES, PRONOUN_OF
from treegraft_generator.ranking import Ranking, Scored
from treegraft_generator.sentence_ids import id_of
from treegraft_generator.targets import Borrowed, Target, resolve
from treegraft_generator.tokens import Token
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.patterns import Pattern
from treegraft_shared.sentences import Sentence

_RARE_COUNT = 150  # a word seen less often may need donors
_MOST_COMBINATIONS = 5


class Generated(NamedTuple):
    """A finished sentence. `tokens` and `sentence.words` have the same positions."""

    id: str
    text: str
    score: float
    source: str  # "new", "attested" or "real"
    tokens: list[Token]
    sentence: Sentence
    places: tuple[tuple[int, ...], ...]  # of each included word
    donors: tuple[str, ...] = ()  # the words in whose sentence the included ones stand


class Written(NamedTuple):
    sentences: list[Generated]
    shortfall: str


Accept = Callable[[Generated], bool]


class Writer:
    """Writes the sentences of one request. No two of them differ in just a word."""

    def __init__(
        self,
        model: Model,
        limits: Limits,
        *,
        seed: int,
        rejected: Container[str] = (),
        exact_forms: bool = False,
        real_first: bool = False,
        check: Callable[[], None] = lambda: None,
    ) -> None:
        self.model, self.limits, self.seed = model, limits, seed
        self.vocabulary, self.safety = limits.vocabulary, limits.safety
        self._rejected, self._check = rejected, check
        self._exact_forms, self._real_first = exact_forms, real_first
        self._rng, self._variety = np.random.default_rng(seed), Variety()

    def target(self, word: str | Entry) -> Target:
        model = self.model
        return resolve(
            model.lexicon, word, model.judge, model.thesaurus, exact_forms=self._exact_forms
        )

    def blocked(self, target: Target) -> str | None:
        """The category of the classroom filter that blocks a word, if one does."""
        return self.safety.blocks_word(target.term.headword, target.upos)

    def allow(self, targets: Sequence[Target]) -> None:
        """Allow these words in all later sentences. One pruning then serves most of them."""
        for target in targets:
            for number in target.ids:
                self.limits.practised.setdefault(number, []).append(target)
            if target.term.count < _RARE_COUNT and target.borrowed:
                for number in target.borrowed.ids:
                    self.limits.practised.setdefault(number, [])

    def write(
        self,
        count: int,
        include: Sequence[Target] = (),
        pattern: Pattern | None = None,
        accept: Accept | None = None,
    ) -> Written:
        """Up to `count` sentences that hold every included word, show the pattern and are accepted.

        Each word stands in its own contexts as long as those last, and then in borrowed ones.
        """
        for target in include:
            if category := self.blocked(target):
                raise InvalidArgument(
                    f'"{target.text}" is blocked by the classroom filter ({category}). An operator '
                    "can allow it with TREEGRAFT_SAFETY_FILTER.",
                    "BLOCKED_WORD",
                )
        limits = self.limits.teaching(pattern)
        own = Search(self.model, limits, include, pattern)
        sentences = self._real(own, count, accept) if self._real_first else []
        for targets in _combinations(include):
            if len(sentences) < count:
                search = own if targets is include else Search(self.model, limits, targets, pattern)
                # A doubtful sentence is better than none, but no reason to lengthen an answer.
                least = PASS_MARK if sentences or targets is include else _least_score(targets)
                sentences += self._generated(search, targets, count - len(sentences), least, accept)
            if len(sentences) == count:
                return Written(sentences, "")
        return Written(sentences, self._shortfall(len(sentences), count, include, pattern, own))

    def sample(
        self, draws: int, include: Sequence[Target] = (), pattern: Pattern | None = None
    ) -> list[Generated]:
        """All that pass among so many draws, best first, for a caller who chooses among them."""
        self._check()
        search = Search(self.model, self.limits.teaching(pattern), include, pattern)
        if self._real_first and (found := self._real(search, draws, None)):
            return found
        drawn = [c for batch in search.drawn(self._rng, first=draws, most=draws) for c in batch]
        ranking = Ranking(self.model.judge, include, self._variety, _least_score(include))
        passing = sorted(ranking.passing(drawn), key=lambda scored: -scored.score)
        return list(self._admitted(passing, None))

    def _real(self, search: Search, count: int, accept: Accept | None) -> list[Generated]:
        found: list[Generated] = []
        names = self.vocabulary.names
        for candidate, sentence in search.real(self._rng):
            people = {word.form for word in sentence.words} & PRONOUN_OF.keys()
            if names != DEFAULT_NAMES and not people <= {*names.he, *names.she}:
                continue
            if self._is_fit(candidate):
                score = float(self.model.judge.assess([candidate.text]).score[0])
                real = _real(candidate, sentence, score)
                if (accept is None or accept(real)) and self._variety.admit(candidate.tokens):
                    found.append(real)
            if len(found) == count:
                break
        return found

    def _generated(
        self,
        search: Search,
        targets: Sequence[Target],
        count: int,
        least: float,
        accept: Accept | None,
    ) -> list[Generated]:
        ranking = Ranking(self.model.judge, targets, self._variety, least)
        # Donors are common words, whose sentences would never run out.
        borrows = any(isinstance(target, Borrowed) for target in targets)
        most = 150 + 20 * count if borrows else 800 + 60 * count
        batches = search.drawn(self._rng, first=5 * count + 16, most=most)
        offers = ranking.offers(self._checked(batches), count, self._rng)
        found = list(islice(self._admitted(offers, accept), count))
        return [found[index] for index in self._rng.permutation(len(found))]

    def _admitted(self, offers: Iterable[Scored], accept: Accept | None) -> Iterator[Generated]:
        for score, attested, candidate in offers:
            if not self._is_fit(candidate):
                continue
            sentence = self._finished(candidate, score, "attested" if attested else "new")
            if sentence.text not in self._rejected and (accept is None or accept(sentence)):
                self._variety.admit(candidate.tokens)
                yield sentence

    def _checked(self, batches: Iterator[list[Candidate]]) -> Iterator[list[Candidate]]:
        self._check()
        for batch in batches:
            yield batch
            self._check()

    def _is_fit(self, candidate: Candidate) -> bool:
        tokens = candidate.tokens
        return (
            self._variety.admits(tokens)
            and self.safety.objection(tokens) is None
            and render(tokens) not in self._rejected
        )

    def _finished(self, candidate: Candidate, score: float, source: str) -> Generated:
        tokens = vary_names(candidate.tokens, self._rng, self.vocabulary.names)
        text, sentence = annotate(self.model, candidate.tree, tokens)
        identifier = id_of(render(candidate.tokens))
        pairs = zip(candidate.tree.tokens, candidate.tokens, strict=True)
        donors = tuple(old.lemma for old, new in pairs if old != new)
        places = candidate.places
        return Generated(identifier, text, score, source, tokens, sentence, places, donors)

    def _shortfall(
        self,
        found: int,
        count: int,
        include: Sequence[Target],
        pattern: Pattern | None,
        search: Search,
    ) -> str:
        what = " and ".join(f'"{target.text}"' for target in include)
        what = (what and f" with {what}") + (f" for {pattern.name}" if pattern else "")
        result = f"Found only {found} of {count} sentences" if found else "Found no sentence"
        limits = self.limits
        if missing := self.vocabulary.missing_function_words:
            reason = (
                f"The vocabulary lacks words that most sentences need ({', '.join(missing)}). "
                "Add them with --level A1, or one by one with --word."
            )
        elif unknown := [t.term.headword for t in include if not t.seeds and not t.similar]:
            reason = (
                f'The model has not seen "{unknown[0]}". Name a common word that is used like it, '
                f"as in {unknown[0]}=WORD."
            )
        elif not found and (points := search.blocking_points()):
            reason = f"It needs grammar that is not allowed. Add --grammar {points[0]}."
        elif len(include) + bool(pattern) > 1:
            reason = "The model seldom saw these together. Ask for fewer, or allow more words."
        else:
            reason = (
                f"The model knows no {'more ' * bool(found)}plausible ones of {limits.min_words} "
                f"to {limits.max_words} words. Allow more words, more grammar or other lengths."
            )
        return f"{result}{what}. {reason}"


def _least_score(targets: Sequence[Target]) -> float:
    return min((target.least_score for target in targets), default=PASS_MARK)


def _combinations(include: Sequence[Target]) -> Iterator[Sequence[Target]]:
    """The words as they are, and then with more and more of them borrowed, the rarest first."""
    yield include
    ways = [
        way
        for way in product(*([t, t.borrowed] if t.borrowed else [t] for t in include))
        if all(target.seeds for target in way) and list(way) != list(include)
    ]

    def cost(way: Sequence[Target]) -> tuple[int, int]:
        borrowed = [target for target in way if target not in include]
        return len(borrowed), sum(target.term.count for target in borrowed)

    yield from sorted(ways, key=cost)[:_MOST_COMBINATIONS]


def _real(candidate: Candidate, sentence: Sentence, score: float) -> Generated:
    """A sentence as its writer wrote it, with offsets into its own text."""
    text, words, at = sentence.text, [], 0
    for word in sentence.words:
        start = text.index(word.form, at)
        at = start + len(word.form)
        words.append(word._replace(start=start, end=at))
    tokens = [
        token._replace(form=word.form, lemma=word.form) if word.form in PRONOUN_OF else token
        for token, word in zip(candidate.tokens, words, strict=True)
    ]
    identifier = id_of(candidate.text)
    return Generated(identifier, text, score, "real", tokens, Sentence(words), candidate.places)
