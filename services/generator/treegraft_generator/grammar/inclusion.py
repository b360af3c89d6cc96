"""Sentences that meet several requirements at once, with rejection sampling's distribution."""

import threading
from collections.abc import Sequence

import numpy as np

from treegraft_generator.grammar.pruning import Distribution, prune
from treegraft_generator.grammar.rules import Rules, build_rules
from treegraft_generator.grammar.sampling import MAX_SYMBOLS, Demands, Draws, draw
from treegraft_shared.kernels import IntArray
from treegraft_shared.trees import offsets, ranges

MAX_REQUIREMENTS = 8  # the bits of Demands.meets
_tightening = threading.Lock()  # each takes twice the rules' memory while it lasts


class Sampler:
    """Draws sentences that use at least one rule of each requirement.

    The spine starts from the rarest requirement, and a draw that misses another is rejected.
    Where that is too slow, `tighten` builds the next rarest into the grammar.
    """

    def __init__(
        self,
        rules: Rules,
        distribution: Distribution,
        requirements: Sequence[IntArray] = (),
        *,
        shortest: int = 0,
        longest: int = MAX_SYMBOLS,
    ) -> None:
        self._rules, self._distribution = rules, distribution
        self._lengths = shortest, longest
        rates = [float(distribution.flows[numbers].sum()) for numbers in requirements]
        order = np.argsort(rates, kind="stable")[:MAX_REQUIREMENTS]
        self.possible = distribution.mass > 0 and all(rate > 0 for rate in rates)
        self._meets = np.zeros(len(rules.weights), np.uint8)
        for bit, index in enumerate(order):
            self._meets[requirements[index]] |= 1 << bit
        self._size, self._aimed = len(order), min(1, len(order))
        self._demands = self._demand(requirements[order[0]] if len(order) else np.empty(0, int))

    def draw(self, count: int, *, attempts: int, seed: int) -> Draws:
        """Up to ``count`` independent sentences, in at most ``attempts`` tries."""
        attempts = attempts if self.possible else 0
        return draw(
            self._rules,
            self._distribution,
            self._demands,
            count=count,
            attempts=attempts,
            seed=seed,
        )

    def tighten(self) -> bool:
        """Make every draw meet one more requirement. False if they all meet all already."""
        if self._aimed == self._size or not self.possible:
            return False
        chosen = self._meets & (1 << self._aimed) > 0
        with _tightening:
            paired = _with_one_of(self._rules, self._distribution, np.flatnonzero(chosen))
        self._rules, origins = paired
        self._distribution = prune(self._rules, np.ones(len(self._rules.heads), np.bool_))
        self._meets = self._meets[origins]
        self._aimed += 1
        self._demands = self._demand(np.flatnonzero(self._meets & 1))
        self.possible = len(self._demands.seeds) > 0
        return True

    def _demand(self, seeds: IntArray) -> Demands:
        flows = self._distribution.flows
        seeds = np.unique(seeds[flows[seeds] > 0]).astype(np.int32)
        wanted, aimed = (1 << self._size) - 1, (1 << self._aimed) - 1
        weights = np.cumsum(flows[seeds], dtype=np.float64)
        return Demands(self._meets, wanted, aimed, seeds, weights, *self._lengths)


def _with_one_of(
    rules: Rules, distribution: Distribution, chosen: IntArray
) -> tuple[Rules, IntArray]:
    """The grammar of pairs: a sentence, and one use in it of a chosen rule.

    Each context gets a twin that stands on the path from the root to that use. Also returns the
    rule that each new rule copies.
    """
    size, flows = len(distribution.expected), distribution.flows
    live = np.flatnonzero(flows > 0)
    chosen = chosen[flows[chosen] > 0]
    on_path = np.zeros(size, np.bool_)
    frontier = np.unique(rules.contexts[chosen])
    while len(frontier):
        on_path[frontier] = True
        starts = rules.first_use[frontier]
        above = rules.uses[ranges(starts, rules.first_use[frontier + 1] - starts)]
        contexts = rules.contexts[above[flows[above] > 0]]
        frontier = np.unique(contexts[~on_path[contexts]])

    sizes = np.diff(rules.first_item)
    positions = ranges(rules.first_item[live], sizes[live])
    items = rules.items[positions]
    leads_on = (items >= 0) & on_path[np.maximum(items, 0)]
    carriers = np.repeat(live, sizes[live])[leads_on]
    origins = np.concatenate([carriers, chosen, live])
    first_item = offsets(sizes[origins])
    items = rules.items[ranges(rules.first_item[origins], sizes[origins])]
    items[first_item[: len(carriers)] + positions[leads_on] - rules.first_item[carriers]] += size
    contexts = rules.contexts[origins]
    weights = flows[origins] / distribution.expected[contexts]
    contexts[: len(carriers) + len(chosen)] += size
    paired, copied = build_rules(
        contexts,
        weights,
        rules.marks[origins],
        first_item,
        items,
        root=2 * size - 1,
        heads=rules.heads,
        lengths=rules.lengths,
    )
    return paired, origins[copied]
