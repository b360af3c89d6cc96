"""Dropping the features that say what a better one has said (thesis §3.3.2)."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csc_array

from treegraft_inducer.transfer.metrics import Numbers, divided, pair_npmi, pair_uncertainty
from treegraft_shared.shapes import Bracket, nest

MEASURES = ("su", "npmi", "overlap")
SU_LIMIT, NPMI_LIMIT = 0.2, 0.7
_EXPLAINED = 0.5
_VARIANT_BREADTH = 3


def families(
    features: csc_array,
    fragments: Sequence[str],
    measure: str = "su",
    *,
    excess: Numbers | None = None,
    targets: Numbers | None = None,
    most: int | None = None,
) -> dict[int, list[int]]:
    """The features to keep, each with those that it makes redundant. Columns come best first.

    With `excess` [comparison, feature] and each feature's own comparison in `targets`, a feature is
    also redundant if a better one accounts for over half of its excess. That catches the frequent
    features which merely go along with a rare construction, as no symmetric measure does. A close
    variant can account for it too, so that forms which never share a sentence end in one family.
    """
    total, size = features.shape
    by_sentence, counts = features.tocsr(), features.sum(0)
    trees = [nest(fragment) for fragment in fragments] if measure == "overlap" else []
    found: dict[int, list[int]] = {}
    is_open = np.ones(size, bool)

    def together(feature: int) -> Numbers:
        rows = features.indices[features.indptr[feature] : features.indptr[feature + 1]]
        return np.bincount(by_sentence[rows].indices, minlength=size)

    def explained(feature: int, both: Numbers) -> Numbers:
        if excess is None or targets is None:
            return np.zeros(size, bool)
        count = counts[feature]
        lift = divided(both, count) - divided(counts - both, total - count)
        own = excess[targets, np.arange(size)]
        return divided(excess[targets, feature] * lift, own) > _EXPLAINED

    for best in range(size):
        if not is_open[best]:
            continue
        if len(found) == most:
            break
        is_open[best] = False
        both = together(best)
        if measure == "overlap":
            alike = np.array([is_open[n] and overlap(trees[best], trees[n]) for n in range(size)])
        elif measure == "npmi":
            alike = pair_npmi(counts[best], counts, both, total) > NPMI_LIMIT
        else:
            alike = pair_uncertainty(counts[best], counts, both, total) > SU_LIMIT
        dropped = is_open & (alike | explained(best, both))
        close = dropped & alike & (counts <= _VARIANT_BREADTH * counts[best])
        for variant in np.flatnonzero(close & (counts > counts[best]) & (excess is not None))[:5]:
            dropped |= is_open & explained(variant, together(variant))
        is_open &= ~dropped
        found[best] = np.flatnonzero(dropped).tolist()
    return found


def overlap(first: Bracket, second: Bracket) -> bool:
    """Whether one fragment could hold both, with at least one production serving in each.

    >>> overlap(nest("(S (NP ) (VP (V ) (NP )))"), nest("(VP (V is) (NP ))"))
    True
    """
    return any(
        _compatible(node, other)
        for whole, other in ((first, second), (second, first))
        for node in _expanded(whole)
    )


def _expanded(node: Bracket | str) -> Iterator[Bracket]:
    if not isinstance(node, str) and node.items:
        yield node
        for item in node.items:
            yield from _expanded(item)


def _compatible(first: Bracket | str, second: Bracket | str) -> bool:
    if isinstance(first, str) or isinstance(second, str):
        return first == second
    if first.label != second.label or not (first.items and second.items):
        return first.label == second.label
    return len(first.items) == len(second.items) and all(
        map(_compatible, first.items, second.items)
    )
