"""A worksheet in the terminal or in a file, for `worksheet` and `worksheets`."""

import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from string import ascii_lowercase
from typing import TYPE_CHECKING, Annotated

import typer

from treegraft.terminal import options, printable, say, show
from treegraft_shared.errors import InvalidArgument

if TYPE_CHECKING:
    from treegraft.client import Treegraft
    from treegraft.v1.exercises_pb2 import Item, Worksheet

_FORMAT_OF = {".html": "html", ".docx": "docx", ".xml": "moodle", ".gift": "gift", ".zip": "qti"}
_FORMAT_OF |= {".h5p": "h5p", ".apkg": "anki", ".csv": "csv"}

Format = Annotated[
    str | None,
    typer.Option(
        "--format", metavar="|".join(_FORMAT_OF.values()), help="By default, the file's ending."
    ),
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")
]
NoKey = Annotated[bool, typer.Option("--no-key", help="Leave the answers off a printed sheet.")]


def chosen_format(format: str | None, output: Path | None) -> str:
    """The format to export, or "" if none is asked for. It is checked before any work starts."""
    chosen = (
        format or _FORMAT_OF.get(output.suffix.lower(), "") if output else format or ""
    ).lower()
    if (format or output) and chosen not in _FORMAT_OF.values():
        problem = f'There is no format "{format}".' if format else f"{output} names no format."
        raise InvalidArgument(f"{problem} Give --format, one of: {', '.join(_FORMAT_OF.values())}.")
    if format and not output and (options.json or sys.stdout.isatty()):
        raise InvalidArgument("Name the file to write with -o FILE.")
    return chosen


def export(
    tg: "Treegraft", name: str, format: str, output: Path | None, *, key: bool, sheet: str = ""
) -> None:
    """Write a file, or standard output, and say what its format could not hold."""
    file = tg.export_worksheet(name, format, output, sheet=sheet, key=key)
    if output is None:
        sys.stdout.buffer.write(file.data)
    else:
        say(f"Wrote {output}.")
    for note in file.notes:
        say(note)


def print_worksheet(worksheet: "Worksheet", *, key: bool = True) -> None:
    show(worksheet, lambda: print(printable("\n".join(_lines(worksheet, key)))))


def numbered(worksheet: "Worksheet") -> dict[str, "Item"]:
    """The items by their numbers: 3 or, with several sheets, 2.3."""
    several = len(worksheet.sheets) > 1
    return {
        f"{place}." * several + str(number): item
        for place, sheet in enumerate(worksheet.sheets, 1)
        for number, item in enumerate(sheet.items, 1)
    }


def question(item: "Item") -> list[str]:
    """An item as a learner sees it."""
    text = " / ".join(item.tiles) or item.text
    if item.HasField("gap"):
        text = f"{text[: item.gap.start]}______{text[item.gap.end :]}"
    options = [
        f"{a}) {choice.text}" for a, choice in zip(ascii_lowercase, item.choices, strict=False)
    ]
    first = f"{text}  ({item.hint})" if item.hint else text
    return [line for line in ([first, "   ".join(options)] if text else [first, *options]) if line]


def _lines(worksheet: "Worksheet", key: bool) -> Iterator[str]:
    numbers = {item.id: number for number, item in numbered(worksheet).items()}
    width = max(map(len, numbers.values()), default=0) + 2
    for place, sheet in enumerate(worksheet.sheets):
        yield "\n" * bool(place) + " – ".join(filter(None, [worksheet.title, sheet.label]))
        for instruction, items in groupby(sheet.items, key=lambda item: item.instruction):
            yield f"\n{instruction}"
            for item in items:
                lines = ("\n" + " " * width).join(question(item))
                yield f"{numbers[item.id]}.".ljust(width) + lines
        if key:
            yield "\nKey"
            for item in sheet.items:
                answer = item.answers[0] if item.answers else "(marked by the teacher)"
                fix = f" → {item.sentence}" * (item.kind == "spot")
                yield f"{numbers[item.id]}.".ljust(width) + answer + fix
