"""When the classifier gives no answer, and why."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from treegraft_classifier.counts import Counts, columns_of
from treegraft_classifier.essays import Essays
from treegraft_classifier.finders import WordFinder
from treegraft_classifier.hashing import Hashes
from treegraft_classifier.scorers import Reading
from treegraft_classifier.spelling import frequency_band
from treegraft_classifier.weighting import groups_with
from treegraft_shared.kernels import BoolArray, FloatArray, IntArray

_LETTERS_TO_TELL_LANGUAGE = 30
# A text is English if enough of its letters are in common words or, as when the rest is misspelt,
# enough of its words are very common. The word list's rare words include many foreign ones.
_COMMON_BAND, _MIN_COMMON_LETTERS = 3, 0.55
_VERY_COMMON_BAND, _MIN_VERY_COMMON_WORDS = 5, 0.33
# A text is unfamiliar if it is well below the least familiar fiftieth of the training texts.
_LEAST_FAMILIAR = 0.02
_WELL_BELOW = 0.85


class Reason(IntEnum):
    ANSWERED = 0
    NOT_ENGLISH = 1
    TOO_SHORT = 2
    UNFAMILIAR = 3
    UNCERTAIN = 4

    @property
    def label(self) -> str:
        return self.name if self else ""


class Familiarity(NamedTuple):
    """The features that two or more training authors used, and the share that a text needs."""

    finder: WordFinder
    keys: Hashes
    least: float

    def rejects(self, reading: Reading) -> BoolArray:
        cells = reading.cells(self.finder, "text")
        known = (columns_of(cells.keys, self.keys) >= 0).repeat(cells.spreads)
        totals = np.bincount(cells.rows, minlength=cells.height)
        return np.bincount(cells.rows, known, cells.height) < self.least * totals


def fit_familiarity(
    finder: WordFinder, keys: Hashes, counts: Counts, authors: IntArray, judged: BoolArray
) -> tuple[Familiarity, BoolArray]:
    """Also gives the training texts that would be unfamiliar without their own author."""
    frequency = groups_with(counts.matrix, authors)
    known = (counts.matrix > 0) @ (frequency > 2).astype(np.float32)
    shares = known / np.maximum(counts.distinct, 1)
    least = _WELL_BELOW * float(np.quantile(shares[judged], _LEAST_FAMILIAR)) if judged.any() else 0
    return Familiarity(finder, keys[frequency > 1], least), shares < least


def _letters(form: str) -> int:
    return sum(map(str.isalpha, form))


def _common_letters(form: str) -> int:
    return _letters(form) if frequency_band(form) >= _COMMON_BAND else 0


def _is_very_common(form: str) -> bool:
    return frequency_band(form) >= _VERY_COMMON_BAND


def unscorable(essays: Essays, min_words: int) -> IntArray:
    """Each text's reason for having no scores at all, or ANSWERED."""
    letters = essays.total(_letters)
    is_foreign = essays.total(_common_letters) < _MIN_COMMON_LETTERS * letters
    is_foreign &= essays.total(_is_very_common) < _MIN_VERY_COMMON_WORDS * essays.lengths
    return np.select(
        [is_foreign & (letters >= _LETTERS_TO_TELL_LANGUAGE), essays.lengths < max(min_words, 1)],
        [Reason.NOT_ENGLISH, Reason.TOO_SHORT],
    )


def reasons(
    unscored: IntArray, unfamiliar: BoolArray, probabilities: FloatArray, min_probability: float
) -> IntArray:
    return np.select(
        [unscored > 0, unfamiliar, probabilities.max(axis=1) < min_probability],
        [unscored, Reason.UNFAMILIAR, Reason.UNCERTAIN],
    )
