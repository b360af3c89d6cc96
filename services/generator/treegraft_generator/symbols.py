"""From tokens and patterns to a grammar's symbols, and from symbols to the rules that hold them."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from treegraft_generator.lexicon import Lexicon
from treegraft_generator.spinedep.smoothing import Grammar
from treegraft_generator.spinedep.tree import BOUND_FORMS, Tree, pronoun
from treegraft_generator.tokens import Token, full_form
from treegraft_shared.function_words import UNK
from treegraft_shared.kernels import BoolArray, IntArray
from treegraft_shared.shapes import Shape, Test, plain
from treegraft_shared.trees import ranges

_CONTRACTED = {"not": "n't", "can": "ca", "will": "wo", "shall": "sha", "a": "an"}


class Symbols:
    """A symbol is a token in one relation. It may be printed as any of a few *variants*."""

    def __init__(self, grammar: Grammar, lexicon: Lexicon) -> None:
        self._grammar, self._lexicon = grammar, lexicon
        self._tokens = [lexicon.tokens[number] for number in grammar.symbol_tokens.tolist()]
        self._deprels: list[str] = grammar.deprels[grammar.symbol_deprels].tolist()
        self._uses = np.diff(grammar.first_mention)
        self._bound = {
            lexicon.ids[stand_in]: [lexicon.ids[pronoun(stand_in, form)] for form in forms.values()]
            for stand_in, forms in BOUND_FORMS.items()
            if stand_in in lexicon.ids
        }
        rows = [(n, variant) for n, token in enumerate(lexicon.tokens) for variant in _as(token)]
        self._owners = np.array([*range(len(lexicon)), *(number for number, _ in rows)])
        self._variants = [*lexicon.tokens, *(variant for _, variant in rows)]
        self._column = lru_cache(maxsize=None)(self._read_column)
        self._passing = lru_cache(maxsize=512)(self._test)

    def __len__(self) -> int:
        return len(self._tokens)

    def tree(self, symbols: list[int], heads: list[int]) -> Tree:
        """A drawn sentence. Its heads count from 1."""
        tokens, deprels = self._tokens, self._deprels
        return Tree(
            [tokens[symbol] for symbol in symbols],
            [head - 1 for head in heads],
            [deprels[symbol] for symbol in symbols],
        )

    def of_tokens(self, tokens: BoolArray | IntArray | list[int]) -> BoolArray:
        """For each symbol, whether it may be printed as one of these tokens (ids or a mask)."""
        chosen = np.zeros(len(self._lexicon), np.bool_)
        chosen[tokens] = True
        for stand_in, forms in self._bound.items():
            chosen[stand_in] = chosen[forms].any()
        return np.asarray(chosen[self._grammar.symbol_tokens])

    def fitting(self, word: Shape, among: IntArray | slice = slice(None)) -> BoolArray:
        """For each symbol, whether it may be this word of a shape, as far as it alone shows."""
        fits = np.ones(len(self), np.bool_)[among]
        for test in word.tests:
            if test.field in (*Token._fields, "deprel"):
                fits &= self._passing(test)[among]
        return fits

    def rules_with(self, symbols: BoolArray) -> IntArray:
        first, chosen = self._grammar.first_mention, np.flatnonzero(symbols)
        return self._grammar.mentions[ranges(first[chosen], first[chosen + 1] - first[chosen])]

    def uses(self, symbols: BoolArray | IntArray) -> int:
        """How many rules hold these symbols: a measure of how common they are."""
        return int(self._uses[symbols].sum())

    def _test(self, test: Test) -> BoolArray:
        grammar = self._grammar
        if test.field == "deprel":
            passes = np.array([test.accepts(deprel) for deprel in grammar.deprels.tolist()])
            return np.asarray(passes[grammar.symbol_deprels])
        values, codes = self._column(test.field)
        if any(value == UNK or value.startswith("*") for value in test.values):
            passes = np.array([test.accepts(value) for value in values])
        else:
            passes = np.full(len(values), test.negated)
            passes[[values[value] for value in test.values if value in values]] = not test.negated
        tokens = np.zeros(len(self._lexicon), np.bool_)
        tokens[self._owners[passes[codes]]] = True
        return np.asarray(tokens[grammar.symbol_tokens])

    def _read_column(self, field: str) -> tuple[dict[str, int], IntArray]:
        """One field's distinct values, and the number of each variant's."""
        at, values = Token._fields.index(field), dict[str, int]()
        written = [variant[at] for variant in self._variants]
        if field in ("form", "lemma"):
            written = plain("\n".join(written)).split("\n")
        return values, np.array([values.setdefault(value, len(values)) for value in written])


def _as(token: Token) -> Iterator[Token]:
    """What else printing may make of a token."""
    if token.upos in ("NOUN", "PROPN", "ADJ"):
        return
    for form in BOUND_FORMS.get(token, {}).values():
        yield pronoun(token, form)
    for form in (full_form(token), _CONTRACTED.get(token.form, token.form)):
        if form != token.form:
            yield token._replace(form=form)
