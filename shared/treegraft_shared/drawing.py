"""Drawing a tree or a fragment, for a terminal or as SVG."""

import re
import unicodedata
from dataclasses import dataclass, field
from html import escape

from treegraft_shared.trees import Nested

_GAP = 2
_COLUMN_PIXELS = 8.5
_ROW_PIXELS = 44
_NOT_XML = re.compile("[\x00-\x1f\x7f-\x9f\ufffe\uffff]")


@dataclass(eq=False)
class _Node:
    label: str
    kind: str
    """A word, a substitution site or a phrase."""
    depth: int
    children: list["_Node"] = field(default_factory=list)
    width: int = 0
    """Of the whole subtree, in a terminal's columns."""
    left: int = 0
    middle: int = 0


def _columns(text: str) -> int:
    return sum(
        0
        if unicodedata.category(c) in ("Mn", "Me", "Cf")
        else 1 + (unicodedata.east_asian_width(c) in "WF")
        for c in text
    )


def _lay_out(tree: Nested) -> list[_Node]:
    """The nodes level by level, from left to right. No two subtrees share a column."""
    nodes: list[_Node] = []
    waiting: list[tuple[Nested, _Node | None]] = [(tree, None)]
    for item, parent in waiting:
        label, children = (item, ()) if isinstance(item, str) else item
        kind = "word" if isinstance(item, str) else "phrase" if children else "site"
        if kind == "word":
            label = label.replace("-LRB-", "(").replace("-RRB-", ")")
        node = _Node(_NOT_XML.sub("\ufffd", label), kind, parent.depth + 1 if parent else 0)
        nodes.append(node)
        if parent:
            parent.children.append(node)
        waiting += [(child, node) for child in children]
    for node in reversed(nodes):
        below = sum(child.width + _GAP for child in node.children) - _GAP
        offset = 0
        for child in node.children:
            child.left, offset = offset, offset + child.width + _GAP
        first, last = (node.children[0], node.children[-1]) if node.children else (node, node)
        middle = (first.left + first.middle + last.left + last.middle) // 2
        own = _columns(node.label)
        shift = max(own // 2 - middle, 0)
        for child in node.children:
            child.left += shift
        node.middle = middle + shift
        node.width = max(below + shift, node.middle - own // 2 + own, 1)
    for node in nodes:
        node.middle += node.left
        for child in node.children:
            child.left += node.left
    return nodes


def draw_text(tree: Nested) -> str:
    """
    >>> print(draw_text(("NP", [("DT", ["the"]), ("NN", [])])))
      NP
     ┌─┴──┐
    DT   NN
     │
    the
    """
    nodes = _lay_out(tree)
    rows: list[list[str]] = [[] for _ in range(2 * nodes[-1].depth + 1)]
    ends = [0] * len(rows)

    def put(row: int, column: int, text: str) -> None:
        rows[row].append(" " * (column - ends[row]) + text)
        ends[row] = column + _columns(text)

    for node in nodes:
        put(2 * node.depth, node.middle - _columns(node.label) // 2, node.label)
        stems = [child.middle for child in node.children]
        if len(stems) == 1:
            put(2 * node.depth + 1, stems[0], "│")
        elif stems:
            bar = ["┌", *"─" * (stems[-1] - stems[0] - 1), "┐"]
            for stem in stems[1:-1]:
                bar[stem - stems[0]] = "┬"
            bar[node.middle - stems[0]] = "┼" if node.middle in stems else "┴"
            put(2 * node.depth + 1, stems[0], "".join(bar))
    return "\n".join(map("".join, rows))


def draw_svg(*trees: Nested) -> str:
    """One picture, with the trees one below another. Words are bold, and sites are slanted."""
    styles = {"word": ' font-weight="bold"', "site": ' font-style="italic"', "phrase": ""}
    lines, texts = [], []
    top = width = 0.0
    for nodes in map(_lay_out, trees):
        for node in nodes:
            x, y = (node.middle + 1.5) * _COLUMN_PIXELS, top + 20 + node.depth * _ROW_PIXELS
            texts.append(
                f'<text x="{x:.0f}" y="{y:.0f}"{styles[node.kind]}>{escape(node.label)}</text>'
            )
            for child in node.children:
                below = (child.middle + 1.5) * _COLUMN_PIXELS
                lines.append(f"M{x:.0f} {y + 6:.0f}L{below:.0f} {y + _ROW_PIXELS - 15:.0f}")
        top += (nodes[-1].depth + 1) * _ROW_PIXELS
        width = max(width, (nodes[0].width + 3) * _COLUMN_PIXELS)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{top:.0f}" '
        f'viewBox="0 0 {width:.0f} {top:.0f}" role="img" aria-label="Syntax tree" '
        'font-family="monospace" font-size="14" text-anchor="middle" fill="currentColor">'
        f'<path d="{"".join(lines)}" stroke="currentColor" opacity="0.5"/>{"".join(texts)}</svg>'
    )
