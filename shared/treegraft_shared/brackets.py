"""Penn brackets, read and written without recursion."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from treegraft_shared.errors import InvalidArgument
from treegraft_shared.trees import Int64Array, Treebank, offsets

_TOKEN = re.compile(r"[()]|[^\s()]+")
_OPEN, _CLOSE = 0, 1
_TREES_PER_BATCH = 4096


def read_brackets(
    text: str, *, source: str = "The input", first_line: int = 1, sites: bool = False
) -> Treebank:
    """Read any number of trees, each on one line or several.

    An outermost bracket with no label is labelled ROOT. With ``sites``, a label with no children,
    such as ``(NP )``, is a substitution site; otherwise it is an error. An error names ``source``
    and the line, counting from ``first_line``.

    >>> read_brackets("( (NP (NN rain)))").nested(0)
    ('ROOT', [('NP', [('NN', ['rain'])])])
    """

    def refuse(faults: Int64Array, problem: str) -> None:
        if len(faults):
            token = next(islice(_TOKEN.finditer(text), int(faults[0]), None))
            line = first_line + text.count("\n", 0, token.start())
            raise InvalidArgument(f"{source}, line {line}: {problem.format(token.group()[:40])}")

    spellings = text.replace("(", " ( ").replace(")", " ) ").split()
    ids = {symbol: i for i, symbol in enumerate(dict.fromkeys(["(", ")", *spellings]))}
    tokens = np.fromiter(map(ids.__getitem__, spellings), np.int32, len(spellings))
    del spellings

    is_open, is_close, is_atom = tokens == _OPEN, tokens == _CLOSE, tokens > _CLOSE
    depth = np.cumsum(is_open.astype(np.int8) - is_close, dtype=np.int32)
    is_root = is_open & (depth == 1)
    outside = np.flatnonzero((depth < 0) | (is_atom & (depth == 0)))
    if len(outside) and is_atom[outside[0]]:
        refuse(outside, '"{}" stands outside any bracket. Check the brackets before it.')
    refuse(outside, 'unbalanced brackets: this ")" closes nothing.')
    if len(depth) and depth[-1]:
        refuse(np.flatnonzero(is_root)[-1:], 'unbalanced brackets: this tree lacks a ")".')

    opens, closes = np.flatnonzero(is_open), np.flatnonzero(is_close)
    refuse(opens[is_close[opens + 1]], 'the brackets "()" are empty.')
    unlabelled = is_open[opens + 1]
    refuse(opens[unlabelled & ~is_root[opens]], "a bracket inside a tree has no label.")
    childless = ~unlabelled & is_close[opens + 2]
    if not sites:
        refuse(opens[childless] + 1, '"{}" has no children. Give it a word, or remove it.')

    is_node = ~is_close
    is_node[opens[~unlabelled] + 1] = False
    nodes_so_far = np.cumsum(is_node, dtype=np.int32)
    labels = tokens - 2
    labels[opens] = labels[opens + 1]
    if unlabelled.any():
        labels[opens[unlabelled]] = ids.setdefault("ROOT", len(ids)) - 2
    labels[opens[childless]] = ~labels[opens[childless]]

    # At any one depth, the k-th "(" is closed by the k-th ")".
    opens = opens[np.argsort(depth[opens], kind="stable")]
    closes = closes[np.argsort(depth[closes], kind="stable")]
    sizes = np.ones(len(tokens), np.int32)
    sizes[opens] += nodes_so_far[closes] - nodes_so_far[opens]
    return Treebank(tuple(ids)[2:], labels[is_node], sizes[is_node], offsets(sizes[is_root]))


def write_brackets(treebank: Treebank) -> Iterator[str]:
    """Each tree on one line, with no line break. A substitution site is written ``(NP )``.

    >>> list(write_brackets(read_brackets("(NP (DT the)\\n (NN))", sites=True)))
    ['(NP (DT the) (NN ))']
    """
    for start in range(0, len(treebank), _TREES_PER_BATCH):
        yield from _lines(treebank.slice(start, start + _TREES_PER_BATCH))


def _lines(treebank: Treebank) -> list[str]:
    labels, sizes = treebank.labels.astype(np.int64), treebank.sizes
    inner = np.flatnonzero(sizes > 1)
    closing = np.bincount(inner + sizes[inner] - 1, minlength=len(sizes))
    ends_tree = np.zeros(len(sizes), np.int64)
    ends_tree[treebank.starts[1:] - 1] = 1
    # Nodes that print alike share a code, so that each spelling is made only once.
    span = int(closing.max()) + 1
    codes = ((labels * span + closing) * 2 + ends_tree) * 2 + (sizes > 1)
    distinct, which = np.unique(codes, return_inverse=True)
    spellings = np.empty(len(distinct), object)
    for i, code in enumerate(distinct.tolist()):
        label, closed = divmod(code >> 2, span)
        symbol = treebank.symbols[max(label, ~label)]
        head = f"({symbol}" if code & 1 else f"({symbol} )" if label < 0 else symbol
        spellings[i] = head + ")" * closed + ("\n" if code & 2 else " ")
    return "".join(spellings[which].tolist()).split("\n")[:-1]
