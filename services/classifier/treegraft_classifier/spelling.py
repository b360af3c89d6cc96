"""What an English word list says of a word: how common it is, or how it is misspelt."""

import math
from functools import cache, lru_cache
from string import ascii_lowercase

from spellchecker import SpellChecker

# Longer strings are run-together words or addresses, and have many candidates to try.
_LONGEST_CORRECTED = 20


@cache
def _frequencies() -> dict[str, int]:
    return dict(SpellChecker(language="en").word_frequency.dictionary)


def is_english(word: str) -> bool:
    return word.lower() in _frequencies()


def frequency_band(word: str) -> int:
    """The order of magnitude of a word's count, or 0 if it is not listed."""
    return int(math.log10(_frequencies().get(word.lower(), 1)))


@lru_cache(maxsize=50_000)
def misspelling(word: str) -> tuple[str, ...]:
    """How a word departs from the commonest listed word one edit away, at several grains.

    >>> misspelling("diferent")
    ('diferent', 'f>', 'ff>f', 'fe>e', 'missing letter')
    >>> misspelling("different")
    ()
    """
    if len(word) < 3 or not word.isalpha() or is_english(word):
        return ()
    word = word.lower()
    right = _correction(word) if len(word) <= _LONGEST_CORRECTED else None
    if right is None:
        return (word, "no near word")
    before = _shared_start(word, right)
    after = _shared_start(word[before:][::-1], right[before:][::-1])
    meant, typed = right[before : len(right) - after], word[before : len(word) - after]
    left, following = f"^{word}"[before], f"{word}$"[len(word) - after]
    return (
        word,
        f"{meant}>{typed}",
        f"{left}{meant}>{left}{typed}",
        f"{meant}{following}>{typed}{following}",
        "missing letter" if not typed else "extra letter" if not meant else "wrong letter",
    )


def _shared_start(a: str, b: str) -> int:
    shorter = min(len(a), len(b))
    return next((i for i in range(shorter) if a[i] != b[i]), shorter)


def _correction(word: str) -> str | None:
    # The library's own search tries every accented letter of its list, at ten times the cost.
    edits = set()
    for cut in range(len(word) + 1):
        head, tail = word[:cut], word[cut:]
        edits |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        edits.update(
            head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:])
        )
    frequencies = _frequencies()
    return max(sorted(edits & frequencies.keys()), key=frequencies.__getitem__, default=None)
