"""An H5P Question Set, as content without its libraries."""

import json
import re
import uuid
from typing import Any

from treegraft_generator.exports import answers, markup
from treegraft_generator.exports.packages import zipped
from treegraft_generator.exports.quiz import Notes, Question, Quiz

# The site must have these versions. They are the set that Question Set has taken since 2022.
_VERSIONS = {
    "H5P.QuestionSet": (1, 20),
    "H5P.MultiChoice": (1, 16),
    "H5P.Blanks": (1, 14),
    "H5P.DragText": (1, 10),
    "H5P.Essay": (1, 5),
}
# H5P's own syntax within a blank and within a tile. It has no escapes.
_BLANK_SYNTAX = re.compile(r"[*/:]")
_TILE_SYNTAX = re.compile(r"[*:\\]")
_BUTTONS = {"enableRetry": True, "enableSolutionsButton": True, "enableCheckButton": True}

Json = dict[str, Any]


def write(quiz: Quiz, notes: Notes) -> bytes:
    (sheet,) = quiz.sheets
    tasks = [_task(question, notes) for question in sheet.questions]
    used = {"H5P.QuestionSet", *(library for library, _ in tasks)}
    package = {
        "title": markup.escape(sheet.heading)[:255],
        "language": "en",
        "mainLibrary": "H5P.QuestionSet",
        "embedTypes": ["iframe"],
        "license": "U",
        "preloadedDependencies": [
            {"machineName": library, "majorVersion": major, "minorVersion": minor}
            for library, (major, minor) in _VERSIONS.items()
            if library in used
        ],
    }
    content = {
        "introPage": {"showIntroPage": False},
        "progressType": "textual",
        "passPercentage": 50,
        "questions": [
            {
                "library": "{} {}.{}".format(library, *_VERSIONS[library]),
                "params": params,
                "subContentId": str(uuid.uuid5(uuid.NAMESPACE_OID, question.id)),
                "metadata": {"title": f"Question {question.number}", "license": "U"},
            }
            for question, (library, params) in zip(sheet.questions, tasks, strict=True)
        ],
        "override": {"checkButton": True},
    }
    files = {"h5p.json": package, "content/content.json": content}
    return zipped({name: json.dumps(value).encode() for name, value in files.items()})


def _task(question: Question, notes: Notes) -> tuple[str, Json]:
    """The library that plays a question, and its parameters."""
    if question.options:
        return "H5P.MultiChoice", _multiple_choice(question)
    if order := answers.arrangement(question, notes):
        if not _TILE_SYNTAX.search("".join(order.tiles) + order.ending):
            return "H5P.DragText", _drag_text(question, order)
        notes.add(question, "H5P cannot drag a word with * : or \\, so the learner types.")
    if not question.answers:
        notes.add(question, "H5P cannot mark a free translation, so any answer earns its point.")
    elif any(map(_BLANK_SYNTAX.search, question.answers)):
        notes.add(question, "H5P cannot mark an answer with * / or :, so any earns its point.")
    else:
        answers.note_typed(question, notes, checks_case=True)
        return "H5P.Blanks", _blanks(question)
    return "H5P.Essay", _essay(question)


def _multiple_choice(question: Question) -> Json:
    options = [
        {
            "text": f"<div>{markup.escape(option.text)}</div>",
            "correct": option.right,
            "tipsAndFeedback": {"chosenFeedback": markup.escape(option.feedback)},
        }
        for option in question.options
    ]
    return {
        "question": markup.stem(question),
        "answers": options,
        "overallFeedback": _feedback(question),
        "behaviour": {**_BUTTONS, "type": "single", "singlePoint": True, "randomAnswers": True},
    }


def _drag_text(question: Question, order: answers.Arrangement) -> Json:
    tiles = " ".join(f"*{markup.escape(tile)}*" for tile in order.tiles)
    return {
        "taskDescription": markup.stem(question, ""),
        "textField": tiles + markup.escape(order.ending),
        "overallFeedback": _feedback(question),
        "behaviour": _BUTTONS,
    }


def _blanks(question: Question) -> Json:
    blank = f"*{'/'.join(map(markup.escape, answers.spellings(question)))}*"
    # An asterisk in the sentence would open a blank, so such a sentence stands above its box.
    inline = question.has_gap and "*" not in question.prompt + question.hint
    return {
        "text": markup.paragraph(question.instruction) if inline else markup.stem(question),
        "questions": [f"<p>{markup.line(question, blank) if inline else blank}</p>"],
        "overallFeedback": _feedback(question),
        "behaviour": {
            **_BUTTONS,
            "caseSensitive": answers.case_matters(question),
            "separateLines": not inline,
            # Forgiving a slip would take "walk" for "walks".
            "acceptSpellingErrors": False,
        },
    }


def _essay(question: Question) -> Json:
    solution = {
        "introduction": markup.paragraph(question.feedback),
        "sample": "".join(map(markup.paragraph, answers.distinct_answers(question))),
    }
    # An essay must have a keyword. This one matches anything.
    anything = {"keyword": "*", "options": {"points": 0, "occurrences": 1}}
    return {
        "taskDescription": markup.stem(question),
        "solution": solution,
        "keywords": [anything],
        "behaviour": {"inputFieldSize": "3", "ignoreScoring": True, "pointsHost": 1},
    }


def _feedback(question: Question) -> list[Json]:
    return [{"from": 0, "to": 100, "feedback": markup.escape(question.explanation)}]
