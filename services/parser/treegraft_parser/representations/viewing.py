"""Making a view: filtering sentences, writing each in one representation, and UNKing."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from treegraft_parser.representations import phrases
from treegraft_parser.representations.klein_manning import annotate
from treegraft_parser.representations.phrases import Phrase
from treegraft_parser.representations.projection import project
from treegraft_parser.representations.unking import frequent_words, unk_leaves
from treegraft_shared.brackets import read_brackets
from treegraft_shared.corpora import read_sentences
from treegraft_shared.dependency_form import add_dependency_tree, projective_heads
from treegraft_shared.errors import FailedPrecondition, InvalidArgument
from treegraft_shared.function_words import FUNCTION_WORDS, UNK
from treegraft_shared.sentences import Sentence, Word
from treegraft_shared.trees import TreebankBuilder, escape, ranges
from treegraft_shared.views import REPRESENTATIONS, UNKINGS, View, ViewSpec

if TYPE_CHECKING:
    from treegraft_parser.splits.grammar import SplitGrammar

_CLAUSAL = frozenset({"nsubj", "csubj", "cop", "expl"})


def checked(spec: ViewSpec, *, has_dependencies: bool = True) -> ViewSpec:
    """A copy with its defaults filled in."""
    filled = ViewSpec.FromString(spec.SerializeToString())
    filled.representation = spec.representation.lower() or ("dp" if has_dependencies else "bp")
    filled.unk = spec.unk.lower() or "none"
    for noun, value, choices in (
        ("representation", filled.representation, REPRESENTATIONS),
        ("UNKing", filled.unk, UNKINGS),
    ):
        if value not in choices:
            raise InvalidArgument(
                f'There is no {noun} "{value[:40]}". Choose from: {", ".join(choices)}.', "BAD_VIEW"
            )
    if min(spec.min_count, spec.max_words) < 0:
        raise InvalidArgument("min_count and max_words cannot be negative.", "BAD_VIEW")
    if spec.splits and filled.representation != "bps":
        raise InvalidArgument("Split symbols need the representation bps.", "BAD_VIEW")
    if spec.kept_words and filled.unk == "none":
        raise InvalidArgument("A list of words to keep needs an UNKing. Add --unk.", "BAD_VIEW")
    return filled


def counts_words(spec: ViewSpec) -> bool:
    """Whether each tree depends on all the others."""
    return spec.unk in ("signatures", "threshold") and not spec.kept_words


def make_view(
    tables: Iterable[tuple[int, pa.Table]], spec: ViewSpec, splits: "SplitGrammar | None" = None
) -> View:
    """The view of tables of sentences, each after its first text's row, for a checked spec."""
    parts = []
    for first, table in tables:
        part = (
            _as_imported(table, spec) if _is_as_imported(table, spec) else _rewritten(table, spec)
        )
        trees = splits.annotate(part.trees) if splits else part.trees
        parts.append(replace(part, trees=trees, rows=part.rows + np.int32(first)))
    whole = View.concatenate(parts, spec)
    trees = whole.trees
    spec = ViewSpec.FromString(spec.SerializeToString())
    if counts_words(spec):
        # UNK keeps the list from being empty, and so from being learned again on new texts.
        spec.kept_words.extend(frequent_words(trees, spec.min_count or 2) or [UNK])
    if spec.unk == "function-words":
        trees = unk_leaves(trees, spec.unk, {w.lower() for w in spec.kept_words} or FUNCTION_WORDS)
    elif spec.unk != "none":
        trees = unk_leaves(trees, spec.unk, set(map(escape, spec.kept_words)))
    return replace(whole, trees=trees, spec=spec)


def _places(table: pa.Table) -> tuple[np.ndarray, np.ndarray]:
    """Each sentence's text, and its place in that text."""
    rows = table["row"].to_numpy()
    _, counts = np.unique(rows, return_counts=True)
    return rows, ranges(np.zeros(len(counts), np.int64), counts)


def _is_as_imported(table: pa.Table, spec: ViewSpec) -> bool:
    is_filtered = spec.clauses_only or spec.max_words or spec.merge_names
    return spec.representation == "given" and not is_filtered and all(table["brackets"].to_pylist())


def _as_imported(table: pa.Table, spec: ViewSpec) -> View:
    trees = read_brackets("\n".join(table["brackets"].to_pylist()))
    words = table["words"].combine_chunks().flatten()
    starts, ends = (words.field(name).to_numpy() for name in ("start", "end"))
    if phrases.EMPTY_TAG in trees.symbols:
        above = trees.leaves() - 1
        is_empty = trees.labels[above] == trees.symbols.index(phrases.EMPTY_TAG)
        is_empty &= trees.sizes[above] == 2
        owners = trees.tree_of(above)
        before = np.cumsum(~is_empty) - 1
        # An empty element stands at the end of the word before it, or at its sentence's start.
        opens = (before < 0) | (owners[~is_empty][before] != owners)
        points = np.where(opens, starts[np.minimum(before + 1, len(starts) - 1)], ends[before])
        starts, ends = (np.where(is_empty, points, edge[before]) for edge in (starts, ends))
    return View(trees, *_places(table), starts, ends, spec)


def _rewritten(table: pa.Table, spec: ViewSpec) -> View:
    builder = TreebankBuilder()
    starts, ends, kept, lifted = array("i"), array("i"), [], 0
    for number, (sentence, imported) in enumerate(_with_imported_trees(table)):
        if spec.max_words and sum(map(_is_word, sentence.words)) > spec.max_words:
            continue
        if spec.representation in ("dp", "dpa") or (
            spec.representation == "given" and not imported
        ):
            added = _add_dependencies(builder, sentence, spec)
        else:
            added = _add_constituents(builder, sentence, imported, spec)
        if added:
            kept.append(number)
            starts.extend([word.start for word in added[0]])
            ends.extend([word.end for word in added[0]])
            lifted += added[1]
    rows, places = (column[kept] for column in _places(table))
    spans = np.array(starts, np.int32), np.array(ends, np.int32)
    return View(builder.build(), rows, places, *spans, spec, len(table) - len(kept), lifted)


def _with_imported_trees(table: pa.Table) -> Iterator[tuple[Sentence, Callable[[], Phrase] | None]]:
    brackets = [tree for tree in table["brackets"].to_pylist() if tree]
    treebank = read_brackets("\n".join(brackets)) if brackets else None
    tree = -1
    for _, sentence in read_sentences(table):
        if treebank and sentence.brackets:
            tree += 1
            yield sentence, partial(phrases.read_phrases, treebank, tree, sentence.words)
        else:
            yield sentence, None


def _is_word(word: Word) -> bool:
    return any(map(str.isalnum, word.form))


def _add_dependencies(
    builder: TreebankBuilder, sentence: Sentence, spec: ViewSpec
) -> tuple[list[Word], bool] | None:
    if not sentence.has_dependencies:
        raise FailedPrecondition(
            "Penn trees have no dependencies. Choose the representation bp, bps, km or given.",
            "NO_DEPENDENCIES",
        )
    if spec.clauses_only and not _is_clause(sentence):
        return None
    if spec.merge_names:
        sentence = _with_names_merged(sentence)
    lifted = add_dependency_tree(builder, sentence, labels=spec.representation != "dpa")
    return list(sentence.words), lifted


def _is_clause(sentence: Sentence) -> bool:
    words = sentence.words
    root = next(number for number, word in enumerate(words, 1) if word.head == 0)
    return words[root - 1].upos in ("VERB", "AUX") or any(
        word.head == root and word.deprel.partition(":")[0] in _CLAUSAL for word in words
    )


def _with_names_merged(sentence: Sentence) -> Sentence:
    """Each name of several words becomes its head word."""
    words = sentence.words
    is_part = [
        word.upos == "PROPN"
        and word.deprel.startswith(("flat", "compound", "nmod:desc"))
        and words[word.head - 1].upos == "PROPN"
        for word in words
    ]
    numbers = [0, *accumulate(not part for part in is_part)]
    merged = []
    for word, part in zip(words, is_part, strict=True):
        head = word.head
        while head and is_part[head - 1]:
            head = words[head - 1].head
        if not part:
            merged.append(word._replace(head=numbers[head]))
    return Sentence(merged)


def _add_constituents(
    builder: TreebankBuilder,
    sentence: Sentence,
    imported: Callable[[], Phrase] | None,
    spec: ViewSpec,
) -> tuple[list[Word], bool] | None:
    lifted = False
    if imported:
        tree = imported() if spec.representation == "given" else phrases.simplify(imported())
    else:
        given = [word.head for word in sentence.words]
        heads = projective_heads(given)
        tree, lifted = project(sentence.words, heads), heads != given
    if spec.clauses_only and not phrases.is_clause(tree):
        return None
    if spec.merge_names:
        phrases.merge_names(tree)
    if spec.representation == "km":
        annotate(tree)
    elif spec.representation in ("bp", "bps"):
        phrases.binarize(tree)
    return phrases.add_phrases(builder, tree), lifted
