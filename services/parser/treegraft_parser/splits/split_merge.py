"""Split-merge EM (Petrov et al. 2006): split every subsymbol, fit, and undo the poorer half."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from treegraft_parser.splits.grammar import Floats, Productions, Rule, SplitGrammar, word_class
from treegraft_shared.dependency_form import ROOT
from treegraft_shared.trees import Int64Array, Treebank, offsets, ranges

_ITERATIONS_AFTER_SPLIT = 30
_ITERATIONS_AFTER_MERGE = 10
_NOISE = 0.5
"""With much less, EM spends most of its iterations telling the two halves apart."""
_RULE_SMOOTHING = 0.01
_WORD_SMOOTHING = 0.1
_RARE_COUNT = 3
"""A word seen less often under a tag is learned as its spelling's class."""


def split_merge(
    trees: Treebank, *, rounds: int, seed: int, progress: Callable[[int, int, float], None]
) -> SplitGrammar:
    """``progress`` is given the iterations done, their number and the log-likelihood."""
    productions = Productions.of(trees)
    grammar = unsplit(productions)
    rng = np.random.default_rng(seed)
    done, total = 0, rounds * (_ITERATIONS_AFTER_SPLIT + _ITERATIONS_AFTER_MERGE)

    def fitted(grammar: SplitGrammar, iterations: int) -> SplitGrammar:
        nonlocal done
        nodes, layout = grammar.nodes(productions)[0], _Layout(grammar)
        for _ in range(iterations):
            log_likelihood, counts, _, _ = grammar.expect(nodes)
            grammar.weights[:] = layout.smoothed(layout.normalised(counts))
            done += 1
            progress(done, total, log_likelihood)
        return grammar

    for _ in range(rounds):
        grammar = fitted(_split(grammar, rng), _ITERATIONS_AFTER_SPLIT)
        grammar = fitted(_merge(grammar, productions), _ITERATIONS_AFTER_MERGE)
    return grammar


def unsplit(productions: Productions) -> SplitGrammar:
    """The trees' own grammar, with relative frequencies."""
    counts: Counter[Rule] = Counter()
    for rule, count in zip(productions.rules, np.bincount(productions.which).tolist(), strict=True):
        is_rare = rule[3] and count < _RARE_COUNT
        counts[(*rule[:3], word_class(rule[3])) if is_rare else rule] += count
    rules = sorted(counts)
    symbols = sorted({"", *(rule[0] for rule in rules)})
    weights = np.array([counts[rule] for rule in rules], np.float64)
    grammar = SplitGrammar(symbols, np.ones(len(symbols), np.int64), rules, weights)
    return replace(grammar, weights=_Layout(grammar).normalised(weights))


class _Layout:
    """For each of a grammar's weights, its rule and its three subsymbols."""

    def __init__(self, grammar: SplitGrammar) -> None:
        sizes = np.diff(grammar.blocks)
        self.rule = np.repeat(np.arange(len(sizes)), sizes)
        self.symbols = grammar.rule_symbols[self.rule].T
        widths = grammar.widths[self.symbols]
        place = ranges(np.zeros(len(sizes), np.int64), sizes)
        parent, children = np.divmod(place, widths[1] * widths[2])
        self.subsymbols = np.stack([parent, *np.divmod(children, widths[2])])
        self._parents = offsets(grammar.widths)[self.symbols[0]] + parent
        self._siblings, self._widths = grammar.blocks[self.rule] + children, widths[0]
        self._smoothing = np.where(self.symbols[1] == 0, _WORD_SMOOTHING, _RULE_SMOOTHING)

    def normalised(self, counts: Floats) -> Floats:
        counts = counts + 1e-30
        return counts / np.bincount(self._parents, counts)[self._parents]

    def smoothed(self, weights: Floats) -> Floats:
        """Each weight, drawn towards its mean over the parent's subsymbols."""
        means = np.bincount(self._siblings, weights)[self._siblings] / self._widths
        return weights + self._smoothing * (means - weights)

    def places(self, grammar: SplitGrammar, subsymbols: Int64Array) -> Int64Array:
        """Where another grammar of the same rules has the weights of these subsymbols."""
        (a, b, c), widths = subsymbols, grammar.widths[self.symbols]
        return grammar.blocks[self.rule] + (a * widths[1] + b) * widths[2] + c


def _split(grammar: SplitGrammar, rng: np.random.Generator) -> SplitGrammar:
    stays = np.isin(grammar.symbols, ("", ROOT))
    wider = replace(grammar, widths=np.where(stays, 1, 2 * grammar.widths))
    layout = _Layout(wider)
    weights = grammar.weights[layout.places(grammar, layout.subsymbols // 2)]
    weights /= np.where(stays[layout.symbols[1:]], 1, 2).prod(axis=0)
    noise = rng.uniform(1 - _NOISE, 1 + _NOISE, len(weights))
    return replace(wider, weights=layout.normalised(weights * noise))


def _merge(grammar: SplitGrammar, productions: Productions) -> SplitGrammar:
    """Undo the half of the last splits whose loss of likelihood is least, node by node."""
    nodes, node_symbols = grammar.nodes(productions)
    _, counts, inside, outside = grammar.expect(nodes)
    starts = offsets(grammar.widths)
    losses = {}
    for symbol in np.flatnonzero(grammar.widths > 1).tolist():
        width, chosen = grammar.widths[symbol], node_symbols[:-1] == symbol
        below, above = (
            scores[chosen, :width].reshape(-1, width // 2, 2) for scores in (inside, outside)
        )
        joint = below * above
        whole = joint.sum(axis=(1, 2))[:, None]
        uses = (joint / whole[:, :, None]).sum(axis=0) + 1e-30
        merged = (below * uses / uses.sum(axis=1, keepdims=True)).sum(axis=2) * above.sum(axis=2)
        kept = np.maximum(1 + (merged - joint.sum(axis=2)) / whole, 1e-30)
        for pair, loss in enumerate(-np.log(kept).sum(axis=0)):
            losses[starts[symbol] + 2 * pair + 1] = loss
    is_new = np.ones(starts[-1], np.int64)
    is_new[sorted(losses, key=losses.__getitem__)[: len(losses) // 2]] = 0
    narrower = replace(grammar, widths=np.add.reduceat(is_new, starts[:-1]))
    numbers = np.cumsum(is_new) - 1 - np.repeat(offsets(narrower.widths)[:-1], grammar.widths)
    layout = _Layout(grammar)
    places = layout.places(narrower, numbers[starts[layout.symbols] + layout.subsymbols])
    pooled = np.bincount(places, counts).astype(np.float64)
    return replace(narrower, weights=_Layout(narrower).normalised(pooled))
