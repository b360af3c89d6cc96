"""A worksheet as every format sees it: questions that are typed, chosen, arranged or open."""

import hashlib
import re
from collections import defaultdict
from typing import NamedTuple

from treegraft.v1.exercises_pb2 import Item, Worksheet

BLANK = "_" * 12

_KIND_NAMES = {
    "cloze": "gap",
    "choice": "multiple choice",
    "order": "word order",
    "correct": "correct the sentence",
    "spot": "find the wrong sentence",
    "translate": "translation",
}
# XML cannot hold these, and a line break would end a GIFT question.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]+")


class Option(NamedTuple):
    text: str
    right: bool
    feedback: str


class Question(NamedTuple):
    # Stays the same when the item is edited, and differs between worksheets.
    id: str
    item_id: str
    # From 1, within its sheet.
    number: int
    # The number with its sheet's label, for notes.
    place: str
    kind: str
    instruction: str
    # The text on each side of the gap; or the whole text; or nothing.
    pieces: tuple[str, ...]
    hint: str
    options: tuple[Option, ...]
    tiles: tuple[str, ...]
    answers: tuple[str, ...]
    sentence: str
    feedback: str
    word: str
    pattern: str

    @property
    def has_gap(self) -> bool:
        return len(self.pieces) == 2

    @property
    def prompt(self) -> str:
        """What the learner reads under the instruction."""
        return " / ".join(self.tiles) or BLANK.join(self.pieces)

    @property
    def name(self) -> str:
        """For a question bank, which sorts by name and shows names to teachers only."""
        return " ".join(filter(None, [f"{self.number:03}", self.word, f"({self.kind_name})"]))

    @property
    def kind_name(self) -> str:
        return _KIND_NAMES[self.kind]

    @property
    def explanation(self) -> str:
        """What the learner reads after answering."""
        if self.kind == "translate" or self.sentence in self.feedback:
            return self.feedback
        return f"{self.sentence} {self.feedback}".strip()


class Sheet(NamedTuple):
    id: str
    title: str
    label: str
    questions: tuple[Question, ...]

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.label})" if self.label else self.title


class Quiz(NamedTuple):
    title: str
    sheets: tuple[Sheet, ...]
    # The worksheet's summary for the teacher.
    summary: tuple[str, ...]
    # Whether a printed copy ends with the answers.
    key: bool


class Notes:
    """What a format changed, with the questions that each change touched."""

    def __init__(self) -> None:
        self._places: dict[str, list[str]] = defaultdict(list)

    def add(self, question: Question, change: str) -> None:
        self._places[change].append(question.place)

    def sentences(self) -> tuple[str, ...]:
        return tuple(
            f"Question{'s' * (len(places) > 1)} {', '.join(places)}: {change}"
            for change, places in self._places.items()
        )


def quiz_of(worksheet: Worksheet, *, key: bool) -> Quiz:
    """The sheets that have items, with all text on one line and free of control characters."""
    title = _line(worksheet.title) or "English practice"
    origin = f"{worksheet.name}\n{worksheet.create_time.ToNanoseconds()}"
    sheets = []
    for sheet in worksheet.sheets:
        label = _line(sheet.label)
        questions = tuple(
            _question(item, origin, label, number) for number, item in enumerate(sheet.items, 1)
        )
        if questions:
            sheets.append(Sheet(_id(origin, "sheet", label), title, label, questions))
    return Quiz(title, tuple(sheets), tuple(map(_line, worksheet.notes)), key)


def _question(item: Item, origin: str, label: str, number: int) -> Question:
    pieces = [item.text] if item.text else []
    if item.kind in ("cloze", "choice"):
        pieces = [item.text[: item.gap.start], item.text[item.gap.end :]]
    return Question(
        id=_id(origin, "item", item.id),
        item_id=item.id,
        number=number,
        place=f"{label} {number}".strip(),
        kind=item.kind,
        instruction=_line(item.instruction),
        pieces=tuple(_UNPRINTABLE.sub(" ", piece) for piece in pieces),
        hint=_line(item.hint),
        options=tuple(
            # Platforms show the item's own feedback whatever was chosen, so it is not repeated.
            Option(_line(c.text), c.answer, _line(c.feedback.removesuffix(item.feedback)))
            for c in item.choices
        ),
        tiles=tuple(map(_line, item.tiles)),
        answers=tuple(map(_line, item.answers)),
        sentence=_line(item.sentence),
        feedback=_line(item.feedback),
        word=_line(item.word),
        pattern=_line(item.pattern),
    )


def _id(*parts: str) -> str:
    # An XML identifier starts with a letter.
    return "t" + hashlib.sha256("\n".join(parts).encode()).hexdigest()[:20]


def _line(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text).strip()
