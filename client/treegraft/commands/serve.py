"""`treegraft serve`."""

from pathlib import Path
from typing import Annotated

import typer

from treegraft import launcher, terminal
from treegraft_shared.settings import load_settings

GRPC_PORT = 50051
HTTP_PORT = 8080


def command(
    service: Annotated[
        str, typer.Argument(help="all, parser, inducer, classifier, generator or gateway.")
    ] = "all",
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The gRPC port; 0 picks a free one.")
    ] = GRPC_PORT,
    http_port: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=65535,
            help=f"The HTTP port: {HTTP_PORT} by default for all and gateway. A single service "
            "serves /metrics and /healthz there, if it is given.",
        ),
    ] = None,
    host: Annotated[
        str | None, typer.Option(help="The address to listen on. Any but loopback needs --keys.")
    ] = None,
    keys: Annotated[Path | None, typer.Option(metavar="FILE", help="The API keys' file.")] = None,
) -> None:
    """Serve the API until stopped."""
    options = terminal.options
    settings = load_settings(store=options.store, server=options.server, host=host, keys=keys)
    if http_port is None and service in ("all", "gateway"):
        http_port = HTTP_PORT
    launcher.server(settings, service, port, http_port).run()
