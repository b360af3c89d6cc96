"""Keys, roles, projects and TLS, on real servers."""

import ssl

import grpc
import pytest
import trustme
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from tests.foundation.test_catalogue import publish
from tests.servers import Keys, Server, answers, bearer, call_method, http, until

from treegraft import Treegraft, TreegraftError
from treegraft_gateway.routes import all_routes
from treegraft_shared.store import Store


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    return Keys(tmp_path_factory.mktemp("keys"))


@pytest.fixture(scope="module")
def guarded(tmp_path_factory, keys):
    """An inducer and a gateway before it. North's grammar is the only artifact."""
    folder = tmp_path_factory.mktemp("guarded")
    own = {"keys": keys.file, "api_key": keys.add("*", "manage")}
    with (
        Server(folder, "inducer", **own) as inducer,
        Server(folder, "gateway", server=inducer.address, **own) as gateway,
    ):
        publish(Store(str(inducer.store), "north"), b"x", "theirs")
        yield inducer, gateway


def refusals(server, route, key):
    """The codes that a method gives an empty request, over gRPC and over HTTP."""
    with Treegraft(server.address, api_key=key) as tg, pytest.raises(TreegraftError) as raised:
        call_method(tg, route.method, route.method.request())
    path = route.path.replace("{", "").replace("}", "")
    _, body, _ = http(server.url + path, b"{}", method=route.verb, headers=bearer(key))
    return {raised.value.code, body["error"]["status"]}


@pytest.mark.parametrize("route", all_routes(), ids=lambda route: route.method.name)
def test_every_method_refuses_a_missing_key_and_a_low_role(guarded, keys, route):
    _, gateway = guarded
    assert refusals(gateway, route, "") == {"UNAUTHENTICATED"}
    assert refusals(gateway, route, "tg_unknown") == {"UNAUTHENTICATED"}
    if route.method.needs_manage:
        assert refusals(gateway, route, keys.add("north", "use")) == {"PERMISSION_DENIED"}


def test_the_role_use_cannot_start_work_or_reach_corpora():
    allowed = [route.method for route in all_routes() if not route.method.needs_manage]
    assert allowed
    assert [m.name for m in allowed if m.response.DESCRIPTOR.name == "Operation"] == []
    assert [m.name for m in allowed if m.service == "artifact" or "Corp" in m.name] == []


@pytest.mark.parametrize("entrance", [0, 1], ids=["service", "gateway"])
def test_a_key_sees_its_own_project_alone(guarded, keys, entrance):
    server = guarded[entrance]
    for project, expected in [("north", ["theirs"]), ("south", []), ("default", [])]:
        with Treegraft(server.address, api_key=keys.add(project, "manage")) as tg:
            assert [each.name for each in tg.list_artifacts("grammars")] == expected


def test_a_key_cannot_name_another_project(guarded, keys):
    headers = bearer(keys.add("south", "manage")) | {"x-treegraft-project": "north"}
    assert http(f"{guarded[1].url}/v1/artifacts/grammars", headers=headers)[0] == 403


def test_a_gateway_with_one_projects_key_does_not_lend_it_to_others(guarded, keys, tmp_path):
    own = {"keys": keys.file, "api_key": keys.add("north", "manage")}
    with Server(tmp_path, "gateway", server=guarded[0].address, **own) as gateway:
        for project in ("south", "default"):
            headers = bearer(keys.add(project, "manage"))
            assert http(f"{gateway.url}/v1/artifacts/grammars", headers=headers)[0] == 403


def test_a_key_works_until_it_is_revoked_and_is_never_logged(guarded, keys, cli):
    key = cli("key", "add", "short-lived", "--role", "manage", "--keys", keys.file)[1].strip()
    url = f"{guarded[1].url}/v1/operations"
    assert http(url, headers=bearer(key))[0] == 200
    cli("key", "revoke", "short-lived", "--keys", keys.file)
    assert http(url, headers=bearer(key))[0] == 401
    for server in guarded:
        assert key not in server.log_text + http(f"{server.url}/metrics")[1].decode()


def test_a_request_id_follows_a_call_between_servers(guarded, keys):
    headers = bearer(keys.add("north", "manage")) | {"x-request-id": "trace-1"}
    assert http(f"{guarded[1].url}/v1/operations", headers=headers)[2]["x-request-id"] == "trace-1"
    for server in guarded:
        (line,) = until(lambda s=server: [x for x in s.log() if x.get("request_id") == "trace-1"])
        assert (line["project"], line["code"]) == ("north", "OK")


def test_health_and_reflection_need_no_key(guarded):
    inducer, _ = guarded
    inducer.wait_for("Ready")
    with grpc.insecure_channel(inducer.address) as channel:
        request = health_pb2.HealthCheckRequest(service="treegraft.v1.InducerService")
        assert health_pb2_grpc.HealthStub(channel).Check(request).status == 1
        assert request.service in ProtoReflectionDescriptorDatabase(channel).get_services()


def test_a_key_past_its_rate_is_refused_and_others_are_not(guarded, keys, tmp_path):
    own = {"keys": keys.file, "api_key": keys.add("*", "manage"), "rate": 1}
    with Server(tmp_path, "gateway", server=guarded[0].address, **own) as gateway:
        url = f"{gateway.url}/v1/operations"
        assert until(lambda: http(url, headers=bearer(keys.add("north", "manage")))[0] == 429)
        assert http(url, headers=bearer(keys.add("south", "manage")))[0] == 200


def test_another_address_than_loopback_needs_keys(cli):
    status, _, message = cli("serve", "--host", "0.0.0.0", "--port", 0, "--http-port", 0)
    assert (status, "needs API keys" in message) == (1, True)


def test_mutual_tls_admits_only_certificates_of_its_authority(tmp_path):
    def issue(authority, name):
        files = {part: tmp_path / f"{name}-{part}" for part in ("tls_ca", "tls_cert", "tls_key")}
        certificate = authority.issue_cert("127.0.0.1")
        ours.cert_pem.write_to_path(files["tls_ca"])
        certificate.cert_chain_pems[0].write_to_path(files["tls_cert"])
        certificate.private_key_pem.write_to_path(files["tls_key"])
        return files

    def admitted(files):
        context = ssl.create_default_context(cafile=trusted["tls_ca"])
        if "tls_cert" in files:
            context.load_cert_chain(files["tls_cert"], files["tls_key"])
        over_http = answers(f"https://127.0.0.1:{gateway.http_port}/v1/operations", context=context)
        try:
            with Treegraft(gateway.address, **files) as tg:
                return over_http, tg.list_artifacts("grammars") == []
        except TreegraftError:
            return over_http, False

    ours = trustme.CA()
    trusted, foreign = issue(ours, "trusted"), issue(trustme.CA(), "foreign")
    with (
        Server(tmp_path, "inducer", mutual_tls=True, **trusted) as inducer,
        Server(tmp_path, "gateway", server=inducer.address, mutual_tls=True, **trusted) as gateway,
    ):
        assert admitted(trusted) == (True, True)
        for files in (foreign, {"tls_ca": trusted["tls_ca"]}, {}):
            assert admitted(files) == (False, False)
