import itertools

import numpy as np
import pytest
import torch

from treegraft_generator.heldout import is_held_out
from treegraft_generator.judge import Judge, Labelled, extend, refit, train_judge
from treegraft_generator.judge.bloom import BloomFilter
from treegraft_generator.judge.network import log_probabilities
from treegraft_generator.judge.training import fit_weights
from treegraft_shared.checkpoints import Checkpoints
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.store import Store

OBJECTS = {"eat": "bread rice soup", "read": "books letters poems", "drive": "cars vans buses"}
TEXTS = [
    f"{subject} {adverb} {verb}{ending} {thing}."
    for (subject, ending), adverb, verb in itertools.product(
        [("I", ""), ("We", ""), ("They", ""), ("He", "s"), ("She", "s"), ("Tom", "s")],
        ["often", "never", "always", "seldom"],
        OBJECTS,
    )
    for thing in OBJECTS[verb].split()
]
UNSEEN = ["She never eats rice.", "We often read poems.", "They always drive vans."]
SEEN = [text for text in TEXTS if text not in UNSEEN]
SMALL = {"width": 16, "hidden": 32}


@pytest.fixture(scope="module")
def judge():
    return train_judge(SEEN, epochs=25, **SMALL)


def test_the_network_learns_agreement_that_trigrams_need_not_show(judge):
    wrong = ["She never eat rice.", "We often reads poems.", "They always drive soup."]
    assert (judge.log_probabilities(UNSEEN) > judge.log_probabilities(wrong) + 1).all()
    assert judge.assess(UNSEEN).score.min() > judge.assess(wrong).score.max()


def test_numpy_runs_the_network_as_torch_does(judge):
    network, lstm = judge.network, torch.nn.LSTM(*SMALL.values())
    weights = network.input_gates.T, network.state_gates.T, network.gate_bias, 0 * network.gate_bias
    lstm.load_state_dict(dict(zip(lstm.state_dict(), map(torch.tensor, weights), strict=True)))
    texts = ["I often eat.", "I often read books and poems.", "Yes.", "I often eat."]
    expected = []
    for text in texts:
        ids = judge.table.encode(text)
        states = lstm(torch.tensor(network.vectors[ids[:-1]]))[0].detach().numpy()
        logits = states @ network.projection @ network.vectors.T + network.word_bias
        expected += [0, *np.minimum(logits[np.arange(len(states)), ids[1:]], 0)]
    batch = judge.table.batch(texts)
    assert np.allclose(log_probabilities(network, batch.ids, batch.lengths), expected, atol=1e-3)


def test_attested_sentences_are_known_whatever_their_names(judge):
    assert judge.attests(["Mei often eats rice!", *UNSEEN]).tolist() == [True, False, False, False]


def test_a_required_unknown_word_is_not_held_against_a_sentence(judge):
    text = ["We often eat tofu."]
    assert judge.assess(text, ["tofu"]).score > judge.assess(text).score


def test_a_score_does_not_depend_on_its_batch(judge):
    texts = [*UNSEEN, "", "?", "rice rice rice", "\N{GRINNING FACE}"]
    alone = [judge.assess([text]).score[0] for text in texts]
    assert np.allclose(judge.assess(texts).score, alone, atol=1e-4)
    assert len(judge.assess([]).score) == 0


def test_a_stored_judge_scores_the_same_and_holds_no_sentence(judge):
    data = judge.to_bytes()
    scores = [each.assess(TEXTS).score for each in (judge, Judge.from_bytes(data))]
    assert np.allclose(*scores, atol=0.02)
    assert b"often eat" not in data


def test_more_text_is_evidence(judge):
    text = ["We cook noodles."]
    before, after = judge.assess(text), extend(judge, text).assess(text)
    assert (before.passed[0], after.attested[0]) == (False, True)
    assert after.score > before.score


def test_feedback_carries_over_to_sentences_of_the_same_kind(judge):
    """These teachers like short sentences, which the judge knows no reason for."""
    long = [f"{one[:-1]} and {two}" for one, two in zip(SEEN[:80], SEEN[80:160], strict=True)]
    short = [f"{text.split()[0]} {text.split()[2]}." for text in SEEN[:80]]
    verdicts = [Labelled(t, False) for t in long[::2]] + [Labelled(t, True) for t in short[::2]]

    def lead(each):
        return each.assess(short[1::2]).score.mean() - each.assess(long[1::2]).score.mean()

    assert lead(refit(judge, verdicts)) > lead(judge) + 0.1


def test_weights_are_those_of_scikit_learn():
    from sklearn.linear_model import LogisticRegression

    rng = np.random.default_rng(0)
    features = rng.normal(size=(200, 4))
    approved = features @ [1, -2, 0, 0.5] + rng.logistic(size=200) > 0
    expected = LogisticRegression(C=0.5, fit_intercept=False, tol=1e-8).fit(features, approved)
    assert np.allclose(fit_weights(features, approved, np.zeros(4), 2), expected.coef_, atol=1e-3)


def test_an_interrupted_training_ends_as_an_unbroken_one(tmp_path):
    checkpoints, steps = Checkpoints(Store(str(tmp_path)), "judge", []), []

    def stop_late(done, total):
        if done > total * 0.8:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        train_judge(SEEN, epochs=3, checkpoints=checkpoints, progress=stop_late, **SMALL)
    resumed = train_judge(
        SEEN, epochs=3, checkpoints=checkpoints, progress=lambda *at: steps.append(at), **SMALL
    )
    assert len(steps) * 3 == steps[0][1]
    assert resumed.to_bytes() == train_judge(SEEN, epochs=3, **SMALL).to_bytes()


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
