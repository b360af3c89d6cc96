"""A server's HTTP port: metrics and health always, and the API where the gateway runs."""

import ssl
import threading
from collections.abc import Sequence

import uvicorn
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from treegraft_shared.gate import Gate
from treegraft_shared.serving import GRACE_SECONDS, listening_socket


def monitoring_routes(gate: Gate) -> list[BaseRoute]:
    async def metrics(_: Request) -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    async def health(_: Request) -> Response:
        return PlainTextResponse(*(("ready\n", 200) if gate.ready else ("not ready\n", 503)))

    return [Route("/metrics", metrics), Route("/healthz", health)]


class HttpListener:
    """Serves on a thread of its own, from the moment that it is made."""

    def __init__(self, gate: Gate, port: int, *, api: bool) -> None:
        settings = gate.node.settings
        listening = listening_socket(settings.host, port, "--http-port")
        self.port: int = listening.getsockname()[1]
        routes: Sequence[BaseRoute] = monitoring_routes(gate)
        config = uvicorn.Config(
            Starlette(routes=routes),
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=GRACE_SECONDS,
            ssl_certfile=settings.tls_cert,
            ssl_keyfile=settings.tls_key,
            ssl_ca_certs=settings.tls_ca if settings.mutual_tls else None,
            ssl_cert_reqs=ssl.CERT_REQUIRED if settings.mutual_tls else ssl.CERT_NONE,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listening],), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._server.should_exit = True
        self._thread.join()
