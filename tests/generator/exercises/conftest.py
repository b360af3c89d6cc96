import pytest

from treegraft import Treegraft


@pytest.fixture(scope="package")
def school(tmp_path_factory):
    """One client for these tests, so that the model is loaded once."""
    with Treegraft(store=tmp_path_factory.mktemp("school")) as client:
        yield client
