import json
import re
from collections import Counter

import pytest

from treegraft.v1 import exercises_pb2 as pb
from treegraft_generator.exercises.composer import sentences_of
from treegraft_generator.exercises.kinds import AUTOMATIC
from treegraft_generator.patterns.library import starter_patterns
from treegraft_shared.errors import (
    Aborted,
    AlreadyExists,
    FailedPrecondition,
    InvalidArgument,
    NotFound,
)

WORDS = ["umbrella", "eat", "happy", "look after", "kitchen", "swim", "friend", "buy"]


def items_of(worksheet):
    return [item for sheet in worksheet.sheets for item in sheet.items]


def make(school, **options):
    return school.worksheet(**{"level": "A1", "practise": WORDS, "seed": 1} | options)


def only(school, kind, word="umbrella", **options):
    worksheet = make(school, practise=word, kind=kind, n=1, **options)
    return worksheet.name, worksheet.sheets[0].items[0]


@pytest.fixture(scope="module")
def versions(school):
    return make(school, n=20, versions=2, l1="Spanish")


def test_each_version_covers_every_word_in_mixed_kinds_with_no_sentence_twice(versions):
    assert [sheet.label for sheet in versions.sheets] == ["A", "B"]
    for sheet in versions.sheets:
        assert len(sheet.items) == 20
        assert {item.word for item in sheet.items} == set(WORDS)
        kinds = Counter(item.kind for item in sheet.items)
        assert set(kinds) == set(AUTOMATIC)
        assert max(kinds.values()) <= 6
        sentences = [text for item in sheet.items for text in sentences_of(item)]
        assert len(set(sentences)) == len(sentences)
    first, second = ({item.sentence for item in sheet.items} for sheet in versions.sheets)
    assert len(first & second) <= 2
    assert len({item.id for item in items_of(versions)}) == 40


def test_every_key_agrees_with_its_question_and_with_the_marker(school, versions):
    for item in items_of(versions):
        assert all(school.mark(item, answer).correct for answer in item.answers)
        for choice in item.choices:
            assert school.mark(item, choice.text).correct == choice.answer
        if item.kind in ("cloze", "choice"):
            assert item.text[item.gap.start : item.gap.end] == item.answers[0]
        if item.kind == "correct":
            assert not school.mark(item, item.text).correct
        if item.kind == "order":
            words = item.sentence[:-1].lower().split()
            assert sorted(" ".join(item.tiles).lower().split()) == sorted(words)
            assert not school.mark(item, " ".join(item.tiles)).correct
        assert item.hint or item.choices


def test_mistakes_come_from_the_l1_and_are_explained(versions):
    transfers = [item for item in items_of(versions) if item.pattern]
    assert len(transfers) >= 8
    for item in transfers:
        assert item.l1 == "es"
        assert starter_patterns()[item.pattern].explanations["es"] in item.feedback


def test_a_seed_repeats_a_worksheet(school):
    first, again, other = (make(school, seed=seed) for seed in (5, 5, 6))
    assert first.sheets == again.sheets != other.sheets
    assert first.name != again.name


def test_a_phrase_is_gapped_whole(school):
    for item in items_of(make(school, practise="look after sb", kind="cloze", n=3)):
        assert re.fullmatch(r"[Ll]ook(s|ed|ing)? after", item.answers[0])


def test_distractors_keep_to_the_vocabulary(school):
    listed = "I you he she we they the a my is are have want like to not do very".split()
    listed += "cat dog book table apple school eat read come arrive bring happy big".split()
    school.add_syllabus("tiny", words=listed)
    worksheet = make(school, level=None, syllabus="tiny", practise=listed[-13:], kind="choice")
    shown = [choice.text for item in items_of(worksheet) for choice in item.choices]
    assert len(shown) > 20
    assert not school.check_text("tiny", ". ".join(shown).lower()).new_words


def test_no_past_tense_before_it_is_taught(school):
    grammar = ["present-simple", "third-person-s", "can", "present-continuous"]
    worksheet = make(school, practise=["go", "eat", "swim"], grammar=grammar, kind="choice", n=9)
    shown = {choice.text.lower() for item in items_of(worksheet) for choice in item.choices}
    assert shown & {"goes", "eats", "swims"}
    assert not shown & {"went", "gone", "ate", "eaten", "swam", "swum"}


def test_a_mixed_class(school):
    shared = make(school, l1=["es", "ja", "fi"], kind=["spot", "correct"], n=12)
    assert {item.l1 for item in items_of(shared)} >= {"es", "ja"}
    assert not any(re.search("Spanish|Japanese", item.feedback) for item in items_of(shared))
    assert any("Finnish" in note and "general" in note for note in shared.notes)
    apart = make(school, l1=["es", "ja"], sheet_per_l1=True)
    assert [sheet.label for sheet in apart.sheets] == ["Spanish", "Japanese"]
    for sheet in apart.sheets:
        assert {item.word for item in sheet.items} == set(WORDS)
        assert {item.l1 for item in sheet.items} <= {"", *sheet.l1s}


def test_a_pattern_shapes_every_mistake(school):
    worksheet = make(school, practise=None, pattern="to-after-modal", kind="correct", n=3)
    assert [item.pattern for item in items_of(worksheet)] == ["to-after-modal"] * 3


def test_a_word_with_no_sentence_is_named_and_the_rest_is_made(school):
    worksheet = make(school, practise="umbrella\nkill\n<script>\nbook", exclude="book", n=2)
    assert list(worksheet.words) == ["umbrella"]
    assert set(worksheet.missing_words) == {"kill", "<script>", "book"}
    assert all(any(f'"{word}"' in n for n in worksheet.notes) for word in worksheet.missing_words)


def test_a_word_that_the_model_never_saw_borrows_as_it_is_told_and_is_flagged(school):
    worksheet = make(school, practise="zorblat=eat", kind="translate", n=1)
    assert "zorblat" in worksheet.sheets[0].items[0].sentence.lower()
    assert not re.search(r"\b(a|the|my) zorblat", worksheet.sheets[0].items[0].sentence)
    assert any("never seen: zorblat" in note for note in worksheet.notes)


def test_a_mistyped_word_is_named_and_never_printed(school):
    advice = {"zzxqv": "misspelt", "umbrela": '"umbrella"?', "hosue": '"house"?', "skool": "speech"}
    real = ["kayak", "hairdryer", "apologise", "cosplay (noun)"]
    worksheet = make(school, practise=[*advice, *real], kind="translate", n=4)
    assert list(worksheet.missing_words) == list(advice)
    assert {item.word for item in items_of(worksheet)} == {word.split()[0] for word in real}
    for note, (word, expected) in zip(worksheet.notes, advice.items(), strict=False):
        assert note.startswith(f'"{word}" has no item.')
        assert expected in note


def test_translation_shows_english_unless_the_school_has_a_pair(school, tmp_path):
    _, item = only(school, "translate")
    assert (item.text, list(item.answers)) == (item.sentence, [])
    pairs = tmp_path / "pairs.csv"
    pairs.write_text(
        "English;Spanish;German\n"
        "The umbrella is magnificent.;El paraguas es magnífico.;\n"
        "It's my umbrella.;Es mi paraguas.;Das ist mein Schirm.\n",
        encoding="utf-8",
    )
    _, item = only(school, "translate", l1="es", pairs=pairs)
    assert item.text == "Es mi paraguas."
    assert school.mark(item, "It is my umbrella").correct
    pairs.write_text("English;Spanish\n")
    with pytest.raises(InvalidArgument, match="no translations"):
        only(school, "translate", pairs=pairs)


def test_an_edit_moves_the_gap_and_the_key(school):
    name, item = only(school, "cloze")
    (edited,) = items_of(
        school.edit_item(name, item.id, sentence="😀 My umbrellas are <b>wet</b>.")
    )
    assert (edited.id, edited.kept, list(edited.answers)) == (item.id, True, ["umbrellas"])
    assert edited.text[edited.gap.start : edited.gap.end] == "umbrellas"
    (edited,) = items_of(school.edit_item(name, item.id, sentence="It is [grey].", hint="g"))
    assert (edited.text, edited.hint, list(edited.answers)) == (
        "It is grey.",
        "g",
        ["grey", "gray"],
    )
    with pytest.raises(InvalidArgument, match="square brackets"):
        school.edit_item(name, item.id, sentence="Nothing is left.")
    assert items_of(school.get_worksheet(name)) == [edited]


def test_editing_choices_tiles_and_mistakes(school):
    name, item = only(school, "choice")
    changes = {"sentence": "Take your [umbrella].", "distractors": ["eat", "very"]}
    (edited,) = items_of(school.edit_item(name, item.id, **changes))
    assert {c.text: c.answer for c in edited.choices} == {
        "eat": False,
        "very": False,
        "umbrella": True,
    }
    with pytest.raises(InvalidArgument, match="is the answer"):
        school.edit_item(name, item.id, distractors=["Umbrella"])

    name, item = only(school, "order")
    changes = {"sentence": "We often swim here.", "answers": ["We swim here often."]}
    (edited,) = items_of(school.edit_item(name, item.id, **changes))
    assert sorted(edited.tiles) == ["here", "often", "swim", "we"]
    assert school.mark(edited, "we swim here often").correct
    with pytest.raises(InvalidArgument, match="cannot be made"):
        school.edit_item(name, item.id, answers=["We swim."])

    name, item = only(school, "correct")
    school.edit_item(name, item.id, sentence="She likes tea.", wrong_sentence="She like tea.")
    (edited,) = items_of(school.edit_item(name, item.id, sentence="Ana likes milk."))
    assert (edited.text, edited.answers[0]) == ("Ana like milk.", "Ana likes milk.")


def test_replacing_keeps_the_word_and_never_goes_back(school):
    name, item = only(school, "cloze", "friend")
    seen = {item.sentence}
    for _ in range(3):
        (item,) = items_of(school.replace_item(name, item.id))
        assert (item.word, item.kind) == ("friend", "cloze")
        assert item.sentence not in seen
        seen.add(item.sentence)
    assert items_of(school.replace_item(name, item.id, kind="order"))[0].kind == "order"


def test_verdicts_become_feedback_and_a_fix_becomes_a_correction(school):
    options = {"practise": "teacher", "kind": "cloze", "n": 3, "seed": 9}
    worksheet = make(school, **options)
    kept, rejected, fixed = items_of(worksheet)
    school.keep_item(worksheet.name, kept.id)
    school.reject_item(worksheet.name, rejected.id)
    first, second = items_of(
        school.reject_item(worksheet.name, fixed.id, fix="I am a teacher now.")
    )
    assert (first.id, first.kept) == (kept.id, True)
    assert (second.kind, second.text) == ("correct", fixed.sentence)
    assert school.mark(second, "I'm a teacher now").correct
    assert sorted(verdict.approved for verdict in school.list_feedback()) == [False, False, True]
    again = {item.sentence for item in items_of(make(school, **options))}
    assert not again & {rejected.sentence, fixed.sentence}


def test_rejecting_a_words_last_item_shows_in_the_summary(school):
    name, item = only(school, "cloze", "window")
    assert list(school.reject_item(name, item.id).missing_words) == ["window"]


def test_retries_names_and_etags(school):
    request = pb.CreateWorksheetRequest(practise=["book"], name="week-1", request_id="once")
    request.sentences.level, request.sentences.count = "A1", 1
    first = school.exercises.CreateWorksheet(request)
    assert school.exercises.CreateWorksheet(request) == first
    with pytest.raises(AlreadyExists):
        make(school, name="week-1")
    assert school.retitle_worksheet("week-1", "Week 1").title == "Week 1"
    stale = pb.KeepItemRequest(name="week-1", item_id=items_of(first)[0].id, etag=first.etag)
    with pytest.raises(Aborted):
        school.exercises.KeepItem(stale)
    assert "week-1" in [worksheet.name for worksheet in school.list_worksheets()]
    school.delete_worksheet("week-1")
    with pytest.raises(NotFound):
        school.get_worksheet("week-1")


def test_one_sheet_can_be_exported_alone(school, versions):
    text = school.export_worksheet(versions.name, "csv", sheet="b").data.decode()
    found = [[item.id in text for item in sheet.items] for sheet in versions.sheets]
    assert found == [[False] * 20, [True] * 20]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"kind": "essay"}, InvalidArgument, "no kind of item"),
        ({"versions": 27}, InvalidArgument, "1 to 26 versions"),
        ({"n": 600, "versions": 2}, InvalidArgument, "limit is 1,000"),
        ({"title": "x" * 201}, InvalidArgument, "title is longer"),
        ({"practise": "?!"}, InvalidArgument, "no word to practise"),
        ({"practise_units": 3}, InvalidArgument, "Give a syllabus"),
        ({"practise": "kill"}, FailedPrecondition, "classroom filter"),
    ],
)
def test_bad_requests(school, options, error, message):
    with pytest.raises(error, match=message):
        make(school, **options)


def test_the_command_line_makes_edits_and_exports(cli, tmp_path):
    making = "worksheet --level A1 --practise umbrella --kind cloze -n 2 --seed 1".split()
    status, out, _ = cli(*making, "--save-as", "rain", "--json")
    assert status == 0
    assert json.loads(out)["sheets"][0]["items"][0]["word"] == "umbrella"
    _, out, _ = cli("worksheets", "edit", "rain", "2", "--sentence", "It is [wet] today.")
    assert re.search(r"2\. It is _+ today\..*Key.*2\. wet", out, re.DOTALL)
    assert cli("worksheets", "mark", "rain", "2", "Wet")[1].startswith("Right.")
    assert cli("worksheets", "export", "rain", "-o", tmp_path / "rain.xml")[0] == 0
    assert "<quiz>" in (tmp_path / "rain.xml").read_text(encoding="utf-8")
    status, _, error = cli(*making, "-o", tmp_path / "rain.pdf")
    assert (status, "names no format" in error) == (1, True)
    assert len(cli("worksheets", "list")[1].splitlines()) == 2


def test_a_word_with_a_digit_is_printed_as_it_was_written(school):
    items = school.worksheet(level="A2", practise=["MP3 player"], n=2, seed=1).sheets[0].items
    assert items
    assert all("MP3 player" in item.sentence for item in items)


def test_a_sheet_plants_no_typical_mistake_twice_in_the_same_words(school):
    sheet = school.worksheet(level="A1", l1="es", kind="correct", n=30, seed=3).sheets[0]
    planted = [
        (item.pattern, *sorted(set(item.text.lower().split()) ^ set(item.sentence.lower().split())))
        for item in sheet.items
        if item.pattern == "no-for-dont"
    ]
    assert planted
    assert len(set(planted)) == len(planted)


def test_a_pattern_that_is_asked_for_may_recur_in_the_same_words(school):
    worksheet = school.worksheet(level="A1", pattern="no-for-dont", kind="correct", n=6, seed=3)
    assert [item.pattern for item in items_of(worksheet)] == ["no-for-dont"] * 6
