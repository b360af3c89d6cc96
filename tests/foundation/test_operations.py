"""Operations, as seen from two replicas on one store."""

import os
import signal

import pytest
from google.longrunning import operations_proto_pb2 as pb
from tests.servers import Server, until
from tests.treebanks import write_trees

from treegraft import Treegraft, TreegraftError
from treegraft.v1.common_pb2 import Progress
from treegraft.v1.inducer_pb2 import Grammar, InduceGrammarRequest


@pytest.fixture(scope="module")
def replicas(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replicas")
    with Treegraft(store=folder / "store") as tg:
        tg.add_corpus("trees", [write_trees(folder / "trees.mrg", 300)])
    settings = {"lease_seconds": 5, "max_operations": 2}
    with Server(folder, "inducer", **settings) as one, Server(folder, "inducer", **settings) as two:
        one.wait_for("Ready")
        yield one, two


@pytest.fixture
def clients(replicas):
    with Treegraft(replicas[0].address) as one, Treegraft(replicas[1].address) as two:
        yield one, two


def start(tg, name, sweeps=100_000, **fields):
    request = InduceGrammarRequest(
        name=name, corpora=["trees"], method="bayesian", sweeps=sweeps, plateau=0, **fields
    )
    request.view.representation, request.view.unk = "given", "none"
    return tg.inducer.InduceGrammar(request)


def progress(tg, operation):
    latest = tg.operations.GetOperation(pb.GetOperationRequest(name=operation.name))
    assert not latest.done, latest
    return Progress.FromString(latest.metadata.value)


def cancel(tg, operation):
    tg.operations.CancelOperation(pb.CancelOperationRequest(name=operation.name))
    with pytest.raises(TreegraftError) as raised:
        tg.wait(operation, Grammar)
    assert raised.value.code == "CANCELLED"


def test_a_repeated_request_finds_the_first_operation(clients):
    one, two = clients
    first = start(one, "once", 3, request_id="again")
    assert start(two, "once", 3, request_id="again").name == first.name
    two.wait(first, Grammar)
    assert start(two, "once", 3, request_id="again").done
    assert len(one.list_versions("grammars", "once")) == 1


def test_any_replica_follows_an_operation_through_a_kill_and_cancels_it(replicas, clients):
    one, two = clients
    until(lambda: not replicas[0].workers())
    operation = start(one, "endless")
    until(lambda: "sweeps_per_second" in progress(two, operation).figures, 120)
    (worker,) = replicas[0].workers()
    os.kill(worker, signal.SIGKILL)
    until(lambda: (now := progress(two, operation)).attempt == 2 and now.done)
    cancel(two, operation)
    until(lambda: not replicas[0].workers() + replicas[1].workers())
    assert "endless" not in [grammar.name for grammar in two.list_grammars()]
    assert not list((replicas[0].store / "default" / "work").glob("*/request"))


def test_operations_past_the_limit_are_refused(clients):
    one, two = clients
    running = [start(one, "first", seed=1), start(two, "second", seed=2)]
    with pytest.raises(TreegraftError) as raised:
        start(one, "third")
    assert raised.value.code == "RESOURCE_EXHAUSTED"
    for operation in running:
        cancel(one, operation)
