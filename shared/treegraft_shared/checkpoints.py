"""Saved states of long work, found again by whoever next does the same work."""

import hashlib
import json
from collections.abc import Sequence

from treegraft_shared.artifacts import Artifact, seal, unseal
from treegraft_shared.store import Store


class Checkpoints:
    """The checkpoints of one piece of work: a `key` that describes it, on certain inputs."""

    def __init__(self, store: Store, key: str | bytes, inputs: Sequence[Artifact]) -> None:
        self._store = store
        self._inputs = inputs
        self._paths = json.dumps([artifact.path for artifact in inputs]).encode()
        described = key.encode() if isinstance(key, str) else key
        self._prefix = f"checkpoints/{hashlib.sha256(self._paths + described).hexdigest()[:32]}"

    def load(self, name: str = "state") -> bytes | None:
        return unseal(self._store.get(f"{self._prefix}/states/{name}"))

    def save(self, data: bytes, name: str = "state") -> None:
        self._store.put(f"{self._prefix}/inputs", self._paths)
        self._store.put(f"{self._prefix}/states/{name}", seal(data))
        stored = (each for each in self._inputs if each.store)
        if not all(Artifact.stored(self._store, a.kind, a.name, a.version) for a in stored):
            # An input was deleted meanwhile, and no text of it may stay behind.
            self.clear()

    def clear(self) -> None:
        self._store.delete_below(self._prefix)


def drop_checkpoints(store: Store, path: str) -> None:
    """Remove the checkpoints that have the artifact KIND/NAME@VERSION as an input."""
    for work in store.folders("checkpoints"):
        inputs = store.get(f"checkpoints/{work}/inputs")
        if inputs and path in json.loads(inputs):
            store.delete_below(f"checkpoints/{work}")
