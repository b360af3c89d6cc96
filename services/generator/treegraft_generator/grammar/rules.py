"""A generator as flat arrays: contexts, their outcomes, and what each outcome implies."""

from typing import NamedTuple

import numpy as np

from treegraft_shared.kernels import BoolArray, FloatArray, IntArray, kernel
from treegraft_shared.trees import offsets, ranges


class Rules(NamedTuple):
    """A weighted context-free grammar. A rule is one outcome of one context.

    A rule's items are in word order. An item is an implied context, or ``~symbol`` for a word.
    Contexts are numbered so that, cycles aside, each follows all that it implies. The last is
    the root, which nothing implies.
    """

    first_rule: IntArray  # by context, and one more
    weights: FloatArray  # by rule: P(outcome | context)
    marks: IntArray  # by rule: bits that a sentence gathers from the rules that made it
    first_item: IntArray  # by rule, and one more
    items: IntArray
    first_use: IntArray  # by context, and one more
    uses: IntArray  # the rules that imply each context, once for each time that they do
    contexts: IntArray  # by rule
    heads: BoolArray  # by symbol: whether it governs the rest of its rule
    lengths: IntArray  # by symbol: how many words it counts for


def build_rules(
    contexts: IntArray,
    weights: FloatArray,
    marks: IntArray,
    first_item: IntArray,
    items: IntArray,
    *,
    root: int,
    heads: BoolArray,
    lengths: IntArray,
) -> tuple[Rules, IntArray]:
    """Put rules that come in any order into order, without those that the root never reaches.

    Also returns the given number of each new rule.
    """
    size = max(int(contexts.max(initial=0)), int(items.max(initial=0)), root) + 1
    first_item = first_item.astype(np.int32, copy=False)
    items = items.astype(np.int32, copy=False)
    by_context = np.lexsort((-weights, contexts))
    first_rule = offsets(np.bincount(contexts, minlength=size))
    sizes = np.diff(first_item)
    grouped = items[ranges(first_item[by_context], sizes[by_context])]
    old_contexts = _postorder(offsets(sizes[by_context])[first_rule], grouped, root)
    del grouped

    counts = np.diff(first_rule)[old_contexts]
    old_rules = by_context[ranges(first_rule[old_contexts], counts)].astype(np.int32)
    new_contexts = np.zeros(size, np.int32)
    new_contexts[old_contexts] = np.arange(len(old_contexts))
    sizes = sizes[old_rules]
    items = items[ranges(first_item[old_rules], sizes)]
    implied = items >= 0
    items[implied] = new_contexts[items[implied]]
    owners = np.repeat(np.arange(len(old_rules), dtype=np.int32), sizes)
    first_use, uses = index_by(items[implied], owners[implied], len(old_contexts))
    rules = Rules(
        first_rule=offsets(counts).astype(np.int32),
        weights=weights[old_rules].astype(np.float32),
        marks=marks[old_rules].astype(np.uint8),
        first_item=offsets(sizes).astype(np.int32),
        items=items,
        first_use=first_use,
        uses=uses,
        contexts=np.repeat(np.arange(len(old_contexts), dtype=np.int32), counts),
        heads=np.array(heads, np.bool_),
        lengths=np.array(lengths, np.uint8),
    )
    for array in rules:
        # numba compiles again for read-only arrays, which stored rules are.
        array.flags.writeable = False
    return rules, old_rules


def index_by(keys: IntArray, values: IntArray, size: int) -> tuple[IntArray, IntArray]:
    """The values grouped by key, and where each key's group starts."""
    first = offsets(np.bincount(keys, minlength=size)).astype(np.int32)
    return first, values[np.argsort(keys, kind="stable")]


def owners_of_items(rules: Rules) -> IntArray:
    """The rule that each item is in."""
    return np.repeat(np.arange(len(rules.weights), dtype=np.int32), np.diff(rules.first_item))


@kernel
def _postorder(first: IntArray, items: IntArray, root: int) -> IntArray:
    """The contexts that the root reaches, each after those that it implies, depth first."""
    size = len(first) - 1
    seen = np.zeros(size, np.bool_)
    cursor = first.copy()
    stack = np.empty(size, np.int32)
    order = np.empty(size, np.int32)
    stack[0], seen[root], depth, done = root, True, 1, 0
    while depth:
        context = stack[depth - 1]
        if cursor[context] == first[context + 1]:
            order[done] = context
            done += 1
            depth -= 1
            continue
        item = items[cursor[context]]
        cursor[context] += 1
        if item >= 0 and not seen[item]:
            seen[item] = True
            stack[depth] = item
            depth += 1
    return order[:done]
