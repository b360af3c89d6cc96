"""`treegraft syllabus`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from treegraft.commands.generate import Model, Units
from treegraft.terminal import connect, printable, say, show, table
from treegraft.v1 import exercises_pb2 as pb
from treegraft_shared.errors import InvalidArgument

app = typer.Typer(help="A class's units, with their words and grammar, and its first languages.")


def _repeated(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=f"{text} May be repeated.", show_default=False)


Name = Annotated[str, typer.Argument(help="The syllabus's name.")]
Files = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[FILE]...", help="A table with a unit column, or a list for each unit."
    ),
]
Level = Annotated[
    str | None,
    typer.Option(metavar="A1|A2|B1|B2", help="The level that the class had before its first unit."),
]
L1 = Annotated[list[str] | None, _repeated("--l1", "es", "One of the class's first languages.")]
Words = Annotated[
    list[str] | None, _repeated("--word", "[UNIT=]WORD", "A word of a unit, or one added in class.")
]
Grammar = Annotated[
    list[str] | None, _repeated("--grammar", "UNIT=POINT", "A grammar point of a unit.")
]


@app.command()
def add(
    name: Name,
    files: Files = None,
    level: Level = None,
    l1: L1 = None,
    words: Words = None,
    grammar: Grammar = None,
) -> None:
    """Store a syllabus."""
    with connect() as tg:
        _print(tg.add_syllabus(name, files, level=level, l1=l1, **_contents(words, grammar)))


@app.command()
def edit(
    name: Name,
    files: Files = None,
    level: Level = None,
    l1: L1 = None,
    words: Words = None,
    grammar: Grammar = None,
    remove_word: Annotated[
        list[str] | None, _repeated("--remove-word", "[UNIT=]WORD", "Take a word out.")
    ] = None,
    remove_grammar: Annotated[
        list[str] | None, _repeated("--remove-grammar", "UNIT=POINT", "Take a point out.")
    ] = None,
    remove_unit: Annotated[
        list[int] | None,
        typer.Option(metavar="UNIT", min=0, max=9999, help="Take a unit out. May be repeated."),
    ] = None,
    remove_l1: Annotated[
        list[str] | None, _repeated("--remove-l1", "es", "Take a first language out.")
    ] = None,
    remove_level: Annotated[
        str | None, typer.Option(metavar="A1", help="Assume no level any more.")
    ] = None,
) -> None:
    """Add to a syllabus, or take something out of it."""
    remove = _contents(remove_word, remove_grammar)
    remove["units"] |= dict.fromkeys(remove_unit or ())
    remove |= {"l1": remove_l1, "level": remove_level}
    contents = _contents(words, grammar)
    with connect() as tg:
        _print(tg.edit_syllabus(name, files, remove=remove, level=level, l1=l1, **contents))


@app.command("show")
def show_(name: Name) -> None:
    """Print a syllabus."""
    with connect() as tg:
        _print(tg.get_syllabus(name))


@app.command("list")
def list_() -> None:
    """List the syllabuses."""
    with connect() as tg:
        found = tg.list_syllabuses()
    rows = [(s.name, len(s.units), s.level, ", ".join(s.l1s)) for s in found]
    header = ("Name", "Units", "Level", "First languages")
    show(pb.ListSyllabusesResponse(syllabuses=found), lambda: table(header, rows))


@app.command()
def check(
    name: Name,
    file: Annotated[Path, typer.Argument(help="A text file, or - for standard input.")],
    units: Units = None,
    model: Model = None,
) -> None:
    """List the words of a text that the class has not been taught."""
    from treegraft.connection import read_file
    from treegraft_shared.tables import decode

    text = decode(sys.stdin.buffer.read() if str(file) == "-" else read_file(file), str(file))
    with connect() as tg:
        found = tg.check_text(name, text, units=units or "", model=model or "")
    rows = [(new.word, len(new.places), new.unit or "", new.level) for new in found.new_words]
    show(found, lambda: table(("New word", "Times", "Taught in unit", "Level"), rows))
    say(f"The class knows {found.coverage:.0%} of the text's {found.word_count:,} words.")


@app.command()
def delete(name: Name) -> None:
    """Delete a syllabus."""
    with connect() as tg:
        tg.delete_syllabus(name)
    say(f"Deleted {name}.")


def _contents(words: list[str] | None, grammar: list[str] | None) -> dict[str, Any]:
    units, points = _by_unit(words), _by_unit(grammar)
    if None in points:
        point = points[None][0]
        raise InvalidArgument(f"Say which unit teaches {point}, as in --grammar 3={point}.")
    return {"words": units.pop(None, []), "units": units, "grammar": points}


def _by_unit(given: list[str] | None) -> dict[int | None, list[str]]:
    found: dict[int | None, list[str]] = {}
    for text in given or ():
        unit, _, rest = text.partition("=")
        has_unit = bool(rest) and unit.strip().isdecimal() and len(unit) < 9
        found.setdefault(int(unit) if has_unit else None, []).append(rest if has_unit else text)
    return found


def _print(syllabus: pb.Syllabus) -> None:
    lines = [f"Syllabus {syllabus.name}"]
    parts = [("Level before unit 1", [syllabus.level]), ("First languages", list(syllabus.l1s))]
    for unit in syllabus.units:
        heading = f"Unit {unit.number} {unit.title}".strip()
        parts += [(heading, list(unit.words)), (f"{heading}, grammar", list(unit.grammar))]
    parts.append(("Added words", list(syllabus.added_words)))
    lines += [f"{heading}: {'; '.join(items)}" for heading, items in parts if any(items)]
    show(syllabus, lambda: print(printable("\n".join(lines))))
