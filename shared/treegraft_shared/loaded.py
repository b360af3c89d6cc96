"""What a serving process keeps in memory: models, and what is costly to derive from them."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from prometheus_client import Counter, Gauge

from treegraft_shared.artifacts import Artifact

Value = TypeVar("Value")

_LOOKUPS = Counter("treegraft_cache_lookups", "Lookups in memory caches.", ["cache", "result"])
# Metrics are open to every caller, so they give no project's names.
_MODELS = Gauge("treegraft_model_loaded", "The versions in memory.", ["kind", "version"])


class Cache(Generic[Value]):
    """The `size` values last used. Of threads that miss on one key, one builds and the rest wait.

    A key starts with the project, unless its value holds nothing of any project's.
    """

    def __init__(self, name: str, size: int) -> None:
        self._name = name
        self._size = size
        self._values: OrderedDict[Hashable, Value] = OrderedDict()
        self._builders: dict[Hashable, threading.Lock] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable, build: Callable[[], Value]) -> Value:
        with self._lock:
            if key in self._values:
                _LOOKUPS.labels(self._name, "hit").inc()
                self._values.move_to_end(key)
                return self._values[key]
            builder = self._builders.setdefault(key, threading.Lock())
        _LOOKUPS.labels(self._name, "miss").inc()
        with builder:
            try:
                with self._lock:
                    if key in self._values:
                        return self._values[key]
                value = build()
                with self._lock:
                    self._values[key] = value
                    while len(self._values) > self._size:
                        self._evicted(self._values.popitem(last=False)[0])
                return value
            finally:
                self._builders.pop(key, None)

    def _evicted(self, key: Hashable) -> None:
        pass


class Models(Cache[Value]):
    """Loaded artifacts. Open the name at each call: a new version then goes live by itself."""

    def __init__(self, name: str, load: Callable[[Artifact], Value], size: int = 4) -> None:
        super().__init__(name, size)
        self._load = load

    def of(self, artifact: Artifact) -> Value:
        project = artifact.store.project if artifact.store else ""
        key = (project, artifact.name, artifact.kind, artifact.version)
        value = self.get(key, lambda: self._load(artifact))
        _MODELS.labels(*key[2:]).set(1)
        return value

    def _evicted(self, key: Hashable) -> None:
        assert isinstance(key, tuple)
        _MODELS.remove(*key[2:])
