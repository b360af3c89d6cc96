"""treegraft.v1.TransferService. The numerical modules are imported only by what needs them."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from google.longrunning.operations_proto_pb2 import Operation

from treegraft.v1 import transfer_pb2 as pb
from treegraft.v1.common_pb2 import FileChunk
from treegraft_inducer.transfer import findings
from treegraft_inducer.transfer.findings import KIND, Findings
from treegraft_shared.artifacts import Artifact
from treegraft_shared.calls import Call
from treegraft_shared.errors import InvalidArgument, NotFound
from treegraft_shared.jobs import Job
from treegraft_shared.languages import l1_code
from treegraft_shared.names import check_name
from treegraft_shared.paging import page
from treegraft_shared.patterns import read_mappings
from treegraft_shared.reviews import check_status, save_review
from treegraft_shared.uploads import to_chunks

if TYPE_CHECKING:
    from treegraft_inducer.transfer.design import Design
    from treegraft_inducer.transfer.sample import Sample
    from treegraft_inducer.transfer.sources import Sources

_MAX_TITLE = 200
_SAME_TEXTS = ("corpora", "where", "datasets", "natives", "ignore", "clusters")


class TransferServicer:
    def DiscoverTransfer(self, request: pb.DiscoverTransferRequest, call: Call) -> Operation:
        from treegraft_inducer.transfer.runs import choices_of
        from treegraft_inducer.transfer.sources import Sources

        check_name(request.name)
        choices_of(request)
        return call.start(self.discover, Sources(request, call.catalogue).pinned())

    def discover(self, request: pb.DiscoverTransferRequest, job: Job) -> pb.Transfer:
        from treegraft_inducer.transfer import runs

        def sampled(sources: "Sources", sample: "Sample", design: "Design") -> list[str]:
            if request.HasField("sweeps") and not request.sweeps:
                return []
            if request.chains <= 1:
                return runs.sample_chain(sources, sample, design, job)
            children = []
            for number in range(request.chains):
                child = sources.pinned()
                child.seed = (request.seed + number) % 2**32
                children.append(job.start(self.sample_chain, child))
            done = job.wait_all(children, pb.SampledFragments, "Sampling")
            return [fragment for response in done for fragment in response.fragments]

        return runs.discover(request, job, sampled)

    def sample_chain(self, request: pb.DiscoverTransferRequest, job: Job) -> pb.SampledFragments:
        from treegraft_inducer.transfer.runs import sample_chain
        from treegraft_inducer.transfer.sources import Sources

        sources = Sources(request, job.catalogue)
        return pb.SampledFragments(fragments=sample_chain(sources, *sources.read(), job))

    def MergeTransfers(self, request: pb.MergeTransfersRequest, call: Call) -> Operation:
        check_name(request.name)
        runs = [call.catalogue.open(KIND, name) for name in request.transfers]
        _check_mergeable(runs)
        request.transfers[:] = [run.pinned for run in runs]
        return call.start(self.merge, request)

    def merge(self, request: pb.MergeTransfersRequest, job: Job) -> pb.Transfer:
        from treegraft_inducer.transfer.runs import discover

        runs = [job.catalogue.open(KIND, name) for name in request.transfers]
        settings = findings.request_of(runs[0])
        settings.name = request.name
        pooled = [fragment for run in runs for fragment in run.json(findings.SAMPLED)]
        return discover(settings, job, lambda *_: pooled)

    def ListTransfers(
        self, request: pb.ListTransfersRequest, call: Call
    ) -> pb.ListTransfersResponse:
        found, token = page(
            lambda after: call.catalogue.all(KIND, after=after),
            lambda artifact: artifact.name,
            request.page_size,
            request.page_token,
        )
        transfers = map(findings.summary_of, found)
        return pb.ListTransfersResponse(transfers=transfers, next_page_token=token)

    def GetTransfer(self, request: pb.GetTransferRequest, call: Call) -> pb.Transfer:
        return findings.summary_of(call.catalogue.open(KIND, request.name))

    def ListTransferPatterns(
        self, request: pb.ListTransferPatternsRequest, call: Call
    ) -> pb.ListTransferPatternsResponse:
        run = Findings(call, request.name)
        l1, status = request.l1 and l1_code(request.l1), request.status.lower()
        if status:
            check_status(status)
        chosen = [
            pattern
            for pattern in run.patterns
            if l1 in ("", pattern.l1) and status in ("", pattern.review.status)
        ]
        found, token = page(
            lambda after: (pattern for pattern in chosen if f"{pattern.rank:06}" > after),
            lambda pattern: f"{pattern.rank:06}",
            request.page_size,
            request.page_token,
        )
        if request.details:
            run.add_details(found)
        if run.patterns and not chosen:
            run.summary.notes.insert(0, "None of the run's patterns has this L1 and status.")
        return pb.ListTransferPatternsResponse(
            patterns=found, next_page_token=token, notes=run.summary.notes
        )

    def GetTransferPattern(
        self, request: pb.GetTransferPatternRequest, call: Call
    ) -> pb.TransferPattern:
        run = Findings(call, request.name)
        pattern = run.pattern(request.id)
        run.add_details([pattern])
        return pattern

    def ReviewTransferPattern(
        self, request: pb.ReviewTransferPatternRequest, call: Call
    ) -> pb.TransferPattern:
        pattern = Findings(call, request.name).pattern(request.id)
        found = findings.as_written(pattern)
        keys, *more = read_mappings(request.yaml, "The YAML") if request.yaml.strip() else [{}]
        if more:
            raise InvalidArgument("The YAML holds several patterns. A review takes one.")
        if len(request.title) > _MAX_TITLE:
            raise InvalidArgument(f"A name may have at most {_MAX_TITLE} characters.")
        # YAML with a tree of its own is the whole pattern, so a key that it lacks is removed.
        whole = "match" in keys
        if request.HasField("title"):
            keys["title"] = request.title.strip() or found["title"]
        review = save_review(
            call,
            found,
            status=request.status.lower() if request.HasField("status") else None,
            note=request.note if request.HasField("note") else None,
            keys=keys | {"name": pattern.id},
            anew=whole,
            etag=request.etag,
        )
        return findings.attach_review(pattern, review)

    def ExportTransferReport(
        self, request: pb.ExportTransferReportRequest, call: Call
    ) -> Iterator[FileChunk]:
        from treegraft_inducer.transfer.report import FORMATS, write_report

        form = request.format.lower() or "html"
        if form not in FORMATS or request.top < 0:
            raise InvalidArgument(
                f"Choose the report's format from: {', '.join(FORMATS)}; top cannot be negative."
            )
        run = Findings(call, request.name)
        patterns = run.patterns[: request.top or None]
        run.add_details(patterns)
        content = write_report(run.summary, patterns, form)
        return to_chunks([(f"{run.artifact.name}.{FORMATS[form]}", [content])])

    def GetClusters(self, request: pb.GetClustersRequest, call: Call) -> pb.Clusters:
        from treegraft_inducer.transfer import clusters

        known = sorted({cluster.l1 for cluster in clusters.built_in_clusters()})
        l1s = list(map(l1_code, request.l1s))
        if missing := [l1 for l1 in l1s if l1 not in known]:
            raise NotFound(
                f"There are built-in clusters for {', '.join(known)}, but not for {missing[0]}. "
                "Make them with `treegraft transfer align`."
            )
        return pb.Clusters(csv=clusters.write_clusters(clusters.clusters_for(l1s or known)))

    def AlignClusters(self, requests: Iterator[pb.AlignClustersRequest], call: Call) -> Operation:
        first = next(requests, pb.AlignClustersRequest())
        if earlier := call.earlier(first.request_id):
            return earlier
        if l1_code(first.l1) in ("", "en") or not 0 <= first.threshold <= 1:
            raise InvalidArgument("Give the L1 of the second column, and a threshold from 0 to 1.")
        if first.treebank:
            first.treebank = call.catalogue.open("corpora", first.treebank).pinned
        names = call.stage(r.chunk for r in chain([first], requests) if r.HasField("chunk"))
        if len(names) != 1:
            raise InvalidArgument("Upload one file of sentence pairs.")
        first.ClearField("chunk")
        return call.start(self.align, first)

    def align(self, request: pb.AlignClustersRequest, job: Job) -> pb.Clusters:
        from treegraft_inducer.transfer.alignment import THRESHOLD, align, read_pairs
        from treegraft_inducer.transfer.clusters import write_clusters
        from treegraft_shared.corpora import open_corpus
        from treegraft_shared.unpacking import gunzip, read_lines

        words = set()
        if request.treebank:
            words = set(open_corpus(job.catalogue, request.treebank).words()["form"].to_pylist())
        uploads = job.uploads()
        name, path = next(uploads)
        with path.open("rb") as file:
            pairs = read_pairs(read_lines(*gunzip(file, name)), name, words)
        found = align(pairs, l1_code(request.l1), request.threshold or THRESHOLD, job.progress)
        if not found:
            raise InvalidArgument(
                f"No word of {name} aligns with an English function word. If its language is "
                "written without spaces, give a treebank of it.",
                "BAD_PAIRS",
            )
        return pb.Clusters(csv=write_clusters(found))


def _check_mergeable(runs: Sequence[Artifact]) -> None:
    if len({run.pinned for run in runs}) < 2:
        raise InvalidArgument("Name two or more runs to merge.")
    first, *others = map(findings.request_of, runs)
    for run, other in zip(runs[1:], others, strict=True):
        if differing := [key for key in _SAME_TEXTS if getattr(first, key) != getattr(other, key)]:
            raise InvalidArgument(
                f"{runs[0].name} and {run.name} differ in their {' and '.join(differing)}, so "
                "one's candidates may come from writers that the other tests on. Run discovery "
                "once on all the texts instead.",
                "DIFFERENT_TEXTS",
            )
