"""The words of any text that a class has not been taught. It needs no parser."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from treegraft_generator.entries import SLOTS, Entry
from treegraft_generator.exercises.spellings import spellings
from treegraft_generator.inflection import forms, irregular_lemmas
from treegraft_generator.levels import LEVELS, UNGRADED
from treegraft_generator.lexicon import Lexicon
from treegraft_generator.names import PRONOUN_OF
from treegraft_generator.tokens import Token, full_form
from treegraft_generator.vocabulary import Vocabulary
from treegraft_generator.wordclasses import WORD_CLASSES
from treegraft_generator.wording import split

_LONGEST_SLOT = 3
_ENDINGS = [("ies", "y"), ("ied", "y"), ("s", ""), ("es", ""), ("ed", ""), ("ed", "e")]
_ENDINGS += [("ing", ""), ("ing", "e")]


class Piece(NamedTuple):
    """A word or mark of a text."""

    written: str
    word: str  # in lower case, and written out if it is a contraction
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.written)


def pieces_of(text: str) -> list[Piece]:
    plain, pieces, at = text.replace("’", "'"), [], 0
    for written in split(plain):
        at = plain.index(written, at)
        pieces.append(Piece(written, full_form(Token(written.lower(), "", "", "")), at))
        at += len(written)
    return pieces


@lru_cache(maxsize=50_000)
def inflections(entry: Entry, word: str) -> frozenset[str]:
    """Every form and spelling of one of an entry's words, in lower case."""
    classes = [tag for name in entry.classes for tag in WORD_CLASSES[name].tags[:1]]
    lemma = full_form(Token(word.lower(), "", "", ""))
    paradigms = (forms(lemma, upos) for upos in classes or ("NOUN", "VERB", "ADJ"))
    found = {lemma, *entry.forms, *(f for p in paradigms for cell in p.values() for f in cell)}
    found |= {"a", "an"} if lemma in ("a", "an") else set()
    return frozenset(other.lower() for form in found for other in spellings(form))


def occurrences(entry: Entry, text: str) -> list[tuple[int, int]]:
    """Where a word or phrase starts and ends in a text, in any form."""
    pieces = pieces_of(text)
    found = (_match(entry, 0, pieces, at) for at in range(len(pieces)))
    return [(pieces[places[0]].start, pieces[places[-1]].end) for places in found if places]


def _match(entry: Entry, step: int, pieces: Sequence[Piece], at: int) -> list[int] | None:
    """The places of an entry's words from `step` on, if they are there from `at` on."""
    if step == len(entry.words):
        return []
    if entry.words[step] in SLOTS:
        tries = (_match(entry, step + 1, pieces, at + n) for n in range(_LONGEST_SLOT + 1))
        return next((places for places in tries if places is not None), None)
    if at >= len(pieces) or pieces[at].word not in inflections(entry, entry.words[step]):
        return None
    rest = _match(entry, step + 1, pieces, at + 1)
    return None if rest is None else [at, *rest]


class Reader:
    """Knows a vocabulary's words in all their forms, and `entries`, which its model may lack."""

    def __init__(
        self, lexicon: Lexicon, vocabulary: Vocabulary | None, entries: Sequence[Entry]
    ) -> None:
        self._lexicon, self._vocabulary, self._entries = lexicon, vocabulary, entries

    def new_words(self, text: str) -> dict[str, list[Piece]]:
        """The untaught words by their dictionary forms. Names and numbers are not among them."""
        pieces = pieces_of(text)
        listed = {
            place
            for at, piece in enumerate(pieces)
            for entry in self._by_first_word.get(piece.word, ())
            for place in _match(entry, 0, pieces, at) or ()
        }
        names = {piece.written for piece in self._names(pieces, text)}
        present = {piece.word for piece in pieces}
        knows, lemma = (
            lru_cache(None)(self._knows),
            lru_cache(None)(lambda w: self._lemma(w, present)),
        )
        found: dict[str, list[Piece]] = {}
        for at, piece in enumerate(pieces):
            is_word = piece.word[0].isalpha()
            if is_word and not (at in listed or piece.written in names or knows(piece.word)):
                found.setdefault(lemma(piece.word), []).append(piece)
        return found

    def level(self, word: str) -> str:
        lowest = min(
            (self._lexicon.levels[n] for n in self._lexicon.written(word)), default=UNGRADED
        )
        return LEVELS[lowest] if lowest < UNGRADED else ""

    @cached_property
    def _by_first_word(self) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for entry in self._entries:
            first = next(word for word in entry.words if word not in SLOTS)
            for form in inflections(entry, first):
                found.setdefault(form, []).append(entry)
        return found

    def _knows(self, word: str) -> bool:
        vocabulary, lexicon = self._vocabulary, self._lexicon
        numbers = (n for spelling in spellings(word) for n in lexicon.written(spelling))
        return bool(vocabulary and any(vocabulary.permits([lexicon.tokens[n]]) for n in numbers))

    def _names(self, pieces: list[Piece], text: str) -> Iterator[Piece]:
        """Words with a capital that no sentence's start explains, and that no level teaches."""
        for before, piece in zip([None, *pieces], pieces, strict=False):
            if not piece.written.istitle():
                continue
            opens = (
                not before or before.written in '.?!:"“' or "\n" in text[before.end : piece.start]
            )
            tokens = [self._lexicon.tokens[n] for n in self._lexicon.written(piece.word)]
            proper = bool(tokens) and all(token.upos == "PROPN" for token in tokens)
            if piece.written in PRONOUN_OF or (
                not self.level(piece.word) and (proper or not opens)
            ):
                yield piece

    def _lemma(self, word: str, present: set[str]) -> str:
        uses: Counter[str] = Counter()
        for number in self._lexicon.written(word):
            uses[self._lexicon.tokens[number].lemma] += int(self._lexicon.counts[number])
        if uses:
            return uses.most_common(1)[0][0]
        stems = (word.removesuffix(end) + new for end, new in _ENDINGS if word.endswith(end))
        real = (stem for stem in stems if stem in present or self._lexicon.knows(stem))
        return irregular_lemmas().get(word) or next(real, word)
