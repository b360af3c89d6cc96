"""Versions, backups and upkeep of artifacts, from Python."""

from collections.abc import Iterator
from functools import cached_property

from treegraft.arguments import StrPath
from treegraft.connection import (
    Connection,
    file_chunks,
    new_request_id,
    pages,
    write_file,
)
from treegraft.v1 import artifacts_pb2 as pb
from treegraft.v1.artifacts_pb2_grpc import ArtifactServiceStub
from treegraft.v1.common_pb2 import Artifact


class ArtifactApi(Connection):
    """`kind` is "corpora", "grammars", "classifiers", "generators" or "transfers"."""

    @cached_property
    def artifacts(self) -> ArtifactServiceStub:
        return ArtifactServiceStub(self.channel)

    def list_artifacts(self, kind: str) -> list[Artifact]:
        request = pb.ListArtifactsRequest(kind=kind)
        return list(pages(self.artifacts.ListArtifacts, request, "artifacts"))

    def get_artifact(self, kind: str, name: str) -> Artifact:
        return self.artifacts.GetArtifact(pb.GetArtifactRequest(kind=kind, name=name))

    def list_versions(self, kind: str, name: str) -> list[Artifact]:
        """A name's versions, oldest first."""
        request = pb.ListVersionsRequest(kind=kind, name=name)
        return list(pages(self.artifacts.ListVersions, request, "versions"))

    def use_version(self, kind: str, name: str, version: str = "") -> Artifact:
        """Point a name to a version: by default, the one before its current one."""
        request = pb.UseVersionRequest(kind=kind, name=name, version=version)
        return self.artifacts.UseVersion(request)

    def delete_artifact(self, kind: str, name: str) -> pb.DeleteArtifactResponse:
        return self.artifacts.DeleteArtifact(pb.DeleteArtifactRequest(kind=kind, name=name))

    def export_artifact(self, kind: str, name: str, path: StrPath) -> None:
        """Write one version to a zip file."""
        chunks = self.artifacts.ExportArtifact(pb.ExportArtifactRequest(kind=kind, name=name))
        write_file(path, (chunk.data for chunk in chunks))

    def import_artifact(self, path: StrPath, *, name: str = "", replace: bool = False) -> Artifact:
        def requests() -> Iterator[pb.ImportArtifactRequest]:
            yield pb.ImportArtifactRequest(name=name, replace=replace, request_id=new_request_id())
            for chunk in file_chunks([(str(path), path)]):
                yield pb.ImportArtifactRequest(chunk=chunk)

        return self.artifacts.ImportArtifact(requests())

    def verify_artifacts(self) -> Iterator[pb.VerifyArtifactsResponse]:
        return iter(self.artifacts.VerifyArtifacts(pb.VerifyArtifactsRequest()))

    def clean_artifacts(self, *, keep: int = 0, dry_run: bool = False) -> pb.CleanArtifactsResponse:
        request = pb.CleanArtifactsRequest(keep=keep, validate_only=dry_run)
        return self.artifacts.CleanArtifacts(request)
