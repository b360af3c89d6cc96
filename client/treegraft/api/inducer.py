"""The inducer service, from Python."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from treegraft.arguments import Strings, StrPath, listed
from treegraft.connection import (
    Connection,
    file_chunks,
    new_request_id,
    pages,
    write_file,
)
from treegraft.v1 import inducer_pb2 as pb
from treegraft.v1.common_pb2 import FileChunk
from treegraft.v1.inducer_pb2_grpc import InducerServiceStub
from treegraft.v1.parser_pb2 import ViewSpec


class InducerApi(Connection):
    """A method that exports writes to `path` and returns b"", or without one returns the file."""

    @cached_property
    def inducer(self) -> InducerServiceStub:
        return InducerServiceStub(self.channel)

    def induce_grammar(
        self,
        name: str,
        corpus: Strings,
        *,
        where: Strings = (),
        representation: str = "",
        unk: str = "",
        resample: Strings = (),
        **settings: Any,
    ) -> pb.Grammar:
        """Induce a grammar and wait for it. `settings` are fields of InduceGrammarRequest."""
        request = pb.InduceGrammarRequest(
            name=name,
            corpora=listed(corpus),
            where=listed(where),
            resample=listed(resample),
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
        containing: Strings = (),
        min_size: int = 0,
        drawn_from: str = "",
    ) -> Iterator[pb.GrammarFragment]:
        """A grammar's fragments, most frequent first. Pages are fetched as they are needed."""
        request = pb.ListFragmentsRequest(
            grammar=grammar,
            root=root,
            containing=listed(containing),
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
        self, grammar: str, trees: Strings = (), *, texts: Strings = (), data_type: str = ""
    ) -> list[pb.TreeScore]:
        """The probability and best derivation of trees in brackets, and of texts' sentences."""
        request = pb.ScoreTreesRequest(
            grammar=grammar, trees=listed(trees), texts=listed(texts), data_type=data_type
        )
        return list(self.inducer.ScoreTrees(request).scores)

    def count_fragments(
        self,
        corpus: Strings,
        fragments: Strings = (),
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
        self,
        corpus: Strings,
        fragments: Strings = (),
        *,
        path: StrPath | None = None,
        **search: Any,
    ) -> bytes:
        """Every occurrence in its sentence, as CSV. See `fragment_search` for `search`."""
        request = pb.ExportConcordanceRequest(search=fragment_search(corpus, fragments, **search))
        return _deliver(self.inducer.ExportConcordance(request), path)

    def export_counts(
        self,
        corpus: Strings,
        fragments: Strings = (),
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
    corpus: Strings,
    fragments: Strings = (),
    *,
    where: Strings = (),
    grammar: str = "",
    top: int = 0,
    representation: str = "",
    unk: str = "",
) -> pb.FragmentSearch:
    """A search for these fragments or, without any, for a grammar's `top` most frequent.

    The trees are those of the grammar's view, or else of `representation` and `unk`.
    """
    return pb.FragmentSearch(
        corpora=listed(corpus),
        fragments=listed(fragments),
        where=listed(where),
        grammar=grammar,
        top=top,
        view=ViewSpec(representation=representation, unk=unk),
    )


def _deliver(chunks: Iterable[FileChunk], path: StrPath | None) -> bytes:
    pieces = (chunk.data for chunk in chunks)
    if path is None:
        return b"".join(pieces)
    write_file(path, pieces)
    return b""
