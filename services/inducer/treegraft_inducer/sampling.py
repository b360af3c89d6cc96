"""Running chains of the sampler to their end, and merging them into a grammar.

>>> from treegraft_inducer.layouts import preset
>>> from treegraft_shared.brackets import read_brackets
>>> trees = read_brackets("(S (A x) (B y)) (S (A x) (B z))")
>>> layout, types = preset("m2", ["es", "de"], ["", ""])
>>> problem = Problem.of(trees, types, layout.priors)
>>> merge(problem, layout, [run_chain(problem, Schedule(sweeps=5), seed=1)]).grammars
('l1=de', 'l1=es')
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load

from treegraft_inducer.chain import Problem, State, add_up, sweep
from treegraft_inducer.hyperparameters import log_likelihood, resample_hyperparameters
from treegraft_inducer.layouts import Layout
from treegraft_inducer.schedule import Schedule
from treegraft_inducer.traces import Trace
from treegraft_shared.artifacts import pack_arrays
from treegraft_shared.checkpoints import Checkpoints
from treegraft_shared.fragments import Fragments
from treegraft_shared.grammars import Grammar
from treegraft_shared.kernels import FloatArray
from treegraft_shared.scoring import Weights

CHECKPOINT_SECONDS = 5.0
_WORK_PER_SAVE = 20
"""The least time between checkpoints, as a multiple of the time that saving one takes."""


class Chain(NamedTuple):
    state: State
    trace: Trace

    def to_bytes(self) -> bytes:
        return pack_arrays(self.state.to_arrays() | {"trace": np.array(self.trace, np.float64)})

    @classmethod
    def from_bytes(cls, data: bytes) -> Chain:
        arrays = {name: np.require(array, requirements="W") for name, array in load(data).items()}
        trace = Trace(*arrays.pop("trace").tolist())
        return cls(State(**arrays), trace)


def run_chain(
    problem: Problem,
    schedule: Schedule,
    *,
    seed: int = 0,
    number: int = 0,
    checkpoints: Checkpoints | None = None,
    progress: Callable[..., None] = lambda stage, done, total, **figures: None,
) -> Chain:
    """Run chain ``number`` to its end, from its checkpoint if it has one.

    Its last state is saved too, so that another process can collect it by the same call. Each
    sweep has a generator of its own, and so the result is the same wherever it was interrupted.
    """
    name = f"chain-{number}"
    if saved := checkpoints and checkpoints.load(name):
        state, trace = Chain.from_bytes(saved)
    else:
        gamma = schedule.first_gamma(problem.priors.shape[1])
        state = State.empty(problem, alpha=schedule.alpha, beta=schedule.beta, gamma=gamma)
        trace = Trace([], [], [])
    del saved
    trees = len(problem.types)
    due = time.monotonic() + CHECKPOINT_SECONDS
    while not schedule.is_over(trace.log_likelihood):
        began = time.monotonic()
        rng = np.random.default_rng([seed, number, len(trace.log_likelihood)])
        state, accepted = sweep(problem, state, rng.permutation(trees), rng)
        state = resample_hyperparameters(problem, state, schedule.resample, rng)
        trace.log_likelihood.append(log_likelihood(problem, state))
        trace.fragments.append(len(state.customers))
        trace.acceptance.append(accepted / trees)
        ended = time.monotonic()
        if checkpoints and (ended >= due or schedule.is_over(trace.log_likelihood)):
            checkpoints.save(Chain(state, trace).to_bytes(), name)
            saving = time.monotonic() - ended
            due = ended + saving + max(CHECKPOINT_SECONDS, _WORK_PER_SAVE * saving)
        progress(
            "Sampling",
            len(trace.log_likelihood),
            schedule.most_sweeps,
            sweeps_per_second=1 / max(ended - began, 1e-9),
            **{figure: values[-1] for figure, values in trace._asdict().items()},
        )
    return Chain(state, trace)


def merge(problem: Problem, layout: Layout, chains: Iterable[Chain]) -> Grammar:
    """The fragments that any chain ended with. Uses are added up, and probabilities averaged."""
    parts = [
        (
            Fragments(problem.productions, state.steps, state.starts),
            state.customers,
            *_predictive(problem, state),
            state.beta,
        )
        for state, _ in chains
    ]
    lists, customers, cached, novelty, beta = zip(*parts, strict=True)
    fragments = Fragments.concatenate(lists)
    distinct, which = np.unique(fragments.first_equal(), return_inverse=True)
    uses = np.zeros((len(distinct), len(layout.grammars)), np.int32)
    np.add.at(uses, which, np.concatenate(customers))
    mean = np.zeros((len(distinct), len(layout.data_types)), np.float32)
    np.add.at(mean, which, np.concatenate(cached) / len(parts))
    order = np.argsort(-uses.sum(1), kind="stable")
    weights = Weights(mean[order], np.mean(novelty, 0), np.mean(beta, 0), problem.production_counts)
    return Grammar(
        fragments.take(distinct[order]), uses[order], weights, layout.grammars, layout.data_types
    )


def _predictive(problem: Problem, state: State) -> tuple[FloatArray, FloatArray]:
    """For each data type, q_C of each fragment and q(use P0) of each symbol (eq. 3.12, 3.13)."""
    theta = state.draws + problem.priors
    theta /= theta.sum(1, keepdims=True)
    roots, tables = state.roots, state.tables
    symbol_tables = add_up(roots, tables, len(state.gamma))
    totals = state.symbol_customers + state.alpha
    shared = tables / (symbol_tables + state.gamma)[roots]
    cached = (state.customers + state.alpha[roots] * shared[:, None]) / totals[roots]
    novelty = state.alpha / totals / (1 + symbol_tables / state.gamma)[:, None]
    return (cached @ theta.T).astype(np.float32), novelty @ theta.T
