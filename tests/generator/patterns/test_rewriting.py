from collections import Counter

import pytest
from tests.inducer.transfer.classes import sentence

from treegraft_generator.patterns.essays import find_in_essay
from treegraft_generator.patterns.library import starter_patterns, starter_rates
from treegraft_generator.patterns.rewriting import wrong_forms
from treegraft_parser.engines import load_engine
from treegraft_shared.patterns import pattern_from

STARTERS = starter_patterns()
SENTENCE = sentence(
    "It/PRON/5/nsubj/PRP 's/AUX/5/cop/VBZ/be an/DET/5/det old/ADJ/5/amod/JJ "
    "mouse/NOUN/0/root/NN ./PUNCT/5/punct"
)
SHAPE = "(NOUN-P (nsubj@it) (cop@be) (det@a) (amod@old) (NOUN@noun) ...)"


@pytest.mark.parametrize(
    ("edits", "text", "right", "wrong"),
    [
        (["delete it"], "Is an old mouse.", "It's", "Is"),
        (["delete a"], "It's old mouse.", "an old", "old"),
        (["delete old"], "It's a mouse.", "an old", "a"),
        (["move old after noun"], "It's a mouse old.", "an old mouse", "a mouse old"),
        (["move be before it"], "Is it an old mouse.", "It's", "Is it"),
        (['insert "," after old'], "It's an old, mouse.", "old", "old,"),
        (['insert "too" after noun'], "It's an old mouse too.", "mouse", "mouse too"),
        (['insert "so" before it'], "So it's an old mouse.", "It's", "So it's"),
        (["inflect noun as NNS"], "It's an old mice.", "mouse", "mice"),
        (
            ['replace be with "have"', "inflect be like be"],
            "It has an old mouse.",
            "It's",
            "It has",
        ),
    ],
)
def test_each_edit(edits, text, right, wrong):
    pattern = pattern_from({"name": "p", "rewrites": [{"from": SHAPE, "edits": edits}]})
    (form,) = wrong_forms(SENTENCE, [pattern])
    assert (form.text, form.right, form.wrong) == (text, right, wrong)
    assert form.text[form.start : form.end] == wrong
    assert SENTENCE.text[form.right_start : form.right_end] == right


@pytest.mark.parametrize(
    "edits",
    [["inflect noun as NN"], ["delete a", "move a after noun"], ["move it after it"]],
    ids=str,
)
def test_an_edit_that_changes_nothing_or_cannot_be_made_gives_no_form(edits):
    pattern = pattern_from({"name": "p", "rewrites": [{"from": SHAPE, "edits": edits}]})
    assert wrong_forms(SENTENCE, [pattern]) == []


def test_each_of_eight_l1s_has_five_errors_with_rewrites():
    counts = Counter(l1 for pattern in STARTERS.values() if pattern.rewrites for l1 in pattern.l1s)
    assert set(counts) == {"es", "pt", "fr", "de", "ar", "zh", "ja", "ko"}
    assert min(counts.values()) >= 5
    assert {pattern.source for pattern in STARTERS.values()} == {"model-written"}
    assert set(starter_rates()) == set(STARTERS)


@pytest.mark.parametrize("name", STARTERS)
def test_a_starter_pattern_makes_finds_and_corrects_its_own_mistake(name):
    pattern = STARTERS[name]
    (right,), wrong = load_engine().parse([pattern.example, pattern.mistake])
    assert wrong_forms(right, [pattern])[0].text == pattern.mistake
    assert not pattern.find(right)
    (found,) = find_in_essay(pattern.mistake, wrong, [pattern])
    if pattern.correction:
        before, after = pattern.mistake[: found.start], pattern.mistake[found.end :]
        assert before + found.suggestion + after == pattern.example


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("missing-third-person-s", "He puts it there."),
        ("missing-article", "We had a chicken."),
        ("missing-be", "They are clean."),
        ("missing-plural", "I caught three fish."),
        ("adjective-after-noun", "He painted a red car."),
        ("dropped-subject", "I think that it is good."),
        ("listen-without-to", "We waited for a moment."),
        ("missing-past-tense", "I read it yesterday."),
    ],
)
def test_no_rewrite_where_the_result_would_be_good_english(name, text):
    ((parsed,),) = load_engine().parse([text])
    assert wrong_forms(parsed, [STARTERS[name]]) == []
