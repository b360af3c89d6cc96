import os
import secrets
from pathlib import Path

import pytest
from tests.servers import Minio, Server

from treegraft import Treegraft
from treegraft.cli import run
from treegraft_shared.store import Store

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("TREEGRAFT_DATA") or ROOT.parent / "shared" / "data")


def pytest_collection_modifyitems(items):
    for item in items:
        if "data" in item.fixturenames:
            item.add_marker(pytest.mark.data)
        if item.path.is_relative_to(ROOT / "tests" / "acceptance"):
            item.add_marker(pytest.mark.acceptance)


@pytest.fixture(scope="session", autouse=True)
def _own_settings(tmp_path_factory):
    """No test sees the developer's store, server or key. The cache folder is shared."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("TREEGRAFT_") and name not in ("TREEGRAFT_CACHE", "TREEGRAFT_DATA"):
                patch.delenv(name)
        patch.setenv("TREEGRAFT_STORE", str(tmp_path_factory.mktemp("default-store")))
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of public corpora."""
    if not DATA.is_dir():
        pytest.skip("needs the public corpora in ../shared/data or $TREEGRAFT_DATA")
    return DATA


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture
def store(tmp_path):
    """The folder of an empty store, which `tg` and `cli` use."""
    return tmp_path / "store"


@pytest.fixture
def tg(store):
    """A client whose services run in this process."""
    with Treegraft(store=store) as client:
        yield client


@pytest.fixture
def cli(store, capsys):
    """Runs a command line in this process, and returns (status, stdout, stderr)."""

    def command(*arguments):
        capsys.readouterr()
        status = run(["--store", str(store), *map(str, arguments)])
        return status, *capsys.readouterr()

    return command


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One real `treegraft serve all` for the whole run. Give your artifacts names of their own."""
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="session")
def remote(server):
    """A client of that server."""
    with Treegraft(server.address) as client:
        yield client


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    """A real S3 server, which this process and its children use for s3://treegraft/…."""
    with Minio(tmp_path_factory.mktemp("minio")) as running, pytest.MonkeyPatch.context() as patch:
        for name, value in running.variables.items():
            patch.setenv(name, value)
        yield running


@pytest.fixture(params=["folder", "s3"])
def objects(request, tmp_path):
    """An empty store of each sort."""
    if request.param == "folder":
        return Store(str(tmp_path / "objects"))
    request.getfixturevalue("minio")
    return Store(f"s3://treegraft/{secrets.token_hex(4)}")
