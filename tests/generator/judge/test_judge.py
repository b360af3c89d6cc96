import numpy as np
import pytest

from treegraft_generator.heldout import is_held_out
from treegraft_generator.judge import Judge, Labelled, extend, refit, train_judge
from treegraft_generator.judge.bloom import BloomFilter
from treegraft_generator.judge.training import fit_weights
from treegraft_generator.model import JUDGE
from treegraft_generator.shipped import starter
from treegraft_shared.errors import InvalidArgument

PAIRS = {
    "My sister likes to ride her bicycle.": "My sister likes to drink her bicycle.",
    "We bought some apples yesterday.": "We buys some apples yesterday.",
    "She put the keys on the table.": "She put the keys table the on.",
    "Are your parents at home today?": "Is your parents at home tomorrow ago?",
}


@pytest.fixture(scope="module")
def judge():
    return Judge.from_bytes(starter().read(JUDGE))


def test_the_starter_tells_sense_from_nonsense(judge):
    good, bad = judge.assess(list(PAIRS)), judge.assess(list(PAIRS.values()))
    assert (good.score > bad.score).all()
    assert good.passed.any()
    assert not bad.passed.any()
    assert len(judge.to_bytes()) < 10_000_000


def test_a_required_unknown_word_is_not_held_against_a_sentence(judge):
    text = ["We often eat zorblat."]
    assert judge.assess(text, ["zorblat"]).score > judge.assess(text).score + 0.1


def test_a_score_does_not_depend_on_its_batch(judge):
    texts = [*PAIRS, "", "?", "rice rice rice", "\N{GRINNING FACE}"]
    alone = [judge.assess([text]).score[0] for text in texts]
    assert np.allclose(judge.assess(texts).score, alone, atol=1e-4)
    assert len(judge.assess([]).score) == 0


def test_added_text_is_evidence_for_itself_and_its_like(judge):
    texts = ["We solder the resistor.", "They solder the resistor."]
    before, after = judge.assess(texts), extend(judge, texts[:1]).assess(texts)
    assert (before.passed[0], after.passed[0]) == (False, True)
    assert after.attested.tolist() == [True, False]
    assert after.score[1] > before.score[1] + 0.2


def test_feedback_carries_over_to_sentences_of_the_same_kind(judge):
    """These teachers reject long sentences."""
    things = "book car bag phone camera hat watch pen house dog ball bike cat box key map".split()
    short = [f"We have a {thing}." for thing in things]
    long = [f"I don't think that we are going to need a new {thing} this year." for thing in things]
    verdicts = [Labelled(t, False) for t in long[:12]] + [Labelled(t, True) for t in short[:12]]

    def lead(each):
        return each.assess(short[12:]).score.mean() - each.assess(long[12:]).score.mean()

    assert lead(refit(judge, verdicts)) > lead(judge) + 0.05


def test_rejections_alone_do_not_lower_every_score(judge):
    rejected = [Labelled(f"I have {number} blue cats.", False) for number in range(200)]
    scores = [each.assess(list(PAIRS)).score for each in (judge, refit(judge, rejected))]
    assert np.allclose(*scores, atol=0.02)


def test_weights_are_those_of_scikit_learn():
    from sklearn.linear_model import LogisticRegression

    rng = np.random.default_rng(0)
    features = rng.normal(size=(200, 4))
    approved = features @ [1, -2, 0, 0.5] + rng.logistic(size=200) > 0
    expected = LogisticRegression(C=0.5, fit_intercept=False, tol=1e-8).fit(features, approved)
    assert np.allclose(fit_weights(features, approved, np.zeros(4), 2), expected.coef_, atol=1e-3)


def test_no_text_is_an_error():
    with pytest.raises(InvalidArgument, match="no sentences"):
        train_judge([])


def test_a_bloom_filter_misses_nothing_and_seldom_errs():
    inside, outside = np.split(np.arange(40_000, dtype=np.uint64), 2)
    bloom = BloomFilter.of(inside, 6)
    assert bloom.holds(inside).all()
    assert bloom.holds(outside).mean() == pytest.approx(2**-6, rel=0.25)


def test_two_percent_are_held_out_with_their_near_copies():
    held = [[is_held_out(f"{name} has {n} cats.") for n in range(5000)] for name in ("Tom", "Mei")]
    assert held[0] == held[1]
    assert np.mean(held[0]) == pytest.approx(0.02, abs=0.006)
