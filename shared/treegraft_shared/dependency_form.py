"""The DP form (thesis §2.2.2): a dependency tree written as constituents.

Each word makes a phrase, ``UPOS-P``, that holds its own preterminal and its dependents in word
order. A node with the arc's label stands above each phrase; DPA is the form without those nodes::

    (ROOT (root (VERB-P (nsubj (PRON-P (PRON it))) (VERB rains))))
"""

from collections.abc import Sequence

from treegraft_shared.brackets import write_brackets
from treegraft_shared.sentences import Sentence
from treegraft_shared.trees import TreebankBuilder

ROOT = "ROOT"
PHRASE = "-P"

_LIFTED_SINGLY = 20


def projective_heads(heads: Sequence[int]) -> list[int]:
    """Heads, counted from 1, in which no arcs cross, so that every phrase is a run of words.

    An arc that passes over a word which its head does not dominate is lifted to the head's head,
    shortest first (Nivre and Nilsson 2005).

    >>> projective_heads([3, 0, 2])
    [2, 0, 2]
    """
    lifted = list(heads)
    while gapped := _crossing_arcs(lifted):
        gapped.sort(key=lambda word: abs(word - lifted[word - 1]))
        # No real sentence is this tangled, and one lift at a time would take minutes.
        for word in gapped if len(gapped) > _LIFTED_SINGLY else gapped[:1]:
            lifted[word - 1] = lifted[lifted[word - 1] - 1] or lifted[word - 1]
    return lifted


def _crossing_arcs(heads: Sequence[int]) -> list[int]:
    """The dependents of the arcs that are not projective. Sets of words are the bits of ints."""
    dependents: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads, 1):
        dependents[head].append(word)
    order = [0]
    for word in order:
        order += dependents[word]
    below = [1 << word for word in range(len(heads) + 1)]
    for word in order[:0:-1]:
        below[heads[word - 1]] |= below[word]
    return [
        word for word, head in enumerate(heads, 1) if abs((1 << word) - (1 << head)) & ~below[head]
    ]


def add_dependency_tree(
    builder: TreebankBuilder,
    sentence: Sentence,
    leaves: Sequence[str] | None = None,
    *,
    labels: bool = True,
) -> bool:
    """Add one tree, whose leaves are the words in order. Returns whether an arc was lifted.

    ``leaves`` replaces the words' forms. Relations keep their subtypes.
    """
    words = sentence.words
    given = [word.head for word in words]
    heads = projective_heads(given)
    # A negative number stands for the word's own preterminal, and 0 for the end of a phrase.
    parts: list[list[int]] = [[] for _ in range(len(words) + 1)]
    for number, head in enumerate(heads, 1):
        parts[head].append(number)
        parts[number].append(-number)
    builder.open(ROOT)
    pending = parts[0][::-1]
    while pending:
        part = pending.pop()
        if part > 0:
            word = words[part - 1]
            if labels:
                builder.open(word.deprel)
            builder.open((word.upos or "X") + PHRASE)
            pending.append(0)
            pending += reversed(parts[part])
        elif part < 0:
            word = words[~part]
            builder.open(word.upos or "X")
            builder.word(word.form if leaves is None else leaves[~part])
            builder.close()
        else:
            builder.close(2 if labels else 1)
    builder.close()
    return heads != given


def dependency_brackets(
    sentence: Sentence, leaves: Sequence[str] | None = None, *, labels: bool = True
) -> str:
    builder = TreebankBuilder()
    add_dependency_tree(builder, sentence, leaves, labels=labels)
    return next(iter(write_brackets(builder.build())))
