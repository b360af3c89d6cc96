"""A one-layer LSTM language model, run with numpy.

It is trained to be self-normalising, so a word's log probability is one dot product and scoring
needs no softmax over the vocabulary.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class Network(NamedTuple):
    vectors: Floats  # (words, width): the input and the output embedding
    word_bias: Floats  # (words,)
    input_gates: Floats  # (width, 4 * hidden), in the order input, forget, cell, output
    state_gates: Floats  # (hidden, 4 * hidden)
    gate_bias: Floats  # (4 * hidden,)
    projection: Floats  # (hidden, width)


def log_probabilities(
    network: Network, ids: NDArray[np.int64], lengths: NDArray[np.int64]
) -> Floats:
    """log P(word | the words before it) for each token of the sentences laid end to end in `ids`.

    A sentence's first token is given, and gets 0. Sentences that begin alike share their states.
    """
    result = np.zeros(len(ids), np.float32)
    starts = np.cumsum(lengths) - lengths
    hidden = cell = np.zeros((1, len(network.projection)), np.float32)
    prefix = np.zeros(len(lengths), np.int64)  # each sentence's row of `hidden` and `cell`
    distinct, word_rows = np.unique(ids, return_inverse=True)
    inputs = network.vectors[distinct] @ network.input_gates + network.gate_bias
    for step in range(int(lengths.max(initial=0)) - 1):
        live = np.flatnonzero(lengths > step + 1)
        at = starts[live] + step
        longer, prefix[live] = np.unique(
            prefix[live] * len(distinct) + word_rows[at], return_inverse=True
        )
        before, words = np.divmod(longer, len(distinct))
        continued, state_rows = np.unique(before, return_inverse=True)
        gates = inputs[words] + _times(hidden[continued], network.state_gates)[state_rows]
        admit, keep, content, show = gates.reshape(len(words), 4, -1).swapaxes(0, 1)
        cell = _sigmoid(keep) * cell[before] + _sigmoid(admit) * np.tanh(content)
        hidden = _sigmoid(show) * np.tanh(cell)
        expected = (hidden @ network.projection)[prefix[live]]
        following = ids[at + 1]
        logits = np.einsum("ij,ij->i", expected, network.vectors[following])
        result[at + 1] = logits + network.word_bias[following]
    return np.minimum(result, 0)


def _times(rows: Floats, matrix: Floats) -> Floats:
    """BLAS repacks the matrix for a product of several rows, which a few rows do not repay."""
    return (rows[:, None] @ matrix)[:, 0] if len(rows) < 6 else rows @ matrix


def _sigmoid(x: Floats) -> Floats:
    return np.tanh(x * np.float32(0.5)) * np.float32(0.5) + np.float32(0.5)
