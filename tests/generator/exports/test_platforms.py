"""Moodle XML, GIFT, QTI and H5P give back the questions and answers that went in."""

import io
import random
import zipfile

import pytest
from lxml import etree
from tests.generator.exports import readers
from tests.generator.exports.samples import (
    NASTY,
    choices,
    gapped,
    nasty_items,
    plain_items,
    whole,
    worksheet,
)

from treegraft_generator.exports import export

PLATFORMS = ["moodle", "gift", "qti", "h5p"]


def round_trip(items, format, folder, **fields):
    made = export(worksheet(items, **fields), format)
    return getattr(readers, format)(made.content, folder), made.notes


def assert_same(item, read, *, noted):
    """A question may change its form only with a note, and keeps its text either way."""
    assert read.text.startswith(item.instruction)
    assert item.hint in read.text
    assert item.feedback in read.feedback
    if item.HasField("gap"):
        assert f"{item.text[: item.gap.start]}▢{item.text[item.gap.end :]}" in read.text
    else:
        assert item.text in read.text
    own_form = "choice" if item.choices else "order" if item.tiles else "typed"
    assert noted or read.form == (own_form if item.answers else "open")
    if read.form == "choice":
        assert read.options == [choice.text for choice in item.choices]
        assert read.right == list(item.answers)
        for choice in item.choices:
            assert choice.feedback.removesuffix(item.feedback).strip() in read.feedback
    elif read.form == "order":
        tiles = sorted(letters(word).lower() for word in " ".join(item.tiles).split())
        orders = [a for a in item.answers if sorted(map(letters, a.lower().split())) == tiles]
        assert orders == [item.sentence]
        assert sorted(read.right) == sorted(item.tiles)
        ending = read.text.rpartition("▢")[2][:1]
        assert (" ".join(read.right) + ending).lower() == item.sentence.lower()
    elif read.form == "typed":
        assert read.right[: len(item.answers)] == list(item.answers)
        assert {letters(answer) for answer in read.right} == set(map(letters, item.answers))
        assert " / ".join(item.tiles) in read.text
    else:
        assert all(answer in read.feedback for answer in item.answers)


def letters(text):
    return "".join(filter(str.isalnum, text))


def noted_numbers(notes):
    places = (note.partition(": ")[0].partition(" ")[2] for note in notes)
    return {int(number) for listed in places for number in listed.split(", ")}


def random_items(count):
    """Items whose every text is a jumble of the characters that the formats treat specially."""
    chance = random.Random(8)
    bits = [*"\\:#={}~*/%[]<>&_-'\";n", "->", "&lt;", "####", "::", "[[1]]", "é", "傘"]

    def text():
        return "".join(chance.choices(bits, k=chance.randint(1, 6)))

    for _ in range(count):
        word, tiles = text(), [f"{letter}{text()}x" for letter in "abc"]
        yield gapped("cloze", f"{text()} |{word}| {text()}", hint=text(), feedback=text())
        yield gapped("choice", f"{text()} |{word}|.", choices=choices(word, word, f"{text()}z"))
        yield whole("order", " ".join(tiles) + ".", tiles=tiles[::-1])


@pytest.mark.parametrize("format", PLATFORMS)
def test_every_question_and_answer_comes_back(format, tmp_path):
    items = [*plain_items(), *nasty_items(), *random_items(100)]
    read, notes = round_trip(items, format, tmp_path, title=NASTY)
    noted = noted_numbers(notes)
    for number, (item, question) in enumerate(zip(items, read, strict=True), 1):
        assert_same(item, question, noted=number in noted)


@pytest.mark.parametrize(
    ("format", "forms", "noted"),
    [
        ("moodle", "typed typed choice order typed typed choice open typed", {5, 9}),
        ("gift", "typed typed choice typed typed typed choice open typed", {4, 5, 9}),
        ("qti", "typed typed choice order typed typed choice open typed", {4, 5, 9}),
        ("h5p", "typed typed choice order typed typed choice open typed", {5, 8, 9}),
    ],
)
def test_ordinary_items_are_marked_by_the_platform(format, forms, noted, tmp_path):
    read, notes = round_trip(plain_items(), format, tmp_path)
    assert [question.form for question in read] == forms.split()
    assert noted_numbers(notes) == noted
    assert set(read[1].right) == {"I'll", "I’ll", "I will"}
    assert {"Today we swim.", "We swim today"} <= set(read[4].right)
    assert {"Yes, it’s cold.", "Yes it's cold", "Yes, it is cold"} <= set(read[5].right)
    assert all(question.ignores_case for question in read)


@pytest.mark.parametrize("format", PLATFORMS)
def test_the_mistake_itself_is_never_accepted_unannounced(format, tmp_path):
    items = [
        whole("correct", "Let's eat, Anna.", text="Let's eat Anna."),
        whole("correct", "I speak English.", text="I speak english."),
    ]
    (comma, capital), notes = round_trip(items, format, tmp_path)
    assert set(comma.right) == {f"Let{mark}s eat, Anna{end}" for mark in "'’" for end in (".", "")}
    assert capital.ignores_case == (format in ("gift", "qti"))
    assert noted_numbers(notes) == ({2} if capital.ignores_case else set())


def test_moodle_has_a_category_for_each_sheet_and_no_repeated_id():
    sheets = worksheet(plain_items(), plain_items(), title="Yes/no <b>/")
    root = etree.fromstring(export(sheets, "moodle").content)
    paths = [f"top/ Yes//no &lt;b&gt;// /{label}" for label in "AB"]
    assert root.xpath("question/category/text/text()") == paths
    assert len(set(root.xpath("question/idnumber/text()"))) == 18
    assert set(root.xpath("question[@type='multichoice']/shuffleanswers/text()")) == {"true"}


def test_canvas_has_a_quiz_for_each_sheet_and_overwrites_no_other_worksheet():
    def idents(name):
        made = export(worksheet(plain_items(), plain_items(), name=name), "qti")
        roots = readers.qti_documents(made.content)
        assert [root[0].get("title") for root in roots] == ["Unit 5 (A)", "Unit 5 (B)"]
        return {n.get("ident") for root in roots for n in root.iter("{*}item", "{*}assessment")}

    assert len(idents("one") | idents("another")) == 2 * (2 + 18)


def test_h5p_has_a_package_for_each_sheet(tmp_path):
    made = export(worksheet(plain_items()[:2], plain_items()[:3]), "h5p")
    assert made.filename == "unit-5.zip"
    assert "Unzip" in made.notes[0]
    with zipfile.ZipFile(io.BytesIO(made.content)) as archive:
        sizes = {
            name: len(readers.h5p(archive.read(name), tmp_path)) for name in archive.namelist()
        }
    assert sizes == {"1-a.h5p": 2, "2-b.h5p": 3}


def test_the_h5p_checker_refuses_a_broken_package(tmp_path):
    broken = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(export(worksheet(plain_items()), "h5p").content)) as archive,
        zipfile.ZipFile(broken, "w") as copy,
    ):
        for name in archive.namelist():
            copy.writestr(name, archive.read(name).replace(b"mainLibrary", b"library"))
    with pytest.raises(AssertionError, match="validation"):
        readers.h5p(broken.getvalue(), tmp_path)
