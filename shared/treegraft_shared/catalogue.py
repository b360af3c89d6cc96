"""The names of a project's artifacts: publishing, finding, rolling back and deleting them.

A name is a record that lists its versions and points to one. A version exists for readers only
once that record lists it, so an interrupted writer never leaves a half-written artifact in view.
"""

import hashlib
import json
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import TYPE_CHECKING, Any

from treegraft_shared.artifacts import MANIFEST, Artifact, pack_arrays, version_prefix
from treegraft_shared.checkpoints import drop_checkpoints
from treegraft_shared.errors import Aborted, AlreadyExists, DataLoss, FailedPrecondition, NotFound
from treegraft_shared.names import check_name, is_name
from treegraft_shared.records import FORMAT_VERSION, Data, Records
from treegraft_shared.store import Store

if TYPE_CHECKING:
    from numpy.typing import NDArray

# Each kind's word in messages, and the command that makes one.
KINDS = {
    "corpora": ("corpus", "corpus add"),
    "splits": ("set of split symbols", "splits learn"),
    "grammars": ("grammar", "grammar induce"),
    "classifiers": ("classifier", "nli train"),
    "generators": ("generator", "generator train"),
    "transfers": ("set of transfer patterns", "transfer discover"),
}

_VERSION_TIME = "%Y%m%dT%H%M%S"


class Catalogue:
    """A project's artifacts.

    A `writer` publishes at most once to each name, however often it is retried. An operation's
    work `folder` gets a note of each draft, so that a dead worker's drafts can be removed.
    """

    def __init__(self, store: Store, *, writer: str = "", folder: str = "") -> None:
        self.store = store
        self.writer = writer
        self._folder = folder

    def find(self, kind: str, reference: str) -> Artifact | None:
        """The artifact called NAME or NAME@VERSION, if there is one."""
        name, _, pinned = reference.partition("@")
        entry = self._names(kind).read(name).data
        if entry is None or (pinned and pinned not in entry["versions"]):
            return None
        version = pinned or entry["current"]
        artifact = Artifact.stored(self.store, kind, name, version)
        if artifact is None:
            if self._names(kind).read(name).data != entry:
                return self.find(kind, reference)
            raise DataLoss(f"{kind}/{name}@{version} has lost its manifest.", "DAMAGED")
        return artifact

    def open(self, kind: str, reference: str) -> Artifact:
        """The artifact called NAME or NAME@VERSION, or an error that says what there is."""
        artifact = self.find(kind, reference)
        if artifact is None:
            raise self._missing(kind, reference)
        return artifact

    def all(self, kind: str, *, after: str = "") -> Iterator[Artifact]:
        """The current version of each name, in the order of the names."""
        for record in self._names(kind).all(after=after):
            if artifact := self.find(kind, record.name):
                yield artifact

    def listing(self) -> Iterator[tuple[str, str, list[str]]]:
        """Every kind and name, with its versions."""
        for kind in self.store.folders("records/names"):
            for record in self._names(kind).all():
                yield kind, record.name, list((record.data or {})["versions"])

    def versions(self, kind: str, name: str) -> tuple[str, list[str]]:
        """A name's current version, and all its versions, oldest first."""
        entry = self._names(kind).read(name).data
        if entry is None:
            raise self._missing(kind, name)
        return entry["current"], list(entry["versions"])

    @contextmanager
    def draft(self, kind: str, name: str) -> Iterator["Draft"]:
        """A new version to write. Unless it is published in the block, nothing of it remains."""
        version = f"{datetime.now(UTC):{_VERSION_TIME}}-{secrets.token_hex(4)}"
        draft = Draft(self, check_name(kind), check_name(name), version)
        if self._folder:
            self.store.put(f"work/{self._folder}/drafts/{kind}/{name}/{version}", b"")
        try:
            yield draft
        finally:
            self.discard(kind, name, version)

    def discard(self, kind: str, name: str, version: str) -> bool:
        """Remove a version's files unless it is published."""
        entry = self._names(kind).read(name).data
        if entry is not None and version in entry["versions"]:
            return False
        prefix = version_prefix(kind, name, version)
        self.store.delete(f"{prefix}/{MANIFEST}")
        self.store.delete_below(prefix)
        return True

    def use(self, kind: str, reference: str) -> Artifact:
        """Point a name to one of its versions."""
        artifact = self.open(kind, reference)

        def point(entry: Data | None) -> Data:
            if entry is None or artifact.version not in entry["versions"]:
                raise self._missing(kind, reference)
            return entry | {"current": artifact.version}

        self._names(kind).change(artifact.name, point)
        return artifact

    def delete(self, kind: str, reference: str) -> list[str]:
        """Delete one version, or a name with all of them, and the caches and checkpoints too.

        Returns the artifacts that were made from it, and so may still hold its wording.
        """
        name, _, pinned = reference.partition("@")

        def unlist(entry: Data | None) -> Data | None:
            if entry is None or (pinned and pinned not in entry["versions"]):
                raise self._missing(kind, reference)
            if pinned == entry["current"] and len(entry["versions"]) > 1:
                raise FailedPrecondition(
                    f"{reference} is the version in use. Choose another with `treegraft artifact "
                    f"use` first, or delete {name} whole.",
                    "VERSION_IN_USE",
                )
            kept = {v: maker for v, maker in entry["versions"].items() if pinned and v != pinned}
            return entry | {"versions": kept} if kept else None

        path = f"{kind}/{name}@{pinned}"
        try:
            self._names(kind).change(name, unlist)
        finally:
            # This also finishes a deletion that was interrupted after the name had gone.
            for version in self.store.folders(f"artifacts/{kind}/{check_name(name)}"):
                if pinned in ("", version) and self.discard(kind, name, version):
                    drop_checkpoints(self.store, f"{kind}/{name}@{version}")
        return self.made_from(path)

    def made_from(self, path: str) -> list[str]:
        """Every artifact with an input, direct or not, that starts with `path`."""
        inputs = {
            artifact.path: artifact.manifest["inputs"]
            for kind, name, versions in self.listing()
            for version in versions
            if (artifact := self._readable(kind, name, version))
        }
        found = [path]
        for source in found:
            found += [
                made
                for made, sources in inputs.items()
                if made not in found and any(s.startswith(source) for s in sources)
            ]
        return sorted(found[1:])

    def abandoned(self, age: timedelta) -> Iterator[tuple[str, str, str]]:
        """The kind, name and version of files that a writer began long ago and never published."""
        limit = f"{datetime.now(UTC) - age:{_VERSION_TIME}}~"
        for kind in self.store.folders("artifacts"):
            for name in self.store.folders(f"artifacts/{kind}"):
                listed = (self._names(kind).read(name).data or {}).get("versions", {})
                for version in self.store.folders(f"artifacts/{kind}/{name}"):
                    if version not in listed and version < limit:
                        yield kind, name, version

    def _readable(self, kind: str, name: str, version: str) -> Artifact | None:
        try:
            return Artifact.stored(self.store, kind, name, version)
        except DataLoss:
            return None

    def _names(self, kind: str) -> Records:
        return Records(self.store, f"names/{check_name(kind)}")

    def _missing(self, kind: str, reference: str) -> NotFound:
        noun, command = KINDS.get(kind, (kind, ""))
        name, _, pinned = reference.partition("@")
        if pinned and (entry := self._names(kind).read(name).data):
            remedy = f"Its versions are: {', '.join(list(entry['versions'])[-10:])}."
        elif names := [record.name for record in islice(self._names(kind).all(), 20)]:
            remedy = f"Choose from: {', '.join(names)}."
        else:
            remedy = f"Make one with `treegraft {command}`." if command else "There are none."
        return NotFound(f'There is no {noun} "{reference}". {remedy}', "UNKNOWN_ARTIFACT")


class Draft:
    """A version being written: its files first, then `publish`."""

    def __init__(self, catalogue: Catalogue, kind: str, name: str, version: str) -> None:
        self.kind, self.name, self.version = kind, name, version
        self._catalogue = catalogue
        self._prefix = version_prefix(kind, name, version)
        self._files: dict[str, dict[str, Any]] = {}

    def write(self, file: str, data: bytes | Iterable[bytes]) -> None:
        if not all(map(is_name, file.split("/"))):
            raise ValueError(f"{file!r} cannot name an artifact's file")
        digest, size = hashlib.sha256(), 0

        def measured(chunk: bytes) -> bytes:
            nonlocal size
            digest.update(chunk)
            size += len(chunk)
            return chunk

        content = measured(data) if isinstance(data, bytes) else map(measured, data)
        self._catalogue.store.put(f"{self._prefix}/files/{file}", content)
        self._files[file] = {"sha256": digest.hexdigest(), "bytes": size}

    def write_json(self, file: str, value: Any) -> None:
        self.write(file, json.dumps(value, separators=(",", ":")).encode())

    def write_arrays(self, file: str, arrays: "dict[str, NDArray[Any]]") -> None:
        self.write(file, pack_arrays(arrays))

    def publish(
        self,
        *,
        settings: Data | None = None,
        facts: Data | None = None,
        seed: int = 0,
        inputs: Sequence[Artifact | str] = (),
        new: bool = False,
        replaces: str = "",
        instead_of: str = "",
    ) -> Artifact:
        """Write the manifest, and point the name to this version.

        With `new` the name must not exist yet, and with `replaces` it must still point to that
        version. A writer that has published to this name before gets that version back.
        With `instead_of`, this version takes that one's place in the name's history.
        """
        from importlib import metadata

        store, writer = self._catalogue.store, self._catalogue.writer
        manifest = {
            "format_version": FORMAT_VERSION,
            "treegraft_version": metadata.version("treegraft"),
            "kind": self.kind,
            "name": self.name,
            "version": self.version,
            "created": datetime.now(UTC).isoformat(),
            "settings": settings or {},
            "facts": facts or {},
            "seed": seed,
            "inputs": [each if isinstance(each, str) else each.path for each in inputs],
            "files": self._files,
        }
        store.put(f"{self._prefix}/{MANIFEST}", json.dumps(manifest, indent=1).encode())
        if store.keys(f"{self._prefix}/files") != sorted(self._files):
            raise Aborted(f"{self.name} was deleted while it was being written.", "CONFLICT")
        published = self.version

        def point(entry: Data | None) -> Data:
            nonlocal published
            versions = entry["versions"] if entry else {}
            if instead_of:
                if not entry or instead_of not in versions:
                    raise Aborted(f"{self.name} was changed meanwhile. Try again.", "CONFLICT")
                swap = {instead_of: self.version}
                current = swap.get(entry["current"], entry["current"])
                return {
                    "current": current,
                    "versions": {swap.get(v, v): versions[v] for v in versions},
                }
            earlier = [v for v, maker in versions.items() if writer and maker == writer]
            if entry and earlier:
                published = earlier[0]
                return entry
            if entry and new:
                noun = KINDS.get(self.kind, (self.kind,))[0]
                raise AlreadyExists(f'There is a {noun} "{self.name}" already.', "NAME_TAKEN")
            if replaces and replaces != (entry and entry["current"]):
                raise Aborted(f"{self.name} was changed meanwhile. Try again.", "CONFLICT")
            return {"current": self.version, "versions": versions | {self.version: writer}}

        self._catalogue._names(self.kind).change(self.name, point)
        return self._catalogue.open(self.kind, f"{self.name}@{published}")
