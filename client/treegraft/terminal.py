"""What the commands share: the global options, the client, and how things are shown."""

import sys
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from google.protobuf.message import Message

    from treegraft.client import Treegraft
    from treegraft.v1.common_pb2 import Progress

Seed = Annotated[
    int | None, typer.Option(min=0, max=2**32 - 1, help="The same seed gives the same result.")
]
Where = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN=VALUE", help="Use only the texts that match. May be repeated."),
]


@dataclass
class Options:
    store: str | None = None
    server: str | None = None
    json: bool = False


options = Options()


def connect() -> "Treegraft":
    """The client that the global options ask for, with progress on standard error."""
    from treegraft.client import Treegraft

    return Treegraft(options.server, store=options.store, progress=_ProgressDisplay())


def show(response: "Message", plain: Callable[[], object]) -> None:
    """Print a response as JSON under --json. Otherwise `plain` prints it for people."""
    if options.json:
        from treegraft_shared.json_form import to_json

        print(to_json(response, indent=2))
    else:
        plain()


def say(message: str) -> None:
    """A message that is not the result. It goes to standard error."""
    print(printable(message), file=sys.stderr)


def printable(text: str) -> str:
    """Text without the control characters that a terminal would obey."""
    return "".join(c if c in "\n\t" or unicodedata.category(c) != "Cc" else " " for c in text)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print rows in columns. No cell is cut or wrapped, so that it can be copied or piped."""
    from rich.cells import cell_len

    lines = [[" ".join(printable(str(cell)).split()) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (cell + " " * (w - cell_len(cell)) for cell, w in zip(line, widths, strict=True))
        print("  ".join(cells).rstrip())


class _ProgressDisplay:
    """A bar in a terminal. Elsewhere, such as in a log, one line for each stage."""

    def __init__(self) -> None:
        self._stage = ""
        self._bars: Any = None

    def __call__(self, progress: "Progress | None") -> None:
        if progress is None:
            if self._bars:
                self._bars.stop()
            self._stage, self._bars = "", None
        elif sys.stderr.isatty():
            self._draw(progress)
        elif progress.stage not in (self._stage, "", "Starting"):
            self._stage = progress.stage
            say(f"{progress.stage}…")

    def _draw(self, progress: "Progress") -> None:
        if self._bars is None:
            self._bars = _bar_over_figures()
            self._bars.start()
        stage = printable(progress.stage) or "Starting"
        if stage != self._stage:
            self._stage = stage
            for task in self._bars.task_ids:
                self._bars.remove_task(task)
            self._bars.add_task(stage, total=None, figures="")
        figures = "  ".join(
            f"{name.replace('_', ' ')} {value:{',.0f' if abs(value) >= 100 else '.3g'}}"
            for name, value in sorted(progress.figures.items())
        )
        (task,) = self._bars.task_ids
        total = progress.total or None
        self._bars.update(task, completed=progress.done, total=total, figures=figures)


def _bar_over_figures() -> Any:
    from rich import console, progress, text

    class Bar(progress.Progress):
        def get_renderables(self) -> Iterable[Any]:
            yield self.make_tasks_table(self.tasks)
            # Beside the bar, the figures would squeeze it out of 80 columns.
            yield from (text.Text(t.fields["figures"]) for t in self.tasks if t.fields["figures"])

    return Bar(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True),
        transient=True,
    )
