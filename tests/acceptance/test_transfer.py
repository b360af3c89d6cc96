"""Planted constructions and pure noise, in real sentences dealt to random L1s and writers."""

import pytest
from tests.inducer.transfer.classes import (
    comma_before_that,
    discover,
    in_all_beginners,
    in_one_prompt_of_german,
    in_three_percent_of_german,
    mostly_german_beginners,
    real_sentences,
    shows,
    subject_dropped,
    texts,
)

SWEEPS = 10


@pytest.fixture(scope="module")
def pool(data):
    return real_sentences(data)


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("plant", [comma_before_that, subject_dropped])
@pytest.mark.parametrize(
    "writers",
    [(("de", 60), ("es", 60), ("fr", 60)), (("de", 40), ("es", 160))],
    ids=["equal", "unequal"],
)
def test_a_construction_in_three_percent_of_one_group_is_at_the_top_once(
    pool, writers, plant, seed
):
    given = texts(seed, pool=pool, writers=writers, plant=plant, rate=in_three_percent_of_german)
    reported, _ = discover(given, sweeps=SWEEPS)
    planted = [n for n, (*_, fragment) in enumerate(reported) if shows(fragment, plant, pool)]
    assert len(planted) == 1, reported
    assert planted[0] < 3
    assert reported[planted[0]][:2] == ("de", 1)


@pytest.mark.parametrize("seed", [3, 4, 5])
def test_a_construction_of_one_prompt_of_one_group_is_not_reported(pool, seed):
    given = texts(seed, pool=pool, rate=in_one_prompt_of_german)
    assert discover(given, sweeps=SWEEPS)[0] == []


@pytest.mark.parametrize("seed", [6, 7, 8])
def test_a_beginners_error_is_not_reported_for_the_group_with_most_beginners(pool, seed):
    given = texts(seed, pool=pool, rate=in_all_beginners, level_of=mostly_german_beginners)
    assert discover(given, sweeps=SWEEPS)[0] == []


def test_noise_is_seldom_reported(pool):
    writers = (("de", 20), ("es", 60), ("fr", 40))
    runs = [discover(texts(seed, pool=pool, writers=writers), sweeps=SWEEPS) for seed in range(20)]
    assert sum(bool(reported) for reported, _ in runs) <= 3
    assert all(reported or "No pattern is reported" in notes for reported, notes in runs)
