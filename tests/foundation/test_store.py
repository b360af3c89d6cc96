import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from treegraft_shared.errors import Aborted, DataLoss, FailedPrecondition, InvalidArgument
from treegraft_shared.records import Records
from treegraft_shared.store import Store


def test_objects_come_back_and_go(objects):
    large = [bytes([n]) * (3 << 20) for n in range(4)]
    objects.put("a/b/small", b"one")
    objects.put("a/c/large", iter(large))
    objects.put("ab/other", b"")
    assert objects.get("a/b/small") == b"one"
    assert b"".join(objects.chunks("a/c/large")) == b"".join(large)
    assert list(objects.chunks("ab/other")) == []
    assert objects.keys("a") == ["b/small", "c/large"]
    assert objects.folders("a") == ["b", "c"]
    objects.delete_below("a")
    objects.delete("never/there")
    assert objects.get("a/b/small") is None
    assert (objects.keys("a"), objects.keys("ab")) == ([], ["other"])


def test_listing_and_deleting_go_past_one_page(objects):
    names = [f"{n:04d}/x" for n in range(1010)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: objects.put(f"many/{name}", b"", durable=False), names))
    assert objects.keys("many") == names
    assert len(objects.folders("many")) == len(names)
    objects.delete_below("many")
    assert objects.keys("many") == []


@pytest.mark.acceptance
def test_a_slow_reader_outlasts_the_timeout_of_a_request(minio, monkeypatch):
    Store("s3://treegraft/slow").put("a/large", bytes(60 << 20))
    monkeypatch.setenv("AWS_TIMEOUT", "2s")
    chunks = Store("s3://treegraft/slow/").chunks("a/large")
    first = next(chunks)
    time.sleep(16)
    assert len(first) + sum(map(len, chunks)) == 60 << 20


def test_a_put_that_fails_part_way_leaves_the_old_object(objects):
    def pieces():
        yield b"x" * (6 << 20)
        raise InvalidArgument("bad row")

    objects.put("a/key", b"old")
    with pytest.raises(InvalidArgument, match="bad row"):
        objects.put("a/key", pieces())
    assert (objects.keys("a"), objects.get("a/key")) == (["key"], b"old")


def test_one_racing_creator_wins(objects):
    with ThreadPoolExecutor(8) as pool:
        won = list(pool.map(lambda n: objects.create("race/key", b"%d" % n), range(8)))
    assert won.count(True) == 1
    assert objects.get("race/key") == b"%d" % won.index(True)


def test_projects_do_not_see_each_other(objects):
    objects.put("a/key", b"mine")
    other = Store(objects.location, "other")
    assert (other.get("a/key"), other.keys("a")) == (None, [])
    with pytest.raises(ValueError, match="not a key"):
        other.get("../default/a/key")


def test_racing_changes_are_all_kept(objects):
    records = Records(objects, "lists")
    with ThreadPoolExecutor(4) as pool:
        list(
            pool.map(lambda n: records.change("one", lambda d: (d or {}) | {str(n): n}), range(12))
        )
    record = records.read("one")
    assert (record.revision, sorted(record.data.values())) == (12, list(range(12)))


def test_a_stale_etag_is_refused_even_after_deletion(objects):
    records = Records(objects, "lists")
    first = records.change("one", lambda _: {"n": 1})
    records.delete("one")
    assert list(records.all()) == []
    records.change("one", lambda _: {"n": 2})
    with pytest.raises(Aborted):
        records.change("one", lambda _: {"n": 3}, etag=first.etag)
    assert records.read("one").data == {"n": 2}


@pytest.mark.parametrize(
    ("body", "error"),
    [(b'{"format_ver', DataLoss), (b'{"format_version": 99, "data": {}}', FailedPrecondition)],
)
def test_an_unreadable_record_says_why(tmp_path, body, error):
    objects = Store(str(tmp_path))
    objects.put("records/lists/one/0000000001", body)
    with pytest.raises(error):
        Records(objects, "lists").read("one")


def test_a_missing_bucket_is_named(minio):
    with pytest.raises(FailedPrecondition, match="bucket"):
        Store("s3://absent").put("a/key", b"")


def test_a_file_cannot_be_the_store(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InvalidArgument, match="cannot be the store"):
        Store(str(tmp_path / "file"))
