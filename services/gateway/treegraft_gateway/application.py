"""What a server's HTTP port answers: metrics and health and, in a gateway, the API and the page."""

import json
from functools import cache
from pathlib import Path

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.middleware.exceptions import ExceptionMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount, Route, Router
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from treegraft_gateway.exchange import JSON, Api
from treegraft_gateway.openapi import openapi
from treegraft_shared.gate import Gate

PAGE = Path(__file__).parent / "page"

_POLICY = (
    b"default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; "
    b"form-action 'self'; frame-ancestors 'none'"
)
_GUARDS = [
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    # Otherwise a browser keeps the page's old scripts after an upgrade.
    (b"cache-control", b"no-cache"),
    (b"referrer-policy", b"same-origin"),
]


def monitoring(gate: Gate) -> list[BaseRoute]:
    async def metrics(_: Request) -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    async def health(_: Request) -> Response:
        return PlainTextResponse(*(("ready\n", 200) if gate.ready else ("not ready\n", 503)))

    return [Route("/metrics", metrics), Route("/healthz", health)]


def application(gate: Gate, *, api: bool) -> ASGIApp:
    routes = monitoring(gate)
    if api:
        description = cache(lambda: json.dumps(openapi(), ensure_ascii=False))
        routes += [
            Mount("/v1", Api(gate)),
            Route("/openapi.json", lambda _: Response(description(), media_type=JSON)),
            Route("/", lambda _: FileResponse(PAGE / "index.html")),
            Mount("/page", StaticFiles(directory=PAGE, check_dir=False)),
        ]
    router = ExceptionMiddleware(Router(routes, redirect_slashes=False))

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_GUARDS]
            await send(message)

        await router(scope, receive, send_guarded)

    return guarded
