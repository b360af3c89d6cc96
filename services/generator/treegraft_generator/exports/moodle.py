"""Moodle XML, with only the question types that every Moodle since 3.0 has."""

from collections.abc import Iterator

from lxml import etree
from lxml.builder import E

from treegraft_generator.exports import answers, markup
from treegraft_generator.exports.quiz import Notes, Question, Quiz, Sheet


def write(quiz: Quiz, notes: Notes) -> bytes:
    root = E.quiz()
    for sheet in quiz.sheets:
        root.append(E.question(E.category(_text(category(sheet))), type="category"))
        root.extend(_question(question, notes) for question in sheet.questions)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def category(sheet: Sheet) -> str:
    """A sheet's path in the question bank. A slash within a name is doubled."""
    names = [markup.escape(name).replace("/", "//") for name in (sheet.title, sheet.label) if name]
    # A space keeps a slash at the edge of a name apart from the one between names.
    return "/".join(["top", *(f" {name} " if name != name.strip("/") else name for name in names)])


def short_answers(question: Question) -> list[str]:
    """The accepted spellings, in which a bare asterisk would match anything."""
    return [spelling.replace("*", r"\*") for spelling in answers.spellings(question)]


def _question(question: Question, notes: Notes) -> etree._Element:
    stem = markup.stem(question)
    if question.options:
        kind, parts = "multichoice", _multiple_choice(question)
    elif order := answers.arrangement(question, notes):
        words = list(dict.fromkeys(question.tiles))
        places = " ".join(f"[[{words.index(tile) + 1}]]" for tile in order.tiles)
        stem = markup.stem(question, places + markup.escape(order.ending))
        kind, parts = "ddwtos", _drag_boxes(question, words)
    elif question.answers:
        answers.note_typed(question, notes, checks_case=True)
        kind, parts = "shortanswer", _short_answer(question)
    else:
        kind, parts = "essay", iter([E.responseformat("plain"), E.responsefieldlines("3")])
    tags = [tag for tag in (question.word, question.kind_name, question.pattern) if tag]
    return E.question(
        E.name(_text(markup.escape(question.name))),
        _html("questiontext", stem),
        _html("generalfeedback", markup.paragraph(question.explanation)),
        E.defaultgrade("1"),
        E.idnumber(question.id),
        *parts,
        E.tags(*(E.tag(_text(tag)) for tag in tags)),
        type=kind,
    )


def _multiple_choice(question: Question) -> Iterator[etree._Element]:
    yield from (E.single("true"), E.shuffleanswers("true"), E.answernumbering("abc"))
    for option in question.options:
        answer = _html("answer", markup.escape(option.text))
        answer.set("fraction", "100" if option.right else "0")
        answer.append(_html("feedback", markup.paragraph(option.feedback)))
        yield answer


def _drag_boxes(question: Question, words: list[str]) -> Iterator[etree._Element]:
    yield E.shuffleanswers("1")
    for word in words:
        # Moodle marks by box, so a word that comes twice is one box that can be used again.
        again = [E.infinite()] if question.tiles.count(word) > 1 else []
        yield E.dragbox(_text(markup.escape(word)), E.group("1"), *again)


def _short_answer(question: Question) -> Iterator[etree._Element]:
    yield E.usecase("1" if answers.case_matters(question) else "0")
    for spelling in short_answers(question):
        yield E.answer(_text(spelling), fraction="100", format="plain_text")


def _html(tag: str, content: str) -> etree._Element:
    return E(tag, _text(content), format="html")


def _text(content: str) -> etree._Element:
    # Outside CDATA, Moodle's parser drops a space that stands between two entities.
    element = E.text()
    element.text = etree.CDATA(content)
    return element
