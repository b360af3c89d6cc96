"""Marking an answer from the item alone."""

import re
import unicodedata
from collections.abc import Callable

from treegraft.v1 import exercises_pb2 as pb
from treegraft_generator.exercises.kinds import check_kind
from treegraft_shared.errors import InvalidArgument

MAX_ANSWER_CHARACTERS = 2000

_QUOTES = str.maketrans("‘’‛ʼ`´′“”„", "'''''''\"\"\"")


def mark(item: pb.Item, answer: str) -> pb.Mark:
    """Capitals, spacing and punctuation do not count, unless they are the item's mistake."""
    kind = check_kind(item.kind)
    if len(answer) > MAX_ANSWER_CHARACTERS:
        raise InvalidArgument(
            f"The answer is longer than {MAX_ANSWER_CHARACTERS:,} characters.", "ANSWER_TOO_LONG"
        )
    if not item.answers and kind != "translate":
        raise InvalidArgument(
            "The item has no answers. Send it whole, as the worksheet gave it.", "BAD_ITEM"
        )
    wrong = [item.text] if kind == "correct" else [c.text for c in item.choices if not c.answer]
    same = comparison(list(item.answers), wrong)
    given = same(answer)
    correct = bool(given) and given in map(same, item.answers)
    chosen = next((choice for choice in item.choices if same(choice.text) == given), None)
    if item.choices and chosen is None and not correct:
        raise InvalidArgument(
            f'"{answer[:80]}" is not one of the item\'s choices. Send the text of one.',
            "NOT_A_CHOICE",
        )
    needs_teacher = kind == "translate" and bool(given) and not correct
    return pb.Mark(
        correct=correct,
        needs_teacher=needs_teacher,
        feedback="" if needs_teacher else (chosen and chosen.feedback) or item.feedback,
        expected=item.answers[0] if item.answers else "",
    )


def comparison(right: list[str], wrong: list[str]) -> Callable[[str], str]:
    """The most forgiving comparison that still tells the right texts from the wrong ones."""
    for same in (words_only, _with_punctuation):
        if set(map(same, right)).isdisjoint(map(same, wrong)):
            return same
    return _as_written


def words_only(text: str) -> str:
    """A text without its case and punctuation. An apostrophe inside a word is spelling.

    >>> words_only(" Well, I’ll  go! ")
    "well i'll go"
    """
    return " ".join(re.findall(r"\w+(?:'\w+)*(?:(?<=s)')?", _as_written(text).casefold()))


def _with_punctuation(text: str) -> str:
    return _as_written(text).casefold().rstrip(".!? ")


def _as_written(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text.translate(_QUOTES))
    visible = "".join(c for c in plain if unicodedata.category(c) != "Cf")
    return " ".join(re.findall(r"[\w']+|\S", visible))
