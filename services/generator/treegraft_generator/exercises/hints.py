"""Hints that leave a typed gap one answer."""

import re
from itertools import chain

from treegraft_generator.exercises.checker import Checker
from treegraft_generator.exercises.dictionary import LONGEST_ENDING, listed_words, seen_words
from treegraft_generator.exercises.spellings import spellings

# A word of another class is ruled out of a gap if the sentence fits this much worse with it.
RIVAL_MARGIN = 5.0
_MOST_SHOWN = 0.6

FORM_NAMES = {"VBD": "past simple", "VBZ": "present simple", "VBP": "present simple"}


def letters_hint(text: str, start: int, end: int, checker: Checker) -> str:
    """Some letters of ``text[start:end]`` or, where that would be most of them, all out of order.

    It is empty if neither tells the answer from every other word that could stand there.
    """
    words = list(re.finditer(r"\S+", text[start:end]))
    places = [(text[: start + w.start()], w[0], text[start + w.end() :]) for w in words]
    letters = [_telling_letters(*place, checker) for place in places]
    shows_most = len(words) == 1 and len(letters[0]) > _MOST_SHOWN * len(words[0][0])
    if shows_most and (anagram := _anagram(*places[0], checker)):
        return anagram
    if all(len(shown) == len(word[0]) for word, shown in zip(words, letters, strict=True)):
        return ""
    return " + ".join(mask(word[0], shown) for word, shown in zip(words, letters, strict=True))


def mask(word: str, shown: set[int]) -> str:
    """
    >>> mask("don't", {0})
    "d _ _ ' _"
    """
    return " ".join(c if at in shown or not c.isalnum() else "_" for at, c in enumerate(word))


def _telling_letters(before: str, word: str, after: str, checker: Checker) -> set[int]:
    """The places of the first letter, and of the fewest others that leave no rival."""
    lower = word.lower()
    if len(lower) != len(word) or len(word) == 1:
        return {0}
    seen, listed = _alike(lower, lower[0], checker)
    shown = _parting(lower, seen + listed)
    # Most words are soon told from all others. Only the rest need the judge to thin their rivals.
    if len(shown) > max(_fewest_shown(word), len(_parting(lower, listed))):
        shown = _parting(lower, _rivals(before, word, after, seen, checker) + listed)
    # No dictionary has every word, so a long one shows a few letters even with no rival.
    for at in (len(word) - 1, len(word) // 2):
        if len(shown) < _fewest_shown(word):
            shown.add(at)
    return shown


def _fewest_shown(word: str) -> int:
    return len(word) // 3 + (len(word) > 3)


def _parting(word: str, rivals: list[str]) -> set[int]:
    shown, rivals = {0}, [rival for rival in rivals if rival != word]
    while rivals:
        best = min(range(len(word)), key=lambda at: sum(r[at] == word[at] for r in rivals))
        shown.add(best)
        rivals = [rival for rival in rivals if rival[best] == word[best]]
    return shown


def _anagram(before: str, word: str, after: str, checker: Checker) -> str:
    lower = word.lower()
    letters = sorted(lower)
    seen, listed = (
        [other for other in chain(*words) if sorted(other) == letters]
        for words in zip(*(_alike(lower, first, checker) for first in set(lower)), strict=True)
    )
    if not lower.isalpha() or listed or _rivals(before, word, after, seen, checker):
        return ""
    mixed = next((m for m in (letters, letters[::-1]) if "".join(m) != lower), None)
    return f"letters: {', '.join(mixed)}" if mixed else ""


def _alike(word: str, first: str, checker: Checker) -> tuple[list[str], list[str]]:
    """Words of its length with this first letter: the model's, and WordNet's of its class."""
    classes = LONGEST_ENDING.keys() & (checker.classes(word) or LONGEST_ENDING)
    listed = chain(*(listed_words(checker.thesaurus, first, len(word), upos) for upos in classes))
    own = {spelling.lower() for spelling in spellings(word)}
    return seen_words(checker.lexicon, first, len(word)), sorted(set(listed) - own)


def _rivals(before: str, word: str, after: str, alike: list[str], checker: Checker) -> list[str]:
    """The words that might fill a gap: all of the answer's class, and any other that fits."""
    own = {spelling.lower() for spelling in spellings(word)}
    classes = checker.classes(word)
    others = [other for other in alike if other not in own]
    known = (other for other in others if classes and checker.classes(other))
    foreign = [other for other in known if classes.isdisjoint(checker.classes(other))]
    if not foreign:
        return others
    right, *fits = checker.fits([before + filler + after for filler in (word, *foreign)])
    ruled_out = {
        other for other, fit in zip(foreign, fits, strict=True) if right - fit > RIVAL_MARGIN
    }
    return [other for other in others if other not in ruled_out]
