"""An Anki deck, with a card for each question."""

import itertools
import sqlite3
import time
import zlib
from contextlib import closing

import genanki

from treegraft_generator.exports import answers, markup
from treegraft_generator.exports.packages import zipped
from treegraft_generator.exports.quiz import Notes, Question, Quiz, Sheet

_STYLE = """
.card { font: 22px/1.5 system-ui, sans-serif; max-width: 34em; margin: 1em auto; padding: 0 1em; }
.card p:first-child, .why { font-size: 0.8em; }
.card li { list-style: lower-alpha; }
"""
_NOTE_TYPE = genanki.Model(
    # Fixed, so that every import shares one note type.
    1_734_902_118,
    "Treegraft exercise",
    fields=[{"name": name} for name in ("Question", "Answer", "Explanation", "Typed")],
    templates=[
        {
            "name": "Exercise",
            "qfmt": "{{Question}}{{#Typed}}{{type:Typed}}{{/Typed}}",
            "afmt": '{{FrontSide}}<hr id="answer">{{Answer}}<div class="why">{{Explanation}}</div>',
        }
    ],
    css=_STYLE,
)


def write(quiz: Quiz, notes: Notes) -> bytes:
    package = genanki.Package([_deck(sheet, notes) for sheet in quiz.sheets])
    # Anki updates a note that it already has only from a newer one.
    now = time.time()
    # Package.write_to_file would leave its database behind in the temporary folder.
    with closing(sqlite3.connect(":memory:")) as database:
        package.write_to_db(database.cursor(), now, itertools.count(int(now * 1000)))
        database.commit()
        return zipped({"collection.anki2": database.serialize(), "media": b"{}"})


def _deck(sheet: Sheet, notes: Notes) -> genanki.Deck:
    # Two colons in a row make a subdeck.
    names = [name.replace("::", ": :") for name in (sheet.title, sheet.label) if name]
    deck = genanki.Deck((1 << 32) + zlib.crc32(sheet.id.encode()), "::".join(names))
    for question in sheet.questions:
        deck.add_note(_note(question, notes))
    return deck


def _note(question: Question, notes: Notes) -> genanki.Note:
    front = markup.stem(question)
    back = "".join(f"<p><b>{markup.escape(a)}</b></p>" for a in answers.distinct_answers(question))
    typed = ""
    if question.options:
        options = "".join(f"<li>{markup.escape(option.text)}</li>" for option in question.options)
        front += f"<ol>{options}</ol>"
        notes.add(question, "Anki does not mark a choice. The learner turns the card to check.")
    elif question.answers:
        typed = markup.escape(question.answers[0])
        if question.tiles:
            notes.add(question, "Anki has no word-order card, so the learner types the sentence.")
    else:
        notes.add(question, "there is no translation to put on the back of the card.")
        back = markup.paragraph("Ask your teacher to check your translation.")
    tags = ["treegraft", question.kind, question.word, question.pattern]
    return genanki.Note(
        _NOTE_TYPE,
        [front, back, markup.paragraph(question.explanation), typed],
        tags=["_".join(tag.split()) for tag in tags if tag],
        # By default it is a hash of the fields, and an edited item would import twice.
        guid=question.id,
        due=question.number,
    )
