"""One Markov chain of the sampler: its state between sweeps, and a sweep."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treegraft_inducer.franchise import Franchise, shelve, unshelve
from treegraft_inducer.proposal import Base, Catalogue, fill_log_base, new_chart
from treegraft_inducer.sampler import DataTypes, Derivations, resample
from treegraft_shared.kernels import FloatArray
from treegraft_shared.matching import longest_tree
from treegraft_shared.productions import Productions, Skeleton
from treegraft_shared.trees import Int32Array, Int64Array, Treebank, offsets, ranges
from treegraft_shared.tries import ABSENT, build_trie

_NODES_PER_CALL = 1 << 20


class Problem(NamedTuple):
    """What all chains share and none changes. Symbols are numbered among the non-words only."""

    productions: Productions
    skeleton: Skeleton
    symbols: Int32Array
    """Each symbol's index in ``productions.symbols``."""
    roots: Int32Array
    """[production]"""
    production_counts: Int64Array
    log_cfg: FloatArray
    types: Int32Array
    """[tree] Its data type."""
    priors: FloatArray
    """[data type, grammar] ν. A zero forbids the grammar."""

    @classmethod
    def of(cls, treebank: Treebank, types: Int32Array, priors: FloatArray) -> Problem:
        productions, skeleton = Productions.of(treebank)
        symbols, roots = np.unique(productions.roots, return_inverse=True)
        counts = np.zeros(len(productions), np.int64)
        np.add.at(counts, skeleton.steps, 1)
        log_cfg = np.log(counts / np.bincount(roots, counts)[roots])
        return cls(
            productions,
            skeleton,
            symbols,
            roots.astype(np.int32),
            counts,
            log_cfg,
            np.array(types, np.int32),
            np.array(priors, np.float64),
        )


@dataclass(frozen=True)
class State:
    """All that a chain knows between sweeps, and so all that a checkpoint needs."""

    node_fragments: Int32Array
    node_grammars: NDArray[np.uint8]
    steps: Int32Array
    step_symbols: Int32Array
    starts: Int64Array
    """The fragments in use, spelled as in a `Catalogue`."""
    customers: Int32Array
    """[fragment, grammar]"""
    seating: Int32Array
    """Rows of (fragment, grammar, table size, tables of that size)."""
    draws: Int64Array
    """[data type, grammar]"""
    alpha: FloatArray
    """[symbol, grammar]"""
    beta: FloatArray
    gamma: FloatArray
    """[symbol]"""

    @classmethod
    def empty(cls, problem: Problem, *, alpha: float, beta: float, gamma: float) -> State:
        """The state before the first sweep, in which no tree has a derivation."""
        nodes, symbols = len(problem.skeleton.steps), len(problem.symbols)
        grammars = problem.priors.shape[1]
        return cls(
            node_fragments=np.full(nodes, ABSENT, np.int32),
            node_grammars=np.zeros(nodes, np.uint8),
            steps=np.zeros(0, np.int32),
            step_symbols=np.zeros(0, np.int32),
            starts=np.zeros(1, np.int64),
            customers=np.zeros((0, grammars), np.int32),
            seating=np.zeros((0, 4), np.int32),
            draws=np.zeros(problem.priors.shape, np.int64),
            alpha=np.full((symbols, grammars), float(alpha)),
            beta=np.full(symbols, float(beta)),
            gamma=np.full(symbols, float(gamma)),
        )

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def roots(self) -> Int32Array:
        return self.step_symbols[self.starts[:-1]]

    @property
    def tables(self) -> Int32Array:
        """[fragment] Its tables in all grammars."""
        return add_up(self.seating[:, 0], self.seating[:, 3], len(self.customers)).astype(np.int32)

    @property
    def symbol_customers(self) -> Int64Array:
        """[symbol, grammar]"""
        roots = self.roots
        return np.column_stack([add_up(roots, n, len(self.beta)) for n in self.customers.T])


def add_up(groups: NDArray[Any], counts: NDArray[Any], n_groups: int) -> Int64Array:
    return np.bincount(groups, counts, n_groups).astype(np.int64)


def log_base(problem: Problem, state: State) -> FloatArray:
    """log P0 of each fragment in use."""
    size = len(state.customers)
    no_trie = np.zeros((0, 4), np.int32)
    catalogue = Catalogue(no_trie, state.steps, state.step_symbols, state.starts, np.array([size]))
    result = np.empty(size)
    fill_log_base(_base(problem, state), catalogue, result)
    return result


def sweep(
    problem: Problem, state: State, trees: Int64Array, rng: np.random.Generator
) -> tuple[State, int]:
    """Resample these trees in order. Returns the new state, and how many proposals were accepted.

    The old state is used up. Everything else is rebuilt from it, so that the result depends on
    the state and the generator alone, and a resumed chain goes the same way as an unbroken one.
    """
    accepted, effort = 0, 1
    while len(trees):
        state, done, more = _resample_while_room(problem, state, trees, rng, effort)
        trees, accepted, effort = trees[done:], accepted + more, effort * (1 if done else 4)
    return state, accepted


def _resample_while_room(
    problem: Problem, state: State, trees: Int64Array, rng: np.random.Generator, effort: int
) -> tuple[State, int, int]:
    size, grammars = state.customers.shape
    nodes = longest_tree(problem.skeleton)
    room = 2 * size + nodes + 4096
    spare_steps = len(state.steps) + 2 * nodes + 16384
    catalogue = Catalogue(
        build_trie(state.steps, state.starts, spare=spare_steps)[0],
        _padded(state.steps, len(state.steps) + spare_steps),
        _padded(state.step_symbols, len(state.steps) + spare_steps),
        _padded(state.starts, room + 1),
        np.array([size]),
    )
    tables = state.tables
    franchise = Franchise(
        _padded(state.roots, room),
        _padded(log_base(problem, state), room),
        _padded(state.customers, room),
        _padded(tables, room),
        state.symbol_customers,
        add_up(state.roots, tables, len(state.gamma)),
        state.alpha,
        state.gamma,
    )
    histograms = shelve(state.seating, (room, grammars), 64 * (len(state.seating) + room))
    allowed = problem.priors > 0
    options = np.nonzero(allowed)[1].copy()
    types = DataTypes(problem.types, options, offsets(allowed.sum(1)), problem.priors, state.draws)
    done, accepted = resample(
        trees,
        problem.skeleton,
        types,
        Derivations(state.node_fragments, state.node_grammars),
        _base(problem, state),
        catalogue,
        franchise,
        histograms,
        new_chart(problem.skeleton, grammars, 64 * effort * nodes),
        rng,
    )

    kept = np.flatnonzero(franchise.customers[: catalogue.size[0]].any(axis=1))
    new_ids = np.full(room + 1, ABSENT, np.int32)
    new_ids[kept] = np.arange(len(kept))
    for first in range(0, len(state.node_fragments), _NODES_PER_CALL):
        part = state.node_fragments[first : first + _NODES_PER_CALL]
        part[:] = new_ids[part]
    lengths = catalogue.starts[kept + 1] - catalogue.starts[kept]
    places = ranges(catalogue.starts[kept], lengths)
    state = replace(
        state,
        steps=catalogue.steps[places],
        step_symbols=catalogue.symbols[places],
        starts=offsets(lengths),
        customers=franchise.customers[kept],
        seating=unshelve(histograms, kept),
    )
    return state, done, accepted


def _base(problem: Problem, state: State) -> Base:
    log_beta = np.column_stack([np.log(state.beta), np.log1p(-state.beta)])
    return Base(problem.roots, problem.log_cfg, state.beta, log_beta)


def _padded(rows: NDArray[Any], length: int) -> NDArray[Any]:
    padded = np.zeros((length, *rows.shape[1:]), rows.dtype)
    padded[: len(rows)] = rows
    return padded
