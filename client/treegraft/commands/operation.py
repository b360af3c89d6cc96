"""`treegraft operation`."""

from collections.abc import Iterable
from typing import Annotated

import typer
from google.longrunning import operations_proto_pb2 as pb

from treegraft.connection import pages
from treegraft.terminal import connect, show, table
from treegraft.v1.common_pb2 import Progress

app = typer.Typer(help="Long-running work: imports, induction and training.")


def _print(operations: Iterable[pb.Operation]) -> None:
    rows = []
    for operation in operations:
        progress = Progress.FromString(operation.metadata.value)
        state = operation.error.message or ("Done" if operation.done else progress.stage)
        if progress.total:
            state += f" {progress.done / progress.total:.0%}"
        started = f"{progress.create_time.ToDatetime():%Y-%m-%d %H:%M:%S}"
        rows.append((started, operation.name, progress.method, state or "Starting"))
    table(("Started (UTC)", "Operation", "Method", "State"), sorted(rows))


@app.command("list")
def list_(
    running: Annotated[bool, typer.Option("--running", help="Leave out those that ended.")] = False,
) -> None:
    """List the operations of the last seven days."""
    request = pb.ListOperationsRequest(filter="done=false" if running else "")
    with connect() as tg:
        found = list(pages(tg.operations.ListOperations, request, "operations"))
    show(pb.ListOperationsResponse(operations=found), lambda: _print(found))


@app.command("show")
def show_(name: str) -> None:
    """Show an operation's state and, with --json, its response."""
    with connect() as tg:
        operation = tg.operations.GetOperation(pb.GetOperationRequest(name=name))
    show(operation, lambda: _print([operation]))


@app.command()
def cancel(name: str) -> None:
    """Stop an operation. Its checkpoints are kept."""
    with connect() as tg:
        response = tg.operations.CancelOperation(pb.CancelOperationRequest(name=name))
    show(response, lambda: print(f"Asked {name} to stop."))
