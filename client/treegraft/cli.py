"""The `treegraft` command. Each module of `treegraft.commands` is a command or a group of them."""

import importlib
import pkgutil
import sys
from collections.abc import Sequence
from typing import Annotated, Any

import typer

import treegraft
from treegraft import commands, terminal
from treegraft.process import tune_process
from treegraft_shared.errors import TreegraftError


def _remember(parameter: typer.CallbackParam, value: Any) -> None:
    if value:
        setattr(terminal.options, str(parameter.name), value)


def _global_option(*names: str, **keywords: Any) -> Any:
    return typer.Option(*names, callback=_remember, expose_value=False, **keywords)


def _version(asked: bool) -> None:
    if asked:
        print(f"treegraft {treegraft.__version__}")
        raise typer.Exit


def _root(
    context: typer.Context,
    store: Annotated[
        str | None,
        _global_option(metavar="FOLDER_OR_URL", help="Where artifacts are kept. TREEGRAFT_STORE."),
    ] = None,
    server: Annotated[
        str | None,
        _global_option(metavar="HOST:PORT", help="The server to call. TREEGRAFT_SERVER."),
    ] = None,
    json: Annotated[bool, _global_option("--json", help="Print the response as JSON.")] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_version, help="Print the version.")
    ] = False,
) -> None:
    """Practice sentences in a learner's vocabulary, and the syntax of their native language."""


def _help_when_bare(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        print(context.get_help())


def _build(arguments: Sequence[str]) -> Any:
    """The command tree. Only the commands that the arguments name are imported."""
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.callback()(_root)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [name for name in names if name in arguments] or names:
        module = importlib.import_module(f"{commands.__name__}.{name}")
        if hasattr(module, "app"):
            app.add_typer(
                module.app, name=name, callback=_help_when_bare, invoke_without_command=True
            )
        elif hasattr(module, "command"):
            app.command(name)(module.command)
    root = typer.main.get_command(app)
    _offer_everywhere(
        root, [option for option in root.params if hasattr(terminal.options, option.name or "")]
    )
    return root


def _offer_everywhere(group: Any, shared: list[Any]) -> None:
    """Let the global options stand after a command's name as well as before it."""
    for command in getattr(group, "commands", {}).values():
        command.params += shared
        _offer_everywhere(command, shared)


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit status."""
    vars(terminal.options).update(vars(terminal.Options()))
    try:
        if any("\udc80" <= character <= "\udcff" for character in "".join(arguments)):
            raise typer.BadParameter("an argument is not UTF-8 text.")
        status = _build(arguments).main(
            arguments or ["--help"], prog_name="treegraft", standalone_mode=False
        )
    except TreegraftError as error:
        terminal.say(error.message)
        return 1
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "treegraft"
        terminal.say(f"{' '.join(error.format_message().split())} See `{command} --help`.")
        return 2
    except typer.Abort:
        return 1
    return status if isinstance(status, int) else 0


def main() -> None:
    tune_process()
    sys.exit(run(sys.argv[1:]))
