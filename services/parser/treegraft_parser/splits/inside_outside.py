"""The inside-outside algorithm on given trees, over the subsymbols of their nodes."""

from typing import NamedTuple

import numpy as np

from treegraft_shared.kernels import FloatArray, IntArray, kernel


class Nodes(NamedTuple):
    """Labelled nodes in preorder. A missing child is the last node, which has one subsymbol."""

    left: IntArray
    right: IntArray
    width: IntArray
    """The number of subsymbols."""
    block: IntArray
    """Where the weights [a, b, c] of the node's rule start, or -1 for a rule that is unknown."""


@kernel
def inside_outside(
    nodes: Nodes, weights: FloatArray, counts: FloatArray, inside: FloatArray, outside: FloatArray
) -> float:
    """Fill I(n, a) = Σ w[a, b, c] I(left, b) I(right, c) and O, each scaled to sum to 1 at a node.

    Adds each weight's expected count to ``counts``, and returns the trees' log-likelihood. An
    unknown rule weighs all its subsymbols alike. A root must have one subsymbol.
    """
    last = len(nodes.left) - 1
    inside[:] = 0
    inside[last, 0] = 1
    log_likelihood = 0.0
    for n in range(last - 1, -1, -1):
        left, right, place = nodes.left[n], nodes.right[n], nodes.block[n]
        width = nodes.width[n]
        if place < 0:
            inside[n, :width] = 1 / width
            continue
        total = 0.0
        for a in range(width):
            below = 1e-100
            for b in range(nodes.width[left]):
                row = 0.0
                for c in range(nodes.width[right]):
                    row += weights[place] * inside[right, c]
                    place += 1
                below += row * inside[left, b]
            inside[n, a] = below
            total += below
        for a in range(width):
            inside[n, a] /= total
        log_likelihood += np.log(total)
        outside[n, -1] = total

    outside[:, :-1] = 0
    for n in range(last):
        left, right, place = nodes.left[n], nodes.right[n], nodes.block[n]
        width = nodes.width[n]
        total = 0.0
        for a in range(width):
            total += outside[n, a]
        # A root, and a child of an unknown rule, has had nothing from above.
        for a in range(width):
            outside[n, a] = outside[n, a] / total if total > 0 else 1 / width
        if place < 0:
            continue
        whole = 0.0
        for a in range(width):
            whole += outside[n, a] * inside[n, a] * outside[n, -1]
        for a in range(width):
            above = outside[n, a] / whole
            for b in range(nodes.width[left]):
                for c in range(nodes.width[right]):
                    share = above * weights[place]
                    outside[left, b] += share * inside[right, c]
                    outside[right, c] += share * inside[left, b]
                    counts[place] += share * inside[left, b] * inside[right, c]
                    place += 1
    return log_likelihood
