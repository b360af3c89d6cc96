"""What an operation's work is given: a call that also has progress, uploads and checkpoints."""

import hashlib
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from filelock import BaseFileLock, FileLock, Timeout
from google.longrunning.operations_proto_pb2 import Operation

from treegraft.v1.common_pb2 import Progress
from treegraft_shared.artifacts import Artifact
from treegraft_shared.calls import Call, Response, result_of
from treegraft_shared.catalogue import Catalogue
from treegraft_shared.checkpoints import Checkpoints
from treegraft_shared.errors import TreegraftError
from treegraft_shared.folders import cache_folder
from treegraft_shared.node import Node
from treegraft_shared.records import Data

_POLL_SECONDS = 0.05


class Upload(NamedTuple):
    """An uploaded file: the name that the caller gave it, and a local file with its contents."""

    name: str
    path: Path


class Job(Call):
    """The work of one operation, in its worker."""

    def __init__(self, node: Node, project: str, identifier: str, state: Data) -> None:
        super().__init__(node, project=project, trace_id=state["trace_id"])
        self.operation = identifier
        self.service, self.method = state["service"], state["method"]
        self.shown: Data = {"stage": "Starting"}
        self._state = state
        self._slot: BaseFileLock | None = None

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.store, writer=self._state["folder"], folder=self._state["folder"])

    def progress(self, stage: str, done: float = 0, total: float = 0, **figures: float) -> None:
        """Show how far the work is, and raise if it was cancelled. It costs next to nothing."""
        figures = {name: float(value) for name, value in figures.items()}
        self.shown = {"stage": stage, "done": float(done), "total": float(total)}
        self.shown |= {"figures": figures}
        self.check()

    @property
    def upload_names(self) -> list[str]:
        return list(self._state["uploads"])

    def uploads(self) -> Iterator[Upload]:
        """The files that the call staged. Each path is good until the next one is asked for."""
        for index, name in enumerate(self._state["uploads"]):
            key = f"work/{self._state['folder']}/uploads/{index}"
            if path := self.store.local_path(key):
                yield Upload(name, path)
                continue
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "upload")
                with path.open("wb") as copy:
                    copy.writelines(self.store.chunks(key))
                yield Upload(name, path)

    def checkpoints(self, key: str | bytes, inputs: Sequence[Artifact]) -> Checkpoints:
        """The checkpoints of any run with this `key` (the settings that matter) on these inputs."""
        return Checkpoints(self.store, key, inputs)

    def wait(self, operation: Operation, response_type: type[Response]) -> Response:
        """The response of an operation that this one started, in any service."""
        return self.wait_all([operation], response_type)[0]

    def wait_all(
        self, operations: Sequence[Operation], response_type: type[Response], stage: str = ""
    ) -> list[Response]:
        """Their responses, in order. If one fails or this job is cancelled, all are cancelled.

        No worker slot is held meanwhile. The progress shown is theirs, under `stage` if given.
        """
        waiting = {operation.name for operation in operations}
        responses: dict[str, Response] = {}
        self.release_slot()
        try:
            while waiting:
                running = []
                for name in sorted(waiting):
                    operation = self.operations.get(name)
                    if operation.done:
                        waiting.remove(name)
                        responses[name] = result_of(operation, response_type)
                    else:
                        running.append(Progress.FromString(operation.metadata.value))
                if running:
                    self._show(running, len(responses), stage)
                    self.operations.pause(running[0])
        finally:
            for name in waiting:
                with suppress(TreegraftError):
                    self.operations.cancel(name)
        self.take_slot()
        return [responses[operation.name] for operation in operations]

    def take_slot(self) -> None:
        """Wait until fewer than `settings.workers` workers are busy on this machine and store."""
        if self.settings.job_template:
            # The cluster's scheduler does this.
            return
        store = hashlib.sha256(self.settings.store.encode()).hexdigest()[:16]
        folder = cache_folder() / "slots" / store
        folder.mkdir(parents=True, exist_ok=True)
        while True:
            for number in range(self.settings.workers):
                slot = FileLock(folder / str(number), thread_local=False)
                with suppress(Timeout):
                    slot.acquire(blocking=False)
                    self._slot = slot
                    return
            self.progress("Waiting for a free worker")
            time.sleep(_POLL_SECONDS)

    def release_slot(self) -> None:
        if self._slot:
            self._slot.release()
        self._slot = None

    def _show(self, running: list[Progress], finished: int, stage: str) -> None:
        ahead = max(running, key=lambda each: each.done)
        if finished + len(running) == 1:
            self.progress(stage or ahead.stage, ahead.done, ahead.total, **ahead.figures)
        else:
            done = finished + sum(each.done / each.total for each in running if each.total)
            self.progress(stage or ahead.stage, done, finished + len(running), **ahead.figures)
