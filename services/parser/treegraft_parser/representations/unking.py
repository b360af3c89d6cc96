"""UNKing: hiding the words that tell a text's topic rather than its grammar."""

from collections.abc import Container

import numpy as np

from treegraft_shared.function_words import UNK, masked
from treegraft_shared.trees import Treebank, escape

_SUFFIXES = ("ed", "ing", "ion", "er", "est", "ly", "ity", "y", "al")


def signature(word: str, *, is_first: bool, known: Container[str]) -> str:
    """The class of a word's spelling, as the Berkeley parser has it and the NAIST system uses it.

    >>> [signature(w, is_first=True, known={"we"}) for w in ("We", "re-reading", "B52s")]
    ['UNK-INITC-KNOWNLC', 'UNK-LC-DASH-ing', 'UNK-INITC-NUM-s']
    """
    lower, capitals = word.lower(), sum(map(str.isupper, word))
    parts = [UNK]
    if word[0].isupper() and is_first and capitals == 1:
        parts += ["INITC", "KNOWNLC"] if lower in known else ["INITC"]
    elif word[0].isupper() or (capitals and not word[0].isalpha()):
        parts.append("CAPS")
    elif any(map(str.islower, word)):
        parts.append("LC")
    has_digit, has_dash = any(map(str.isdigit, word)), "-" in word
    parts += ["NUM"] * has_digit + ["DASH"] * has_dash
    if lower.endswith("s") and len(word) >= 3:
        parts += ["s"] * (lower[-2] not in "siu")
    elif len(word) >= 5 and not has_digit and not parts[-1].endswith("CAPS"):
        parts += [suffix for suffix in _SUFFIXES if lower.endswith(suffix)][:1]
    return "-".join(parts)


def frequent_words(trees: Treebank, min_count: int) -> list[str]:
    counts = np.bincount(trees.labels[trees.leaves()], minlength=len(trees.symbols))
    return sorted(trees.symbols[label] for label in np.flatnonzero(counts >= min_count))


def unk_leaves(trees: Treebank, unk: str, kept: Container[str]) -> Treebank:
    """The trees with their words replaced. No hidden word stays among the symbols."""
    leaves = trees.leaves()
    is_first = np.diff(trees.tree_of(leaves), prepend=-1) > 0
    count = len(trees.symbols)
    cases = (trees.labels[leaves - 1].astype(np.int64) * count + trees.labels[leaves]) * 2
    distinct, which = np.unique(cases + is_first, return_inverse=True)
    spellings = []
    for case in distinct.tolist():
        tag, word = (trees.symbols[label] for label in divmod(case >> 1, count))
        if unk == "function-words":
            plain = word.replace("-LRB-", "(").replace("-RRB-", ")")
            # Split symbols and annotations follow the tag: NNP_3, NNP^NP.
            word = escape(masked(plain, tag.partition("_")[0].partition("^")[0], kept))
        elif word not in kept:
            word = UNK if unk == "threshold" else signature(word, is_first=case & 1, known=kept)
        spellings.append(word)
    return respell(trees, leaves, spellings, which)


def respell(
    trees: Treebank, nodes: np.ndarray, spellings: list[str], which: np.ndarray
) -> Treebank:
    """The trees with ``spellings[which[i]]`` at ``nodes[i]``, over the symbols still in use."""
    labels = trees.labels.copy()
    labels[nodes] = len(trees.symbols) + which
    symbols = [*trees.symbols, *spellings]
    used = np.flatnonzero(np.bincount(labels, minlength=len(symbols)))
    ids: dict[str, int] = {}
    new = np.zeros(len(symbols), np.int32)
    new[used] = [ids.setdefault(symbols[label], len(ids)) for label in used.tolist()]
    return Treebank(tuple(ids), new[labels], trees.sizes, trees.starts)
