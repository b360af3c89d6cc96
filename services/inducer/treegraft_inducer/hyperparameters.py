"""The model's log-likelihood, and Gibbs steps for α, β and γ."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import gammaln

from treegraft_inducer.chain import Problem, State, add_up, log_base
from treegraft_shared.fragments import SITE
from treegraft_shared.kernels import FloatArray, IntArray, kernel
from treegraft_shared.trees import Int64Array

CONCENTRATION_SHAPE, CONCENTRATION_RATE = 1.0, 0.001
"""The Gamma prior on each α and γ: vague, with mean 1,000. Each β has a uniform prior."""

_MARGIN = 1e-9


def log_likelihood(problem: Problem, state: State) -> float:
    """log P(derivations, their grammars, and their seating if tables are kept | α, β, γ)."""
    log_p0, roots = log_base(problem, state), state.roots
    total = -_log_rising(state.alpha, state.symbol_customers).sum()
    if len(state.seating):
        fragments, grammars, sizes, copies = state.seating.T
        total += (copies * (np.log(state.alpha[roots[fragments], grammars]) + gammaln(sizes))).sum()
        tables = state.tables
        total += _log_dishes(np.log(state.gamma[roots]) + log_p0, tables)
        total -= _log_rising(state.gamma, add_up(roots, tables, len(state.gamma))).sum()
    else:
        fragments, grammars = np.nonzero(state.customers)
        log_weights = np.log(state.alpha[roots[fragments], grammars]) + log_p0[fragments]
        total += _log_dishes(log_weights, state.customers[fragments, grammars])
    allowed = problem.priors > 0
    total += _log_rising(problem.priors[allowed], state.draws[allowed]).sum()
    return float(total - _log_rising(problem.priors.sum(1), state.draws.sum(1)).sum())


def _log_rising(x: FloatArray, n: IntArray) -> FloatArray:
    """log x(x + 1)…(x + n - 1)."""
    return gammaln(x + n) - gammaln(x)


def _log_dishes(log_weights: FloatArray, counts: IntArray) -> float:
    """Σ `_log_rising`, for weights that may be too small for a float and counts of at least 1."""
    return float((log_weights + _log_rising(np.exp(log_weights) + 1, counts - 1)).sum())


def resample_hyperparameters(
    problem: Problem, state: State, which: Collection[str], rng: np.random.Generator
) -> State:
    """Draw those of "alpha", "beta" and "gamma" that are named, given the derivations.

    Each needs counts of tables. Those that the state does not keep are drawn first, given it.
    """
    if not which:
        return state
    p0, roots = np.exp(log_base(problem, state)), state.roots
    symbols, n_grammars = state.alpha.shape
    changes: dict[str, Any] = {}
    if len(state.seating):
        fragments, grammars, _, tables = state.seating.T
        shared = state.tables.astype(np.int64)
        base_draws = _draw_tables(shared, state.gamma[roots] * p0, rng)
        if "gamma" in which:
            changes["gamma"] = _draw_concentrations(
                state.gamma, add_up(roots, shared, symbols), add_up(roots, base_draws, symbols), rng
            )
    else:
        fragments, grammars = np.nonzero(state.customers)
        weights = state.alpha[roots[fragments], grammars] * p0[fragments]
        tables = _draw_tables(state.customers[fragments, grammars].astype(np.int64), weights, rng)
        base_draws = add_up(fragments, tables, len(roots))
    if "alpha" in which:
        totals = add_up(roots[fragments] * n_grammars + grammars, tables, state.alpha.size)
        changes["alpha"] = _draw_concentrations(
            state.alpha, state.symbol_customers, totals.reshape(state.alpha.shape), rng
        )
    if "beta" in which:
        coins = np.repeat(base_draws, np.diff(state.starts))
        coins[state.starts[:-1]] = 0
        sites = add_up(state.step_symbols, coins * (state.steps == SITE), symbols)
        expansions = add_up(state.step_symbols, coins, symbols) - sites
        changes["beta"] = rng.beta(1 + sites, 1 + expansions).clip(_MARGIN, 1 - _MARGIN)
    return replace(state, **changes)


@kernel
def _draw_tables(
    customers: Int64Array, weights: FloatArray, rng: np.random.Generator
) -> Int64Array:
    """How many tables each dish has, if customer i opened one with odds weight : i."""
    tables = np.ones(len(customers), np.int64)
    for dish in range(len(customers)):
        for i in range(1, customers[dish]):
            tables[dish] += rng.random() * (weights[dish] + i) < weights[dish]
    return tables


def _draw_concentrations(
    old: FloatArray, customers: Int64Array, tables: Int64Array, rng: np.random.Generator
) -> FloatArray:
    """A Gibbs step for P(α) ∝ prior(α)·α^tables·Γ(α)/Γ(α + customers).

    The ratio of gamma functions is an integral over w and a sum over a coin; given those two,
    α has a Gamma distribution.
    """
    w = np.where(customers > 0, rng.beta(old + 1, np.maximum(customers, 1)), 1)
    coin = rng.random(old.shape) * (old + customers) < customers
    shape, rate = CONCENTRATION_SHAPE + tables - coin, CONCENTRATION_RATE - np.log(w)
    return np.maximum(rng.gamma(shape, 1 / rate), _MARGIN)
