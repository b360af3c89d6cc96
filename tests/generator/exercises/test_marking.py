import pytest
from google.protobuf.json_format import MessageToDict
from tests.servers import http

from treegraft.v1.exercises_pb2 import Choice, Item
from treegraft_generator.exercises.marking import mark
from treegraft_generator.exercises.spellings import spellings
from treegraft_shared.errors import InvalidArgument

CHOICE = Item(
    kind="choice",
    answers=["goes"],
    feedback="General.",
    choices=[Choice(text="go", feedback="It needs -s."), Choice(text="goes", answer=True)],
)


@pytest.mark.parametrize(
    ("text", "verbs", "others"),
    [
        ("I'll go.", (), ["I will go."]),
        ("He isn't here.", (), ["He is not here.", "He's not here."]),
        ("I can't swim.", (), ["I cannot swim.", "I can not swim."]),
        ("She's gone.", (("have", "AUX"),), ["She has gone."]),
        ("She's tall.", (), ["She is tall."]),
        ("We learnt it.", (("learn", "VBD"),), ["We learned it."]),
        ("Colours fade.", (), ["Colors fade."]),
        ("I have a car.", (), []),
        ("I know who he is.", (), []),
        ("Don't you swim?", (), []),
        ("Tom's dog was four.", (("be", "VBD"),), []),
    ],
)
def test_spellings(text, verbs, others):
    assert spellings(text, verbs) == [text, *others]


@pytest.mark.parametrize(
    ("answer", "correct"),
    [
        ("i’ll go", True),
        ("  I will   go!", True),
        ("Ｉ'll go.", True),
        ("Ill go.", False),
        ("I'll goes.", False),
        ("", False),
    ],
)
def test_typing_habits_do_not_count(answer, correct):
    item = Item(kind="correct", text="I'll goes.", answers=spellings("I'll go."))
    assert mark(item, answer).correct == correct


@pytest.mark.parametrize(
    ("wrong", "right", "typed"),
    [
        ("I know, that it works.", "I know that it works.", "i know that it works"),
        ("I speak english.", "I speak English.", "I speak English."),
    ],
)
def test_a_comma_or_capital_counts_when_it_is_the_mistake(wrong, right, typed):
    item = Item(kind="correct", text=wrong, answers=[right])
    assert mark(item, typed).correct
    assert not mark(item, wrong).correct


def test_a_choice_gives_its_own_feedback():
    assert (mark(CHOICE, "go").feedback, mark(CHOICE, "goes").feedback) == (
        "It needs -s.",
        "General.",
    )
    with pytest.raises(InvalidArgument, match="not one of the item's choices"):
        mark(CHOICE, "b")


def test_a_translation_outside_the_key_goes_to_the_teacher():
    item = Item(kind="translate", answers=["I am hungry."])
    marks = [mark(item, answer) for answer in ("I am hungry", "I feel hungry.", " ")]
    assert [(m.correct, m.needs_teacher) for m in marks] == [
        (True, False),
        (False, True),
        (False, False),
    ]


def test_an_lms_marks_over_http_with_the_item_alone(server):
    url = f"{server.url}/v1/answers:mark"
    status, body, _ = http(url, {"item": MessageToDict(CHOICE), "answer": "go"})
    assert (status, body["correct"], body["expected"]) == (200, False, "goes")
    assert http(url, {"item": {"kind": "cloze"}, "answer": "go"})[0] == 400
