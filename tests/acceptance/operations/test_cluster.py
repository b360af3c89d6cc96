"""The manifests and the workers' Jobs, against a real API server and controller manager."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
import trustme
from google.longrunning.operations_proto_pb2 import CancelOperationRequest, ListOperationsRequest
from tests.programs import program
from tests.servers import Daemon, Server, free_port, until
from tests.treebanks import write_trees

from treegraft import Treegraft, TreegraftError

DEPLOY = Path(__file__).parents[3] / "deploy"
ACCOUNT = "system:serviceaccount:treegraft:treegraft-jobs"


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self.port = folder, free_port()
        authority = trustme.CA()
        certificate = authority.issue_cert("127.0.0.1")
        ca, cert, key, tokens = (folder / name for name in ("ca", "cert", "key", "tokens"))
        authority.cert_pem.write_to_path(ca)
        certificate.cert_chain_pems[0].write_to_path(cert)
        certificate.private_key_pem.write_to_path(key)
        tokens.write_text("dummy,admin,admin,system:masters\n")
        self.admin = self.kubeconfig("admin", "dummy")
        etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))

        def run(name, flags):
            options = (f"--{flag}={value}" for flag, value in flags.items())
            stack.enter_context(Daemon(folder, program(name), *options))

        run(
            "etcd",
            {"data-dir": folder / "etcd", "initial-cluster": f"default={peer}"}
            | dict.fromkeys(["listen-client-urls", "advertise-client-urls"], etcd)
            | dict.fromkeys(["listen-peer-urls", "initial-advertise-peer-urls"], peer),
        )
        run(
            "kube-apiserver",
            {
                "etcd-servers": etcd,
                "bind-address": "127.0.0.1",
                "advertise-address": "127.0.0.1",
                "secure-port": self.port,
                "tls-cert-file": cert,
                "tls-private-key-file": key,
                "token-auth-file": tokens,
                "authorization-mode": "RBAC",
                "endpoint-reconciler-type": "none",
                "service-cluster-ip-range": "10.96.0.0/24",
                "service-account-issuer": "https://127.0.0.1",
                "service-account-key-file": key,
                "service-account-signing-key-file": key,
            },
        )
        until(lambda: self.attempt("get", "--raw", "/readyz").returncode == 0, 180, pause=1)
        run(
            "kube-controller-manager",
            {"kubeconfig": self.admin, "secure-port": 0, "leader-elect": "false"},
        )

    def kubeconfig(self, name, token):
        server = {"server": f"https://127.0.0.1:{self.port}"}
        server["certificate-authority"] = str(self.folder / "ca")
        context = {"cluster": "test", "user": name, "namespace": "treegraft"}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": name, "user": {"token": token}}],
            "contexts": [{"name": "test", "context": context}],
        }
        path = self.folder / f"{name}.json"
        path.write_text(json.dumps(config))
        return path

    def attempt(self, *arguments, manifests=None):
        options = ["--kubeconfig", self.admin, "--cache-dir", self.folder / "cache"]
        command = [program("kubectl"), *options, *arguments]
        return subprocess.run(command, input=manifests, capture_output=True, text=True)

    def kubectl(self, *arguments, **options):
        done = self.attempt(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def items(self, kind, labels):
        return json.loads(self.kubectl("get", kind, "-l", labels, "-o", "json"))["items"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        running = Cluster(tmp_path_factory.mktemp("cluster"), stack)
        running.kubectl("apply", "-f", DEPLOY / "base" / "namespace.yaml")
        yield running


@pytest.fixture(scope="module")
def deployed(cluster):
    cluster.kubectl("apply", "-k", DEPLOY / "overlays" / "trial", "--warnings-as-errors")
    return cluster


@pytest.mark.parametrize("overlay", ["trial", "production"])
def test_the_restricted_level_accepts_every_manifest(cluster, overlay):
    manifests = cluster.kubectl("kustomize", DEPLOY / "overlays" / overlay)
    check = ("apply", "-f", "-", "--dry-run=server", "--warnings-as-errors")
    accepted = cluster.kubectl(*check, manifests=manifests)
    assert accepted.count("dry run") == manifests.count("\nkind: ")
    unsafe = manifests.replace("runAsNonRoot: true", "runAsNonRoot: false")
    assert "PodSecurity" in cluster.attempt(*check, manifests=unsafe).stderr


def test_every_part_gets_a_pod_that_its_own_objects_select(deployed):
    until(lambda: len(deployed.items("pods", "treegraft/tier in (serving,store)")) == 6, pause=1)
    for part in ("parser", "inducer", "classifier", "generator", "gateway"):
        own, name = f"app.kubernetes.io/component={part}", f"treegraft-{part}"
        assert deployed.items("hpa", own)[0]["spec"]["scaleTargetRef"]["name"] == name
        selectors = [
            deployed.items("service", own)[0]["spec"]["selector"],
            deployed.items("pdb", own)[0]["spec"]["selector"]["matchLabels"],
            deployed.items("networkpolicy", own)[0]["spec"]["podSelector"]["matchLabels"],
        ]
        for selector in selectors:
            (pod,) = deployed.items("pods", ",".join(map("=".join, selector.items())))
            assert pod["metadata"]["name"].startswith(name)


def test_the_service_account_can_do_little(deployed):
    def may(right):
        return deployed.attempt("auth", "can-i", *right.split(), "--as", ACCOUNT).returncode == 0

    assert may("create jobs")
    for right in ("get secrets", "create pods", "list jobs", "create jobs -n default"):
        assert not may(right)


@pytest.fixture
def service(deployed, tmp_path):
    """A parser with the service account's rights, and the variables that a pod would have."""
    token = deployed.kubectl("create", "token", "treegraft-jobs").strip()
    variables = {"KUBECONFIG": str(deployed.kubeconfig("jobs", token))}
    variables |= {"TREEGRAFT_STORE": str(tmp_path / "store"), "TREEGRAFT_LEASE_SECONDS": "5"}
    variables |= {"TREEGRAFT_JOB_TEMPLATE": "treegraft/treegraft-worker"}
    yield variables
    deployed.kubectl("delete", "jobs", "--all", "--cascade=foreground")


def waiting_pods(cluster):
    pods = cluster.items("pods", "treegraft/tier=worker")
    return [pod for pod in pods if pod["status"]["phase"] == "Pending"]


def test_jobs_complete_an_operation_though_the_first_never_starts(deployed, service, tmp_path):
    trees = write_trees(tmp_path / "trees.mrg", 100)
    with (
        Server(tmp_path, "parser", environment=service, job_start_seconds=20) as server,
        Treegraft(server.address) as tg,
        ThreadPoolExecutor(1) as pool,
    ):
        adding = pool.submit(tg.add_corpus, "trees", [trees])
        (first,) = until(lambda: waiting_pods(deployed), pause=1)
        assert not server.workers()

        def replacement():
            pods = waiting_pods(deployed)
            return (
                len(pods) == 1
                and pods[0]["metadata"]["uid"] != first["metadata"]["uid"]
                and pods[0]
            )

        pod = until(replacement, pause=1)
        python, *arguments = pod["spec"]["containers"][0]["args"]
        assert python == "python"
        with Daemon(tmp_path, sys.executable, *arguments, environment=service) as worker:
            assert worker.process.wait(120) == 0
        adding.result(30)
        assert [each.name for each in tg.list_artifacts("corpora")] == ["trees"]
    status = json.dumps({"status": {"phase": "Succeeded"}})
    deployed.kubectl("patch", "pod", pod["metadata"]["name"], "--subresource=status", "-p", status)
    deployed.kubectl("wait", "jobs", "--all", "--for=condition=Complete")


def test_cancelling_removes_a_job_that_has_not_begun(deployed, service, tmp_path):
    with (
        Server(tmp_path, "parser", environment=service) as server,
        Treegraft(server.address) as tg,
        ThreadPoolExecutor(1) as pool,
    ):
        adding = pool.submit(tg.add_corpus, "trees", [write_trees(tmp_path / "trees.mrg", 10)])
        until(lambda: waiting_pods(deployed), pause=1)
        (operation,) = tg.operations.ListOperations(ListOperationsRequest()).operations
        tg.operations.CancelOperation(CancelOperationRequest(name=operation.name))
        assert adding.exception(30).code == "CANCELLED"
        until(lambda: not deployed.items("jobs,pods", "treegraft/tier=worker"), pause=1)


def test_a_refused_job_fails_its_operation_at_once(deployed, service, tmp_path):
    service["TREEGRAFT_JOB_TEMPLATE"] = "default/treegraft-worker"
    with (
        Server(tmp_path, "parser", environment=service) as server,
        Treegraft(server.address) as tg,
        pytest.raises(TreegraftError, match=r"Kubernetes refuses: .* forbidden"),
    ):
        tg.add_corpus("trees", [write_trees(tmp_path / "trees.mrg", 10)])
