"""treegraft.v1.InducerService.

The modules that need numba are imported by the methods that use them, so that a process which
only starts an operation or lists grammars does not wait for it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from google.longrunning.operations_proto_pb2 import Operation

from treegraft.v1 import inducer_pb2 as pb
from treegraft.v1.common_pb2 import FileChunk
from treegraft_inducer.options import check_view, checked, choose
from treegraft_inducer.traces import TRACE_FILE, Trace, plot, trace_rows
from treegraft_shared.artifacts import Artifact
from treegraft_shared.calls import Call
from treegraft_shared.errors import FailedPrecondition, InvalidArgument
from treegraft_shared.jobs import Job
from treegraft_shared.loaded import Models
from treegraft_shared.names import check_name
from treegraft_shared.paging import page
from treegraft_shared.spreadsheets import csv_pieces
from treegraft_shared.uploads import to_chunks

if TYPE_CHECKING:
    from treegraft_inducer.search import Search
    from treegraft_shared.grammars import StoredGrammar


class InducerServicer:
    def __init__(self) -> None:
        self._grammars = Models("grammars", _load)

    def warm(self, call: Call) -> None:
        """Compile the kernels that calls use. Workers compile their own when they need them."""
        from treegraft_inducer.fragment_lists import read_fragment_list
        from treegraft_shared.brackets import read_brackets

        grammar, trees = read_fragment_list("(A x)", ""), read_brackets("(A x)")
        grammar.matcher.count(trees)
        grammar.scorer.best_derivations(trees)

    def InduceGrammar(self, request: pb.InduceGrammarRequest, call: Call) -> Operation:
        request = checked(request)
        request.corpora[:] = [call.catalogue.open("corpora", n).pinned for n in request.corpora]
        grouped = request.layout or request.model not in ("", "m1")
        if grouped or request.where or request.texts or request.trim_by != "frequency":
            from treegraft_inducer.plan import Plan

            Plan(request, call)
        return call.start(self.induce, request)

    def induce(self, request: pb.InduceGrammarRequest, job: Job) -> pb.Grammar:
        from treegraft_inducer.induction import induce

        return _message(induce(request, job, partial(job.start, self.run_chain)))

    def run_chain(self, task: pb.ChainTask, job: Job) -> pb.ChainSummary:
        from treegraft_inducer.ensemble import Ensemble
        from treegraft_inducer.plan import Plan

        ensemble = Ensemble(Plan(task.request, job), job)
        return pb.ChainSummary(**ensemble.chain(task.chain).trace.summary())

    def ImportGrammar(self, requests: Iterator[pb.ImportGrammarRequest], call: Call) -> Operation:
        first = next(requests, pb.ImportGrammarRequest())
        if earlier := call.earlier(first.request_id):
            return earlier
        request = pb.ImportGrammarRequest(
            name=check_name(first.name), view=first.view, request_id=first.request_id
        )
        view = request.view
        view.representation, view.unk = view.representation or "given", view.unk or "none"
        check_view(view)
        chunks = (each.chunk for each in chain([first], requests) if each.HasField("chunk"))
        if len(call.stage(chunks)) > 1:
            raise InvalidArgument("A grammar is imported from one file.", "TOO_MANY_FILES")
        return call.start(self.import_list, request)

    def import_list(self, request: pb.ImportGrammarRequest, job: Job) -> pb.Grammar:
        from treegraft_inducer.induction import import_list

        return _message(import_list(request, job))

    def ListGrammars(self, request: pb.ListGrammarsRequest, call: Call) -> pb.ListGrammarsResponse:
        found, token = page(
            lambda after: call.catalogue.all("grammars", after=after),
            lambda artifact: artifact.name,
            request.page_size,
            request.page_token,
        )
        return pb.ListGrammarsResponse(grammars=map(_message, found), next_page_token=token)

    def GetGrammar(self, request: pb.GetGrammarRequest, call: Call) -> pb.Grammar:
        return _message(call.catalogue.open("grammars", request.name))

    def ListFragments(
        self, request: pb.ListFragmentsRequest, call: Call
    ) -> pb.ListFragmentsResponse:
        from treegraft_inducer.browsing import list_fragments

        return list_fragments(self._open(request.grammar, call).grammar, request)

    def ExportGrammar(self, request: pb.ExportGrammarRequest, call: Call) -> Iterator[FileChunk]:
        from treegraft_inducer.browsing import fragment_rows, tsv_pieces

        form = choose("format", request.format, ("tsv", "csv"))
        artifact, grammar, *_ = self._open(request.name, call)
        if form == "csv":
            return _csv(artifact.name, fragment_rows(grammar))
        return to_chunks([(f"{artifact.name}.tsv", tsv_pieces(grammar))])

    def ExportTrace(self, request: pb.ExportTraceRequest, call: Call) -> Iterator[FileChunk]:
        form = choose("format", request.format, ("csv", "svg"))
        artifact = call.catalogue.open("grammars", request.name)
        if TRACE_FILE not in artifact.files:
            raise FailedPrecondition(
                f"{artifact.name} was not sampled, so it has no trace. Only a grammar induced with "
                "--method bayesian has one.",
                "NO_TRACE",
            )
        traces = [Trace(*columns) for columns in artifact.json(TRACE_FILE)]
        if form == "csv":
            return _csv(f"{artifact.name}-trace", trace_rows(traces))
        return to_chunks([(f"{artifact.name}-trace.svg", [plot(traces).encode()])])

    def ScoreTrees(self, request: pb.ScoreTreesRequest, call: Call) -> pb.ScoreTreesResponse:
        from treegraft_inducer.browsing import score_trees

        return score_trees(self._open(request.grammar, call), request, call)

    def CountFragments(
        self, request: pb.CountFragmentsRequest, call: Call
    ) -> pb.CountFragmentsResponse:
        return self._search(request.search, call).count(request.by or "l1", request.examples)

    def ExportConcordance(
        self, request: pb.ExportConcordanceRequest, call: Call
    ) -> Iterator[FileChunk]:
        return _csv("concordance", self._search(request.search, call).concordance())

    def ExportCounts(self, request: pb.ExportCountsRequest, call: Call) -> Iterator[FileChunk]:
        return _csv("counts", self._search(request.search, call).table(long_form=request.long_form))

    def _open(self, name: str, call: Call) -> StoredGrammar:
        return self._grammars.of(call.catalogue.open("grammars", name))

    def _search(self, request: pb.FragmentSearch, call: Call) -> Search:
        from treegraft_inducer.search import Search

        return Search(request, self._open(request.grammar, call) if request.grammar else None, call)


def _load(artifact: Artifact) -> StoredGrammar:
    from treegraft_shared.grammars import load_grammar

    return load_grammar(artifact)


def _message(artifact: Artifact) -> pb.Grammar:
    stored = artifact.message()
    return pb.Grammar(
        name=stored.name,
        version=stored.version,
        create_time=stored.create_time,
        settings=stored.settings,
        **artifact.facts,
    )


def _csv(name: str, rows: Iterable[Sequence[object]]) -> Iterator[FileChunk]:
    return to_chunks([(f"{name}.csv", csv_pieces(rows))])
