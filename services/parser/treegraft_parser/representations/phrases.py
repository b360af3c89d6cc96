"""Constituent trees that can be rearranged. Nothing recurses, since a run-on tree may be deep."""

import re
from collections.abc import Iterable, Sequence

from treegraft_shared.dependency_form import ROOT
from treegraft_shared.function_words import NAME_TAGS
from treegraft_shared.sentences import Word
from treegraft_shared.trees import Treebank, TreebankBuilder

EMPTY_TAG = "-NONE-"
CLAUSES = frozenset({"S", "SINV", "SQ", "SBAR", "SBARQ"})

_FUNCTION_TAGS = re.compile(r"(?<=[^-=|])[-=|].*")


class Phrase:
    """A node. One with a ``word`` is a preterminal, or a bare word if it has no label."""

    __slots__ = ("children", "is_temporal", "label", "word")

    def __init__(self, label: str, children: Iterable["Phrase"] = (), word: Word | None = None):
        self.label = label
        self.children = list(children)
        self.word = word
        self.is_temporal = False

    def top_down(self) -> list["Phrase"]:
        """The subtree's nodes, each after its parent."""
        order = [self]
        for phrase in order:
            order += phrase.children
        return order


def read_phrases(treebank: Treebank, tree: int, words: Sequence[Word]) -> Phrase:
    """An imported tree over its sentence's words. An empty element gets a word of no width."""
    nodes = slice(treebank.starts[tree], treebank.starts[tree + 1])
    labels, sizes = treebank.labels[nodes].tolist(), treebank.sizes[nodes].tolist()
    top = Phrase("")
    parents = [(len(sizes), top)]
    coming, end = iter(words), words[0].start
    for node, (label, size) in enumerate(zip(labels, sizes, strict=True)):
        while parents[-1][0] <= node:
            parents.pop()
        parent, symbol = parents[-1][1], treebank.symbols[label]
        if size > 1:
            parent.children.append(Phrase(symbol))
            parents.append((node + size, parent.children[-1]))
            continue
        is_tagged = sizes[node - 1] == 2
        is_empty = is_tagged and parent.label == EMPTY_TAG
        start, end = (end, end) if is_empty else next(coming)[-2:]
        word = Word(symbol, "", "", parent.label, "", 0, "", start, end)
        if is_tagged:
            parent.word = word
        else:
            parent.children.append(Phrase("", word=word))
    return top.children[0]


def simplify(tree: Phrase) -> Phrase:
    """The tree under ROOT, without empty elements, function tags, @ nodes and rules X → X."""
    if tree.label not in (ROOT, "TOP", "S1") or tree.word:
        tree = Phrase(ROOT, [tree])
    tree.label = ROOT
    for phrase in reversed(tree.top_down()):
        if phrase.word:
            phrase.label = phrase.label or "X"
            continue
        phrase.is_temporal = "-TMP" in phrase.label
        phrase.label = _FUNCTION_TAGS.sub("", phrase.label)
        phrase.children = [
            kept
            for child in phrase.children
            if child.children or (child.word and child.label != EMPTY_TAG)
            for kept in (child.children if child.label[0] == "@" and child.children else [child])
        ]
        if len(phrase.children) == 1 and phrase.children[0].label == phrase.label:
            phrase.children = phrase.children[0].children or phrase.children
    return tree


def is_clause(tree: Phrase) -> bool:
    top = tree.children[0] if tree.label in (ROOT, "TOP", "S1") and tree.children else tree
    return _FUNCTION_TAGS.sub("", top.label) in CLAUSES


def merge_names(tree: Phrase) -> None:
    """Of a run of proper nouns keep the last, which has the phrase's number (thesis §3.3.1)."""
    for phrase in tree.top_down():
        children = phrase.children
        phrase.children = [
            child
            for child, following in zip(children, [*children[1:], None], strict=False)
            if not (following and child.label in NAME_TAGS and following.label in NAME_TAGS)
        ]


def binarize(tree: Phrase) -> None:
    """From the left, as the Berkeley parser does: (VP a b c) becomes (VP (@VP a b) c)."""
    for phrase in tree.top_down():
        if len(phrase.children) > 2:
            left, *middle, last = phrase.children
            for child in middle:
                left = Phrase("@" + phrase.label, [left, child])
            phrase.children = [left, last]


def add_phrases(builder: TreebankBuilder, tree: Phrase) -> list[Word]:
    """Add one tree, and return its words."""
    words = []
    pending: list[Phrase | None] = [tree]
    while pending:
        phrase = pending.pop()
        if phrase is None:
            builder.close()
            continue
        if phrase.label:
            builder.open(phrase.label)
            pending.append(None)
            pending += reversed(phrase.children)
        if phrase.word:
            builder.word(phrase.word.form)
            words.append(phrase.word)
    return words
