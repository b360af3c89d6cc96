"""Treebanks: CoNLL-U, CoNLL-X and Penn brackets. Their texts are rebuilt from their words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from typing import NamedTuple

import numpy as np

from treegraft_parser.intake.entries import Entry, Report
from treegraft_parser.intake.sources import Source
from treegraft_parser.representations.phrases import EMPTY_TAG
from treegraft_shared.brackets import read_brackets, write_brackets
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.sentences import Sentence, Word
from treegraft_shared.trees import Treebank
from treegraft_shared.unpacking import read_lines

MAX_WORDS = 2000
MAX_DEPTH = 1000

_ESSAY_SENTENCES = 100
_BATCH_CHARACTERS = 500_000
_COMMENT = re.compile(r"#\s*(?:meta::)?([^=]+?)\s*(?:=\s*(.*))?")
_UNLABELLED = re.compile(r"\((?=[ \t]*\()")
_OF_THE_TEXT = ("l1", "author", "prompt", "level", "corpus")
_PENN_SPELLINGS = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
}


class _Tree(NamedTuple):
    """A sentence, whose offsets count from its own start. It has no words if it is not parsed."""

    line: int
    text: str
    sentence: Sentence
    comments: dict[str, str]


def read_treebank(source: Source, report: Report) -> Iterator[Entry]:
    """A text for each `# newdoc`. Without any, a short file is a text, and else each sentence."""
    lines = read_lines(source.stream, source.name)
    is_penn = source.format == "penn"
    trees = (
        _penn_trees(lines, source.name, report) if is_penn else _conll(lines, source.name, report)
    )
    opening = list(islice(trees, _ESSAY_SENTENCES + 1))
    if not opening:
        report.skip(source.name, "It has no sentences.")
        return
    has_documents = "newdoc" in opening[0].comments
    stands_alone = len(opening) > _ESSAY_SENTENCES and not has_documents
    columns: dict[str, str] = {}
    group: list[_Tree] = []
    for number, tree in enumerate(chain(opening, trees), 1):
        given = {key: tree.comments[key] for key in _OF_THE_TEXT if key in tree.comments}
        is_other = any(columns.get(key) != value for key, value in given.items())
        is_new = "newdoc" in tree.comments or stands_alone or is_other
        is_unlike = group and bool(group[0].sentence.words) != bool(tree.sentence.words)
        if group and (is_new or is_unlike or len(group) >= 10 * _ESSAY_SENTENCES):
            yield _joined(source.name, group, columns)
            group = []
        if is_new:
            identifier = tree.comments.get("newdoc") or tree.comments.get("sent_id", "")
            identifier = "" if identifier.isdigit() and not has_documents else identifier
            inherited = {} if "newdoc" in tree.comments else columns
            columns = inherited | given | {"id": identifier or f"{source.name}#{number}"}
        group.append(tree)
    yield _joined(source.name, group, columns)


def _joined(name: str, trees: Sequence[_Tree], columns: dict[str, str]) -> Entry:
    place = f"{name}, line {trees[0].line}"
    found = {"text": "\n".join(tree.text for tree in trees), "file": name} | columns
    if not trees[0].sentence.words:
        return Entry(place, found, layout="tokens")
    sentences, shift = [trees[0].sentence], len(trees[0].text) + 1
    for tree in trees[1:]:
        words = [
            Word(*word[:7], word.start + shift, word.end + shift) for word in tree.sentence.words
        ]
        sentences.append(Sentence(words, tree.sentence.brackets))
        shift += len(tree.text) + 1
    return Entry(place, found, sentences)


def _refusal(name: str, line: int, problem: str) -> InvalidArgument:
    return InvalidArgument(f"{name}, line {line}: {problem}", "BAD_TREE")


def _conll(lines: Iterable[str], name: str, report: Report) -> Iterator[_Tree]:
    comments: dict[str, str] = {}
    rows: list[tuple[int, list[str]]] = []
    for number, raw in enumerate(chain(lines, [""]), 1):
        line = raw.strip()
        cells = [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split()
        is_word = bool(line) and line[0] != "#"
        # Some writers leave out the blank line between sentences.
        restarts = is_word and rows and cells[0].split("-")[0] == "1" and "-" not in rows[-1][1][0]
        if rows and ((not line) or (restarts and "." not in rows[-1][1][0])):
            yield _conll_tree(rows, comments, name, report)
            rows, comments = [], {}
        if is_word:
            if not 8 <= len(cells) <= 10 or not re.fullmatch(r"\d{1,9}([-.]\d{1,9})?", cells[0]):
                raise _refusal(name, number, "a word needs its number and 9 more cells, with tabs.")
            rows.append((number, cells + ["_"] * (10 - len(cells))))
            if len(rows) > 2 * MAX_WORDS:
                raise _refusal(
                    name, rows[0][0], f"this sentence has more than {MAX_WORDS:,} words."
                )
        elif comment := _COMMENT.fullmatch(line[:1000]):
            comments[comment[1].lower().removesuffix(" id")] = comment[2] or ""


def _conll_tree(
    rows: list[tuple[int, list[str]]], comments: dict[str, str], name: str, report: Report
) -> _Tree:
    first_line = rows[0][0]
    plain = [(line, cells) for line, cells in rows if cells[0].isdigit()]
    if not 0 < len(plain) <= MAX_WORDS:
        raise _refusal(name, first_line, f"a sentence must have from 1 to {MAX_WORDS:,} words.")
    if all(cells[6] == "_" for _, cells in plain):
        report.note(f"{name} has sentences without heads, which were parsed.")
        text = " ".join(cells[1].replace(" ", "_") for _, cells in plain)
        return _Tree(first_line, text, Sentence([]), comments)
    text, spans = _conll_text([cells for _, cells in rows if "." not in cells[0]])
    words: list[Word] = []
    root = 0
    for number, (line, cells) in enumerate(plain, 1):
        if int(cells[0]) != number:
            raise _refusal(name, line, f"this word is numbered {cells[0]}, but should be {number}.")
        if not re.fullmatch(r"\d{1,9}", cells[6]) or int(cells[6]) > len(plain):
            raise _refusal(name, line, f'the head "{cells[6][:20]}" is no word of this sentence.')
        head, relation = int(cells[6]), cells[7].replace("_", "dep", cells[7] == "_") or "dep"
        if head == 0 and root:
            report.note(f"{name} has sentences with several roots, which hang from the first.")
            head, relation = root, "parataxis" if relation.lower() == "root" else relation
        elif head == 0:
            root, relation = number, "root"
        if relation in ("pobj", "dobj"):
            report.note(f"{name} is not in Universal Dependencies. Its relations were kept.")
        lemma, upos, xpos, feats = ("" if cell == "_" else cell for cell in cells[2:6])
        words.append(Word(cells[1], lemma, upos, xpos, feats, head, relation, *spans[number - 1]))
    sentence = Sentence(words)
    dependents, reached = sentence.dependents(), [0]
    for word in reached:
        reached += dependents[word]
    if len(reached) <= len(words):
        raise _refusal(name, first_line, "this sentence's heads form a cycle, so it is no tree.")
    return _Tree(first_line, text, sentence, comments)


def _conll_text(rows: list[list[str]]) -> tuple[str, list[tuple[int, int]]]:
    """The sentence as it was written, and each word's span in it."""
    text = ""
    spans: list[tuple[int, int]] = []
    place = 0
    while place < len(rows):
        cells = rows[place]
        first, _, last = cells[0].partition("-")
        count = max(int(last) - int(first) + 1, 0) if last else 0
        parts = [row[1] for row in rows[place + 1 : place + 1 + count]] if last else [cells[1]]
        start = len(text)
        if "".join(parts) == cells[1]:
            for part in parts:
                spans.append((start, start := start + len(part)))
        else:
            spans += [(start, start + len(cells[1]))] * len(parts)
        text += cells[1] + ("" if "SpaceAfter=No" in cells[9] else " ")
        place += 1 + count
    return text.rstrip(" "), spans


def _penn_trees(lines: Iterable[str], name: str, report: Report) -> Iterator[_Tree]:
    batch: list[str] = []
    tree_lines: list[int] = []
    depth = size = 0
    first_line = 1
    for number, line in enumerate(chain(lines, [""]), 1):
        if depth == 0 and line.lstrip().startswith(("#", "*x*", ";;", "%")):
            line = "\n"
        if _UNLABELLED.search(line, 1):
            line = _with_labels(line, depth, f"{name}, line {number}", report)
        opened = line.count("(")
        if opened and depth == 0:
            tree_lines.append(number)
        depth += opened - line.count(")")
        batch.append(line)
        size += len(line)
        if not line or depth < 0 or size > _BATCH_CHARACTERS * (1 if depth == 0 else 8):
            treebank = read_brackets("".join(batch), source=name, first_line=first_line)
            yield from _penn_sentences(treebank, tree_lines, name, report)
            batch, tree_lines, size, first_line = [], [], 0, number + 1


def _with_labels(line: str, depth: int, place: str, report: Report) -> str:
    """An unlabelled bracket inside a tree becomes X. One that opens its line is a lost ")"."""
    first, *pieces = _UNLABELLED.split(line)
    for number, piece in enumerate(pieces):
        before = pieces[number - 1] if number else first
        depth += before.count("(") - before.count(")")
        is_inner = depth > 0 and bool(before or number)
        if is_inner:
            report.note(f"{place}: a bracket with no label was labelled X.")
        pieces[number] = ("(X " if is_inner else "(") + piece
    return first + "".join(pieces)


def _penn_sentences(
    treebank: Treebank, lines: list[int], name: str, report: Report
) -> Iterator[_Tree]:
    sizes, labels = treebank.sizes, treebank.labels
    nodes = np.arange(len(sizes))
    depths = nodes - np.cumsum(np.bincount(nodes + sizes, minlength=len(sizes) + 1))[:-1]
    leaves = treebank.leaves()
    owners = treebank.tree_of(leaves)

    def line_of(tree: int) -> int:
        return lines[min(tree, len(lines) - 1)]

    if len(sizes) and depths.max() > MAX_DEPTH:
        line = line_of(int(treebank.tree_of(depths.argmax())))
        raise _refusal(name, line, f"this tree is nested more than {MAX_DEPTH:,} deep.")
    if len(sizes) and (counts := np.bincount(owners)).max() > MAX_WORDS:
        line = line_of(int(counts.argmax()))
        raise _refusal(name, line, f"this tree has more than {MAX_WORDS:,} words.")
    symbols = treebank.symbols
    forms = [_PENN_SPELLINGS.get(symbol, symbol) for symbol in symbols]
    tags = np.where(sizes[leaves - 1] == 2, labels[leaves - 1], -1)
    tagged = zip(owners.tolist(), labels[leaves].tolist(), tags.tolist(), strict=True)
    grouped = groupby(tagged, key=lambda leaf: leaf[0])
    for (tree, found), brackets in zip(grouped, write_brackets(treebank), strict=True):
        words: list[Word] = []
        end = -1
        for _, label, tag in found:
            xpos = symbols[tag] if tag >= 0 else ""
            if xpos != EMPTY_TAG:
                form = forms[label]
                words.append(
                    Word(form, "", "", xpos, "", 0, "", end + 1, end := end + 1 + len(form))
                )
        if words:
            text = " ".join([word.form for word in words])
            yield _Tree(line_of(tree), text, Sentence(words, brackets), {})
        else:
            report.skip(f"{name}, line {line_of(tree)}", "The tree has only empty elements.")
