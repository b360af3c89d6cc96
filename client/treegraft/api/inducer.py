"""The inducer service, from Python."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from treegraft.connection import (
    Connection,
    StrPath,
    file_chunks,
    new_request_id,
    pages,
    write_file,
)
from treegraft.v1 import inducer_pb2 as pb
from treegraft.v1.common_pb2 import FileChunk
from treegraft.v1.inducer_pb2_grpc import InducerServiceStub
from treegraft.v1.parser_pb2 import ViewSpec

Names = str | Sequence[str]


class InducerApi(Connection):
    """A method that exports writes to `path` and returns b"", or without one returns the file."""

    @cached_property
    def inducer(self) -> InducerServiceStub:
        return InducerServiceStub(self.channel)

    def induce_grammar(
        self,
        name: str,
        corpus: Names,
        *,
        where: Names = (),
        representation: str = "",
        unk: str = "",
        resample: Names = (),
        **settings: Any,
    ) -> pb.Grammar:
        """Induce a grammar and wait for it. `settings` are fields of InduceGrammarRequest."""
        request = pb.InduceGrammarRequest(
            name=name,
            corpora=_listed(corpus),
            where=_listed(where),
            resample=_listed(resample),
            **settings,
        )
        request.view.MergeFrom(ViewSpec(representation=representation, unk=unk))
        return self.wait(self.inducer.InduceGrammar(request), pb.Grammar)

    def import_grammar(
        self, name: str, path: StrPath, *, representation: str = "", unk: str = ""
    ) -> pb.Grammar:
        """Store a list of fragments in disco-dop's format."""

        def requests() -> Iterator[pb.ImportGrammarRequest]:
            view = ViewSpec(representation=representation, unk=unk)
            yield pb.ImportGrammarRequest(name=name, view=view, request_id=new_request_id())
            for chunk in file_chunks([(Path(path).name, path)]):
                yield pb.ImportGrammarRequest(chunk=chunk)

        return self.wait(self.inducer.ImportGrammar(requests()), pb.Grammar)

    def list_grammars(self) -> list[pb.Grammar]:
        return list(pages(self.inducer.ListGrammars, pb.ListGrammarsRequest(), "grammars"))

    def get_grammar(self, name: str) -> pb.Grammar:
        return self.inducer.GetGrammar(pb.GetGrammarRequest(name=name))

    def list_fragments(
        self,
        grammar: str,
        *,
        root: str = "",
        containing: Names = (),
        min_size: int = 0,
        drawn_from: str = "",
    ) -> Iterator[pb.GrammarFragment]:
        """A grammar's fragments, most frequent first. Pages are fetched as they are needed."""
        request = pb.ListFragmentsRequest(
            grammar=grammar,
            root=root,
            containing=_listed(containing),
            min_size=min_size,
            drawn_from=drawn_from,
            page_size=1000,
        )
        return pages(self.inducer.ListFragments, request, "fragments")

    def export_grammar(self, name: str, path: StrPath | None = None, *, format: str = "") -> bytes:
        """Every fragment with its count, as "tsv" or "csv"."""
        request = pb.ExportGrammarRequest(name=name, format=format)
        return _deliver(self.inducer.ExportGrammar(request), path)

    def export_trace(self, name: str, path: StrPath | None = None, *, format: str = "") -> bytes:
        """The sampler's trace, as "csv" or as an "svg" plot."""
        request = pb.ExportTraceRequest(name=name, format=format)
        return _deliver(self.inducer.ExportTrace(request), path)

    def score_trees(
        self, grammar: str, trees: Names = (), *, texts: Names = (), data_type: str = ""
    ) -> list[pb.TreeScore]:
        """The probability and best derivation of trees in brackets, and of texts' sentences."""
        request = pb.ScoreTreesRequest(
            grammar=grammar, trees=_listed(trees), texts=_listed(texts), data_type=data_type
        )
        return list(self.inducer.ScoreTrees(request).scores)

    def count_fragments(
        self,
        corpus: Names,
        fragments: Names = (),
        *,
        by: str = "",
        examples: int = 0,
        **search: Any,
    ) -> list[pb.FragmentCount]:
        """How often fragments occur in each group of texts. See `fragment_search` for `search`."""
        request = pb.CountFragmentsRequest(
            search=fragment_search(corpus, fragments, **search), by=by, examples=examples
        )
        return list(self.inducer.CountFragments(request).counts)

    def export_concordance(
        self, corpus: Names, fragments: Names = (), *, path: StrPath | None = None, **search: Any
    ) -> bytes:
        """Every occurrence in its sentence, as CSV. See `fragment_search` for `search`."""
        request = pb.ExportConcordanceRequest(search=fragment_search(corpus, fragments, **search))
        return _deliver(self.inducer.ExportConcordance(request), path)

    def export_counts(
        self,
        corpus: Names,
        fragments: Names = (),
        *,
        path: StrPath | None = None,
        long_form: bool = False,
        **search: Any,
    ) -> bytes:
        """Each text's columns, length and counts, as CSV. See `fragment_search` for `search`."""
        request = pb.ExportCountsRequest(
            search=fragment_search(corpus, fragments, **search), long_form=long_form
        )
        return _deliver(self.inducer.ExportCounts(request), path)


def fragment_search(
    corpus: Names,
    fragments: Names = (),
    *,
    where: Names = (),
    grammar: str = "",
    top: int = 0,
    representation: str = "",
    unk: str = "",
) -> pb.FragmentSearch:
    """A search for these fragments or, without any, for a grammar's `top` most frequent.

    The trees are those of the grammar's view, or else of `representation` and `unk`.
    """
    return pb.FragmentSearch(
        corpora=_listed(corpus),
        fragments=_listed(fragments),
        where=_listed(where),
        grammar=grammar,
        top=top,
        view=ViewSpec(representation=representation, unk=unk),
    )


def _listed(names: Names) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _deliver(chunks: Iterable[FileChunk], path: StrPath | None) -> bytes:
    pieces = (chunk.data for chunk in chunks)
    if path is None:
        return b"".join(pieces)
    write_file(path, pieces)
    return b""
