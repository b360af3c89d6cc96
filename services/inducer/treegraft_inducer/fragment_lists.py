"""Reading lists of fragments, as disco-dop writes them and as spreadsheets save them again."""

import re

import numpy as np

from treegraft_shared.errors import InvalidArgument
from treegraft_shared.fragments import SITE, Fragments
from treegraft_shared.grammars import Grammar

_EMPTY_CELLS = " \t,;"
_LINE = re.compile(r'(?P<quote>"?) *(?P<fragment>\([^\t]*\)) *(?P=quote) *(?P<rest>.*)')
_COUNT = re.compile(r'"?\s*([0-9]{1,9})(?:\.0)?\s*"?')
_NO_TITLE = re.compile(r'^"?\(|\)\)| \)|\t[0-9]+$')
_NUMBERED_LEAF = re.compile(r" [0-9]+(:[0-9]+)?=[^ ()]*\)")
_QUOTED_LEAF = re.compile(r' "[^ ()"]+"\)')


def read_fragment_list(text: str, source: str) -> Grammar:
    """A fragment on each line, and perhaps its count. A title or header above them is passed over.

    A fragment with no count has the count 1, and a repeated one keeps its largest. With no trees
    to count in, a production gets the largest count of a fragment that has it.

    >>> read_fragment_list("(NN rain)\\t2\\n(NP (NN ))\\t7", "list.tsv").counts.tolist()
    [7, 2]
    """
    lines, counts = [], []
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip().strip(_EMPTY_CELLS)
        if found := _LINE.fullmatch(line):
            fragment = found["fragment"]
            lines.append(fragment.replace('""', '"') if found["quote"] else fragment)
            counts.append(_read_count(found["rest"], f"{source}, line {number}"))
        elif line and (counts or _NO_TITLE.search(line)):
            raise _refusal(f"{source}, line {number} is no fragment")
        else:
            lines.append("")
    if not counts:
        raise _refusal(f"{source} holds no fragment")
    if " )" not in text and (_NUMBERED_LEAF.search(text) or _QUOTED_LEAF.search(text)):
        raise _refusal(f"{source} has numbered or quoted words, as with --fmt=discbracket or --alt")

    fragments = Fragments.from_brackets(lines, source=source, blanks=True)
    largest = np.zeros(len(fragments), np.int64)
    first = fragments.first_equal()
    np.maximum.at(largest, first, counts)
    distinct = np.unique(first)
    order = distinct[np.argsort(-largest[distinct], kind="stable")]
    production_counts = np.ones(len(fragments.productions) + 1, np.int64)
    np.maximum.at(production_counts, fragments.steps, np.repeat(counts, np.diff(fragments.starts)))
    return Grammar.from_counts(fragments.take(order), largest[order], production_counts[:SITE])


def _read_count(rest: str, place: str) -> int:
    if not rest:
        return 1
    cell = rest[1:].split(rest[0])[0] if rest[0] in "\t,;|" else rest
    if found := _COUNT.fullmatch(cell):
        return int(found[1])
    raise _refusal(f'{place}: the count "{cell[:40]}" is not a whole number of up to nine digits')


def _refusal(problem: str) -> InvalidArgument:
    return InvalidArgument(
        f"{problem}. Write each line as (NP (DT the) (NN )), a tab and a count.", "BAD_FRAGMENTS"
    )
