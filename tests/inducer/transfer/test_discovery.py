import numpy as np
import pytest
from tests.inducer.transfer.classes import FACTORS, discover, sentence, texts

from treegraft_inducer.transfer.candidates import (
    count_candidates,
    interlanguage_priors,
    sample_fragments,
)
from treegraft_inducer.transfer.clusters import Lexicon
from treegraft_inducer.transfer.descriptions import describe
from treegraft_inducer.transfer.design import plan
from treegraft_inducer.transfer.discovery import Choices, Discovery
from treegraft_inducer.transfer.sample import Group, read_sample
from treegraft_shared.errors import FailedPrecondition
from treegraft_shared.shapes import Searchable, Shape

TWO = (("de", 40), ("es", 40))


def german(rate):
    return lambda l1, *_: rate * (l1 == "de")


def test_every_candidate_is_counted_where_its_shape_matches():
    given = texts(0, writers=(("de", 6), ("es", 6)), each=8, rate=lambda *_: 0.3)
    given = [text._replace(factors=dict.fromkeys(FACTORS, "")) for text in given]
    sample = read_sample(given, FACTORS, Lexicon())
    design = plan(sample)
    fragments, presence = count_candidates(
        sample, design, sample_fragments(sample, design, sweeps=3)
    )
    sentences = [Searchable(each) for text in given for each in text.sentences]
    assert len(fragments) > 100
    for fragment, column in zip(fragments, presence.toarray().T, strict=True):
        shape = Shape.parse(fragment)
        assert [bool(each.find(shape)) for each in sentences] == list(column > 0), fragment


@pytest.mark.parametrize(
    "choices",
    [{}, {"ranking": "ig", "redundancy": "npmi"}, {"ranking": "loss", "redundancy": "overlap"}],
    ids=str,
)
def test_a_planted_construction_is_reported_once(choices):
    reported, _ = discover(texts(1, rate=german(0.04)), **choices)
    assert [found[:2] for found in reported] == [("de", 1)]


def test_a_group_that_lacks_a_construction_underuses_it():
    reported, _ = discover(texts(2, rate=lambda l1, *_: 0.08 * (l1 != "de")))
    assert [found[:2] for found in reported] == [("de", -1)]


def test_of_two_l1s_the_one_further_from_the_natives_stands_out():
    given = texts(2, writers=(*TWO, ("en", 20)), rate=lambda l1, *_: 0.08 * (l1 != "de"))
    assert [found[:2] for found in discover(given)[0]] == [("de", -1)]


def test_one_prolific_writer_makes_no_pattern():
    given = texts(3, writers=TWO)
    habit = texts(4, writers=(("de", 30),), rate=german(0.5))
    reported, notes = discover(given + [text._replace(writer="one") for text in habit])
    assert reported == []
    assert "does not show that there is no transfer" in notes


def test_a_level_is_a_dataset_only_if_asked():
    given = texts(5, rate=lambda l1, prompt, level, writer: 0.2 * ((l1, level) == ("de", "a2")))
    assert len(discover(given)[0]) == 1
    reported, notes = discover(given, datasets=["level"])
    assert reported == []
    assert "rest on one level or prompt: 1" in notes


@pytest.mark.parametrize(("second", "holds"), [((100, 50), True), ((750, 750), False)])
def test_the_filter_keeps_figure_3_2s_good_profile_alone(second, holds):
    plain, marked = (sentence(f"{word}/PRON/2/nsubj ran/VERB/0/root") for word in ("he", "we"))
    given = []
    for prompt, counts in (("a", (1000, 500)), ("b", second)):
        for l1, count in zip(("de", "es"), counts, strict=True):
            uses = np.random.default_rng(count).permutation(2000).reshape(100, 20) < count
            template = texts(0, writers=((l1, 1),), each=1)[0]
            given += [
                template._replace(
                    writer=f"{prompt}{n}",
                    factors={"prompt": prompt, "level": ""},
                    sentences=[marked if used else plain for used in row],
                )
                for n, row in enumerate(uses)
            ]
    sample = read_sample(given, FACTORS, Lexicon())
    design = plan(sample)
    candidates = count_candidates(sample, design)
    number = next(n for n, fragment in enumerate(candidates.fragments) if "we" in fragment)
    claim = np.array([[number], [sample.number("learner", "de")], [1]])
    assert Discovery(sample, design, candidates, Choices()).holds_elsewhere(*claim) == [holds]


def test_what_no_other_l1_shares_is_left_out_and_named():
    given = texts(
        6,
        writers=TWO,
        level_of=lambda l1, rng: rng.choice(["a1", "b1"]) if l1 == "es" else "b1",
        rate=lambda l1, prompt, level, writer: 0.3 * (level == "a1"),
    )
    reported, notes = discover(given)
    assert reported == []
    assert "sentences of Spanish speakers' English, whose level and prompt no other" in notes
    assert "(level a1)" in notes


def test_l1s_that_share_no_prompt_give_unconfirmed_patterns():
    given = texts(7, writers=TWO, rate=german(0.05))
    given = [text._replace(factors=text.factors | {"prompt": text.group.l1}) for text in given]
    reported, notes = discover(given)
    assert len(reported) == 1
    assert "not made within each prompt" in notes
    assert not plan(read_sample(given, FACTORS, Lexicon())).confirming


def test_one_l1_is_compared_with_the_natives_unconfirmed():
    reported, notes = discover(texts(8, writers=(("de", 40), ("en", 40)), rate=german(0.05)))
    assert [found[:2] for found in reported] == [("de", 1)]
    assert "every pattern is unconfirmed" in notes


@pytest.mark.parametrize(
    ("writers", "cause"),
    [
        ((("de", 20),), "Only one L1 can be tested, German"),
        ((("de", 3), ("es", 4)), "German (writers: 3, sentences: 75)"),
        ((("en", 20),), "nothing to compare"),
    ],
)
def test_what_cannot_be_concluded_is_said(writers, cause):
    with pytest.raises(FailedPrecondition) as raised:
        discover(texts(9, writers=writers))
    assert cause in raised.value.message


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        ("(ANY that previous=,)", "“that” straight after a comma."),
        (
            "(NOUN-P ... (NOUN xpos=NNS) (amod) ...)",
            "A phrase with a plural noun, then an adjective.",
        ),
        (
            "(root (ADJ-P ... (cop is) ... (ADJ) ... (!nsubj|expl)))",
            "A main clause built on an adjective with the linking verb “is” before its main word, "
            "and no subject.",
        ),
        ("(ADV UNK)", "An adverb (not a function word)."),
        (
            "(ANY-P (punct ,) (mark that) ... (ANY) ...)",
            "A clause that starts with a comma, then the linking word “that”.",
        ),
        ("(NOUN-P (det ) (NOUN UNK))", "A phrase made of a determiner, then a noun."),
    ],
)
def test_a_shape_in_plain_words(shape, words):
    assert describe(Shape.parse(shape)) == words


def test_the_layout_has_2n_plus_1_grammars():
    given = texts(0, writers=(("de", 2), ("es", 2), ("en", 1)), each=1)
    given[0], given[2] = (given[n]._replace(group=Group("l1", given[n].group.l1)) for n in (0, 2))
    priors = interlanguage_priors(read_sample(given, FACTORS, Lexicon()))
    assert {kind: set(grammars) for kind, grammars in priors.items()} == {
        "l1 de": {"de", "interlanguage de"},
        "learner de": {"en", "interlanguage de"},
        "l1 es": {"es", "interlanguage es"},
        "learner es": {"en", "interlanguage es"},
        "native en": {"en"},
    }
