"""Decks, imported by Anki's own library."""

import tempfile
import time

import pytest
from anki.collection import Collection
from tests.generator.exports.readers import import_deck, shown
from tests.generator.exports.samples import NASTY, gapped, nasty_items, plain_items, worksheet

from treegraft_generator.exports import export


@pytest.fixture
def collection(tmp_path):
    opened = Collection(str(tmp_path / "collection.anki2"))
    yield opened
    opened.close()


def test_every_item_is_a_card(collection, tmp_path):
    items = [*plain_items(), *nasty_items(), gapped("cloze", "Play [sound:a.mp3] |now|.")]
    cards = import_deck(collection, export(worksheet(items, title=NASTY), "anki").content, tmp_path)
    for item, card in zip(items, cards, strict=True):
        rendered = card.render_output()
        front, _, back = rendered.answer_text.partition('<hr id="answer">')
        assert front == rendered.question_text
        pieces = [item.text[: item.gap.start], item.text[item.gap.end :], item.hint, *item.tiles]
        assert all(piece in shown(front) for piece in pieces)
        assert all(choice.text in shown(front) for choice in item.choices)
        assert all(text in shown(back) for text in [*item.answers, item.feedback])
        is_typed = bool(item.answers and not item.choices)
        assert ("[[type:Typed]]" in front) == is_typed
        assert shown(card.note()["Typed"]) == (item.answers[0] if is_typed else "")
        assert collection.decks.name(card.did) == NASTY
    assert "umbrella" not in cards[0].question()
    assert set(cards[1].note().tags) == {"treegraft", "cloze", "I'll"}


def test_an_edited_item_updates_its_card(collection, tmp_path, monkeypatch):
    sheet = worksheet(plain_items())
    import_deck(collection, export(sheet, "anki").content, tmp_path)
    sheet.sheets[0].items[0].hint = "for the rain"
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda later=time.time() + 5: later)  # noqa: B008
        edited = export(sheet, "anki")
    cards = import_deck(collection, edited.content, tmp_path)
    assert len(cards) == 9
    assert "for the rain" in cards[0].question()
    other = export(worksheet(plain_items(), name="other"), "anki")
    assert len(import_deck(collection, other.content, tmp_path)) == 18


def test_sheets_are_subdecks_and_no_file_is_left_behind(collection, tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    made = export(worksheet(plain_items(), plain_items(), title="a::b"), "anki")
    assert not list((tmp_path / "temporary").iterdir())
    cards = import_deck(collection, made.content, tmp_path)
    assert {collection.decks.name(card.did) for card in cards} == {"a: :b::A", "a: :b::B"}
