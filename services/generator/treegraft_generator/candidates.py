"""The sentences that obey a request's constraints, before the judge has seen them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from treegraft_generator.constructions import Bans, owns, seeds
from treegraft_generator.drawing import distinct_draws
from treegraft_generator.finish import render, spans, well_formed
from treegraft_generator.grammar.inclusion import Sampler
from treegraft_generator.inflection import irregular_lemmas
from treegraft_generator.model import Model
from treegraft_generator.points import grammar_points, untaught
from treegraft_generator.safety import SafetyFilter
from treegraft_generator.spinedep.selection import tree_of
from treegraft_generator.spinedep.tree import Tree, with_pronouns
from treegraft_generator.targets import Target
from treegraft_generator.tokens import Token
from treegraft_generator.vocabulary import Vocabulary
from treegraft_shared.kernels import BoolArray
from treegraft_shared.patterns import Pattern
from treegraft_shared.sentences import Sentence, Word
from treegraft_shared.shapes import Searchable


@dataclass(frozen=True)
class Limits:
    """What holds for all the sentences of a request."""

    vocabulary: Vocabulary
    safety: SafetyFilter
    untaught: tuple[Pattern, ...] = ()
    min_words: int = 4
    max_words: int = 14
    practised: dict[int, list[Target]] = field(default_factory=dict)
    """By token id, further words that are allowed, and the donors that they may need."""

    def teaching(self, pattern: Pattern | None) -> "Limits":
        """The same limits with a pattern counted as taught, if it is a grammar point."""
        if not pattern or pattern.name not in grammar_points():
            return self
        still = untaught([pattern.name])
        return replace(self, untaught=tuple(point for point in self.untaught if point in still))


class Candidate(NamedTuple):
    tree: Tree
    text: str  # as the judge reads it: with the standard names, and any donor still in place
    tokens: list[Token]  # with the requested words in their donors' places
    places: tuple[tuple[int, ...], ...]  # of each requested word
    marks: int = 0  # the kinds of smoothing that made it

    @property
    def is_borrowed(self) -> bool:
        return self.tokens != self.tree.tokens


class Search:
    """Finds sentences that hold some words and show a pattern.

    Attributes:
        faults: how many sentences were dropped for each grammar point that has not been taught.
    """

    def __init__(
        self, model: Model, limits: Limits, targets: Sequence[Target], pattern: Pattern | None
    ) -> None:
        self._model, self._limits, self._targets, self._pattern = model, limits, targets, pattern
        self.faults: Counter[str] = Counter()
        symbols = model.symbols
        self._required = [symbols.of_tokens(ids) for target in targets for ids in target.seeds]
        # To ask for "must" is to ask for its grammar too.
        words = [np.flatnonzero(word) for word in self._required]
        banned = tuple(
            point for point in limits.untaught if not any(owns(symbols, point, w) for w in words)
        )
        self._bans = _bans(model, banned)
        blocked, on_request = _filtered(model, limits.safety)
        self._tokens = limits.vocabulary.allowed & ~on_request
        self._tokens[[*limits.practised, *(n for target in targets for n in target.ids)]] = True
        self._tokens &= ~blocked
        self._tokens[model.lexicon.disguised] = False

    def drawn(
        self, rng: np.random.Generator, *, first: int, most: int
    ) -> Iterator[list[Candidate]]:
        """Batches of distinct sentences from the grammar, out of at most `most` draws."""
        if not all(target.seeds for target in self._targets):
            return
        symbols = self._model.symbols
        for draws in distinct_draws(self._sampler(), rng, first=first, most=most):
            sizes = (draws.symbols >= 0).sum(axis=1)
            drawn = draws.symbols[:, : sizes.max()]
            rows = zip(
                *(drawn.tolist(), draws.heads[:, : sizes.max()].tolist(), sizes.tolist()),
                *(self._bans.suspects(drawn), draws.marks.tolist()),
                strict=True,
            )
            yield [
                candidate._replace(marks=marks)
                for words, heads, size, suspects, marks in rows
                if (tree := with_pronouns(symbols.tree(words[:size], heads[:size])))
                and well_formed(tree.tokens)
                and (candidate := self._candidate(tree, suspects))
            ]

    def real(self, rng: np.random.Generator) -> Iterator[tuple[Candidate, Sentence]]:
        """The sentences of the model's own texts, each with its parse."""
        if self._model.real and all(target.seeds for target in self._targets):
            required = [ids.tolist() for target in self._targets for ids in target.seeds]
            for sentence in self._model.real.search(self._tokens, required, rng):
                if candidate := self._candidate(tree_of(sentence), None):
                    yield candidate, sentence

    def blocking_points(self) -> list[str]:
        """The untaught points that stand most in the way of the words or the pattern."""
        symbols, pattern = self._model.symbols, self._pattern
        wanted = self._required + (seeds(symbols, pattern) if pattern else [])
        pruned = [point for word in wanted for point in self._bans.covering(word)]
        return list(dict.fromkeys([*pruned, *(name for name, _ in self.faults.most_common(1))]))

    def _sampler(self) -> Sampler:
        model, symbols, limits = self._model, self._model.symbols, self._limits
        allowed = symbols.of_tokens(self._tokens) & ~self._bans.symbols
        required = self._required + (seeds(symbols, self._pattern) if self._pattern else [])
        required += [symbols.of_tokens(ids) for t in self._targets for ids in t.companions]
        return Sampler(
            model.grammar.rules,
            model.distribution(allowed),
            [symbols.rules_with(wanted & allowed) for wanted in required],
            # A donor is one word, and the phrase that replaces it may be several.
            shortest=limits.min_words
            - sum(len(t.term.steps) - len(t.seeds) for t in self._targets),
            longest=limits.max_words,
        )

    def _candidate(self, tree: Tree, suspects: Sequence[int] | None) -> Candidate | None:
        places = [target.positions(tree.tokens) for target in self._targets]
        requested = set[int]().union(*places)
        if not all(places) or not self._in_vocabulary(tree.tokens, requested):
            return None
        tokens = list(tree.tokens)
        for target in self._targets:
            tokens = target.rewrite(tokens)
        changed = [at for at in requested if tokens[at] != tree.tokens[at]]
        if any(sum(at in place for place in places) > 1 for at in changed):
            return None  # one word's donor is another word, or another's donor
        text = render(tree.tokens)
        length = len((render(tokens) if changed else text).split())
        if not self._limits.min_words <= length <= self._limits.max_words:
            return None
        if self._pattern or suspects != []:
            sentence = Searchable(annotate(self._model, tree, tokens)[1])
            if self._pattern and not any(map(sentence.find, self._pattern.right_shapes)):
                return None
            if point := self._bans.shown_in(sentence, suspects):
                self.faults[point] += 1
                return None
        return Candidate(tree, text, tokens, tuple(tuple(sorted(place)) for place in places))

    def _in_vocabulary(self, tokens: Sequence[Token], requested: set[int]) -> bool:
        vocabulary, practised = self._limits.vocabulary, self._limits.practised
        if vocabulary.permits(tokens, requested):
            return True
        ids = self._model.lexicon.ids
        others = {target for token in tokens for target in practised.get(ids[token], ())}
        allowed = requested.union(*(target.positions(tokens) for target in others))
        return allowed != requested and vocabulary.permits(tokens, allowed)


def annotate(model: Model, tree: Tree, tokens: Sequence[Token]) -> tuple[str, Sentence]:
    """The printed text and its words, with `tokens` in the places of the tree's own."""
    text, places = spans(tokens)
    features = [model.features[model.lexicon.ids[token]] for token in tree.tokens]
    rows = zip(tokens, features, tree.heads, tree.deprels, places, strict=True)
    words = [
        Word(text[start:end], _lemma(token), *token[2:], feats, head + 1, deprel, start, end)
        for token, feats, head, deprel, (start, end) in rows
    ]
    return text, Sentence(words)


def _lemma(token: Token) -> str:
    """A parser may leave an irregular past as it is: *swam*."""
    is_left = token.xpos in ("VBD", "VBN") and token.lemma == token.form
    return irregular_lemmas().get(token.form, token.lemma) if is_left else token.lemma


@lru_cache(maxsize=16)
def _bans(model: Model, banned: tuple[Pattern, ...]) -> Bans:
    return Bans(model.symbols, banned)


@lru_cache(maxsize=4)
def _filtered(model: Model, safety: SafetyFilter) -> tuple[BoolArray, BoolArray]:
    return safety.blocked(model.lexicon), safety.on_request(model.lexicon)
