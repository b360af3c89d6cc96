"""Fragments' counts in texts and in groups of texts, and what they tell of the groups."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from treegraft_shared.kernels import FloatArray
from treegraft_shared.matching import Matcher
from treegraft_shared.trees import Int32Array, Int64Array
from treegraft_shared.views import View

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_TEXTS_AT_ONCE = 500


def counts_by_text(matcher: Matcher, view: View, texts: int) -> Iterator[tuple[int, csr_array]]:
    """[text, fragment] counts for some texts at a time, each after the number of its first."""
    bounds = np.append(np.arange(0, texts, _TEXTS_AT_ONCE), texts)
    trees = np.searchsorted(view.rows, bounds).tolist()
    for i, first in enumerate(bounds[:-1].tolist()):
        part, rows = view.trees.slice(trees[i], trees[i + 1]), view.rows[trees[i] : trees[i + 1]]
        yield first, matcher.count(part, rows - first, int(bounds[i + 1]) - first)


def counts_by_group(
    matcher: Matcher, view: View, groups: Int64Array
) -> tuple[Int32Array, Int32Array]:
    """[group, fragment] Its occurrences, and the texts that have it. ``groups`` has each text's."""
    width = len(matcher.fragments)
    counts, texts = np.zeros((2, (int(groups.max()) + 1) * width), np.int32)
    for first, part in counts_by_text(matcher, view, len(groups)):
        owners = np.repeat(groups[first : first + part.shape[0]], np.diff(part.indptr))
        cells = owners * width + part.indices
        np.add.at(counts, cells, part.data)
        np.add.at(texts, cells, np.int32(1))
    shape = int(groups.max()) + 1, width
    return counts.reshape(shape), texts.reshape(shape)


def information_gain(texts_with: Int32Array, texts: Int64Array) -> FloatArray:
    """The nats that a text's having each fragment tells of its group.

    ``texts_with`` is [group, fragment], and ``texts`` has each group's size.

    >>> information_gain(np.array([[2, 1], [0, 1]]), np.array([2, 2])).round(3).tolist()
    [0.693, 0.0]
    """
    n_log_n = np.arange(texts.sum() + 1.0)
    n_log_n[1:] *= np.log(n_log_n[1:])
    having = texts_with.sum(0)
    gain = n_log_n[-1] - n_log_n[having] - n_log_n[texts.sum() - having] - n_log_n[texts].sum()
    for row, size in zip(texts_with, texts, strict=True):
        gain += n_log_n[row] + n_log_n[size - row]
    return np.maximum(gain / texts.sum(), 0)
