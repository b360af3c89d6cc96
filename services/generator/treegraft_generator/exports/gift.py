"""GIFT, Moodle's plain-text format."""

import re

from treegraft_generator.exports import answers, markup, moodle
from treegraft_generator.exports.quiz import Notes, Question, Quiz

_SPECIAL = re.compile(r"[\\:#={}~]")
# An arrow makes a matching question, and the importer holds escapes as "&&058;" while it parses.
_UNESCAPABLE = re.compile(r"->|&&\d")


def write(quiz: Quiz, notes: Notes) -> bytes:
    blocks = []
    for sheet in quiz.sheets:
        blocks.append(f"$CATEGORY: {moodle.category(sheet)}")
        blocks += [_question(question, notes) for question in sheet.questions]
    return "\n\n".join(blocks).encode() + b"\n"


def _question(question: Question, notes: Notes) -> str:
    lines = _options(question) if question.options else _typed(question, notes)
    if question.explanation:
        lines.append("####" + _escape(markup.paragraph(question.explanation)))
    name, stem = _escape(markup.escape(question.name)), _escape(markup.stem(question))
    body = "".join(f"\n\t{line}" for line in lines)
    return f"// [id:{question.id}]\n::{name}::[html]{stem}{{{body}\n}}"


def _options(question: Question) -> list[str]:
    return [
        f"{'=' if option.right else '~'}[html]{_escape(markup.escape(option.text))}"
        + (f"#{_escape(markup.paragraph(option.feedback))}" if option.feedback else "")
        for option in question.options
    ]


def _typed(question: Question, notes: Notes) -> list[str]:
    spellings = moodle.short_answers(question)
    if any(map(_UNESCAPABLE.search, spellings)):
        notes.add(question, 'GIFT cannot hold "->" or "&&" in an answer, so the teacher marks it.')
        return []
    if question.tiles:
        notes.add(question, "GIFT has no word-order question, so the learner types the sentence.")
    if spellings:
        answers.note_typed(question, notes, checks_case=False)
    # Naming a format first keeps an answer's own "%" or "[" from being read as a weight or format.
    return [f"={'[plain]' * (text[0] in '%[')}{_escape(text)}" for text in spellings]


def _escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)
