"""The generator's unit: a word form with its lemma and tags."""

from collections.abc import Iterable
from typing import NamedTuple

from treegraft_generator.names import PRONOUN_OF, STANDARD_NAME
from treegraft_shared.sentences import Word


class Token(NamedTuple):
    """A Universal Dependencies word, in the case that it has inside a sentence."""

    form: str
    lemma: str
    upos: str
    xpos: str


_CLIPPED = {
    "n't": "not",
    "'m": "am",
    "'re": "are",
    "'ve": "have",
    "'ll": "will",
    "ca": "can",
    "wo": "will",
    "sha": "shall",
}


def is_name(token: Token) -> bool:
    return token.upos == "PROPN" and token.form in STANDARD_NAME.values()


def is_possessive_ending(token: Token) -> bool:
    return token.xpos == "POS"


def full_form(token: Token) -> str:
    """The word that a contraction stands for; any other token's own form."""
    if token.form == "'s" and not is_possessive_ending(token):
        return "us" if token.upos == "PRON" else "has" if token.lemma == "have" else "is"
    if token.form == "'d":
        return "would" if token.xpos == "MD" else "had"
    return _CLIPPED.get(token.form, token.form)


def normalise(words: Iterable[Word]) -> list[Token]:
    """A parsed sentence without what printing puts back: its first capital, *an*, its names."""
    tokens: list[Token] = []
    for word in words:
        tokens.append(_normalised(word, opens=not tokens or tokens[-1].form in '".!?'))
    return tokens


def _normalised(word: Word, *, opens: bool) -> Token:
    form = word.form.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    if form in PRONOUN_OF:
        name = STANDARD_NAME[PRONOUN_OF[form]]
        return Token(name, name, "PROPN", "NNP")
    own_capital = form[1:] != form[1:].lower() or (form[:1].isupper() and not opens)
    if word.upos == "PROPN" or (own_capital and word.upos in ("NOUN", "ADJ")):
        return Token(form, word.lemma, word.upos, word.xpos)
    form = {"i": "I", "an": "a", "ok": "OK"}.get(form.lower(), form.lower())
    lemma = form if form in ("I", "a", "OK") else word.lemma.lower()
    return Token(form, lemma, word.upos, word.xpos)
