"""CEFR levels, and the graded word list that gives them."""

from typing import NamedTuple

from treegraft_generator.wordclasses import read_classes
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.tables import read_table

LEVELS = ("A1", "A2", "B1", "B2")
UNGRADED = len(LEVELS)


class GradedWord(NamedTuple):
    headword: str
    word_class: str
    level: int  # an index into LEVELS


def level_number(level: str) -> int:
    if level.strip().upper() not in LEVELS:
        raise InvalidArgument(
            f'"{level}" is not a level. Choose one of {", ".join(LEVELS)}.', reason="UNKNOWN_LEVEL"
        )
    return LEVELS.index(level.strip().upper())


def read_levels(data: bytes, name: str = "The graded word list") -> list[GradedWord]:
    """The rows up to B2 of a table with the CEFR-J Wordlist's columns: headword, pos, CEFR."""
    table = read_table(data, name, ["headword"])
    columns = [table.column(column) for column in ("headword", "pos", "CEFR")]
    graded = []
    for line, headwords, label, level in zip(table.lines, *columns, strict=True):
        band = level[:2].upper()
        if band in ("C1", "C2"):
            continue
        if band not in LEVELS or not read_classes(label):
            raise InvalidArgument(
                f'{name}, line {line}: "{label}" and "{level}" should be a part of speech and a'
                " level, such as noun and A1.",
                reason="BAD_GRADED_WORD",
            )
        graded += [
            GradedWord(headword.strip(), word_class, LEVELS.index(band))
            for headword in headwords.split("/")
            if headword.strip()
            for word_class in read_classes(label)
        ]
    if not graded:
        raise InvalidArgument(f"{name} has no headword of A1 to B2.", reason="EMPTY_WORD_LIST")
    return graded
