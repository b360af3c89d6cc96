"""One HTTP call to the API, from its first byte to its last."""

import math
import mimetypes
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

import anyio
from anyio import from_thread, to_thread
from anyio.lowlevel import current_token
from starlette.datastructures import Headers
from starlette.types import Receive, Scope, Send

from treegraft_gateway import transcoding
from treegraft_gateway.routes import Route, find_route
from treegraft_shared.errors import Cancelled, PermissionDenied, TreegraftError
from treegraft_shared.gate import Gate
from treegraft_shared.json_form import to_json
from treegraft_shared.node import TRACE_HEADER
from treegraft_shared.serving import is_loopback

TIMEOUT_HEADER = "x-timeout-seconds"
JSON = "application/json"
JSON_LINES = "application/x-ndjson"

# How long a caller may leave a body unfinished.
_SILENCE_SECONDS = 60
_ADVICE = {401: {"www-authenticate": "Bearer"}, 429: {"retry-after": "1"}}


class Api:
    """The ASGI application of everything under /v1/."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._threads = anyio.CapacityLimiter(gate.threads)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await _Exchange(self._gate, scope, receive, send).run(self._threads)


class _Exchange:
    def __init__(self, gate: Gate, scope: Scope, receive: Receive, send: Send) -> None:
        self._gate = gate
        self._scope = scope
        self._receive = receive
        self._send = send
        self._headers = Headers(scope=scope)
        self._media_type = self._headers.get("content-type", "").partition(";")[0].strip().lower()
        self._limit = gate.node.settings.max_request_mb << 20
        self._call = gate.new_call(self._headers, _timeout(self._headers))
        self._loop = current_token()
        self._body_read = anyio.Event()
        # The media type of a response that has begun.
        self._streaming = ""

    async def run(self, threads: anyio.CapacityLimiter) -> None:
        try:
            if not self._gate.node.settings.keys:
                _refuse_other_sites(self._headers)
            route, variables = find_route(self._scope["method"], self._scope["raw_path"].decode())
            with self._gate.admit(route.method, self._headers, self._call):
                whole = await self._serve(route, variables, threads)
        except TreegraftError as error:
            status, body = transcoding.from_error(error)
            if not self._streaming:
                await self._whole(status, body, _ADVICE.get(status, {}))
            elif self._streaming == JSON_LINES:
                await self._write(body + b"\n", more=False)
            # A broken download is left unfinished, so that no client takes it for a whole file.
            return
        await (self._write(b"", more=False) if whole is None else self._whole(200, whole, {}))

    async def _serve(
        self, route: Route, variables: dict[str, str], threads: anyio.CapacityLimiter
    ) -> bytes | None:
        """The response's body, or None if it was streamed."""
        query = self._scope["query_string"].decode(errors="replace")
        parameters = [*parse_qsl(query, keep_blank_values=True), *variables.items()]
        body = None if route.method.descriptor.client_streaming else await self._read_body()
        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._cancel_on_disconnect)
                whole = await to_thread.run_sync(
                    self._work, route, parameters, body, limiter=threads
                )
                tasks.cancel_scope.cancel()
        except ExceptionGroup as group:
            raise group.exceptions[0] from None
        return whole

    def _work(
        self, route: Route, parameters: transcoding.Parameters, body: bytes | None
    ) -> bytes | None:
        with self._gate.turn(route.method, self._call):
            request: Any
            if body is not None:
                request = transcoding.to_request(route, parameters, body)
            elif route.upload_field and (
                transcoding.FILENAME in dict(parameters) or self._media_type != JSON_LINES
            ):
                request = transcoding.to_upload(route, parameters, self._pieces())
            else:
                request = transcoding.to_requests(route, parameters, self._pieces(), self._limit)
            response = self._gate.node.send(route.method, request, self._call)
            if not route.method.descriptor.server_streaming:
                return to_json(response).encode()
            try:
                self._stream(route, response)
            finally:
                response.close()
            return None

    def _stream(self, route: Route, responses: Iterator[Any]) -> None:
        # An error before the first response still gets its own HTTP status.
        first = next(responses, None)
        responses = chain([] if first is None else [first], responses)
        pieces: Iterable[bytes]
        if route.is_download and first is not None:
            media_type = mimetypes.guess_type(first.name)[0] or "application/octet-stream"
            extra = {"content-disposition": f"attachment; filename*=UTF-8''{quote(first.name, '')}"}
            pieces = (chunk.data for chunk in responses)
        else:
            media_type, extra = JSON_LINES, {}
            pieces = (to_json(response).encode() + b"\n" for response in responses)
        from_thread.run(self._begin, 200, {"content-type": media_type} | extra)
        self._streaming = media_type
        for piece in pieces:
            from_thread.run(self._write, piece)

    async def _read_body(self) -> bytes:
        if int(self._headers.get("content-length", 0)) > self._limit:
            raise transcoding.too_large(self._limit)
        body = bytearray()
        async for piece in self._received():
            body += piece
            if len(body) > self._limit:
                raise transcoding.too_large(self._limit)
        return bytes(body)

    def _pieces(self) -> Iterator[bytes]:
        """The body, for any thread: gRPC reads a forwarded upload from one of its own."""
        received, token = self._received(), self._loop
        while (piece := from_thread.run(_next, received, token=token)) is not None:
            yield piece

    async def _received(self) -> AsyncIterator[bytes]:
        while not self._body_read.is_set():
            message: Any = {}
            with anyio.move_on_after(_SILENCE_SECONDS):
                message = await self._receive()
            if message.get("type") != "http.request":
                self._call.cancel()
                raise Cancelled("The caller stopped sending.")
            if not message.get("more_body"):
                self._body_read.set()
            yield message.get("body", b"")

    async def _cancel_on_disconnect(self) -> None:
        await self._body_read.wait()
        await self._receive()
        self._call.cancel()

    async def _whole(self, status: int, body: bytes, extra: dict[str, str]) -> None:
        await self._begin(status, {"content-type": JSON, "content-length": str(len(body))} | extra)
        await self._write(body, more=False)

    async def _begin(self, status: int, headers: dict[str, str]) -> None:
        headers |= {TRACE_HEADER: self._call.trace_id, "cache-control": "no-store"}
        raw = Headers(headers).raw
        await self._send({"type": "http.response.start", "status": status, "headers": raw})

    async def _write(self, body: bytes, *, more: bool = True) -> None:
        await self._send({"type": "http.response.body", "body": body, "more_body": more})


async def _next(pieces: AsyncIterator[bytes]) -> bytes | None:
    return await anext(pieces, None)


def _timeout(headers: Headers) -> float | None:
    with suppress(ValueError, KeyError):
        if 0 < (seconds := float(headers[TIMEOUT_HEADER])) < math.inf:
            return seconds
    return None


def _refuse_other_sites(headers: Headers) -> None:
    """A server without keys trusts its machine, where a browser also runs other sites' pages."""
    host = headers.get("host", "")
    try:
        # A site may point its own name at 127.0.0.1, and is then the same origin.
        local = is_loopback(urlsplit(f"//{host}").hostname or "")
        local &= urlsplit(headers.get("origin", f"//{host}")).netloc == host
    except ValueError:
        local = False
    if not local or headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        raise PermissionDenied(
            "A server without API keys answers only its own page and programs on its machine, at "
            "localhost or 127.0.0.1. Start it with --keys to serve others.",
            "OTHER_SITE",
        )
