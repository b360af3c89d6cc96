"""Carrying out a pattern's edits: from right English to the learner's form, and back."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from treegraft_generator.finish import spans
from treegraft_generator.inflection import inflect
from treegraft_generator.tokens import Token, full_form
from treegraft_shared.edits import Edit
from treegraft_shared.patterns import Pattern
from treegraft_shared.sentences import Sentence, Word
from treegraft_shared.shapes import Named, Occurrence, Searchable, plain

_INSERTED = 0


class Change(NamedTuple):
    """Put `replacement` in place of ``text[start:end]``. Both are whole words, and never empty."""

    start: int
    end: int
    replacement: str


class WrongForm(NamedTuple):
    """A sentence with one error: ``text[start:end]``, in place of the right sentence's span."""

    text: str
    start: int
    end: int
    right_start: int
    right_end: int
    wrong: str
    right: str
    pattern: Pattern
    explanation: str


class _Piece(NamedTuple):
    number: int
    """Its place in the sentence before any edit, from 1."""
    token: Token


def wrong_forms(sentence: Sentence, patterns: Iterable[Pattern], l1: str = "") -> list[WrongForm]:
    """Every different way in which these patterns' rewrites spoil ``sentence.text``."""
    sentence = _laid_out(sentence)
    text, searchable = sentence.text, Searchable(sentence)
    found: dict[str, WrongForm] = {}
    for pattern in patterns:
        for rewrite in pattern.rewrites:
            for occurrence in searchable.find(rewrite.shape):
                if made := change(sentence, occurrence, rewrite.edits):
                    start, end, wrong = made
                    spoiled = text[:start] + wrong + text[end:]
                    places = start, start + len(wrong), start, end
                    form = WrongForm(
                        spoiled, *places, wrong, text[start:end], pattern, pattern.explain(l1)
                    )
                    found.setdefault(spoiled, form)
    return list(found.values())


def change(sentence: Sentence, occurrence: Occurrence, edits: Sequence[Edit]) -> Change | None:
    """What some edits do to a sentence, or None if one cannot be made or they change nothing."""
    words = sentence.words
    before = [_Piece(n, _token(word, opens=n == 1)) for n, word in enumerate(words, 1)]
    after: list[_Piece] | None = list(before)
    for edit in edits:
        after = after and _edited(after, edit, occurrence, words)
    if not after:
        return None
    old_text, old = spans([piece.token for piece in before])
    new_text, new = spans([piece.token for piece in _without_stray_clitics(before, after)])
    was = [old_text[start:end] for start, end in old]
    now = [new_text[start:end] for start, end in new]
    if was == now:
        return None
    head = _shared(was, now)
    tail = _shared(was[head:][::-1], now[head:][::-1])
    if head + tail in (len(was), len(now)):
        # A bare insertion or deletion takes in a neighbour, so that there is a word to point at.
        added = now[head] if len(now) > len(was) else was[head]
        if head and not (tail and was[-tail][0].isalnum() and added[0].isalnum()):
            head -= 1
        else:
            tail -= 1
    while head and (_joined(was, old, head) or _joined(now, new, head)):
        head -= 1
    while tail and (_joined(was, old, len(was) - tail) or _joined(now, new, len(now) - tail)):
        tail -= 1
    replacement = new_text[new[head][0] : new[-tail - 1][1]]
    return Change(words[head].start, words[-tail - 1].end, replacement)


def _edited(
    pieces: list[_Piece], edit: Edit, occurrence: Occurrence, words: Sequence[Word]
) -> list[_Piece] | None:
    named = occurrence.named[edit.name]
    places = _places(pieces, named)
    if not places:
        return None
    first, end = places[0], places[-1] + 1
    if edit.action == "delete":
        return pieces[:first] + pieces[end:]
    if edit.action == "replace":
        return [*pieces[:first], *_pieces(edit.words, named.head), *pieces[end:]]
    if edit.action == "insert":
        at = first if edit.side == "before" else end
        return [*pieces[:at], *_pieces(edit.words, _INSERTED), *pieces[at:]]
    if edit.action == "move":
        rest = pieces[:first] + pieces[end:]
        if not (beside := _places(rest, occurrence.named[edit.other])):
            return None
        at = beside[0] if edit.side == "before" else beside[-1] + 1
        return rest[:at] + pieces[first:end] + rest[at:]
    at = next((place for place in places if pieces[place].number == named.head), first)
    token = pieces[at].token
    tag = edit.words or words[occurrence.named[edit.other].head - 1].xpos
    form = inflect(token.lemma, tag)
    if form is None:
        return None
    inflected = _Piece(named.head, token._replace(form=form, xpos=tag))
    return [*pieces[:at], inflected, *pieces[at + 1 :]]


def _places(pieces: Sequence[_Piece], named: Named) -> list[int]:
    return [at for at, piece in enumerate(pieces) if named.first <= piece.number <= named.last]


def _pieces(words: str, number: int) -> list[_Piece]:
    return [_Piece(number, Token(word, word, "X", "")) for word in words.split()]


def _token(word: Word, *, opens: bool) -> Token:
    """A word without what printing puts back: its first capital, and the n of *an*."""
    form = word.form.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    keeps_capital = word.upos == "PROPN" or form == "I" or form[1:] != form[1:].lower()
    if opens and not keeps_capital:
        form = form.lower()
    if plain(form) == "an":
        form = "a"
    return Token(form, word.lemma or form, word.upos, word.xpos)


def _without_stray_clitics(before: list[_Piece], after: list[_Piece]) -> list[_Piece]:
    """Write out a contraction that has lost its host, so that it cannot attach to another word."""
    written = []
    for at, piece in enumerate(after):
        host = after[at - 1].number if at else None
        if piece in before and piece.token.form[0] == "'" and host != piece.number - 1:
            piece = piece._replace(token=piece.token._replace(form=full_form(piece.token)))
        written.append(piece)
    return written


def _shared(these: Sequence[str], those: Sequence[str]) -> int:
    pairs = enumerate(zip(these, those, strict=False))
    return next((n for n, (a, b) in pairs if a != b), min(len(these), len(those)))


def _joined(forms: Sequence[str], places: Sequence[tuple[int, int]], at: int) -> bool:
    """Whether a token is part of the same printed word as the one before it."""
    if not 0 < at < len(forms):
        return False
    return places[at - 1][1] == places[at][0] and forms[at][-1].isalnum()


def _laid_out(sentence: Sentence) -> Sentence:
    """The sentence with offsets into its own `text`."""
    words, at = [], 0
    for previous, word in zip([None, *sentence.words], sentence.words, strict=False):
        at += previous is not None and word.start > previous.end
        words.append(word._replace(start=at, end=at + len(word.form)))
        at += len(word.form)
    return Sentence(words)
