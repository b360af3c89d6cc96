"""What a servicer's method is given beside its request: the caller's project and its peers."""

import secrets
import time
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from google.longrunning.operations_proto_pb2 import Operation
from google.protobuf.message import Message

from treegraft.v1.common_pb2 import FileChunk
from treegraft_shared.catalogue import Catalogue
from treegraft_shared.errors import Cancelled, DeadlineExceeded
from treegraft_shared.methods import Channel, Method
from treegraft_shared.operations import Operations, identifier_for, new_folder
from treegraft_shared.records import Records
from treegraft_shared.settings import Settings
from treegraft_shared.statuses import from_status
from treegraft_shared.store import DEFAULT_PROJECT, Store
from treegraft_shared.uploads import from_chunks

if TYPE_CHECKING:
    from treegraft_shared.node import Node

Response = TypeVar("Response", bound=Message)


class Call:
    """One call to one method, in one project.

    `trace_id` follows the call between services and into the logs. `timeout` is in seconds.
    """

    # The operation that this call is the work of, if any.
    operation = ""

    def __init__(
        self,
        node: "Node",
        *,
        project: str = DEFAULT_PROJECT,
        trace_id: str = "",
        timeout: float | None = None,
        parent: "Call | None" = None,
    ) -> None:
        self.node = node
        self.project = project
        self.trace_id = trace_id or secrets.token_hex(8)
        self.service = self.method = ""
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self._parent = parent
        self._cancelled = False
        self._cancels: list[Callable[[], Any]] = []
        self._folder = ""
        self._uploads: list[str] = []

    @property
    def settings(self) -> Settings:
        return self.node.settings

    @cached_property
    def store(self) -> Store:
        return Store(self.settings.store, self.project)

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.store)

    def records(self, kind: str) -> Records:
        return Records(self.store, kind)

    @property
    def operations(self) -> Operations:
        return Operations(self.store, self.settings, self.node.runner)

    @property
    def channel(self) -> Channel:
        """For stubs of other services. The project, the deadline and cancelling go along."""
        return Channel(self._send)

    def remaining(self) -> float | None:
        """Seconds until the deadline, if there is one."""
        return None if self._deadline is None else max(self._deadline - time.monotonic(), 0)

    def check(self) -> None:
        """Raise if the caller has given up. Call it between the steps of slow work."""
        if self.remaining() == 0:
            raise DeadlineExceeded("The deadline passed before the work was done.")
        if self._cancelled:
            raise Cancelled("The call was cancelled.")
        if self._parent:
            self._parent.check()

    def cancel(self) -> None:
        """Make `check` raise, and cancel the calls to other servers."""
        self._cancelled = True
        for cancel in self._cancels:
            cancel()

    def on_cancel(self, cancel: Callable[[], Any]) -> None:
        # A long job makes many calls, and only the latest can still be running.
        self._cancels = [*self._cancels[-31:], cancel]
        if self._parent:
            self._parent.on_cancel(cancel)
        if self._cancelled:
            cancel()

    def stage(self, chunks: Iterable[FileChunk]) -> list[str]:
        """Keep uploaded files for the operation that this call then starts. Returns their names."""
        self._folder = self._folder or new_folder()
        for name, pieces in from_chunks(chunks, self.settings.max_upload_mb):
            key = f"work/{self._folder}/uploads/{len(self._uploads)}"
            self.store.put(key, pieces, durable=False)
            self._uploads.append(name)
        return list(self._uploads)

    def earlier(self, request_id: str) -> Operation | None:
        """The operation that an earlier call with this request_id started."""
        identifier = identifier_for(self.method, request_id)
        known = request_id and self.operations.state(identifier)
        return self.operations.get(identifier) if known else None

    def start(self, work: Callable[[Any, Any], Message], request: Message) -> Operation:
        """Run `work(request, job)`, a method of the same servicer, in a worker of its own."""
        request_id = "" if self.operation else getattr(request, "request_id", "")
        task = {
            "service": self.service,
            "method": self.method,
            "work": work.__name__,
            "uploads": self._uploads,
            "trace_id": self.trace_id,
            "parent": self.operation or (self._parent.operation if self._parent else ""),
        }
        identifier = identifier_for(self.method, request_id)
        self._folder = self._folder or new_folder()
        operation = self.operations.start(identifier, self._folder, request, task)
        self._folder, self._uploads = "", []
        return operation

    def close(self) -> None:
        """Remove uploads that no operation took."""
        if self._folder:
            self.store.delete_below(f"work/{self._folder}")

    def _send(self, method: Method, request: Any, timeout: float | None = None) -> Any:
        self.check()
        limits = [limit for limit in (timeout, self.remaining()) if limit is not None]
        inner = Call(
            self.node,
            project=self.project,
            trace_id=self.trace_id,
            timeout=min(limits, default=None),
            parent=self,
        )
        return self.node.send(method, request, inner)


def result_of(operation: Operation, response_type: type[Response]) -> Response:
    """A finished operation's response. Its error, if it has one, is raised."""
    if operation.HasField("error"):
        raise from_status(operation.error)
    response = response_type()
    if not operation.response.Unpack(response):
        raise TypeError(f"{operation.response.type_url} is not {response_type.__name__}")
    return response
