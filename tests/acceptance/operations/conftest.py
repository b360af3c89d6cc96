import pytest
from tests.servers import Keys, five_processes


@pytest.fixture(scope="package")
def keys(tmp_path_factory):
    return Keys(tmp_path_factory.mktemp("keys"))


@pytest.fixture(scope="package")
def deployment(tmp_path_factory, keys):
    """The four services and the gateway, as five processes with keys, by name."""
    settings = {"keys": keys.file, "api_key": keys.add("*", "manage"), "lease_seconds": 10}
    with five_processes(tmp_path_factory.mktemp("deployment"), **settings) as servers:
        yield servers
