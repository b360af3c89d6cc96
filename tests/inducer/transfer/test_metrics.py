import numpy as np
import pytest
from scipy.sparse import csc_array
from scipy.stats import chi2_contingency
from sklearn.metrics import normalized_mutual_info_score

from treegraft_inducer.transfer import metrics
from treegraft_inducer.transfer.redundancy import families, overlap
from treegraft_shared.shapes import nest

# Figure 3.4, with row c as the other three columns require.
PROFILES = np.array(
    [[20, 5, 5, 5], [40, 20, 20, 20], [400, 100, 100, 100], [1700, 1800, 1700, 1800]]
)


@pytest.mark.parametrize(
    ("measure", "published", "digit"),
    [
        ("ig", [0.0008, 0.0005, 0.0178, 0.0010], 0.0001),
        ("su", [0.0012, 0.0008, 0.0217, 0.0010], 0.0001),
        ("chi2", [19.29, 12.0, 385.7, 5.71], 0.02),
    ],
)
def test_figure_3_4(measure, published, digit):
    found = metrics.RELEVANCE[measure](PROFILES, np.full(4, 2500))
    assert found == pytest.approx(published, abs=digit)


@pytest.mark.parametrize("measure", metrics.RELEVANCE.values())
def test_a_large_group_is_not_an_overuse(measure):
    assert measure(np.array([10, 90]), np.array([1000, 9000])) == pytest.approx(0, abs=1e-12)


def test_figure_3_2():
    profiles = np.array([[[1000, 500], [100, 50]], [[1000, 500], [750, 750]]])
    good, bad = metrics.dataset_dependence(profiles, np.ones((2, 2)))
    assert good == pytest.approx(0)
    assert bad == pytest.approx(chi2_contingency(profiles[1], correction=False).statistic)
    assert round(bad, 1) == 85.7


def test_dependence_allows_for_cells_of_other_sizes_and_empty_ones():
    sizes = np.array([[100, 1000], [500, 200], [300, 0]])
    counts = sizes * np.array([[0.1], [0.3], [0.2]]) * [2, 1]
    assert metrics.dataset_dependence(counts, sizes) == pytest.approx(0, abs=1e-6)


def test_expected_loss():
    assert metrics.expected_loss(np.array([3, 1]), np.array([1, 1])) == 0.5
    counts, sizes = np.array([[9, 1], [6, 4]]), np.full((2, 2), 100)
    assert metrics.cross_validated_loss(counts, sizes) == pytest.approx(0.9 * 0.4 + 0.1 * 0.6)
    assert np.isnan(metrics.cross_validated_loss(counts[:1], sizes[:1]))


def test_the_measures_of_a_pair():
    rng = np.random.default_rng(0)
    a = rng.random(500) < 0.3
    b = a ^ (rng.random(500) < 0.1)
    counts = a.sum(), np.array([b.sum(), a.sum()]), np.array([(a & b).sum(), a.sum()]), 500
    expected = [normalized_mutual_info_score(a, b), 1]
    assert metrics.pair_uncertainty(*counts) == pytest.approx(expected)
    npmi = np.log(a[b].mean() / a.mean()) / -np.log((a & b).mean())
    assert metrics.pair_npmi(*counts) == pytest.approx([npmi, 1])


@pytest.mark.parametrize("measure", ["su", "npmi"])
def test_the_best_of_each_family_is_kept(measure):
    rng = np.random.default_rng(0)
    a, b = rng.random((2, 1000)) < 0.1
    columns = np.column_stack([a, b, a & (rng.random(1000) < 0.9), b | (rng.random(1000) < 0.01)])
    assert families(csc_array(columns.astype(float)), [], measure) == {0: [2], 1: [3]}


def test_overlap_needs_more_than_a_shared_production():
    first, second = "(S (NP (DT ) (NN )) (VP ))", "(S (NP (PRP )) (VP ))"
    common = "(S (NP ) (VP ))"
    assert not overlap(nest(first), nest(second))
    assert overlap(nest(first), nest(common))
    assert families(csc_array(np.eye(3)), [first, second, common], "overlap") == {0: [2], 1: []}
