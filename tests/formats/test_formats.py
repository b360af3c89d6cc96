import json
import tarfile

import pytest
from tests.formats.stores import HERE, results

from treegraft_shared.catalogue import KINDS
from treegraft_shared.records import FORMAT_VERSION


def as_it_was(now, then):
    """`now`, without the fields that were added since `then`, and with like numbers made equal."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_it_was(now.get(key), value) for key, value in then.items()}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_it_was, now, then))
    return then if isinstance(then, float) and now == pytest.approx(then, rel=1e-3) else now


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_an_earlier_store_opens_and_gives_the_same_results(version, store, tg):
    with tarfile.open(HERE / f"version-{version}.tar.xz") as archive:
        archive.extractall(store, filter="data")
    expected = json.loads((HERE / f"version-{version}.json").read_text())
    assert as_it_was(results(tg), expected) == expected
    if version == FORMAT_VERSION:
        assert {kind.name for kind in (store / "default" / "artifacts").iterdir()} == set(KINDS)
