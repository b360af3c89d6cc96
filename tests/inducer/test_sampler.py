"""The sampler against the posterior, enumerated from the model's definition."""

import random
from collections import Counter
from itertools import product
from math import inf, isfinite, log

import numpy as np
import pytest
from tests.inducer.oracles import base_distribution, derivations, random_tree, subtrees

from treegraft_inducer.chain import Problem, State, sweep
from treegraft_inducer.hyperparameters import (
    log_likelihood,
    resample_hyperparameters,
)
from treegraft_shared.brackets import read_brackets
from treegraft_shared.trees import Treebank

COPIES = 400
X, Y = ("A", ("x",)), ("A", ("y",))


def joint(draws, priors, p0, alpha, gamma, before=()):
    """P of these (data type, grammar, fragment) draws, summed over which of them open tables."""
    if len(before) == len(draws):
        return 1.0
    kind, grammar, fragment = draws[len(before)]
    past = list(zip(draws, before, strict=False))
    choices = [j for (t, j, _), _ in past if t == kind]
    theta = (choices.count(grammar) + priors[kind][grammar]) / (len(choices) + sum(priors[kind]))
    customers = [e for (_, j, e), _ in past if j == grammar and e[0] == fragment[0]]
    tables = [e for (_, _, e), opened in past if opened and e[0] == fragment[0]]
    shared = p0(fragment)
    if gamma < inf:
        shared = (tables.count(fragment) + gamma * shared) / (len(tables) + gamma)
    return sum(
        theta
        * weight
        / (len(customers) + alpha)
        * joint(draws, priors, p0, alpha, gamma, (*before, new))
        for new, weight in [(False, customers.count(fragment)), (True, alpha * shared)]
        if weight
    )


def layout_of(derivation, grammars):
    """For each node in preorder, the grammar of the fragment that starts there, or -1."""
    rest = zip(derivation, grammars, strict=True)

    def walk(fragment, mark):
        yield mark
        for kid in fragment[1]:
            if not isinstance(kid, str):
                yield from walk(kid, -1) if kid[1] else walk(*next(rest))

    return tuple(walk(*next(rest)))


def analyses(trees, types, priors):
    """Every way to derive all the trees: its layout, and its draws."""
    options = [
        [
            (layout_of(d, js), [(kind, j, e) for j, e in zip(js, d, strict=True)])
            for d in derivations(tree)
            for js in product(np.flatnonzero(priors[kind]).tolist(), repeat=len(d))
        ]
        for tree, kind in zip(trees, types, strict=True)
    ]
    for choice in product(*options):
        yield sum((layout for layout, _ in choice), ()), [x for _, draws in choice for x in draws]


def renamed(tree, copy):
    if isinstance(tree, str):
        return tree
    return (f"{tree[0]}{copy}", [renamed(kid, copy) for kid in tree[1]])


def run(trees, types, priors, *, sweeps=160, resampled=(), **hyperparameters):
    """Many copies of the problem that share no symbol and no data type, so many chains at once."""
    treebank = Treebank.from_nested(renamed(t, copy) for copy in range(COPIES) for t in trees)
    all_types = np.add.outer(np.arange(COPIES) * len(priors), types).ravel()
    problem = Problem.of(treebank, all_types, np.tile(priors, (COPIES, 1)))
    state, rng = State.empty(problem, **hyperparameters), np.random.default_rng(0)
    for i in range(sweeps):
        state, accepted = sweep(problem, state, rng.permutation(len(treebank)), rng)
        state = resample_hyperparameters(problem, state, resampled, rng)
        if i >= 40:
            yield state, accepted / len(treebank)


@pytest.mark.parametrize(
    ("trees", "types", "priors", "gamma"),
    [
        ([("S", (X, X)), ("S", (X, Y)), ("A", (X,))], [0, 0, 0], [[1]], inf),
        ([("A", (X, X, X))], [0], [[1]], inf),
        ([("A", (X, X)), ("A", (X,))], [0, 0], [[1]], 0.4),
        ([("A", (X, X)), ("A", (Y,))], [0, 1], [[0.5, 2, 0], [0, 1, 0.7]], 0.8),
        ([("A", (X,)), ("A", (X,))], [0, 0], [[0.3, 0.6]], inf),
    ],
    ids=["one grammar", "one tree", "tables", "three grammars", "two grammars, no tables"],
)
def test_long_run_frequencies_match_the_enumerated_posterior(trees, types, priors, gamma):
    alpha, beta = 1.5, 0.6
    p0 = base_distribution(trees, beta)
    exact = {key: joint(d, priors, p0, alpha, gamma) for key, d in analyses(trees, types, priors)}

    seen, rates = Counter(), []
    for state, rate in run(trees, types, priors, alpha=alpha, beta=beta, gamma=gamma):
        layouts = np.where(state.node_fragments < 0, -1, state.node_grammars.astype(int))
        seen.update(map(tuple, layouts.reshape(COPIES, -1).tolist()))
        rates.append(rate)

    assert seen.keys() <= exact.keys()
    distance = sum(
        abs(p / sum(exact.values()) - seen[key] / seen.total()) for key, p in exact.items()
    )
    assert distance / 2 < 0.025
    assert np.mean(rates) < 0.97, "the case must need its accept/reject step"


@pytest.mark.parametrize(
    ("name", "gamma"),
    [("beta", inf), ("beta", 0.5), ("alpha", inf), ("alpha", 2.0), ("gamma", 2.0)],
)
def test_a_resampled_hyperparameter_has_its_posterior_mean(name, gamma, monkeypatch):
    monkeypatch.setattr("treegraft_inducer.hyperparameters.CONCENTRATION_RATE", 0.5)
    trees, values = [("A", (X, X)), ("A", (X,)), X], {"alpha": 1.5, "beta": 0.5, "gamma": gamma}
    all_draws = [draws for _, draws in analyses(trees, [0] * 3, [[1]])]
    grid = (np.arange(30) + 0.5) / 30

    def evidence(alpha, beta, gamma):
        p0 = base_distribution(trees, beta)
        return sum(joint(draws, [[1]], p0, alpha, gamma) for draws in all_draws)

    # The grid is over the prior's quantiles, in which the prior is uniform.
    points = grid if name == "beta" else -np.log1p(-grid) / 0.5
    expected = np.average(grid, weights=[evidence(**values | {name: x}) for x in points])
    chain = run(trees, [0] * 3, [[1]], sweeps=200, resampled=[name], **values)
    drawn = np.array([getattr(state, name) for state, _ in chain])
    assert abs(expected - 0.5) > 0.05
    quantiles = drawn if name == "beta" else -np.expm1(-0.5 * drawn)
    assert quantiles.mean() == pytest.approx(expected, abs=0.012)


@pytest.mark.parametrize("gamma", [inf, 0.7])
def test_the_log_likelihood_is_the_joint_probability(gamma):
    trees, types, priors = [("S", (X, X)), ("S", (X, Y))], [0, 1], [[1, 0.5], [2, 0]]
    p0, draws = base_distribution(trees, 0.6), dict(analyses(trees, types, priors))
    problem = Problem.of(Treebank.from_nested(trees), types, priors)
    state, rng = State.empty(problem, alpha=2, beta=0.6, gamma=gamma), np.random.default_rng(1)
    checked = 0
    for _ in range(40):
        state, _ = sweep(problem, state, np.arange(2), rng)
        # With one customer a dish there is only one seating, so the joint needs no sum over them.
        if gamma == inf or state.customers.max() == 1:
            key = tuple(np.where(state.node_fragments < 0, -1, state.node_grammars.astype(int)))
            expected = log(joint(draws[key], priors, p0, 2, gamma))
            assert log_likelihood(problem, state) == pytest.approx(expected)
            checked += 1
    assert checked > 3


def test_counts_and_histograms_stay_in_step_with_the_derivations():
    rng = random.Random(0)
    trees = [random_tree(rng) for _ in range(1500)]
    problem = Problem.of(Treebank.from_nested(trees), np.arange(1500) % 2, [[1, 1, 0], [0, 1, 1]])
    state, generator = State.empty(problem, alpha=30, beta=0.5, gamma=5), np.random.default_rng(0)
    for _ in range(6):
        state, _ = sweep(problem, state, generator.permutation(1500), generator)
    tops = state.node_fragments >= 0
    drawn, seated = np.zeros_like(state.customers), np.zeros_like(state.customers)
    np.add.at(drawn, (state.node_fragments[tops], state.node_grammars[tops]), 1)
    fragments, grammars, sizes, copies = state.seating.T
    np.add.at(seated, (fragments, grammars), sizes * copies)
    assert (drawn == state.customers).all()
    assert (seated == state.customers).all()
    assert copies.min() > 0
    assert len({tuple(row) for row in state.seating[:, :3].tolist()}) == len(sizes)
    expanded = np.add.reduceat(state.steps >= 0, state.starts[:-1], dtype=int)
    assert expanded @ drawn.sum(1) == sum(1 for tree in trees for _ in subtrees(tree))
    assert state.draws[0, 2] == state.draws[1, 0] == 0


@pytest.mark.parametrize("gamma", [inf, 100])
@pytest.mark.parametrize(
    "tree",
    [
        "".join(f"(S (W w{i}) " for i in range(199)) + "(W end)" + ")" * 199,
        "(S " + " ".join(f"(W w{i})" for i in range(1000)) + ")",
        "(S " * 600 + "x" + ")" * 600,
    ],
    ids=["200 words", "1000 children", "600 deep"],
)
def test_nothing_underflows(tree, gamma):
    problem = Problem.of(read_brackets(tree * 30), np.zeros(30), [[1, 1]])
    state, rng = State.empty(problem, alpha=1, beta=0.001, gamma=gamma), np.random.default_rng(0)
    for _ in range(5):
        state, accepted = sweep(problem, state, np.arange(30), rng)
    assert isfinite(log_likelihood(problem, state))
    assert accepted > 0
    expanded = np.add.reduceat(state.steps >= 0, state.starts[:-1], dtype=int)
    assert expanded @ state.customers.sum(1) == 30 * tree.count("(")
