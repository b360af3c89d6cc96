"""A dependency tree that can be rearranged in place."""

from collections.abc import Container, Sequence


class Node:
    """One word. ``index`` counts from 1; the node of index 0 stands above the sentence's root."""

    __slots__ = ("children", "head", "index", "label", "tag", "word")

    def __init__(self, index: int, word: str, tag: str, label: str) -> None:
        self.index = index
        self.word = word
        self.tag = tag
        self.label = label
        self.head = self
        self.children: list[Node] = []

    def child(self, *labels: str) -> "Node | None":
        """The leftmost dependent with one of these labels."""
        for child in self.children:
            if child.label in labels:
                return child
        return None

    def has_word(self, label: str, words: Container[str]) -> bool:
        return any(child.label == label and child.word in words for child in self.children)

    def attach(self, head: "Node", label: str | None = None) -> None:
        """Make this word, with its subtree, a dependent of ``head``, which must lie outside it."""
        self.head.children.remove(self)
        self.head = head
        place = len(head.children)
        while place and head.children[place - 1].index > self.index:
            place -= 1
        head.children.insert(place, self)
        if label:
            self.label = label

    def promote(self, demoted_label: str, *, inherit: bool = True) -> None:
        """Take the head's place and label, and, if ``inherit``, its other dependents."""
        demoted = self.head
        self.attach(demoted.head, demoted.label)
        if inherit:
            for child in list(demoted.children):
                child.attach(self)
        demoted.attach(self, demoted_label)

    def top_down(self) -> list["Node"]:
        """The subtree's words, each after its head."""
        order = [self]
        for node in order:
            order.extend(node.children)
        return order

    def dominates(self, other: "Node") -> bool:
        while other is not self and other.index:
            other = other.head
        return other is self


def link(
    words: Sequence[str], tags: Sequence[str], heads: Sequence[int], labels: Sequence[str]
) -> list[Node]:
    """The nodes of a sentence by index, with the node above the root first."""
    nodes = [Node(0, "", "", "")]
    nodes += map(Node, range(1, len(words) + 1), words, tags, labels)
    for index, head in enumerate(heads, 1):
        nodes[index].head = nodes[head]
        nodes[head].children.append(nodes[index])
    return nodes
