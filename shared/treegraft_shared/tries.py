"""A prefix tree over integer sequences, held in one open-addressed hash table.

It interns both productions and fragments. A node's id is its row, so one step down costs one read.
"""

from __future__ import annotations

import numpy as np

from treegraft_shared.kernels import kernel
from treegraft_shared.trees import Int32Array, Int64Array

inner_kernel = kernel(_nrt=False, forceinline=True, no_cfunc_wrapper=True)
"""For a kernel that allocates nothing. It counts no references, which in a loop over nodes would
cost more than the loop's own work, and its callers take it in whole."""

ROOT = 0
ABSENT = -1

# A row's columns. Ids and values are stored plus one, so that an empty trie is all zeros.
_PARENT, _TOKEN, _VALUE = 0, 1, 2
_FILTER = 3
"""One bit for each child's token modulo 32, which answers most failing steps without a probe."""


def new_trie(nodes: int) -> Int32Array:
    """An empty trie with room for this many nodes."""
    trie = np.zeros((nodes + nodes // 2 + 4, 4), np.int32)
    trie[ROOT, _PARENT] = -1
    return trie


@inner_kernel
def _probe(trie: Int32Array, node: int, token: int) -> int:
    """The row of a node's child, or the free row where it belongs."""
    # Unsigned, since the compiler may assume that a signed product never wraps.
    mixed = np.uint64(node * 0x2545F491 + token) * np.uint64(0x9E3779B97F4A7C15)
    row = int(np.int64(mixed >> np.uint64(33))) * len(trie) >> 31
    while trie[row, _PARENT] and (trie[row, _PARENT] != node + 1 or trie[row, _TOKEN] != token):
        row = row + 1 if row + 1 < len(trie) else 0
    return row


@inner_kernel
def child(trie: Int32Array, node: int, token: int) -> int:
    if not trie[node, _FILTER] >> (token & 31) & 1:
        return ABSENT
    row = _probe(trie, node, token)
    return row if trie[row, _PARENT] else ABSENT


@inner_kernel
def value(trie: Int32Array, node: int) -> int:
    """The id of the sequence that ends at this node, or ABSENT."""
    return trie[node, _VALUE] - 1


@inner_kernel
def intern(trie: Int32Array, tokens: Int32Array, start: int, stop: int, new_id: int) -> int:
    """The id of ``tokens[start:stop]``, which becomes ``new_id`` if it had none.

    With ABSENT for ``new_id``, the trie is only read. Otherwise the caller sees that it has room.
    """
    node = ROOT
    for i in range(start, stop):
        token = tokens[i]
        row = _probe(trie, node, token)
        if not trie[row, _PARENT]:
            if new_id == ABSENT:
                return ABSENT
            trie[row, _PARENT] = node + 1
            trie[row, _TOKEN] = token
            trie[node, _FILTER] |= 1 << (token & 31)
        node = row
    if new_id != ABSENT and not trie[node, _VALUE]:
        trie[node, _VALUE] = new_id + 1
    return trie[node, _VALUE] - 1


@kernel
def _most_nodes(tokens: Int32Array, starts: Int64Array) -> int:
    """A bound on the trie's size: a prefix shared with the sequence before adds no node."""
    nodes = len(tokens)
    for i in range(1, len(starts) - 1):
        before, here = starts[i - 1], starts[i]
        while before < starts[i] and here < starts[i + 1] and tokens[before] == tokens[here]:
            before, here, nodes = before + 1, here + 1, nodes - 1
    return nodes


@inner_kernel
def _intern_all(trie: Int32Array, tokens: Int32Array, starts: Int64Array, ids: Int32Array) -> None:
    for i in range(len(ids)):
        ids[i] = intern(trie, tokens, starts[i], starts[i + 1], i)


def build_trie(
    tokens: Int32Array, starts: Int64Array, *, spare: int = 0
) -> tuple[Int32Array, Int32Array]:
    """A trie of these sequences with room for ``spare`` more nodes, and each sequence's id.

    A sequence's id is the position of the first that equals it.
    """
    trie = new_trie(_most_nodes(tokens, starts) + spare)
    ids = np.empty(len(starts) - 1, np.int32)
    _intern_all(trie, tokens, starts, ids)
    return trie, ids
