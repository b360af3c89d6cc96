"""`treegraft artifact`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from treegraft.terminal import connect, say, show, table
from treegraft.v1 import artifacts_pb2 as pb
from treegraft.v1.common_pb2 import Artifact
from treegraft_shared.catalogue import KINDS
from treegraft_shared.errors import DataLoss, InvalidArgument
from treegraft_shared.json_form import to_json

app = typer.Typer(help="Versions, backups and upkeep of corpora, grammars and models.")

Reference = Annotated[
    str, typer.Argument(metavar="KIND/NAME", help="Such as classifiers/essays, perhaps @VERSION.")
]


def _split(reference: str) -> tuple[str, str]:
    kind, _, name = reference.partition("/")
    if not name:
        raise InvalidArgument(f'Write "{reference}" as KIND/NAME. The kinds: {", ".join(KINDS)}.')
    return kind, name


def _print(artifacts: Iterable[Artifact], current: str = "") -> None:
    rows = [
        (
            f"{each.kind}/{each.name}",
            each.version + " (current)" * (each.version == current),
            f"{each.size_bytes / 1e6:,.1f} MB",
        )
        for each in artifacts
    ]
    table(("Artifact", "Version", "Size"), rows)


@app.command("list")
def list_(kind: Annotated[str, typer.Argument(help="Without it, every kind.")] = "") -> None:
    """List the current version of each name."""
    with connect() as tg:
        found = [each for k in ([kind] if kind else KINDS) for each in tg.list_artifacts(k)]
    show(pb.ListArtifactsResponse(artifacts=found), lambda: _print(found))


@app.command("show")
def show_(artifact: Reference) -> None:
    """Print a version's settings, seed, inputs and facts."""
    with connect() as tg:
        print(to_json(tg.get_artifact(*_split(artifact)), indent=2))


@app.command()
def versions(artifact: Reference) -> None:
    """List a name's versions, oldest first."""
    kind, name = _split(artifact)
    with connect() as tg:
        found, current = tg.list_versions(kind, name), tg.get_artifact(kind, name).version
    show(pb.ListVersionsResponse(versions=found, current=current), lambda: _print(found, current))


@app.command()
def use(artifact: Reference) -> None:
    """Point a name to the @VERSION given or, without one, roll it back by one version."""
    kind, reference = _split(artifact)
    name, _, version = reference.partition("@")
    with connect() as tg:
        used = tg.use_version(kind, name, version)
    show(used, lambda: print(f"{kind}/{name} is now version {used.version}."))


@app.command()
def delete(artifact: Reference) -> None:
    """Delete the @VERSION given or, without one, the name and all its versions."""
    with connect() as tg:
        response = tg.delete_artifact(*_split(artifact))
    show(response, lambda: print(f"Deleted {artifact}."))
    if response.dependents:
        say(f"These were made from it and may hold its wording: {', '.join(response.dependents)}")


@app.command()
def export(
    artifact: Reference, output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE")]
) -> None:
    """Write one version to a zip file."""
    with connect() as tg:
        tg.export_artifact(*_split(artifact), output)


@app.command("import")
def import_(
    file: Path,
    name: Annotated[str, typer.Option(help="Another name than the one that it had.")] = "",
    replace: Annotated[
        bool, typer.Option("--replace", help="Make it a new version of a name that exists.")
    ] = False,
) -> None:
    """Store an exported zip file."""
    with connect() as tg:
        imported = tg.import_artifact(file, name=name, replace=replace)
    show(imported, lambda: _print([imported]))


@app.command()
def verify() -> None:
    """Test the checksums of every version of every artifact."""
    damaged = 0
    with connect() as tg:
        for result in tg.verify_artifacts():
            damaged += bool(result.problem)
            show(result, lambda r=result: print(r.problem or f"{r.artifact} is whole."))  # type: ignore[misc]
    if damaged:
        raise DataLoss(f"Damaged versions: {damaged}.")


@app.command()
def clean(
    keep: Annotated[
        int, typer.Option(min=0, max=10**6, help="Keep only this many versions of each name.")
    ] = 0,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Remove nothing.")] = False,
) -> None:
    """Remove what interrupted writers left and, with --keep, old versions that nothing needs."""
    with connect() as tg:
        response = tg.clean_artifacts(keep=keep, dry_run=dry_run)
    verb = "Would remove" if dry_run else "Removed"
    lines = [f"{verb} {path}" for path in response.removed] or ["Nothing to remove."]
    show(response, lambda: print("\n".join(lines)))
