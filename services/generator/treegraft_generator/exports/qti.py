"""QTI 1.2, in the dialect that Canvas writes and so reads best."""

from collections.abc import Sequence
from typing import NamedTuple

from lxml import etree
from lxml.builder import ElementMaker

from treegraft_generator.exports import answers, markup
from treegraft_generator.exports.packages import zipped
from treegraft_generator.exports.quiz import Notes, Question, Quiz, Sheet

_QTI = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
_PACKAGE = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
Q = ElementMaker(namespace=_QTI, nsmap={None: _QTI})
P = ElementMaker(namespace=_PACKAGE, nsmap={None: _PACKAGE})

_RESPONSE = "response1"


class _Body(NamedTuple):
    type: str
    stem: str
    responses: list[etree._Element]
    conditions: list[etree._Element]
    feedback: Sequence[etree._Element] = ()


def write(quiz: Quiz, notes: Notes) -> bytes:
    files, resources = {}, []
    for sheet in quiz.sheets:
        path = f"{sheet.id}/{sheet.id}.xml"
        files[path] = _document(_assessment(sheet, notes))
        resources.append(P.resource(P.file(href=path), identifier=sheet.id, type="imsqti_xmlv1p2"))
    manifest = P.manifest(
        P.metadata(P.schema("IMS Content"), P.schemaversion("1.1.3")),
        P.organizations(),
        P.resources(*resources),
        identifier=f"{quiz.sheets[0].id}-manifest",
    )
    return zipped({"imsmanifest.xml": _document(manifest), **files})


def _document(root: etree._Element) -> bytes:
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _assessment(sheet: Sheet, notes: Notes) -> etree._Element:
    section = Q.section(*(_item(question, notes) for question in sheet.questions), ident="root")
    return Q.questestinterop(Q.assessment(section, ident=sheet.id, title=sheet.heading))


def _item(question: Question, notes: Notes) -> etree._Element:
    if question.options:
        body = _multiple_choice(question)
    elif order := answers.arrangement(question, notes):
        notes.add(question, "Canvas has no word-order question, so each word is a drop-down list.")
        body = _dropdowns(question, order)
    else:
        body = _written(question, notes)
    conditions, feedback = body.conditions, list(body.feedback)
    if question.explanation:
        conditions = [_show("general_fb", Q.other()), *conditions]
        feedback.append(_feedback("general_fb", question.explanation))
    fields = {"question_type": body.type, "points_possible": "1"}
    metadata = [Q.qtimetadatafield(Q.fieldlabel(k), Q.fieldentry(v)) for k, v in fields.items()]
    score = Q.decvar(maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    return Q.item(
        Q.itemmetadata(Q.qtimetadata(*metadata)),
        Q.presentation(_material(f"<div>{body.stem}</div>", "text/html"), *body.responses),
        Q.resprocessing(Q.outcomes(score), *conditions),
        *feedback,
        ident=question.id,
        title=question.name,
    )


def _multiple_choice(question: Question) -> _Body:
    options = {str(number): option for number, option in enumerate(question.options, 1)}
    labels = [Q.response_label(_material(o.text), ident=ident) for ident, o in options.items()]
    explained = {ident: option.feedback for ident, option in options.items() if option.feedback}
    right = next(ident for ident, option in options.items() if option.right)
    return _Body(
        "multiple_choice_question",
        markup.stem(question),
        [Q.response_lid(Q.render_choice(*labels), ident=_RESPONSE, rcardinality="Single")],
        [*(_show(f"{ident}_fb", _equals(ident)) for ident in explained), _full_marks(right)],
        [_feedback(f"{ident}_fb", text) for ident, text in explained.items()],
    )


def _dropdowns(question: Question, order: answers.Arrangement) -> _Body:
    words = list(dict.fromkeys(question.tiles))
    places, responses, conditions = [], [], []
    for place, tile in enumerate(order.tiles, 1):
        blank, response = f"word{place}", f"response_word{place}"
        idents = {word: str(place * len(words) + index) for index, word in enumerate(words)}
        labels = [Q.response_label(_material(word), ident=idents[word]) for word in words]
        share = Q.setvar(f"{100 / len(order.tiles):.2f}", varname="SCORE", action="Add")
        places.append(f"[{blank}]")
        responses.append(Q.response_lid(_material(blank), Q.render_choice(*labels), ident=response))
        right = Q.conditionvar(_equals(idents[tile], response))
        conditions.append(Q.respcondition(right, share, {"continue": "Yes"}))
    stem = markup.stem(question, " ".join(places) + markup.escape(order.ending))
    return _Body("multiple_dropdowns_question", stem, responses, conditions)


def _written(question: Question, notes: Notes) -> _Body:
    box = Q.render_fib(Q.response_label(ident="answer1", rshuffle="No"))
    responses = [Q.response_str(box, ident=_RESPONSE, rcardinality="Single")]
    if not question.answers:
        anything = Q.respcondition(Q.conditionvar(Q.other()), {"continue": "No"})
        return _Body("essay_question", markup.stem(question), responses, [anything])
    answers.note_typed(question, notes, checks_case=False)
    # A condition each: the standard reads several tests in one condition as "and".
    conditions = [_full_marks(spelling) for spelling in answers.spellings(question)]
    return _Body("short_answer_question", markup.stem(question), responses, conditions)


def _material(text: str, media_type: str = "text/plain") -> etree._Element:
    return Q.material(Q.mattext(text, texttype=media_type))


def _equals(value: str, response: str = _RESPONSE) -> etree._Element:
    return Q.varequal(value, respident=response)


def _full_marks(value: str) -> etree._Element:
    marks = Q.setvar("100", action="Set", varname="SCORE")
    return Q.respcondition(Q.conditionvar(_equals(value)), marks, {"continue": "No"})


def _show(feedback: str, test: etree._Element) -> etree._Element:
    shown = Q.displayfeedback(feedbacktype="Response", linkrefid=feedback)
    return Q.respcondition(Q.conditionvar(test), shown, {"continue": "Yes"})


def _feedback(ident: str, text: str) -> etree._Element:
    return Q.itemfeedback(Q.flow_mat(_material(text)), ident=ident)
