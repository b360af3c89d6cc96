"""Views of stored corpora and of texts in a request, with the split symbols that they name."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import pyarrow as pa

from treegraft.v1.parser_pb2 import CreateViewResponse, ViewSpec
from treegraft_parser.engines.base import Parsed
from treegraft_parser.representations.viewing import checked, make_view
from treegraft_shared.calls import Call
from treegraft_shared.corpora import Corpus, sentence_table
from treegraft_shared.jobs import Job
from treegraft_shared.views import View, cache_key

if TYPE_CHECKING:
    from treegraft_parser.splits.grammar import SplitGrammar


def resolve(spec: ViewSpec, call: Call, *, has_dependencies: bool) -> ViewSpec:
    """The spec with its defaults filled in, and its split symbols pinned to a version."""
    spec = checked(spec, has_dependencies=has_dependencies)
    if spec.representation == "bps":
        from treegraft_parser.splits.stored import open_splits

        spec.splits = open_splits(call.catalogue, spec.splits).pinned
    return spec


def view_of(tables: Iterable[tuple[int, pa.Table]], spec: ViewSpec, call: Call) -> View:
    """The view that a resolved spec describes."""
    splits: SplitGrammar | None = None
    if spec.splits:
        from treegraft_parser.splits.stored import load_splits

        splits = load_splits(call.catalogue, spec.splits)
    return make_view(tables, spec, splits)


def views_of_texts(
    documents: Sequence[Parsed], specs: Sequence[ViewSpec], call: Call
) -> list[View]:
    if not specs:
        return []
    table = sentence_table(document.sentences for document in documents)
    attached = all(s.has_dependencies for document in documents for s in document.sentences)
    return [view_of([(0, table)], resolve(s, call, has_dependencies=attached), call) for s in specs]


def corpus_view(corpus: Corpus, asked: ViewSpec, call: Call) -> View:
    """A corpus's view, which is cached under the spec as it was asked for and as it was filled."""
    spec = resolve(asked, call, has_dependencies=corpus.facts["has_dependencies"])
    if packed := corpus.artifact.cached(cache_key(spec)):
        return View.from_bytes(packed)

    def tables() -> Iterator[tuple[int, pa.Table]]:
        for first, table in corpus.sentence_tables():
            if isinstance(call, Job):
                call.progress("Making trees", first, len(corpus))
            call.check()
            yield first, table

    view = view_of(tables(), spec, call)
    packed = view.to_bytes()
    for key in {cache_key(spec), cache_key(view.spec)}:
        corpus.artifact.cache(key, packed)
    return view


def view_response(view: View) -> CreateViewResponse:
    return CreateViewResponse(
        view=view.spec, trees=len(view.trees), filtered=view.filtered, lifted=view.lifted
    )
