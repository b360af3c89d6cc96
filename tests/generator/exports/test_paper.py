"""Printed worksheets: the key has each question's answer under the question's own number."""

import re

import lxml.html
import pytest
from tests.generator.exports.readers import docx_html
from tests.generator.exports.samples import NASTY, nasty_items, plain_items, worksheet

from treegraft_generator.exports import export


def read_html(content, folder):
    root = lxml.html.fromstring(content.decode())
    assert not root.xpath("//script|//link|//img")
    numbered = [
        (number, " ".join(entry.text_content().split()))
        for listed in root.iter("ol")
        for number, entry in enumerate(listed, int(listed.get("start", 1)))
    ]
    return root.body.text_content(), numbered


def read_docx(content, folder):
    root = lxml.html.fromstring(docx_html(content, folder).replace("<br />", " "))
    numbered = []
    for paragraph in root.xpath("//p[@class='Question']"):
        number, _, text = paragraph.text_content().partition(".\t")
        options = paragraph.xpath("following-sibling::*[1][@class='Options']/text()")
        numbered.append((int(number), " ".join([text, *options])))
    return root.text_content(), numbered


READERS = {"html": read_html, "docx": read_docx}


@pytest.mark.parametrize("format", READERS)
def test_the_key_answers_each_question(format, tmp_path):
    items = [*plain_items(), *nasty_items()]
    made = export(worksheet(items, title=NASTY, notes=[f"No sentence has {NASTY}."]), format)
    text, numbered = READERS[format](made.content, tmp_path)
    assert text.strip().startswith(NASTY)
    assert f"No sentence has {NASTY}." in text
    assert [number for number, _ in numbered] == 2 * list(range(1, len(items) + 1))
    questions, key = dict(numbered[: len(items)]), dict(numbered[len(items) :])
    kinds = list(dict.fromkeys(item.kind for item in items))
    for number, item in enumerate(sorted(items, key=lambda item: kinds.index(item.kind)), 1):
        assert text.count(item.instruction) == 1
        asked = re.sub("_{12}", "▢", questions[number])
        gap = f"{item.text[: item.gap.start]}▢{item.text[item.gap.end :]}"
        assert asked.startswith(gap if item.HasField("gap") else item.text)
        assert all(piece in asked for piece in [item.hint, *item.tiles])
        for letter, choice in zip("abcd", item.choices, strict=False):
            assert f"{letter}) {choice.text}" in asked
            assert key[number].startswith(f"{letter}) {choice.text}") == choice.answer
        assert all(answer in key[number] for answer in [*item.answers, item.feedback])


@pytest.mark.parametrize("format", READERS)
def test_the_learners_copy_gives_nothing_away(format, tmp_path):
    sheets = worksheet(plain_items(), plain_items()[:2], notes=["No sentence has kayak."])
    text, numbered = READERS[format](export(sheets, format, key=False).content, tmp_path)
    assert [number for number, _ in numbered] == [*range(1, 10), 1, 2]
    assert "Unit 5 (B)" in text
    assert not re.search("umbrella|kayak|Answer key|needs a subject", text)
