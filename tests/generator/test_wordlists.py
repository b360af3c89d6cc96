import io

import openpyxl
import pytest

from treegraft_generator.wordlists import MAX_BYTES, read_word_list
from treegraft_shared.errors import InvalidArgument

ROWS = [
    ["Unit", "Word", "Part of speech", "Spanish"],
    ["1", "book", "n", "libro"],
    ["1", "swim", "v", "nadar"],
    ["2", "small", "adj", "pequeño"],
]
EXPECTED = [
    ("1", "book", ("noun",), "libro"),
    ("1", "swim", ("verb",), "nadar"),
    ("2", "small", ("adjective",), "pequeño"),
]


def read(data, name="list.csv"):
    entries = read_word_list(data, name, {"book", "swim", "small"}.__contains__)
    return [(e.unit, e.headword, e.classes, e.translation) for e in entries]


def saved(rows, separator=",", encoding="utf-8"):
    return "".join(separator.join(row) + "\r\n" for row in rows).encode(encoding)


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title.replace("_", " "))
        for row in rows:
            sheet.append([int(cell) if cell.isdigit() else cell for cell in row])
    book.save(file)
    return file.getvalue()


VARIANTS = {
    "plain.csv": saved(ROWS),
    "other-title.csv": saved([["Unit", "Vokabel", *ROWS[0][2:]], *ROWS[1:]]),
    "full-width.csv": saved([ROWS[0], ["1", "book", "\uff4e", "libro"], *ROWS[2:]]),
    "semicolons.csv": saved(ROWS, ";", "utf-8-sig"),
    "excel.txt": saved(ROWS, "\t", "utf-16"),
    "pasted.txt": saved(ROWS, ";"),
    "title.csv": saved([["Class 7b", "", ""], [], *ROWS, ["", "", ""]]),
    "capitals.csv": saved([[cell.upper() for cell in ROWS[0]], *ROWS[1:]]),
    "reordered.csv": saved([row[::-1] for row in ROWS]),
    "headerless.csv": saved([row[::-1] for row in ROWS[1:]]),
    "numbered.csv": saved([[number, *row] for number, row in zip("#789", ROWS, strict=True)]),
    "merged.csv": saved([*ROWS[:2], ["", *ROWS[2][1:]], ROWS[3]]),
    "header-twice.csv": saved([*ROWS[:3], ROWS[0], ROWS[3]]),
    "headings.txt": "Unit 1: Hobbies\nbook (n) - libro\nto swim = nadar\n\nUNIT 2\nAdjectives:\n"
    "• small – pequeño".encode(),
    "one-sheet.xlsx": workbook(words=ROWS),
    "a-sheet-a-unit.xlsx": workbook(
        Unit_1=[row[1:] for row in ROWS[:3]], Unit_2=[ROWS[0][:0:-1], ROWS[3][:0:-1]]
    ),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_list_reads_the_same_however_it_is_saved(name):
    assert read(VARIANTS[name], name) == EXPECTED


def test_a_column_for_each_unit():
    entries = read(saved([["Unit 1", "Unit 2"], ["book", "small"], ["swim", ""]]))
    assert {(unit, word) for unit, word, *_ in entries} == {row[:2] for row in EXPECTED}


def test_a_table_of_irregular_verbs():
    data = saved([["Infinitive", "Past simple", "Past participle"], ["go", "went", "gone"]])
    (entry,) = read_word_list(data, "verbs.csv")
    assert (entry.words, entry.classes, entry.forms) == (("go",), ("verb",), ("went", "gone"))


@pytest.mark.parametrize(
    ("data", "reason"),
    [(b"", "EMPTY_WORD_LIST"), (b"\n - \n", "EMPTY_WORD_LIST"), (None, "WORD_LIST_TOO_LARGE")],
)
def test_a_bad_list_is_named(data, reason):
    with pytest.raises(InvalidArgument, match=r"unit\.txt") as caught:
        read_word_list(b"a" * (MAX_BYTES + 1) if data is None else data, "unit.txt")
    assert caught.value.reason == reason
