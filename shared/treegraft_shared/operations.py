"""The state of long-running operations, kept in the store so that any replica can act on it.

An operation is a record, and a work folder that holds its request, its uploads and its worker's
pulse. The pulse is the lease: when it stops, whoever looks next starts another worker.
"""

import base64
import hashlib
import json
import secrets
import time
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

from google.longrunning.operations_proto_pb2 import Operation
from google.protobuf import any_pb2
from google.protobuf.message import Message

from treegraft.v1.common_pb2 import Progress
from treegraft_shared.catalogue import Catalogue
from treegraft_shared.errors import (
    Aborted,
    Cancelled,
    FailedPrecondition,
    NotFound,
    ResourceExhausted,
    TreegraftError,
)
from treegraft_shared.names import is_name
from treegraft_shared.records import Data, Records
from treegraft_shared.settings import Settings
from treegraft_shared.statuses import to_status
from treegraft_shared.store import Store

if TYPE_CHECKING:
    from prometheus_client import Counter

MAX_ATTEMPTS = 3
KEPT_SECONDS = 7 * 24 * 3600

# An upload that has no operation after this long never will.
_UPLOAD_SECONDS = 6 * 3600


class Runner(Protocol):
    """Starts workers."""

    # How long a worker may take to give its first pulse.
    start_seconds: float
    # Whether its workers end when this process does.
    tied: bool

    def launch(self, operations: "Operations", identifier: str, attempt: int) -> None: ...

    def stop(self, operations: "Operations", identifier: str, attempt: int) -> None:
        """Remove what is left of a worker that has been given up."""


def new_folder() -> str:
    """The name of a work folder, which begins with the time."""
    return f"{int(time.time())}-{secrets.token_hex(6)}"


def identifier_for(method: str, request_id: str) -> str:
    """The same for a repeated request, so that it finds the operation of the first."""
    if not request_id:
        return secrets.token_hex(12)
    return hashlib.sha256(f"{method}\n{request_id}".encode()).hexdigest()[:24]


class Operations:
    """One project's operations."""

    def __init__(self, store: Store, settings: Settings, runner: Runner) -> None:
        self.store = store
        self.settings = settings
        self._runner = runner
        self._records = Records(store, "operations")

    def start(self, identifier: str, folder: str, request: Message, task: Data) -> Operation:
        """Record an operation and launch its worker, unless the identifier is taken."""
        if not task["parent"] and sum(1 for _ in self.supervise()) >= self.settings.max_operations:
            raise ResourceExhausted(
                f"{self.settings.max_operations} operations are under way, which is the limit. "
                "Try again when one has ended.",
                "TOO_MANY_OPERATIONS",
            )
        self.store.put(f"work/{folder}/request", _packed(request))
        self.store.put(f"work/{folder}/operation", identifier.encode())
        fresh = task | {"folder": folder, "created": time.time(), "done": False, "cancel": False}
        fresh |= {"tied": self._runner.tied} | self._attempt(1)
        state = self._records.change(identifier, lambda old: old or fresh).data or fresh
        if state["folder"] == folder:
            self._launch(identifier, 1)
        else:
            self.clear(folder)
        return self.get(identifier)

    def state(self, name: str) -> Data | None:
        identifier = name.removeprefix("operations/")
        return self._records.read(identifier).data if is_name(identifier) else None

    def get(self, name: str) -> Operation:
        """An operation as it stands, after replacing its worker if that has died."""
        identifier = name.removeprefix("operations/")
        state = self.state(identifier)
        if state is None:
            raise NotFound(f'There is no operation "{name[:120]}".', "UNKNOWN_OPERATION")
        pulse = {} if state["done"] else self._pulse(state)
        if not state["done"] and time.time() > (state | pulse)["expires"]:
            self.replace_worker(identifier, state["attempt"], "stopped answering")
            return self.get(identifier)
        return _message(identifier, state, pulse)

    def pause(self, progress: Progress) -> None:
        """Sleep between two looks at an operation: a hundredth of its age, within bounds."""
        age = time.time() - progress.create_time.ToMicroseconds() / 1e6
        time.sleep(min(max(age / 100, 0.02), 0.25) if self.store.local_path("work") else 0.25)

    def all(self, after: str = "") -> Iterator[Operation]:
        after = after.removeprefix("operations/")
        return (self.get(record.name) for record in self._records.all(after=after))

    def cancel(self, name: str) -> None:
        """Ask the worker to stop. One that has not begun is not waited for."""
        identifier = self.get(name).name.removeprefix("operations/")
        state = self._records.change(
            identifier, lambda old: old if not old or old["done"] else old | {"cancel": True}
        ).data
        if state and not state["done"] and not self._pulse(state):
            self.replace_worker(identifier, state["attempt"], "never began")

    def delete(self, name: str) -> None:
        operation = self.get(name)
        if not operation.done:
            raise FailedPrecondition(f"{name} is under way. Cancel it first.", "NOT_DONE")
        self._records.erase(operation.name.removeprefix("operations/"))

    def beat(self, state: Data, progress: Data) -> None:
        """Renew a worker's lease, and show how far it is."""
        pulse = progress | {"expires": time.time() + self.settings.lease_seconds}
        self.store.put(_pulse_key(state), json.dumps(pulse).encode(), durable=False)

    def finish(self, identifier: str, attempt: int, outcome: Message | TreegraftError) -> None:
        """End an operation, unless it has ended or a later worker has taken it over."""
        if isinstance(outcome, TreegraftError):
            result = {"error": _text(to_status(outcome).SerializeToString())}
        else:
            result = {"response": _text(_packed(outcome))}

        def end(old: Data | None) -> Data | None:
            if not old or old["done"] or old["attempt"] != attempt:
                return old
            return old | result | {"done": True}

        state = self._records.change(identifier, end).data
        if state and state["done"]:
            self.clear(state["folder"])

    def replace_worker(self, identifier: str, attempt: int, fate: str) -> None:
        """Start another worker in place of a dead one, or end the operation if that is no use."""
        state = self.state(identifier)
        if not state or state["done"] or state["attempt"] != attempt:
            return
        self._runner.stop(self, identifier, attempt)
        if not state["cancel"]:
            lost_workers().inc()
        # Nobody waits for a tied operation once the process that started it has gone.
        orphan = state["tied"] and fate == "stopped answering"
        if state["cancel"]:
            self.finish(identifier, attempt, cancelled())
        elif orphan or attempt >= MAX_ATTEMPTS:
            message = f"The worker {fate} (attempt {attempt}). Run it again to go on."
            self.finish(identifier, attempt, Aborted(message, "WORKER_DIED"))
        else:
            mine = state | self._attempt(attempt + 1)
            record = self._records.change(identifier, lambda old: mine if old == state else old)
            if record.data == mine:
                self._launch(identifier, attempt + 1)

    def supervise(self) -> Iterator[Operation]:
        """The operations under way. Dead workers are replaced, and what they left is removed."""
        for folder in self.store.folders("work"):
            identifier = (self.store.get(f"work/{folder}/operation") or b"").decode()
            state = self.state(identifier)
            if state and not state["done"] and state["folder"] == folder:
                if not (operation := self.get(identifier)).done:
                    yield operation
            elif state or time.time() - int(folder.partition("-")[0]) > _UPLOAD_SECONDS:
                self.clear(folder)

    def tidy(self) -> None:
        """Supervise once, and forget the operations that ended long ago."""
        list(self.supervise())
        for record in self._records.all():
            state = record.data or {}
            if state["done"] and time.time() - state["created"] > KEPT_SECONDS:
                self._records.erase(record.name)

    def clear(self, folder: str) -> None:
        """Remove a work folder, and the versions that its workers began and never published."""
        for draft in self.store.keys(f"work/{folder}/drafts"):
            Catalogue(self.store).discard(*draft.split("/"))
        self.store.delete_below(f"work/{folder}")

    def _attempt(self, number: int) -> Data:
        return {"attempt": number, "expires": time.time() + self._runner.start_seconds}

    def _launch(self, identifier: str, attempt: int) -> None:
        try:
            self._runner.launch(self, identifier, attempt)
        except TreegraftError as error:
            self.finish(identifier, attempt, error)

    def _pulse(self, state: Data) -> Data:
        pulse: Data = json.loads(self.store.get(_pulse_key(state)) or "{}")
        return pulse


@cache
def lost_workers() -> "Counter":
    """Made on first use, so that a command that loses no worker does not load the metrics."""
    from prometheus_client import Counter

    return Counter("treegraft_workers_lost", "Workers that died or never started.")


def cancelled() -> Cancelled:
    return Cancelled("The operation was cancelled.")


def _pulse_key(state: Data) -> str:
    return f"work/{state['folder']}/pulse-{state['attempt']}"


def _packed(message: Message) -> bytes:
    packed = any_pb2.Any()
    packed.Pack(message)
    return packed.SerializeToString()


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _message(identifier: str, state: Data, pulse: dict[str, Any]) -> Operation:
    shown = {field: pulse[field] for field in pulse.keys() & {"stage", "done", "total", "figures"}}
    progress = Progress(method=state["method"], attempt=state["attempt"], **shown)
    progress.create_time.FromMicroseconds(int(state["created"] * 1e6))
    operation = Operation(name=f"operations/{identifier}", done=state["done"])
    operation.metadata.Pack(progress)
    for field in ("error", "response"):
        if field in state:
            getattr(operation, field).ParseFromString(base64.b64decode(state[field]))
    return operation
