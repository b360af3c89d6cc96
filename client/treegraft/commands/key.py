"""`treegraft key`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from treegraft.connection import write_file
from treegraft.terminal import say, table
from treegraft_shared.errors import AlreadyExists, NotFound
from treegraft_shared.keys import dump_keys, new_key, read_keys
from treegraft_shared.store import DEFAULT_PROJECT

app = typer.Typer(help="Edit the file of API keys that servers are given.")

File = Annotated[
    Path, typer.Option("--keys", envvar="TREEGRAFT_KEYS", metavar="FILE", help="The keys' file.")
]


@app.command()
def add(
    name: str,
    file: File,
    role: Annotated[Literal["use", "manage"], typer.Option()] = "use",
    project: Annotated[
        str, typer.Option(help="The only project that it sees. '*' is for the services' own key.")
    ] = DEFAULT_PROJECT,
) -> None:
    """Make a key and print it. The file keeps only its hash."""
    keys = read_keys(file) if file.exists() else []
    if any(key.name == name for key in keys):
        raise AlreadyExists(f'{file} has a key "{name}" already. Choose another name.')
    secret, key = new_key(name, project, role)
    write_file(file, dump_keys([*keys, key]))
    print(secret)
    say("Keep this key now: it cannot be shown again.")


@app.command("list")
def list_(file: File) -> None:
    """List the keys' names, projects and roles."""
    table(("Name", "Project", "Role"), [(k.name, k.project, k.role) for k in read_keys(file)])


@app.command()
def revoke(name: str, file: File) -> None:
    """Remove a key. Servers refuse it as soon as they see the changed file."""
    keys = read_keys(file)
    if all(key.name != name for key in keys):
        raise NotFound(f'{file} has no key "{name}". See `treegraft key list`.')
    write_file(file, dump_keys([key for key in keys if key.name != name]))
