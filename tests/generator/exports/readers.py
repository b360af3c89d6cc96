"""Reads exports back, as the platforms do. Nothing here shares code with the exports.

GIFT, H5P, Anki and docx go through other people's parsers. Moodle's and Canvas's importers are
not packages, so their readers follow the importers' rules.
"""

import csv
import html
import io
import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import lxml.html
from lxml import etree
from tests.npm import run_script

HERE = Path(__file__).parent
OUR_TAGS = {"div", "p", "em", "b", "ol", "li"}


@dataclass
class Read:
    """One question, as a learner meets it. A gap is shown as ▢."""

    # "typed", "choice", "order" or "open".
    form: str
    text: str
    # Typed answers with full marks; the right option; or the words in their right order.
    right: list = field(default_factory=list)
    options: list = field(default_factory=list)
    feedback: str = ""
    ignores_case: bool = True


def shown(markup):
    """The text that a browser shows. Users' text must not have become an element."""
    root = lxml.html.fragment_fromstring(markup or "", create_parent="div")
    assert {element.tag for element in root.iter()} <= OUR_TAGS, markup
    for block in root.iter("p", "li", "div"):
        block.tail = " " + (block.tail or "")
    return " ".join(root.text_content().split())


def with_gap(markup):
    # Moodle puts its box at the first run of five underscores.
    return shown(re.sub("_{5,}", "▢", markup, count=1))


def moodle_literal(answer):
    assert not re.search(r"(?<!\\)\*", answer), f"{answer} has a wildcard"
    return answer.replace(r"\*", "*")


def moodle(content, folder=None):
    # Moodle's parser would drop the space in "&gt; &amp;".
    assert not re.search(rb"&\w+; +&", re.sub(rb"<!\[CDATA\[.*?]]>", b"", content))
    read = []
    for node in etree.fromstring(content).iterfind("question"):
        kind, stem = node.get("type"), node.findtext("questiontext/text")
        if kind == "category":
            continue
        assert {answer.get("fraction") for answer in node.iterfind("answer")} <= {"0", "100"}
        right = node.xpath("answer[@fraction='100']/text/text()")
        feedback = " ".join(map(shown, node.xpath("(generalfeedback|*/feedback)/text/text()")))
        if kind == "multichoice":
            options = [shown(text) for text in node.xpath("answer/text/text()")]
            question = Read("choice", with_gap(stem), [shown(text) for text in right], options)
        elif kind == "ddwtos":
            boxes = node.findall("dragbox")
            used = [boxes[int(number) - 1] for number in re.findall(r"\[\[(\d+)]]", stem)]
            assert all(used.count(box) == 1 or box.find("infinite") is not None for box in boxes)
            words = [shown(box.findtext("text")) for box in used]
            question = Read("order", shown(re.sub(r"\[\[\d+]]", "▢", stem)), words)
        elif kind == "shortanswer":
            question = Read("typed", with_gap(stem), [moodle_literal(text) for text in right])
            question.ignores_case = node.findtext("usecase") == "0"
        else:
            assert kind == "essay"
            question = Read("open", shown(stem))
        question.feedback = feedback
        read.append(question)
    return read


def gift(content, folder):
    (folder / "quiz.gift").write_bytes(content)
    read = []
    for node in run_script(HERE / "read_gift.cjs", "gift-pegjs", folder / "quiz.gift"):
        if node["type"] == "Category":
            continue
        assert node["stem"]["format"] == "html"
        form = {"MC": "choice", "Short": "typed", "Essay": "open"}[node["type"]]
        answers = node.get("choices", [])
        assert not any(answer["weight"] for answer in answers)
        decode = shown if form == "choice" else moodle_literal
        comments = [node["globalFeedback"], *(answer["feedback"] for answer in answers)]
        read.append(
            Read(
                form,
                with_gap(node["stem"]["text"]),
                [decode(answer["text"]["text"]) for answer in answers if answer["isCorrect"]],
                [shown(answer["text"]["text"]) for answer in answers if form == "choice"],
                " ".join(shown(comment["text"]) for comment in comments if comment),
            )
        )
    return read


def qti_documents(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        manifest = etree.fromstring(archive.read("imsmanifest.xml"))
        files = manifest.iterfind(".//{*}resource[@type='imsqti_xmlv1p2']/{*}file")
        return [etree.fromstring(archive.read(file.get("href"))) for file in files]


def qti(content, folder=None):
    return [_qti_item(item) for root in qti_documents(content) for item in root.iter("{*}item")]


def _qti_item(item):
    fields = {name.text: entry.text for name, entry in item.iter("{*}qtimetadatafield")}
    assert float(fields["points_possible"]) == 1
    stem = item.findtext("{*}presentation/{*}material/{*}mattext")
    labels = {
        (response.get("ident"), label.get("ident")): label.findtext(".//{*}mattext")
        for response in item.iter("{*}response_lid")
        for label in response.iter("{*}response_label")
    }
    marks = [
        (setvar.getparent().find(".//{*}varequal"), float(setvar.text))
        for setvar in item.iter("{*}setvar")
    ]
    chosen = [labels.get((test.get("respident"), test.text)) for test, _ in marks]
    comments = {
        node.get("ident"): "".join(node.itertext()) for node in item.iter("{*}itemfeedback")
    }
    feedback = " ".join(comments[n.get("linkrefid")] for n in item.iter("{*}displayfeedback"))
    if fields["question_type"] == "multiple_dropdowns_question":
        assert abs(sum(score for _, score in marks) - 100) < 0.1
        blanks = [test.get("respident").removeprefix("response_") for test, _ in marks]
        assert re.findall(r"\[(\w+)]", stem) == blanks
        return Read("order", shown(re.sub(r"\[\w+]", "▢", stem)), chosen, [], feedback)
    assert all(score == 100 for _, score in marks)
    if fields["question_type"] == "multiple_choice_question":
        return Read("choice", with_gap(stem), chosen, list(labels.values()), feedback)
    form = {"short_answer_question": "typed", "essay_question": "open"}[fields["question_type"]]
    return Read(form, with_gap(stem), [test.text for test, _ in marks], [], feedback)


def h5p(content, folder):
    (folder / "quiz.h5p").write_bytes(content)
    uploaded = run_script(HERE / "read_h5p.cjs", "@lumieducation/h5p-server", folder / "quiz.h5p")
    declared = {
        "{machineName} {majorVersion}.{minorVersion}".format(**library)
        for library in uploaded["metadata"]["preloadedDependencies"]
    }
    tasks = uploaded["parameters"]["questions"]
    assert {task["library"] for task in tasks} < declared
    return [_h5p_task(task["library"].split()[0], task["params"]) for task in tasks]


def _h5p_task(library, params):
    feedback = " ".join(shown(entry["feedback"]) for entry in params.get("overallFeedback", []))
    if library == "H5P.MultiChoice":
        answers = params["answers"]
        comments = [shown(answer["tipsAndFeedback"]["chosenFeedback"]) for answer in answers]
        return Read(
            "choice",
            with_gap(params["question"]),
            [shown(answer["text"]) for answer in answers if answer["correct"]],
            [shown(answer["text"]) for answer in answers],
            " ".join([feedback, *comments]),
        )
    if library == "H5P.DragText":
        words = [shown(word.split(":")[0]) for word in params["textField"].split("*")[1::2]]
        text = params["taskDescription"] + re.sub(r"\*.*?\*", "▢", params["textField"])
        return Read("order", shown(text), words, [], feedback)
    if library == "H5P.Blanks":
        assert params["behaviour"]["acceptSpellingErrors"] is False
        (line,) = params["questions"]
        before, blank, after = line.split("*")
        right = [html.unescape(answer) for answer in blank.split(":")[0].split("/")]
        text = f"{with_gap(params['text'])} {shown(f'{before}▢{after}')}"
        return Read("typed", text, right, [], feedback, not params["behaviour"]["caseSensitive"])
    assert library == "H5P.Essay"
    solution = params["solution"]
    feedback = shown(solution["introduction"] + solution["sample"])
    return Read("open", with_gap(params["taskDescription"]), feedback=feedback)


def import_deck(collection, content, folder):
    from anki.collection import ImportAnkiPackageRequest

    (folder / "deck.apkg").write_bytes(content)
    collection.import_anki_package(ImportAnkiPackageRequest(package_path=str(folder / "deck.apkg")))
    return [collection.get_card(card) for card in collection.find_cards("", order="c.due")]


def docx_html(content, folder):
    (folder / "sheet.docx").write_bytes(content)
    return run_script(HERE / "read_docx.cjs", "mammoth", folder / "sheet.docx")


def table(content):
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
