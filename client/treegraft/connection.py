"""What every part of the Python client builds on: the channel, uploads, pages and waiting."""

import secrets
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from google.longrunning import operations_proto_pb2 as operations_pb2
from google.longrunning.operations_pb2_grpc import OperationsStub

from treegraft.arguments import StrPath
from treegraft.launcher import client_node
from treegraft.v1.common_pb2 import FileChunk, Progress
from treegraft_shared.calls import Call, Response, result_of
from treegraft_shared.errors import InvalidArgument, ResourceExhausted, TreegraftError, Unavailable
from treegraft_shared.methods import Channel, Method
from treegraft_shared.settings import load_settings
from treegraft_shared.store import CHUNK_BYTES
from treegraft_shared.uploads import to_chunks

_PATIENCE_SECONDS = 120


class Connection:
    """A way to the services: on `server` (HOST:PORT), or in this process on `store`.

    `timeout` is the seconds that one call may take; an operation may take longer. `progress` is
    called with a Progress while an operation runs, and with None when it has ended. Any other
    keyword is a setting (docs/settings.md), such as `api_key` or `tls_ca`.
    """

    def __init__(
        self,
        server: str | None = None,
        *,
        store: StrPath | None = None,
        timeout: float | None = None,
        progress: Callable[[Progress | None], None] | None = None,
        **settings: Any,
    ) -> None:
        if store is not None and server is None:
            # Naming a store outweighs TREEGRAFT_SERVER.
            server = ""
        location = None if store is None else str(store)
        self.settings = load_settings(server=server, store=location, **settings)
        self.channel = Channel(self._send)
        self.operations = OperationsStub(self.channel)
        self._node = client_node(self.settings)
        self._timeout = timeout
        self._progress = progress or (lambda _: None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._node.close()

    def wait(self, operation: operations_pb2.Operation, response_type: type[Response]) -> Response:
        """An operation's response, once it has one. Ctrl-C cancels the operation."""
        answered = time.monotonic()
        try:
            while not operation.done:
                self._progress(Progress.FromString(operation.metadata.value))
                try:
                    operation = self._wait_briefly(operation.name, 250)
                    answered = time.monotonic()
                except (Unavailable, ResourceExhausted):
                    # The work goes on while a server restarts or is busy.
                    if time.monotonic() - answered > _PATIENCE_SECONDS:
                        raise
                    time.sleep(0.5)
        except KeyboardInterrupt:
            with suppress(TreegraftError):
                cancel = operations_pb2.CancelOperationRequest(name=operation.name)
                self.operations.CancelOperation(cancel)
                self._wait_briefly(operation.name, 5000)
            raise
        finally:
            self._progress(None)
        return result_of(operation, response_type)

    def _wait_briefly(self, name: str, milliseconds: int) -> operations_pb2.Operation:
        request = operations_pb2.WaitOperationRequest(name=name)
        request.timeout.FromMilliseconds(milliseconds)
        operation: operations_pb2.Operation = self.operations.WaitOperation(request)
        return operation

    def _send(self, method: Method, request: Any, timeout: float | None = None) -> Any:
        if getattr(request, "request_id", None) == "":
            # The channel retries by itself, and a retry must not do the work twice.
            request = type(request).FromString(request.SerializeToString())
            request.request_id = new_request_id()
        call = Call(self._node, timeout=self._timeout if timeout is None else timeout)
        return self._node.send(method, request, call)


def new_request_id() -> str:
    return secrets.token_hex(16)


def pages(method: Callable[[Any], Any], request: Any, field: str) -> Iterator[Any]:
    """The items in `field` of every page of a List method."""
    while True:
        response = method(request)
        yield from getattr(response, field)
        if not response.next_page_token:
            return
        request.page_token = response.next_page_token


def read_pieces(path: StrPath) -> Iterator[bytes]:
    """A user's file in pieces, or an error that names it."""
    try:
        with open(path, "rb") as file:
            while piece := file.read(CHUNK_BYTES):
                yield piece
    except OSError as error:
        raise InvalidArgument(f"Cannot read {path}: {error.strerror}.", "UNREADABLE") from None


def read_file(path: StrPath) -> bytes:
    return b"".join(read_pieces(path))


def file_chunks(files: Iterable[tuple[str, StrPath]]) -> Iterator[FileChunk]:
    """An upload of local files, each given as the name to send and its path."""
    return to_chunks((name, read_pieces(path)) for name, path in files)


def write_file(path: StrPath, content: bytes | Iterable[bytes]) -> None:
    """Write a user's output file. If the content fails part-way, an old file stays as it was."""
    pieces = [content] if isinstance(content, bytes) else content
    given = Path(path)
    try:
        if given.exists() and not given.is_file():
            with given.open("wb") as device:
                device.writelines(pieces)
            return
        target = given.resolve()
        draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
        try:
            with draft.open("wb") as file:
                file.writelines(pieces)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InvalidArgument(f"Cannot write {path}: {error.strerror}.", "UNWRITABLE") from None
