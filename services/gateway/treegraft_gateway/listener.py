"""A server's HTTP port."""

import socket
import ssl
import threading
from typing import Any

import uvicorn

from treegraft_gateway.application import application
from treegraft_shared.gate import Gate
from treegraft_shared.serving import GRACE_SECONDS, listening_socket


class HttpListener:
    """Serves on a thread of its own, from the moment that it is made.

    Without the `api` it has nothing private, and stays plain HTTP for probes and scrapers.
    """

    def __init__(self, gate: Gate, port: int, *, api: bool) -> None:
        settings = gate.node.settings
        listening = listening_socket(settings.host, port, "--http-port")
        # Otherwise a response's body waits 40 ms for its headers to be acknowledged.
        listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port: int = listening.getsockname()[1]
        tls: dict[str, Any] = {}
        if api and settings.tls_cert:
            tls = {"ssl_certfile": settings.tls_cert, "ssl_keyfile": settings.tls_key}
            if settings.mutual_tls:
                tls |= {"ssl_ca_certs": str(settings.tls_ca), "ssl_cert_reqs": ssl.CERT_REQUIRED}
        config = uvicorn.Config(
            application(gate, api=api),
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            # Longer than proxies keep an idle connection, so that none is closed as it is reused.
            timeout_keep_alive=75,
            timeout_graceful_shutdown=GRACE_SECONDS,
            **tls,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listening],), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._server.should_exit = True
        self._thread.join()
