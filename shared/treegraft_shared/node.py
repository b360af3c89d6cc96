"""One process's part in a deployment: the servicers that it runs, and the way to the others."""

import threading
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from google.longrunning.operations_proto_pb2 import Operation

from treegraft_shared.calls import Call
from treegraft_shared.errors import Unimplemented
from treegraft_shared.methods import Method
from treegraft_shared.operations import Runner
from treegraft_shared.settings import Settings
from treegraft_shared.store import DEFAULT_PROJECT

PROJECT_HEADER = "x-treegraft-project"
TRACE_HEADER = "x-request-id"


class Node:
    """Sends each call to its service's address or, if it has none, to a servicer in this process.

    A servicer is an object with a method `(request, call)` for each of its service's methods, and
    perhaps `warm(call)`, which a server runs before it reports ready.
    """

    def __init__(
        self,
        settings: Settings,
        load: Callable[[str], Any],
        addresses: Mapping[str, str],
        runner: Runner,
    ) -> None:
        self.settings = settings
        self.addresses = addresses
        self.runner = runner
        # Whether callers' keys choose the project. Otherwise this node's own key does.
        self.has_tenants = False
        self._load = load
        self._servicers: dict[str, Any] = {}
        self._remotes: dict[str, Any] = {}
        self._loading = threading.RLock()
        self._connecting = threading.Lock()

    def servicer(self, service: str) -> Any:
        """A service's servicer, imported and made on first use."""
        if service not in self._servicers:
            with self._loading:
                if service not in self._servicers:
                    self._servicers[service] = self._load(service)
        return self._servicers[service]

    def send(self, method: Method, request: Any, call: Call) -> Any:
        """The response, or an iterator of them."""
        if address := self.addresses.get(method.service):
            metadata = [(TRACE_HEADER, call.trace_id)]
            if self.has_tenants or call.project != DEFAULT_PROJECT:
                metadata.append((PROJECT_HEADER, call.project))
            remote = self._remote(address)
            return remote.send(method, request, call.remaining(), metadata, call.on_cancel)
        call.service, call.method = method.service, method.name
        handler = getattr(self.servicer(method.service), method.name, None)
        if handler is None:
            raise Unimplemented(f"This server does not offer {method.name}.")
        if method.descriptor.client_streaming:
            request = iter(request)
        if method.descriptor.server_streaming:
            return _stream(handler, request, call)
        try:
            repeated = getattr(request, "request_id", "") if method.response is Operation else ""
            return (repeated and call.earlier(repeated)) or handler(request, call)
        finally:
            call.close()

    def close(self) -> None:
        with self._connecting:
            while self._remotes:
                self._remotes.popitem()[1].close()

    def _remote(self, address: str) -> Any:
        from treegraft_shared.remote import Remote

        with self._connecting:
            if address not in self._remotes:
                self._remotes[address] = Remote(address, self.settings)
            return self._remotes[address]


def _stream(handler: Callable[..., Iterator[Any]], request: Any, call: Call) -> Iterator[Any]:
    try:
        for response in handler(request, call):
            yield response
            call.check()
    finally:
        call.close()
