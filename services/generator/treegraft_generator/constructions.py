"""Patterns as constraints: grammar that must not appear, and a pattern that must."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from treegraft_generator.symbols import Symbols
from treegraft_shared.kernels import BoolArray, IntArray
from treegraft_shared.patterns import Pattern
from treegraft_shared.shapes import GAP, HEAD, Searchable, Shape, Test

SEEDS = 3  # how many of a shape's words the sampler is told about
_USUAL = 0.8  # a point owns a word if it accounts for this share of the word's uses
# Points name these as main verbs, and they have many other uses as such.
_ANY_USE = frozenset({"be", "have", "do", "go", "make", "let"})


class Bans:
    """Grammar points that a sentence must not show.

    Attributes:
        symbols: those that show a point by themselves, and so can be pruned with the vocabulary.
    """

    def __init__(self, symbols: Symbols, patterns: Sequence[Pattern]) -> None:
        self._shapes = [(pattern, shape) for pattern in patterns for shape in pattern.shapes]
        self.symbols = np.zeros(len(symbols), np.bool_)
        self._uses = symbols.uses
        self._pruned: list[tuple[str, BoolArray]] = []
        owners, columns = [], []
        for index, (pattern, shape) in enumerate(self._shapes):
            for word in _words(shape):
                owners.append(index)
                columns.append(symbols.fitting(word))
            if _is_one_symbol(shape):
                self.symbols |= columns[-1]
                self._pruned.append((pattern.name, columns[-1]))
        # The last row is for the -1 that ends a drawn sentence.
        fits = np.zeros((len(columns), len(symbols) + 1), np.bool_)
        fits[:, :-1] = np.reshape(columns, (len(columns), len(symbols)))
        self._fits = np.ascontiguousarray(np.packbits(fits, axis=0).T)
        self._words = np.equal.outer(owners, np.arange(len(self._shapes)))

    def covering(self, wanted: BoolArray) -> list[str]:
        """The points that ban nearly every use of these symbols."""
        most = _USUAL * self._uses(wanted)
        return [name for name, banned in self._pruned if self._uses(banned & wanted) > most]

    def suspects(self, drawn: IntArray) -> list[list[int]]:
        """For each row of symbols, the shapes whose words it all has. No other can match."""
        present = np.bitwise_or.reduce(self._fits[drawn], axis=1)
        missing = np.unpackbits(~present, axis=1, count=len(self._words)).astype(np.bool_)
        suspects: list[list[int]] = [[] for _ in drawn]
        for row, shape in np.argwhere(~(missing @ self._words)).tolist():
            suspects[row].append(shape)
        return suspects

    def shown_in(self, sentence: Searchable, suspects: Sequence[int] | None = None) -> str:
        """The name of a banned point that the sentence shows, or the empty string."""
        shapes = self._shapes if suspects is None else (self._shapes[n] for n in suspects)
        return next((pattern.name for pattern, shape in shapes if sentence.find(shape)), "")


def owns(symbols: Symbols, pattern: Pattern, word: IntArray) -> bool:
    """Whether a point names a word and is its usual use, as with *must* but not with *have*.

    `word` holds the numbers of its symbols.
    """
    named = np.zeros(len(word), np.bool_)
    for part in _named_words(pattern):
        named |= symbols.fitting(part, word)
    return symbols.uses(word[named]) > _USUAL * symbols.uses(word)


@lru_cache(maxsize=256)
def _named_words(pattern: Pattern) -> list[Shape]:
    """The function words that a point spells out."""
    return [
        part
        for shape in pattern.shapes
        for part in shape.walk()
        if any(
            test.field in ("form", "lemma")
            and not test.negated
            and test.values.isdisjoint(_ANY_USE)
            for test in part.tests
        )
    ]


def seeds(symbols: Symbols, pattern: Pattern) -> list[BoolArray]:
    """Sets of symbols such that a sentence which shows the pattern has one of each.

    The first set holds the rarest word of each of its shapes, the second the next rarest.
    """
    ranked = [
        sorted(map(symbols.fitting, _words(shape)), key=symbols.uses)[:SEEDS]
        for shape in pattern.right_shapes
    ]
    return [np.any(words, axis=0) for words in zip(*ranked, strict=False)]


def _words(shape: Shape) -> list[Shape]:
    """What a sentence needs in order to match: the shape's words, and neighbours that they name."""
    words = list(shape.walk())
    return words + [
        Shape((Test("form", test.values),))
        for word in words
        for test in word.tests
        if test.field in ("previous", "next") and not test.negated and "-" not in test.values
    ]


def _is_one_symbol(shape: Shape) -> bool:
    """Whether a symbol settles a match. Its form does not, as printing may change that."""
    settled = all(test.field in ("lemma", "upos", "xpos", "deprel") for test in shape.tests)
    return settled and shape.parts == (GAP, HEAD, GAP) and not shape.absent
