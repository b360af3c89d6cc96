"""`treegraft worksheet`."""

from pathlib import Path
from typing import Annotated

import typer

from treegraft.commands import generate
from treegraft.commands.generate import names_a_file
from treegraft.printed_worksheets import (
    Format,
    NoKey,
    Output,
    chosen_format,
    export,
    print_worksheet,
)
from treegraft.terminal import Seed, connect, options, say


def command(
    practise: Annotated[
        list[str] | None,
        typer.Option(metavar="WORD_OR_FILE", help="Give this word, or each of a list's, items."),
    ] = None,
    practise_unit: Annotated[
        list[str] | None, typer.Option(metavar="5", help="Practise this unit of the syllabus.")
    ] = None,
    l1: Annotated[
        list[str] | None,
        typer.Option(
            "--l1", metavar="es", help="A first language, for its mistakes. May be repeated."
        ),
    ] = None,
    kind: Annotated[
        list[str] | None,
        typer.Option(
            metavar="cloze|choice|order|correct|spot|translate",
            help="May be repeated. By default, all but translate.",
        ),
    ] = None,
    n: Annotated[
        int | None,
        typer.Option("-n", "--count", min=1, max=1000, help="Items (10, or one for each word)."),
    ] = None,
    versions: Annotated[
        int, typer.Option(min=1, max=26, help="Sheets with other sentences on the same words.")
    ] = 1,
    sheet_per_l1: Annotated[
        bool,
        typer.Option("--sheet-per-l1", help="A sheet for each first language, not one for all."),
    ] = False,
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of the school's translations.")
    ] = None,
    title: Annotated[str | None, typer.Option(help="The heading of each sheet.")] = None,
    save_as: Annotated[
        str | None, typer.Option(metavar="NAME", help="The name to store it under.")
    ] = None,
    format: Format = None,
    output: Output = None,
    no_key: NoKey = False,
    level: generate.Level = None,
    vocab: generate.Vocab = None,
    words: generate.Words = None,
    exact_forms: generate.ExactForms = False,
    exclude: generate.Exclude = None,
    grammar: generate.Grammar = None,
    syllabus: generate.Syllabus = None,
    units: generate.Units = None,
    include: generate.Include = None,
    pattern: generate.Pattern = None,
    min_words: generate.MinWords = None,
    max_words: generate.MaxWords = None,
    names: generate.Names = None,
    real_first: generate.RealFirst = False,
    seed: Seed = None,
    model: generate.Model = None,
) -> None:
    """Write a worksheet with its key, store it, and print or export it."""
    format = chosen_format(format, output)
    with connect() as tg:
        worksheet = tg.worksheet(
            practise=[given for given in practise or () if not names_a_file(given)],
            practise_file=[given for given in practise or () if names_a_file(given)],
            practise_units=",".join(practise_unit or ()),
            l1=l1,
            kind=kind,
            versions=versions,
            sheet_per_l1=sheet_per_l1,
            title=title,
            name=save_as,
            pairs=pairs,
            level=level,
            vocab=vocab,
            words=words,
            exact_forms=exact_forms,
            exclude=exclude,
            grammar=grammar,
            syllabus=syllabus,
            units=units,
            include=include,
            pattern=pattern,
            min_words=min_words,
            max_words=max_words,
            names=names,
            real_first=real_first,
            n=n,
            seed=seed,
            model=model,
        )
        if options.json or not format:
            print_worksheet(worksheet, key=not no_key)
        for note in worksheet.notes:
            say(note)
        say(f"Stored as {worksheet.name} (seed {worksheet.seed}). See `treegraft worksheets`.")
        if format:
            export(tg, worksheet.name, format, output, key=not no_key)
