import numpy as np
import pytest
from scipy import optimize, sparse
from scipy.special import log_softmax, softmax

from treegraft_classifier import combining, ridge
from treegraft_classifier.cross_language import Sentences, evaluate_cross_language
from treegraft_classifier.learners import fit_linear, indicators, text_weights
from treegraft_classifier.recipes import Learning


def problem(seed, rows=60, columns=40, classes=3):
    generator = np.random.default_rng(seed)
    labels = np.arange(rows) % classes
    densities = generator.uniform(0, 0.6, columns) ** 2
    dense = generator.random((rows, columns)) * (generator.random((rows, columns)) < densities)
    dense[np.arange(rows), labels] += 1
    return sparse.csr_array(dense.astype(np.float32)), labels, generator.uniform(0.5, 2, rows)


def normal_equations(features, targets, weights, penalty):
    x = np.column_stack([features.toarray(), np.ones(len(targets))])
    return np.linalg.solve(
        x.T * weights @ x + penalty * np.eye(x.shape[1]), x.T * weights @ targets
    )


@pytest.mark.parametrize("seed", range(3))
def test_both_ridge_solvers_equal_refitting_without_each_author(seed):
    features, labels, weights = problem(seed)
    targets, authors = indicators(labels, 3), np.random.default_rng(seed).integers(0, 25, 60)
    alphas, held_out = ridge.solve_dual(ridge.gram(features), targets, weights, authors, 0.3)
    whole = normal_equations(features, targets, weights, 0.3)
    assert np.vstack(ridge.from_dual(features, alphas)) == pytest.approx(whole, abs=1e-4)
    without = np.column_stack([weights * (authors != author) for author in np.unique(authors)])
    iterated = ridge.solve_primal(features, targets, without, 0.3, tolerance=1e-5)
    for own, linear in zip(without.T, iterated, strict=True):
        exact = normal_equations(features, targets, own, 0.3)
        assert np.vstack(linear) == pytest.approx(exact, abs=2e-3)
        assert held_out[own == 0] == pytest.approx(
            features[own == 0] @ exact[:-1] + exact[-1], abs=1e-4
        )


@pytest.mark.parametrize("classes", [2, 3])
def test_maxent_has_a_gaussian_prior_of_the_given_variance(classes):
    features, labels, weights = problem(0, columns=8, classes=classes)

    def loss(flat):
        w = flat.reshape(-1, classes)
        log_p = log_softmax(features @ w[:-1] + w[-1], axis=1)
        return np.square(w[:-1]).sum() / (2 * 0.1) - weights @ log_p[np.arange(60), labels]

    exact = optimize.minimize(loss, np.zeros(9 * classes)).x.reshape(-1, classes)
    fitted = fit_linear(
        features, labels, weights, classes, Learning(learner="maxent", variance=0.1), 1
    )
    assert fitted.weights == pytest.approx(exact[:-1], abs=5e-3)


@pytest.mark.parametrize("learner", ["ridge", "maxent", "svm", "lasso"])
def test_a_class_with_no_weight_is_never_guessed(learner):
    features, labels, weights = problem(1)
    linear = fit_linear(features, labels, weights * (labels != 1), 3, Learning(learner=learner), 1)
    guesses = (features @ linear.weights + linear.intercept).argmax(axis=1)
    assert np.array_equal(guesses[labels != 1], labels[labels != 1])
    assert (np.count_nonzero(linear.weights) < 20) == (learner == "lasso")


def test_capping_sampling_and_weighting_give_the_stated_class_sizes():
    labels = np.repeat([0, 1, 2], [30, 10, 4])

    def weights(**settings):
        return text_weights(labels, np.arange(44), Learning(**settings), 0)

    assert np.bincount(labels, weights(balance="cap", class_size=8)).tolist() == [8, 8, 4]
    assert np.bincount(labels, weights(balance="sample")).tolist() == [10, 10, 10]
    assert weights(balance="sample")[labels == 2].min() >= 1
    assert np.bincount(labels, weights(balance="weights")) == pytest.approx([44 / 3] * 3)


def drawn(probabilities, generator):
    return (probabilities.cumsum(axis=1) < generator.random((len(probabilities), 1))).sum(axis=1)


def test_the_stack_recovers_the_weights_that_made_the_labels():
    generator = np.random.default_rng(0)
    margins = generator.normal(size=(3, 6000, 4))
    true = softmax(2 * margins[0] + 0.5 * margins[1] - margins[2] * 0.1 + [1, 0, 0, -1], axis=1)
    stack = combining.fit_stack(margins, drawn(true, generator), np.ones(6000), np.ones(3))
    assert stack.weights[1] / stack.weights[0] == pytest.approx(0.25, abs=0.03)
    assert stack.weights[2] == 0
    assert np.abs(stack.probabilities(margins) - true).mean() < 0.015


def test_em_finds_the_likeliest_mixture_and_calibration_keeps_its_guesses():
    generator = np.random.default_rng(0)
    margins = 3 * generator.normal(size=(2, 2000, 3))
    each = softmax(margins, axis=2)
    assert combining.average(2, 3).probabilities(margins) == pytest.approx(each.mean(axis=0))
    labels, ones = drawn(0.8 * each[0] + 0.2 * each[1], generator), np.ones(2000)
    own, grid = each[:, np.arange(2000), labels], np.linspace(0.01, 0.99, 99)
    best = grid[np.argmax([np.log(w * own[0] + (1 - w) * own[1]).sum() for w in grid])]
    mixture = combining.fit_mixture(margins, labels, ones)
    assert mixture.weights[0] == pytest.approx(best, abs=0.01)
    labels = drawn(each[0], generator)
    calibrated = combining.calibrate(combining.average(1, 3), 10 * margins[:1], labels, ones)
    assert calibrated.probabilities(10 * margins[:1]) == pytest.approx(each[0], abs=0.04)


@pytest.mark.parametrize("transfers", [True, False])
def test_cross_language_accuracy_grows_with_sentences_only_if_habits_transfer(transfers):
    generator = np.random.default_rng(0)
    labels, is_learner = np.arange(12000) % 2, np.arange(12000) >= 4000
    rates = np.full((12000, 2), 0.05)
    marked = np.flatnonzero(~is_learner | transfers)
    rates[marked, labels[marked]] = 0.2
    presence = sparse.csr_array((generator.random(rates.shape) < rates).astype(np.float32))
    sentences = Sentences(presence, ["de", "es"], labels, np.arange(12000) % 400, is_learner)
    one, many = (p.balanced_accuracy for p in evaluate_cross_language(sentences, [1, 50], 0).points)
    assert one.value == pytest.approx(0.575 if transfers else 0.5, abs=0.02)
    assert many.low > 0.9 if transfers else many.low < 0.5 < many.high
