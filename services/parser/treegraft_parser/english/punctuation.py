"""Attaching punctuation where Universal Dependencies puts it."""

from treegraft_parser.english.nodes import Node

_OPENING = frozenset({"-LRB-", "``"})
_CLOSING = frozenset({"-RRB-", "''"})
_SET_OFF = frozenset({"conj", "appos", "parataxis", "acl:relcl", "advcl:relcl"})


def attach_punctuation(nodes: list[Node]) -> None:
    """Give each mark to the phrase that it sets off, and a sentence's outer marks to its root."""
    marks = [node for node in nodes if node.label == "punct"]
    if not marks:
        return
    for mark in marks:
        while mark.children:
            mark.children[0].attach(mark.head)
    root = nodes[0].children[0]
    before: dict[Node, Node] = {}
    after: dict[Node, Node] = {}
    for neighbours, order in ((before, nodes[1:]), (after, nodes[:0:-1])):
        word = None
        for node in order:
            if node.label != "punct":
                word = node
            elif word is not None:
                neighbours[node] = word
    opened: list[Node] = []
    for mark in marks:
        if mark in before and mark in after:
            mark.attach(_phrase_set_off(before[mark], mark, after[mark]))
        else:
            mark.attach(root)
        if mark.tag in _OPENING:
            opened.append(mark)
        elif mark.tag in _CLOSING and opened:
            _attach_pair(nodes, opened.pop(), mark)


def _attach_pair(nodes: list[Node], opening: Node, closing: Node) -> None:
    for node in nodes[opening.index + 1 : closing.index]:
        if node.label != "punct" and not opening.index < node.head.index < closing.index:
            opening.attach(node)
            closing.attach(node)
            return


def _phrase_set_off(left: Node, mark: Node, right: Node) -> Node:
    """Of the largest phrases that end before the mark and start after it, the dependent one."""
    left_phrase = _largest_without(left, right)
    right_phrase = _largest_without(right, left)
    if left_phrase is None or right_phrase is None:
        return left_phrase or right_phrase or right
    if mark.tag in _CLOSING:
        return left_phrase
    if mark.tag in _OPENING or right_phrase.label in _SET_OFF:
        return right_phrase
    return left_phrase if left_phrase.head.index > mark.index else right_phrase


def _largest_without(word: Node, other: Node) -> Node | None:
    """The highest ancestor of ``word``, itself included, that does not dominate ``other``."""
    above_other = {other}
    while other.index:
        other = other.head
        above_other.add(other)
    if word in above_other:
        return None
    while word.head not in above_other:
        word = word.head
    return word
