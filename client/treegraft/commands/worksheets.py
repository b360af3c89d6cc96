"""`treegraft worksheets`."""

from typing import TYPE_CHECKING, Annotated

import typer

from treegraft import printed_worksheets as printed
from treegraft.printed_worksheets import Format, NoKey, Output, print_worksheet
from treegraft.terminal import connect, printable, say, show, table
from treegraft.v1 import exercises_pb2 as pb
from treegraft_shared.errors import InvalidArgument, NotFound

if TYPE_CHECKING:
    from treegraft.client import Treegraft

app = typer.Typer(help="Edit and export the worksheets that `treegraft worksheet` has stored.")

Name = Annotated[str, typer.Argument(help="The worksheet's name.")]
Number = Annotated[str, typer.Argument(metavar="ITEM", help="Its number in `show`, or its id.")]


def _item(tg: "Treegraft", name: str, number: str) -> pb.Item:
    items = printed.numbered(tg.get_worksheet(name))
    found = items.get(number.rstrip(".")) or next(
        (i for i in items.values() if i.id == number), None
    )
    if found is None:
        raise NotFound(f'"{name}" has no item {number}. See `treegraft worksheets show {name}`.')
    return found


@app.command("list")
def list_() -> None:
    """List the stored worksheets, newest last."""
    with connect() as tg:
        found = sorted(tg.list_worksheets(), key=lambda w: w.create_time.ToNanoseconds())
    rows = [(w.name, f"{w.create_time.ToDatetime():%Y-%m-%d %H:%M}", w.title) for w in found]
    show(pb.ListWorksheetsResponse(worksheets=found), lambda: table(("Name", "UTC", "Title"), rows))


@app.command("show")
def show_(name: Name, no_key: NoKey = False) -> None:
    """Print a worksheet, with its items' numbers."""
    with connect() as tg:
        worksheet = tg.get_worksheet(name)
    print_worksheet(worksheet, key=not no_key)
    for note in worksheet.notes:
        say(note)


@app.command()
def export(
    name: Name,
    format: Format = None,
    output: Output = None,
    sheet: Annotated[str, typer.Option(metavar="LABEL", help="One sheet, such as B.")] = "",
    no_key: NoKey = False,
) -> None:
    """Write a worksheet to a file."""
    format = printed.chosen_format(format, output)
    if not format:
        raise InvalidArgument("Name the file to write with -o FILE.")
    with connect() as tg:
        printed.export(tg, name, format, output, key=not no_key, sheet=sheet)


@app.command()
def keep(name: Name, item: Number) -> None:
    """Mark an item as kept, and approve its sentence."""
    with connect() as tg:
        worksheet = tg.keep_item(name, _item(tg, name, item).id)
    show(worksheet, lambda: print(f"Kept item {item}."))


@app.command()
def edit(
    name: Name,
    item: Number,
    sentence: Annotated[str, typer.Option(help='The right sentence: "I [like] tea."')] = "",
    wrong_sentence: Annotated[str, typer.Option(help="The sentence with its mistake.")] = "",
    distractor: Annotated[
        list[str] | None, typer.Option(help="One of the other choices. Give them all.")
    ] = None,
    answer: Annotated[list[str] | None, typer.Option(help="Accept this answer too.")] = None,
    hint: Annotated[str | None, typer.Option(help="Shown beside the question.")] = None,
    feedback: Annotated[str | None, typer.Option(help="Shown after the answer.")] = None,
) -> None:
    """Change an item. Its key follows."""
    with connect() as tg:
        worksheet = tg.edit_item(
            name,
            _item(tg, name, item).id,
            sentence=sentence,
            wrong_sentence=wrong_sentence,
            distractors=distractor,
            answers=answer,
            hint=hint,
            feedback=feedback,
            clear=[field for field, text in (("hint", hint), ("feedback", feedback)) if text == ""],
        )
    print_worksheet(worksheet)


@app.command()
def reject(
    name: Name,
    item: Number,
    fix: Annotated[str, typer.Option(help="The sentence put right: makes a correction item.")] = "",
) -> None:
    """Remove an item. Its sentence is never offered again."""
    with connect() as tg:
        print_worksheet(tg.reject_item(name, _item(tg, name, item).id, fix=fix))


@app.command()
def replace(
    name: Name,
    item: Number,
    kind: Annotated[str, typer.Option(help="Another kind than it has.")] = "",
) -> None:
    """Put a new item on the same word in an item's place."""
    with connect() as tg:
        print_worksheet(tg.replace_item(name, _item(tg, name, item).id, kind=kind))


@app.command()
def mark(name: Name, item: Number, answer: str) -> None:
    """Mark a learner's answer."""
    with connect() as tg:
        result = tg.mark(_item(tg, name, item), answer)
    verdict = (
        "Right."
        if result.correct
        else "A teacher must mark it."
        if result.needs_teacher
        else "Wrong."
    )
    show(result, lambda: print(printable(f"{verdict} {result.feedback}".strip())))


@app.command()
def retitle(name: Name, title: str) -> None:
    """Change a worksheet's title."""
    with connect() as tg:
        worksheet = tg.retitle_worksheet(name, title)
    show(worksheet, lambda: print(printable(f"{name} is now titled {worksheet.title}")))


@app.command()
def delete(name: Name) -> None:
    """Delete a worksheet."""
    with connect() as tg:
        tg.delete_worksheet(name)
    say(f"Deleted {name}.")
