"""Answers for platforms that compare text letter by letter, and hold one order of tiles."""

import re
from typing import NamedTuple

from treegraft_generator.exports.quiz import Notes, Question

_STRAIGHT = str.maketrans("’‘“”", "''\"\"")


class Arrangement(NamedTuple):
    tiles: tuple[str, ...]
    # The sentence's final punctuation, which is on no tile.
    ending: str


def distinct_answers(question: Question) -> list[str]:
    """The answers that differ in more than the style of an apostrophe, for a reader."""
    firsts: dict[str, str] = {}
    for answer in question.answers:
        firsts.setdefault(answer.translate(_STRAIGHT), answer)
    return list(firsts.values())


def spellings(question: Question) -> list[str]:
    """Every answer as learners type it.

    An apostrophe may be straight or a phone's curly one. A sentence may lack its commas or its
    final mark, unless that is the very mistake to correct.
    """
    forms = list(question.answers)
    if not question.has_gap:
        forms += [form.replace(", ", " ") for form in forms]
        forms += [form.rstrip(".?!") for form in forms]
        if question.kind == "correct":
            mistake = question.prompt.translate(_STRAIGHT)
            mistakes = (mistake, mistake.rstrip(".?!"))
            forms = [form for form in forms if form.translate(_STRAIGHT) not in mistakes]
    straight = [form.translate(_STRAIGHT) for form in forms]
    curly = [form.replace("'", "’") for form in straight]
    return list(dict.fromkeys(filter(None, [*question.answers, *straight, *curly])))


def case_matters(question: Question) -> bool:
    """Whether the mistake to correct is only one of capital letters."""
    typed = {spelling.lower() for spelling in spellings(question)}
    return question.kind == "correct" and question.prompt.lower() in typed


def note_typed(question: Question, notes: Notes, *, checks_case: bool) -> None:
    """Say where marking a typed answer letter by letter may be unfair."""
    if question.kind == "translate":
        notes.add(question, "only the school's own translations are marked right. Review the rest.")
    if not checks_case and case_matters(question):
        notes.add(question, "this format ignores capital letters, so the mistake is marked right.")


def arrangement(question: Question, notes: Notes) -> Arrangement | None:
    """The one right order of a question's tiles. With several, the sentence has to be typed."""
    if not question.tiles:
        return None
    wanted = sorted(_words(" ".join(question.tiles)))
    orders = {words for words in map(_words, question.answers) if sorted(words) == wanted}
    found = _spell(question.answers[0], question.tiles) if len(orders) == 1 else None
    if found is None:
        notes.add(question, "several word orders are right, so the learner types the sentence.")
    return found


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", text.lower()))


def _spell(sentence: str, tiles: tuple[str, ...]) -> Arrangement | None:
    left, placed, rest = sorted(tiles, key=len, reverse=True), [], sentence
    while left:
        tile = next((tile for tile in left if _starts(rest, tile)), None)
        if tile is None:
            return None
        left.remove(tile)
        placed.append(tile)
        rest = rest[len(tile) :].lstrip()
    return Arrangement(tuple(placed), rest)


def _starts(text: str, tile: str) -> bool:
    head, tail = text[: len(tile)], text[len(tile) :]
    return head.lower() == tile.lower() and not tail[:1].isalnum()
