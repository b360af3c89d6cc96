"""The one module that imports the services. It joins them into a client, a server or a worker."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from treegraft_shared.cluster import JobRunner
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.methods import host_of
from treegraft_shared.node import Node
from treegraft_shared.operations import Runner
from treegraft_shared.settings import Settings
from treegraft_shared.workers import ProcessRunner

if TYPE_CHECKING:
    from treegraft_shared.serving import Server


PARTS = ("parser", "inducer", "classifier", "generator")

# Each gRPC service's servicer, which is imported when it is first called.
SERVICERS = {
    "parser": "treegraft_parser.servicer:ParserServicer",
    "inducer": "treegraft_inducer.servicer:InducerServicer",
    "transfer": "treegraft_inducer.transfer.servicer:TransferServicer",
    "classifier": "treegraft_classifier.servicer:ClassifierServicer",
    "generator": "treegraft_generator.servicer:GeneratorServicer",
    "exercise": "treegraft_generator.exercises.servicer:ExerciseServicer",
    "pattern": "treegraft_generator.patterns.servicer:PatternServicer",
}
# These need nothing but the store, so each of the four parts offers them.
STORE_SERVICERS = {
    "operations": "treegraft_shared.operation_servicer:OperationServicer",
    "artifact": "treegraft_shared.artifact_servicer:ArtifactServicer",
}


def client_node(settings: Settings) -> Node:
    """Calls go to the addresses in the settings; a service without one runs in this process."""
    return _node(settings, ProcessRunner(tied=True), own_store=False)


def worker_node(settings: Settings) -> Node:
    return _node(settings, _runner(settings, tied=True), own_store=True)


def server(settings: Settings, part: str, port: int, http_port: int | None) -> "Server":
    """A server, not yet started, for "all", one service or "gateway"."""
    from treegraft_gateway.listener import HttpListener
    from treegraft_shared.serving import Server

    if part not in ("all", "gateway", *PARTS):
        choices = ", ".join(("all", *PARTS, "gateway"))
        raise InvalidArgument(f'There is no service "{part}". Choose from: {choices}.')
    hosted = [service for service in SERVICERS if part in ("all", host_of(service))]
    if hosted:
        own = dict.fromkeys(["server", *(f"{host_of(service)}_server" for service in hosted)], "")
        settings = settings.model_copy(update=own)
    node = _node(settings, _runner(settings, tied=False), own_store=bool(hosted))
    if not hosted and not node.addresses:
        raise InvalidArgument(
            "The gateway needs the services' address. Give --server, or run `treegraft serve all`."
        )
    if http_port is None:
        return Server(node, hosted, port, None)
    api = part in ("all", "gateway")
    return Server(node, hosted, port, lambda gate: HttpListener(gate, http_port, api=api))


def _runner(settings: Settings, *, tied: bool) -> Runner:
    return JobRunner(settings) if settings.job_template else ProcessRunner(tied=tied)


def _node(settings: Settings, runner: Runner, *, own_store: bool) -> Node:
    addresses = {name: found for name in SERVICERS if (found := settings.address(host_of(name)))}
    if addresses and not own_store:
        # The generator is the part that every deployment needs.
        first = settings.address("generator") or next(iter(addresses.values()))
        addresses |= dict.fromkeys(STORE_SERVICERS, first)
    return Node(settings, _load, addresses, runner)


def _load(service: str) -> Any:
    return resolve_name((SERVICERS | STORE_SERVICERS)[service])()
