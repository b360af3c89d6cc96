import numpy as np
import pytest
from scipy import sparse
from sklearn import metrics as reference

from treegraft_classifier import metrics
from treegraft_classifier.confounds import guess_from
from treegraft_classifier.folds import by_author, by_sampling, by_value


def population(seed, authors=60):
    generator = np.random.default_rng(seed)
    author = np.arange(authors).repeat(generator.integers(1, 6, authors))
    return generator, np.arange(len(author)), np.minimum(author % 5, 2), author


@pytest.mark.parametrize("seed", range(5))
def test_no_split_has_an_author_or_a_left_out_value_on_both_sides(seed):
    generator, rows, labels, authors = population(seed)
    values = generator.integers(0, [3, 50][seed % 2], len(rows)).astype(str)
    folds = by_author(rows, labels, authors, 5, seed)
    left_out = list(by_value(rows, values.tolist(), labels, authors, seed))
    samples = list(by_sampling(rows, labels, authors, (10, 5), 3, seed))
    for _, train, test in folds + left_out + samples:
        assert set(labels[train]) == {0, 1, 2}
        assert not set(authors[train]) & set(authors[test])
    for splits in (folds, left_out):
        assert sorted(np.concatenate([split.test for split in splits])) == rows.tolist()
    assert not any(set(values[train]) & set(values[test]) for _, train, test in left_out)
    for _, train, test in samples:
        assert (np.bincount(labels[train]).tolist(), len(test)) == ([10, 10, 10], 15)


def test_figures_equal_scikit_learn():
    generator, rows, labels, authors = population(0)
    guesses = np.where(
        generator.random(len(rows)) < 0.6, labels, generator.integers(0, 3, len(rows))
    )
    matrix, hits = metrics.confusion(labels, guesses, 3), (guesses == labels).astype(float)
    assert np.array_equal(matrix, reference.confusion_matrix(labels, guesses))
    expected = reference.precision_recall_fscore_support(labels, guesses)[:3]
    assert np.allclose(metrics.precision_recall_f1(matrix), expected)
    for balanced, score in enumerate([reference.accuracy_score, reference.balanced_accuracy_score]):
        estimate = metrics.mean_estimate(hits, labels, authors, balanced=balanced)
        assert estimate.value == pytest.approx(score(labels, guesses))


def test_intervals_cover_the_truth_when_an_authors_texts_go_together():
    covered = 0
    for seed in range(100):
        generator, _, labels, authors = population(seed, 150)
        hits = (generator.random(150) < 0.7)[authors].astype(float)
        estimate = metrics.mean_estimate(hits, labels, authors, balanced=True)
        covered += estimate.low <= 0.7 <= estimate.high
    assert 88 <= covered <= 99


def test_calibration_error_by_hand():
    bins = metrics.calibration_bins(np.array([0.55, 0.55, 0.9, 1.0]), np.array([1, 0, 1, 0.0]))
    assert metrics.calibration_error(bins) == pytest.approx((2 * 0.05 + 2 * 0.45) / 4)


def test_redundancy_is_high_for_copies_and_low_for_rivals():
    half = np.arange(400) % 2
    figures = [
        metrics.mean_pmi(sparse.csr_array(np.column_stack([half, other])))
        for other in (half, np.arange(400) // 2 % 2, 1 - half)
    ]
    assert figures[:2] == pytest.approx([np.log(2), 0], abs=0.01)
    assert figures[2] < -4


@pytest.mark.parametrize("rate", [0.003, 0.02, 0.1])
def test_independent_features_have_no_redundancy_however_common(rate):
    presence = sparse.csr_array(np.random.default_rng(0).random((2500, 200)) < rate)
    assert metrics.mean_pmi(presence) == pytest.approx(0, abs=0.01)


def test_a_column_gives_the_l1_away_only_through_other_authors():
    _, _, labels, authors = population(0)
    assert guess_from(labels.astype(str).tolist(), labels, authors).value == 1
    for useless in (authors.astype(str).tolist(), ["same"] * len(labels)):
        assert guess_from(useless, labels, authors).value == pytest.approx(1 / 3)
