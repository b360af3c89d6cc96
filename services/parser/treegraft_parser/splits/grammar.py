"""A grammar over split symbols, and its use on binarized trees."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treegraft_parser.representations.unking import respell, signature
from treegraft_parser.splits.inside_outside import Nodes, inside_outside
from treegraft_shared.trees import Int64Array, Treebank, offsets

Rule = tuple[str, str, str, str]
"""A parent, its left and right child, and its word. What it does not have is the empty string."""
Floats = NDArray[np.float64]

_TREES_AT_ONCE = 2000


class Productions(NamedTuple):
    """Some trees' labelled nodes, with the distinct rules that they use."""

    nodes: Int64Array
    left: Int64Array
    right: Int64Array
    rules: list[Rule]
    which: Int64Array

    @classmethod
    def of(cls, trees: Treebank) -> "Productions":
        sizes, labels = trees.sizes, np.append(trees.labels, len(trees.symbols))
        nodes = np.flatnonzero(sizes > 1)
        first, none = nodes + 1, len(sizes)
        second = first + sizes[first]
        is_lexical = sizes[first] == 1
        left = np.where(is_lexical, none, first)
        right = np.where(second < nodes + sizes[nodes], second, none)
        columns = labels[np.stack([nodes, left, right, np.where(is_lexical, first, none)], axis=1)]
        packed = np.ascontiguousarray(columns, np.int32).view("V16").ravel()
        _, examples, which = np.unique(packed, return_index=True, return_inverse=True)
        names = (*trees.symbols, "")
        rules = [
            (names[a], names[b], names[c], names[w]) for a, b, c, w in columns[examples].tolist()
        ]
        number = np.append(np.cumsum(sizes > 1) - 1, len(nodes))
        return cls(nodes, number[left], number[right], rules, which)


def word_class(word: str) -> str:
    """What stands for a rare or an unknown word."""
    return signature(word, is_first=False, known=())


@dataclass(frozen=True)
class SplitGrammar:
    symbols: Sequence[str]
    """The first is the empty string, the symbol of a missing child."""
    widths: Int64Array
    """For each symbol, the number of its subsymbols."""
    rules: Sequence[Rule]
    weights: Floats
    """For each rule in turn, P(b, c | a) for every subsymbol a, b and c of its three symbols."""

    @cached_property
    def symbol_ids(self) -> dict[str, int]:
        return {symbol: number for number, symbol in enumerate(self.symbols)}

    @cached_property
    def rule_ids(self) -> dict[Rule, int]:
        return {rule: number for number, rule in enumerate(self.rules)}

    @cached_property
    def rule_symbols(self) -> Int64Array:
        return np.array([[self.symbol_ids[s] for s in rule[:3]] for rule in self.rules], np.int64)

    @cached_property
    def blocks(self) -> Int64Array:
        return offsets(self.widths[self.rule_symbols].prod(axis=1))

    def nodes(self, productions: Productions) -> tuple[Nodes, Int64Array]:
        """The kernel's form of some trees, and each node's symbol; 0 for one that is unknown."""
        symbols, rules = [], []
        for rule in productions.rules:
            found = self.rule_ids.get(rule, -1)
            if found < 0 and rule[3]:
                found = self.rule_ids.get((*rule[:3], word_class(rule[3])), -1)
            symbols.append(self.symbol_ids.get(rule[0], 0))
            rules.append(found)
        symbol = np.append(np.array(symbols, np.int64)[productions.which], 0)
        blocks = np.append(self.blocks[:-1], -1)[np.array(rules, np.int64)][productions.which]
        left, right, block = (
            np.append(a, -1) for a in (productions.left, productions.right, blocks)
        )
        return Nodes(left, right, self.widths[symbol], block), symbol

    def expect(self, nodes: Nodes) -> tuple[float, Floats, Floats, Floats]:
        """The log-likelihood, each weight's expected count, and the inside and outside scores."""
        inside = np.empty((len(nodes.left), int(self.widths.max())))
        outside = np.empty((len(inside), inside.shape[1] + 1))
        counts = np.zeros(len(self.weights))
        log_likelihood = inside_outside(nodes, self.weights, counts, inside, outside)
        return log_likelihood, counts, inside[:-1], outside[:-1, :-1]

    def annotate(self, trees: Treebank) -> Treebank:
        """Each node below a root gets its likeliest subsymbol: NP becomes NP_3."""
        return Treebank.concatenate(list(self._annotated(trees)))

    def _annotated(self, all_trees: Treebank) -> Iterator[Treebank]:
        for start in range(0, len(all_trees), _TREES_AT_ONCE):
            trees = all_trees.slice(start, start + _TREES_AT_ONCE)
            productions = Productions.of(trees)
            _, _, inside, outside = self.expect(self.nodes(productions)[0])
            below_root = ~np.isin(productions.nodes, trees.starts)
            nodes, most = productions.nodes[below_root], inside.shape[1]
            best = (inside * outside).argmax(axis=1)[below_root]
            distinct, which = np.unique(trees.labels[nodes] * most + best, return_inverse=True)
            spellings = [
                f"{trees.symbols[code // most]}_{code % most}" for code in distinct.tolist()
            ]
            yield respell(trees, nodes, spellings, which)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        names = json.dumps([self.symbols, self.rules], separators=(",", ":")).encode()
        return {
            "names": np.frombuffer(names, np.uint8),
            "widths": self.widths,
            "log_weights": np.log(np.maximum(self.weights, 1e-30)).astype(np.float16),
        }

    @classmethod
    def from_arrays(cls, arrays: dict[str, NDArray[Any]]) -> "SplitGrammar":
        symbols, rules = json.loads(arrays["names"].tobytes())
        weights = np.exp(arrays["log_weights"].astype(np.float64))
        return cls(symbols, arrays["widths"], list(map(tuple, rules)), weights)
