"""The layout that the printed formats share."""

from itertools import count
from string import ascii_lowercase
from typing import NamedTuple

from treegraft_generator.exports import answers
from treegraft_generator.exports.quiz import Question, Sheet


class Entry(NamedTuple):
    number: int
    question: Question

    @property
    def options(self) -> list[str]:
        lettered = zip(ascii_lowercase, self.question.options, strict=False)
        return [f"{letter}) {option.text}" for letter, option in lettered]

    @property
    def needs_line(self) -> bool:
        """Whether the learner writes a whole sentence."""
        return not (self.question.has_gap or self.question.options)

    @property
    def answer(self) -> str:
        for printed, option in zip(self.options, self.question.options, strict=True):
            if option.right:
                return printed
        return self.question.answers[0] if self.question.answers else "Answers will vary."

    @property
    def remarks(self) -> str:
        """What follows the answer in the key."""
        question = self.question
        others = [] if question.options else answers.distinct_answers(question)[1:]
        also = f"Also right: {' / '.join(others)}" if others else ""
        # Feedback that quotes the right sentence adds nothing to an answer that gives it.
        why = "" if f'"{question.sentence}"' in question.feedback else question.feedback
        if question.kind == "spot":
            why = question.explanation
        return " — ".join(filter(None, [also, why]))


class Part(NamedTuple):
    instruction: str
    entries: list[Entry]


def parts(sheet: Sheet) -> list[Part]:
    """The questions under their instructions, each printed once, and numbered straight through."""
    groups: dict[str, list[Question]] = {}
    for question in sheet.questions:
        groups.setdefault(question.instruction, []).append(question)
    numbers = count(1)
    return [
        Part(instruction, [Entry(next(numbers), question) for question in questions])
        for instruction, questions in groups.items()
    ]
