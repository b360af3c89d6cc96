from itertools import product

import numpy as np
import pytest
from scipy.sparse import csc_array
from scipy.stats import binomtest, false_discovery_control

from treegraft_inducer.transfer.significance import (
    Comparison,
    q_values,
    rate_interval,
    saddlepoint_tail,
)


@pytest.mark.parametrize("seed", range(4))
def test_the_tail_is_near_that_of_enumeration(seed):
    rng = np.random.default_rng(seed)
    scores, chances = rng.exponential(size=16) - 1, rng.uniform(0.1, 0.5, 16)
    outcomes = np.array(list(product([0, 1], repeat=16)))
    probabilities = np.where(outcomes, chances, 1 - chances).prod(1)
    sums = (outcomes - chances) @ scores
    observed = np.sqrt(chances * (1 - chances) @ scores**2) * np.array([1.5, 2, 2.5])
    exact = [probabilities[sums >= value].sum() for value in observed]
    found = saddlepoint_tail(np.tile(scores[:, None], 3), chances, observed)
    assert found == pytest.approx(exact, rel=0.35)


def sample(rng, ratio=1.0, features=1500):
    """A small group of long, advanced texts. Each writer has habits, and beginners err more."""
    target = np.arange(200) < 30
    level = rng.random(200) < np.where(target, 0.8, 0.3)
    writer = np.repeat(np.arange(200), np.where(target, 14, 9))
    habits = rng.gamma(2, 0.5, (200, features))
    rates = habits * rng.uniform(0.005, 0.08, features) * (2 - level)[:, None]
    rates[target] *= ratio
    shown = csc_array((rng.random((len(writer), features)) < rates[writer]).astype(float))
    ones = np.ones(len(writer))
    return Comparison(target[writer], ones > 0, writer, level[writer].astype(int), ones), shown


@pytest.mark.parametrize("sign", [1, -1])
def test_p_values_keep_their_promise_under_the_null(sign):
    comparison, shown = sample(np.random.default_rng(0), features=3000)
    p_values = comparison.p_values(shown, np.full(shown.shape[1], sign))
    assert 0.03 < (p_values < 0.05).mean() < 0.075
    assert (p_values < 0.005).mean() < 0.011


def test_intervals_cover_the_true_ratio():
    comparison, shown = sample(np.random.default_rng(1), ratio=2)
    own, others, value, low, high = comparison.ratios(shown)
    assert (own / others)[own > 0] == pytest.approx(value[own > 0])
    assert np.median(value) == pytest.approx(2, rel=0.1)
    assert 0.92 < ((low < 2) & (high > 2)).mean() < 0.995


def test_q_values():
    p_values = np.random.default_rng(0).random(50) ** 3
    assert q_values(p_values, np.ones(50)) == pytest.approx(false_discovery_control(p_values))
    assert q_values(np.array([0.01, 0.01]), np.array([9.0, 1])) == pytest.approx([1 / 90, 0.05])


def test_a_rate_is_less_sure_when_one_writer_has_all_of_it():
    wilson = binomtest(10, 200).proportion_ci(method="wilson")
    assert rate_interval(np.ones(10), np.full(10, 20)) == pytest.approx(wilson)
    low, high = rate_interval(np.eye(10)[0] * 10, np.full(10, 20))
    assert low < wilson.low / 2 < wilson.high * 2 < high
