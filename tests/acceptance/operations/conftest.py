from contextlib import ExitStack

import pytest
from tests.servers import Keys, Server, free_port

PARTS = ("parser", "inducer", "classifier", "generator")


@pytest.fixture(scope="package")
def keys(tmp_path_factory):
    return Keys(tmp_path_factory.mktemp("keys"))


@pytest.fixture(scope="package")
def deployment(tmp_path_factory, keys):
    """The four services and the gateway, as five processes with keys, by name."""
    folder = tmp_path_factory.mktemp("deployment")
    ports = {part: free_port() for part in PARTS}
    settings = {f"{part}_server": f"127.0.0.1:{port}" for part, port in ports.items()}
    settings |= {"keys": keys.file, "api_key": keys.add("*", "manage"), "lease_seconds": 10}
    with ExitStack() as stack:
        servers = {
            part: stack.enter_context(Server(folder, part, port=ports.get(part, 0), **settings))
            for part in (*PARTS, "gateway")
        }
        for server in servers.values():
            server.wait_for("Ready")
        yield servers
