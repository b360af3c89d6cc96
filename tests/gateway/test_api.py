import base64
import json
import socket

import pytest
from tests.foundation.test_catalogue import publish
from tests.servers import Server, http, until

from treegraft import TreegraftError
from treegraft_shared.store import Store


@pytest.fixture(scope="module")
def apart(server, tmp_path_factory):
    with Server(
        tmp_path_factory.mktemp("gateway"), "gateway", server=server.address, max_request_mb=8
    ) as gateway:
        yield gateway


@pytest.fixture(params=["server", "apart"])
def url(request):
    """The API in the services' own process, and through a gateway of its own."""
    return request.getfixturevalue(request.param).url


def error(response):
    status, body, _ = response
    assert body["error"]["code"] == status
    return status, body["error"]["details"][0]["reason"]


def test_an_error_is_the_same_as_over_grpc(url, remote):
    with pytest.raises(TreegraftError) as raised:
        remote.get_artifact("grammars", "absent")
    response = http(f"{url}/v1/artifacts/grammars/absent")
    assert error(response) == (404, raised.value.reason)
    assert response[1]["error"]["message"] == raised.value.message
    assert error(http(f"{url}/v1/artifacts/grammars/absent:export")) == error(response)


def test_a_file_goes_down_and_up(url, server):
    content = bytes(range(256)) * 20_000
    made = publish(Store(str(server.store)), content, "sent", kind="splits")
    status, archive, headers = http(f"{url}/v1/artifacts/splits/{made.pinned}:export")
    assert (status, headers.get_filename()) == (200, "sent.zip")
    chunk = {"name": "a.zip", "data": base64.b64encode(archive).decode(), "last": True}
    lines = json.dumps({"name": "back", "replace": True}) + "\n\n" + json.dumps({"chunk": chunk})
    for status, stored, _ in (
        http(f"{url}/v1/artifacts:import?name=back&replace=true&filename=a.zip", archive),
        http(
            f"{url}/v1/artifacts:import",
            lines.encode(),
            headers={"Content-Type": "application/x-ndjson"},
        ),
    ):
        assert (status, stored["name"], stored["size_bytes"]) == (200, "back", len(content))
    _, body, _ = http(f"{url}/v1/artifacts:verify")
    assert {"artifact": made.path, "problem": ""} in map(json.loads, body.splitlines())


def test_a_broken_upload_stores_nothing(url, server):
    head = "POST /v1/corpora:add?name=broken&filename=a.txt HTTP/1.1\r\nHost: 127.0.0.1\r\n"
    trace = f"broken-{url.rpartition(':')[2]}"
    with socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2]))) as connection:
        connection.sendall(f"{head}x-request-id: {trace}\r\nContent-Length: 99\r\n\r\nHi.".encode())
        until(lambda: list((server.store / "default" / "work").glob("*/uploads")), 20)
    (line,) = until(lambda: [each for each in server.log() if each.get("request_id") == trace])
    assert line["code"] != "OK"
    assert http(f"{url}/v1/corpora/broken")[0] == 404
    assert not list((server.store / "default" / "work").glob("*/uploads"))


@pytest.mark.parametrize(
    ("path", "body", "expected"),
    [
        ("artifacts:clean", b"{keep: 1}", (400, "BAD_JSON")),
        ("artifacts:clean", b"\xff\xfe\xfd", (400, "BAD_JSON")),
        ("artifacts:clean", b"[1]", (400, "BAD_JSON")),
        ("artifacts:clean", b"[" * 100_000, (400, "BAD_JSON")),
        ("artifacts:clean", b'{"kep": 1}', (400, "BAD_FIELD")),
        ("artifacts:clean", b'{"keep": "many"}', (400, "BAD_FIELD")),
        ("artifacts:clean", b'{"keep": 1e99}', (400, "BAD_FIELD")),
        ("artifacts:clean", None, (404, "UNKNOWN_METHOD")),
        ("artifacts:import", b"no name", (400, "NO_FILES")),
        ("artifacts/grammars?page_size=few", None, (400, "BAD_FIELD")),
        ("artifacts/grammars?page_size.x=1", None, (400, "BAD_FIELD")),
        ("artifacts/grammars/..%2F..%2Fx", None, (400, "BAD_NAME")),
        ("nothing", None, (404, "UNKNOWN_METHOD")),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_names_its_fault(server, path, body, expected):
    assert error(http(f"{server.url}/v1/{path}", body)) == expected


def test_a_large_request_is_refused_unread(apart):
    with socket.create_connection(("127.0.0.1", apart.http_port)) as connection:
        head = "POST /v1/artifacts:clean HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000"
        connection.sendall(f"{head}\r\n\r\n".encode())
        assert connection.recv(12) == b"HTTP/1.1 400"


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Host": "rebound.example", "Origin": "http://rebound.example"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_another_sites_page_cannot_drive_a_local_server(server, headers):
    url, body = f"{server.url}/v1/artifacts:clean", {"validate_only": True}
    assert error(http(url, body, headers=headers)) == (403, "OTHER_SITE")
    assert http(url, body, headers={"Origin": server.url})[0] == 200


def test_a_deadline_reaches_the_work(server):
    headers = {"x-timeout-seconds": "0.0000001"}
    assert http(f"{server.url}/v1/operations", headers=headers)[0] == 504


def test_the_port_also_has_the_description_metrics_and_health(url):
    assert "/v1/sentences:generate" in http(f"{url}/openapi.json")[1]["paths"]
    assert b"treegraft_requests_total" in http(f"{url}/metrics")[1]
    assert until(lambda: http(f"{url}/healthz")[0] == 200, 600)
    assert http(f"{url}/page/..%2Fapplication.py")[0] == 404
