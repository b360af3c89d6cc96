"""Training a judge, which needs torch."""

import itertools

import numpy as np
import pytest
import torch

from treegraft_generator.judge import Judge, train_judge
from treegraft_generator.judge.network import log_probabilities
from treegraft_shared.checkpoints import Checkpoints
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
SMALL = {"width": 64, "hidden": 96}


@pytest.fixture(scope="module")
def judge():
    return train_judge(SEEN, epochs=40, **SMALL)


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


def test_a_stored_judge_scores_the_same_and_holds_no_sentence(judge):
    data = judge.to_bytes()
    scores = [each.assess(TEXTS).score for each in (judge, Judge.from_bytes(data))]
    assert np.allclose(*scores, atol=0.02)
    assert b"often eat" not in data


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
