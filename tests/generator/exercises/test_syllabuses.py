import pytest

from treegraft_generator.exercises.syllabuses import entries_of
from treegraft_generator.exercises.units import unit_numbers
from treegraft_shared.errors import AlreadyExists, InvalidArgument, NotFound

TABLE = """\
Unit,Word,Part of speech,Translation,Grammar point
1,book,verb,reservar,present simple
1,kitchen,noun,cocina,
2,look after sb,verb,,past-simple; can
2,kayak,noun,,
4,volcano,noun,,
"""


@pytest.fixture(scope="module")
def course(school, tmp_path_factory):
    file = tmp_path_factory.mktemp("course") / "course.csv"
    file.write_text(TABLE, encoding="utf-8")
    return school.add_syllabus("course", file, level="a1", l1=["Spanish", "JA"], words="astronaut")


@pytest.mark.parametrize("text", ["", "3-1", "one", "1-", "123456", "1" + ",1" * 1000])
def test_text_that_names_no_units(text):
    with pytest.raises(InvalidArgument, match="1-3,5"):
        unit_numbers(text)


def test_a_table_keeps_its_units_classes_translations_and_grammar(course):
    assert (course.level, list(course.l1s)) == ("A1", ["es", "ja"])
    assert {unit.number: list(unit.grammar) for unit in course.units} == {
        1: ["present-simple"],
        2: ["past-simple", "can"],
        4: [],
    }
    book = entries_of(course.units[0].words)[0]
    assert (book.headword, book.classes, book.translation) == ("book", ("verb",), "reservar")


def test_a_list_for_each_unit(school, tmp_path):
    for name, words in {"Unit_3.txt": "cat\ndog", "more.txt": "fish"}.items():
        (tmp_path / name).write_text(words)
    syllabus = school.add_syllabus("lists", [tmp_path / "Unit_3.txt", tmp_path / "more.txt"])
    assert {u.number: list(u.words) for u in syllabus.units} == {3: ["cat", "dog"], 4: ["fish"]}


def test_one_request_practises_a_unit_for_the_class(school, course):
    worksheet = school.worksheet(syllabus="course", practise_units=2, n=6, seed=1)
    (sheet,) = worksheet.sheets
    assert list(sheet.l1s) == ["es", "ja"]
    assert {item.word for item in sheet.items} == {"look after", "kayak"}
    text = " ".join(item.sentence for item in sheet.items)
    assert not school.check_text("course", text, units="1-2").new_words


def test_a_gap_shows_the_lists_translation(school, course):
    worksheet = school.worksheet(syllabus="course", practise_units=1, kind="cloze", n=2, seed=1)
    hints = {item.word: item.hint for item in worksheet.sheets[0].items}
    assert hints["kitchen"].startswith("cocina: k")


def test_a_text_is_checked_by_words_not_forms_and_names_do_not_count(school, course):
    text = (
        "Zbigniew’s 2 astronauts didn't see Etna. Volcanoes erupt, and a volcano erupted. Kayaks!"
    )
    found = school.check_text("course", "I met " + text, units="1")
    new = {word.word: word for word in found.new_words}
    assert list(new) == ["volcano", "erupt", "kayak"]
    assert [("I met " + text)[p.start : p.end] for p in new["erupt"].places] == ["erupt", "erupted"]
    assert (new["volcano"].unit, new["kayak"].unit, new["erupt"].unit) == (4, 2, 0)
    assert found.coverage == pytest.approx(1 - 5 / found.word_count)
    with pytest.raises(InvalidArgument, match="Its units are: 1, 2, 4"):
        school.check_text("course", text, units="1-7")


def test_a_phrases_words_are_known_only_inside_it(school):
    school.add_syllabus("phrases", words=["I", "it", "turn sth off"])
    assert not school.check_text("phrases", "I turned it off").new_words
    assert [new.word for new in school.check_text("phrases", "I turned it").new_words] == ["turn"]


def test_editing_is_all_or_nothing(school):
    school.add_syllabus("edits", units={1: ["to swim", "cat"], 2: "dog"}, l1="es")
    remove = {"words": "swim", "units": {2: None}, "l1": "Spanish"}
    edited = school.edit_syllabus("edits", remove=remove, words="kayak", grammar={1: "Past simple"})
    assert [(u.number, *u.words, *u.grammar) for u in edited.units] == [(1, "cat", "past-simple")]
    assert (list(edited.added_words), list(edited.l1s)) == (["kayak"], [])
    with pytest.raises(InvalidArgument, match='no "horse"'):
        school.edit_syllabus("edits", words="fish", remove={"words": "horse"})
    with pytest.raises(AlreadyExists):
        school.add_syllabus("edits")
    assert school.get_syllabus("edits") == edited
    school.delete_syllabus("edits")
    with pytest.raises(NotFound):
        school.edit_syllabus("edits", words="fish")


def test_the_command_line(cli, examples, tmp_path):
    assert cli("syllabus", "add", "c", examples / "units.csv", "--level", "A1")[0] == 0
    cli("syllabus", "edit", "c", "--word", "6=volcano", "--remove-unit", "5", "--word", "kayak")
    shown = cli("syllabus", "show", "c")[1]
    assert "Unit 6: volcano\nAdded words: kayak" in shown
    assert "Unit 5" not in shown
    (tmp_path / "text.txt").write_text("My kayak is near the volcano.")
    _, out, _ = cli("syllabus", "check", "c", tmp_path / "text.txt", "--units", "1-4")
    assert [line.split()[:3] for line in out.splitlines()[1:]] == [["volcano", "1", "6"]]
