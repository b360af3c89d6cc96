"""What all formats share, and CSV."""

import time

import pytest
from tests.generator.exports import readers
from tests.generator.exports.samples import NASTY, gapped, nasty_items, plain_items, worksheet

from treegraft_generator.exports import FORMATS, export
from treegraft_shared.errors import FailedPrecondition, InvalidArgument


def test_csv_has_every_field_and_no_formula():
    items = [*plain_items(), *nasty_items()]
    made = export(worksheet(items), "csv")
    for item, row in zip(items, readers.table(made.content), strict=True):
        assert not any(cell.startswith(tuple("=+-@")) for cell in row.values())
        row = {name: cell.removeprefix("'") for name, cell in row.items()}
        assert [row[name] for name in ("kind", "sentence", "hint", "feedback")] == [
            *(item.kind, item.sentence, item.hint, item.feedback)
        ]
        assert f"{row['answer']}\n{row['other_answers']}".strip().splitlines() == item.answers
        options = [row[f"choice_{number}"] for number in (1, 2, 3)]
        assert list(filter(None, options)) == [choice.text for choice in item.choices]
        if item.HasField("gap"):
            assert row["question"].replace("_" * 12, row["answer"]) == item.text
        else:
            assert row["question"] == (item.text or " / ".join(item.tiles))
    assert made.notes[0].startswith("Questions 10, 11, 14, 15, 17, 18, 19: an apostrophe")


@pytest.mark.parametrize("format", FORMATS)
def test_control_characters_break_no_format(format, tmp_path):
    item = gapped("cloze", "A\x00\n\nb |c\x0bd| e\ufffef", hint="g\x1fh")
    made = export(worksheet([item], title="One\r\n\r\ntwo\x08"), format)
    assert made.filename.startswith("one-two")
    if format in ("moodle", "gift", "qti", "h5p"):
        (read,) = getattr(readers, format)(made.content, tmp_path)
        assert (read.text, read.right) == ("Write the missing word. A b ▢ e f (g h)", ["c d"])


@pytest.mark.parametrize("format", sorted(FORMATS.keys() - {"anki"}))
def test_a_worksheet_gives_the_same_bytes_at_any_time(format, monkeypatch):
    first = export(worksheet(plain_items()), format)
    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert export(worksheet(plain_items()), format) == first


@pytest.mark.parametrize(
    ("title", "filename"),
    [
        ("Unit 5: Weather", "unit-5-weather.csv"),
        ('../../"etc"\r\nX: y', "etc-x-y.csv"),
        ("पाठ दो", "पाठ-दो.csv"),
        ("", "english-practice.csv"),
        ("***", "worksheet.csv"),
        ("𠀀" * 200, "𠀀" * 60 + ".csv"),
    ],
)
def test_file_names(title, filename):
    assert export(worksheet(plain_items(), title=title), " CSV ").filename == filename


def test_mistakes_are_named():
    with pytest.raises(InvalidArgument, match=r'no format "pdf".*html, docx, moodle'):
        export(worksheet(plain_items()), "pdf")
    with pytest.raises(FailedPrecondition, match="no items"):
        export(worksheet([], title=NASTY), "html")
