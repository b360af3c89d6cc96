"""Listing and exporting a grammar's fragments, and scoring trees with it."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from treegraft.v1 import inducer_pb2 as pb
from treegraft_shared.brackets import read_brackets, write_brackets
from treegraft_shared.calls import Call
from treegraft_shared.errors import FailedPrecondition, InvalidArgument
from treegraft_shared.fragments import Fragments
from treegraft_shared.grammars import Grammar, StoredGrammar
from treegraft_shared.kernels import BoolArray
from treegraft_shared.paging import page
from treegraft_shared.trees import Int64Array, Treebank, escape

_LINES_PER_PIECE = 4096


def list_fragments(grammar: Grammar, request: pb.ListFragmentsRequest) -> pb.ListFragmentsResponse:
    chosen = _choose(grammar, request)

    def places_after(key: str) -> range:
        if key and not (key.isascii() and key.isdigit() and len(key) < 12):
            raise InvalidArgument("page_token is not one that this list gave.", "BAD_PAGE")
        return range(int(key or -1) + 1, len(chosen))

    places, token = page(places_after, str, request.page_size, request.page_token)
    index = chosen[places]
    response = pb.ListFragmentsResponse(next_page_token=token, total_size=len(chosen))
    lines = grammar.fragments.take(index).lines()
    for line, uses in zip(lines, grammar.uses[index].tolist(), strict=True):
        named = {name: n for name, n in zip(grammar.grammars, uses, strict=True) if n}
        response.fragments.add(fragment=line, count=sum(uses), uses=named if uses[1:] else {})
    return response


def _choose(grammar: Grammar, request: pb.ListFragmentsRequest) -> Int64Array:
    fragments = grammar.fragments
    wanted = np.ones(len(fragments), bool)
    if request.min_size:
        wanted &= fragments.sizes >= request.min_size
    if request.root:
        wanted &= _is_symbol(fragments, request.root)[fragments.roots]
    for symbol in request.containing:
        labels, starts = fragments.productions.labels, fragments.productions.starts
        there = _is_symbol(fragments, symbol)[np.maximum(labels, ~labels)]
        in_production = np.append(np.logical_or.reduceat(there, starts[:-1]), False)
        wanted &= np.logical_or.reduceat(in_production[fragments.steps], fragments.starts[:-1])
    if not request.drawn_from:
        return np.flatnonzero(wanted)
    uses = grammar.uses[:, _place(request.drawn_from, grammar.grammars, "grammar")]
    chosen = np.flatnonzero(wanted & (uses > 0))
    return chosen[np.argsort(-uses[chosen], kind="stable")]


def _is_symbol(fragments: Fragments, symbol: str) -> BoolArray:
    return np.array(fragments.productions.symbols, object) == escape(symbol)


def _place(name: str, names: Sequence[str], noun: str) -> int:
    if name not in names:
        raise InvalidArgument(
            f'The layout has no {noun} "{name[:80]}". Choose from: {", ".join(names)}.',
            "NOT_IN_LAYOUT",
        )
    return names.index(name)


def tsv_pieces(grammar: Grammar) -> Iterator[bytes]:
    lines = map("{}\t{}\n".format, grammar.fragments.lines(), grammar.counts)
    while piece := "".join(islice(lines, _LINES_PER_PIECE)):
        yield piece.encode()


def fragment_rows(grammar: Grammar) -> Iterator[Sequence[object]]:
    """A header, and a row for each fragment."""
    fragments, several = grammar.fragments, len(grammar.grammars) > 1
    yield ["fragment", "count", "root", "size", *(f"uses {g}" for g in grammar.grammars if several)]
    columns = fragments.lines(), fragments.roots.tolist(), fragments.sizes.tolist(), grammar.uses
    for line, root, size, row in zip(*columns, strict=True):
        uses = row.tolist()
        yield [line, sum(uses), fragments.productions.symbols[root], size, *uses * several]


def score_trees(
    stored: StoredGrammar, request: pb.ScoreTreesRequest, call: Call
) -> pb.ScoreTreesResponse:
    grammar = stored.grammar
    names, scorer = grammar.data_types, grammar.scorer
    asked = _place(request.data_type, names, "data type") if request.data_type else None
    trees = _trees(stored, request, call)
    totals = scorer.log_probabilities(trees)
    kinds = totals.argmax(1) if asked is None else np.full(len(trees), asked)
    response = pb.ScoreTreesResponse()
    columns = kinds.tolist(), totals.tolist(), scorer.unknown_productions(trees).tolist()
    for line, kind, row, unknown in zip(write_brackets(trees), *columns, strict=True):
        response.scores.add(
            tree=line,
            data_type=names[kind],
            log_probability=row[kind],
            data_types=dict(zip(names, row, strict=True)) if names[1:] else {},
            unknown_productions=unknown,
        )
    for kind in np.unique(kinds).tolist():
        call.check()
        chosen = np.flatnonzero(kinds == kind)
        derivations = scorer.best_derivations(trees.select(chosen), kind)
        for tree, derivation in zip(chosen.tolist(), derivations, strict=True):
            score = response.scores[tree]
            score.derivation_log_probability = sum(derivation.log_probabilities)
            for line, log_probability, index in zip(*derivation, strict=True):
                count = int(grammar.counts[index]) if index >= 0 else 0
                score.derivation.add(fragment=line, log_probability=log_probability, count=count)
    return response


def _trees(stored: StoredGrammar, request: pb.ScoreTreesRequest, call: Call) -> Treebank:
    parts = [
        read_brackets(brackets, source=f"Input {number}")
        for number, brackets in enumerate(request.trees, 1)
    ]
    if request.texts:
        from treegraft_shared.views import parse_texts

        if not stored.parser:
            raise FailedPrecondition(
                f"The trees of {stored.artifact.name} were not made by one parser, so a text "
                "cannot be parsed as they were. Give trees in brackets.",
                "NO_PARSER",
            )
        parsed = parse_texts(call, request.texts, parser=stored.parser, views=[stored.view])
        for number, error in enumerate(parsed.errors, 1):
            if error:
                raise InvalidArgument(f"Text {number}: {error}", "BAD_TEXT")
        parts.append(parsed.views[0].trees)
    trees = Treebank.concatenate(parts)
    if not len(trees):
        raise InvalidArgument("There is nothing to score. Give a tree or a text.", "NO_TREES")
    return trees
