"""Reading an artifact: immutable files, and a manifest that holds their checksums."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from treegraft.v1 import common_pb2
from treegraft_shared.errors import DataLoss
from treegraft_shared.records import stored_json
from treegraft_shared.store import Store

if TYPE_CHECKING:
    from numpy.typing import NDArray

MANIFEST = "manifest.json"


def version_prefix(kind: str, name: str, version: str) -> str:
    return f"artifacts/{kind}/{name}/{version}"


@dataclass(frozen=True, eq=False)
class Artifact:
    """One version of a corpus, a grammar or a model. `store` is None for a built-in one."""

    manifest: dict[str, Any]
    store: Store | None
    _chunks: Callable[[str], Iterator[bytes]]

    @classmethod
    def stored(cls, store: Store, kind: str, name: str, version: str) -> "Artifact | None":
        """A version in the store, or None if it has no manifest."""
        prefix = version_prefix(kind, name, version)
        body = store.get(f"{prefix}/{MANIFEST}")
        if body is None:
            return None
        manifest = stored_json(body, f"The manifest of {kind}/{name}@{version}")
        return cls(manifest, store, lambda file: store.chunks(f"{prefix}/files/{file}"))

    @classmethod
    def from_folder(cls, folder: Path) -> "Artifact":
        """An artifact that ships in a package: an exported one, unzipped."""
        manifest = stored_json((folder / MANIFEST).read_bytes(), str(folder / MANIFEST))
        return cls(manifest, None, lambda file: iter([(folder / "files" / file).read_bytes()]))

    @property
    def kind(self) -> str:
        return str(self.manifest["kind"])

    @property
    def name(self) -> str:
        return str(self.manifest["name"])

    @property
    def version(self) -> str:
        return str(self.manifest["version"])

    @property
    def pinned(self) -> str:
        """NAME@VERSION, which opens this version whatever the name points to later."""
        return f"{self.name}@{self.version}"

    @property
    def path(self) -> str:
        """KIND/NAME@VERSION, as other manifests list their inputs."""
        return f"{self.kind}/{self.pinned}"

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.manifest["settings"])

    @property
    def facts(self) -> dict[str, Any]:
        return dict(self.manifest["facts"])

    @property
    def files(self) -> list[str]:
        return list(self.manifest["files"])

    def chunks(self, file: str) -> Iterator[bytes]:
        """A file in pieces. Its checksum is tested after the last one."""
        expected = self.manifest["files"][file]["sha256"]
        digest = hashlib.sha256()
        try:
            for chunk in self._chunks(file):
                digest.update(chunk)
                yield chunk
        except FileNotFoundError:
            raise self._damaged(f"{file} is missing") from None
        if digest.hexdigest() != expected:
            raise self._damaged(f"{file} does not match its checksum")

    def read(self, file: str) -> bytes:
        return b"".join(self.chunks(file))

    def json(self, file: str) -> Any:
        return json.loads(self.read(file))

    def arrays(self, file: str) -> "dict[str, NDArray[Any]]":
        """The arrays of a safetensors file."""
        from safetensors.numpy import load

        return load(self.read(file))

    def cached(self, key: str) -> bytes | None:
        """What `cache` stored under a key, if it is there and whole."""
        return unseal(self.store.get(self._cache_key(key))) if self.store else None

    def cache(self, key: str, data: bytes) -> None:
        """Keep something that can be made again, such as a view. It goes when this version does."""
        if self.store is None:
            return
        self.store.put(self._cache_key(key), seal(data), durable=False)
        if Artifact.stored(self.store, self.kind, self.name, self.version) is None:
            # The version was deleted meanwhile, and no text of it may stay behind.
            self.store.delete_below(version_prefix(self.kind, self.name, self.version))

    def message(self) -> common_pb2.Artifact:
        message = common_pb2.Artifact(
            kind=self.kind,
            name=self.name,
            version=self.version,
            size_bytes=sum(file["bytes"] for file in self.manifest["files"].values()),
            seed=self.manifest["seed"],
            inputs=self.manifest["inputs"],
        )
        message.create_time.FromDatetime(datetime.fromisoformat(self.manifest["created"]))
        message.settings.update(self.settings)
        message.facts.update(self.facts)
        return message

    def _cache_key(self, key: str) -> str:
        digest = hashlib.sha256(key.encode()).hexdigest()[:32]
        return f"{version_prefix(self.kind, self.name, self.version)}/cache/{digest}"

    def _damaged(self, fault: str) -> DataLoss:
        return DataLoss(
            f"{self.path} is damaged: {fault}. Restore it, or go back to another version with "
            "`treegraft artifact use`.",
            "DAMAGED",
        )


def seal(data: bytes) -> bytes:
    """The data behind its own checksum."""
    return hashlib.sha256(data).digest() + data


def unseal(sealed: bytes | None) -> bytes | None:
    """What `seal` was given, or None if it is absent or damaged."""
    if sealed is None or hashlib.sha256(memoryview(sealed)[32:]).digest() != sealed[:32]:
        return None
    return sealed[32:]


def pack_arrays(arrays: "dict[str, NDArray[Any]]") -> bytes:
    """Arrays as a safetensors file."""
    import numpy as np
    from safetensors.numpy import save

    # safetensors would write a strided array's buffer as it lies, in the wrong order.
    return save({name: np.require(array, requirements="C") for name, array in arrays.items()})
