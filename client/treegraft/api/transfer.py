"""Transfer hypotheses, from Python."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from treegraft.arguments import StrPath, listed
from treegraft.connection import (
    Connection,
    file_chunks,
    new_request_id,
    pages,
    read_file,
    write_file,
)
from treegraft.v1 import transfer_pb2 as pb
from treegraft.v1.transfer_pb2_grpc import TransferServiceStub
from treegraft_shared.errors import InvalidArgument

_FORMATS = {".html": "html", ".htm": "html", ".tex": "latex", ".csv": "csv"}


class TransferApi(Connection):
    @cached_property
    def transfer(self) -> TransferServiceStub:
        return TransferServiceStub(self.channel)

    def discover_transfer(
        self,
        name: str,
        corpora: str | Iterable[str] = (),
        *,
        natives: Mapping[str, str] | Iterable[str] = (),
        clusters: StrPath | None = None,
        **options: Any,
    ) -> pb.Transfer:
        """Find, test and store each L1's patterns.

        `natives` maps L1s to treebanks, or lists them as "es=CORPUS". `clusters` is an edited table
        of function words. `options` are the other fields of DiscoverTransferRequest.
        """
        if isinstance(natives, Mapping):
            natives = [f"{l1}={corpus}" for l1, corpus in natives.items()]
        table = b"" if clusters is None else read_file(clusters)
        if clusters is not None and not table:
            raise InvalidArgument(f"{clusters} is empty.", "EMPTY_FILE")
        request = pb.DiscoverTransferRequest(
            name=name,
            corpora=listed(corpora),
            natives=natives,
            clusters=table,
            **options,
        )
        return self.wait(self.transfer.DiscoverTransfer(request), pb.Transfer)

    def merge_transfers(self, name: str, transfers: Iterable[str]) -> pb.Transfer:
        """Pool the candidates of runs on the same texts, and store the result as `name`."""
        request = pb.MergeTransfersRequest(name=name, transfers=transfers)
        return self.wait(self.transfer.MergeTransfers(request), pb.Transfer)

    def list_transfers(self) -> list[pb.Transfer]:
        return list(pages(self.transfer.ListTransfers, pb.ListTransfersRequest(), "transfers"))

    def get_transfer(self, name: str) -> pb.Transfer:
        return self.transfer.GetTransfer(pb.GetTransferRequest(name=name))

    def list_transfer_patterns(
        self, name: str, *, l1: str = "", status: str = "", details: bool = False
    ) -> pb.ListTransferPatternsResponse:
        """All of a run's patterns, best first, and its notes."""
        request = pb.ListTransferPatternsRequest(name=name, l1=l1, status=status, details=details)
        response = self.transfer.ListTransferPatterns(request)
        if response.next_page_token:
            request.page_token, response.next_page_token = response.next_page_token, ""
            response.patterns.extend(pages(self.transfer.ListTransferPatterns, request, "patterns"))
        return response

    def get_transfer_pattern(self, name: str, pattern: str | int) -> pb.TransferPattern:
        """The pattern with this id or rank, with its examples."""
        request = pb.GetTransferPatternRequest(name=name, id=str(pattern))
        return self.transfer.GetTransferPattern(request)

    def review_transfer_pattern(
        self,
        name: str,
        pattern: str | int,
        *,
        status: str | None = None,
        title: str | None = None,
        note: str | None = None,
        yaml: str | None = None,
        etag: str = "",
    ) -> pb.TransferPattern:
        """Store a status ("accepted", "rejected", "open"), a name, a note or pattern keys."""
        request = pb.ReviewTransferPatternRequest(
            name=name, id=str(pattern), status=status, title=title, note=note, yaml=yaml, etag=etag
        )
        return self.transfer.ReviewTransferPattern(request)

    def export_transfer_report(
        self, name: str, path: StrPath, *, format: str = "", top: int = 0
    ) -> None:
        """Write the report as "html", "latex" or "csv": by default, as the file's ending says."""
        suffix = Path(path).suffix.lower()
        if suffix and not format and suffix not in _FORMATS:
            raise InvalidArgument(f"A report cannot be a {suffix} file. Use .html, .tex or .csv.")
        request = pb.ExportTransferReportRequest(
            name=name, format=format or _FORMATS.get(suffix, ""), top=top
        )
        write_file(path, (chunk.data for chunk in self.transfer.ExportTransferReport(request)))

    def get_clusters(self, l1s: Iterable[str] = ()) -> pb.Clusters:
        return self.transfer.GetClusters(pb.GetClustersRequest(l1s=l1s))

    def align_clusters(
        self, path: StrPath, l1: str, *, treebank: str = "", threshold: float = 0
    ) -> pb.Clusters:
        """Function-word clusters from lines of English, a tab and its translation."""

        def requests() -> Iterator[pb.AlignClustersRequest]:
            yield pb.AlignClustersRequest(
                l1=l1, treebank=treebank, threshold=threshold, request_id=new_request_id()
            )
            for chunk in file_chunks([(Path(path).name, path)]):
                yield pb.AlignClustersRequest(chunk=chunk)

        return self.wait(self.transfer.AlignClusters(requests()), pb.Clusters)
