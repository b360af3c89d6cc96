"""The options of the commands that read texts from files, and the summary that they print."""

from typing import Annotated

import typer

from treegraft.v1.parser_pb2 import IntakeSummary

TextColumn = Annotated[str, typer.Option(metavar="COLUMN", help="The column of texts.")]
L1Column = Annotated[
    str, typer.Option("--l1-column", metavar="COLUMN", help="The column of native languages.")
]
AuthorColumn = Annotated[str, typer.Option(metavar="COLUMN", help="The column of writers.")]
AuthorPattern = Annotated[
    str,
    typer.Option(metavar="REGEX", help="Takes the writer out of that column, or out of the id."),
]
PromptColumn = Annotated[str, typer.Option(metavar="COLUMN", help="The column of tasks.")]
LevelColumn = Annotated[str, typer.Option(metavar="COLUMN", help="The column of levels.")]
IdColumn = Annotated[str, typer.Option(metavar="COLUMN", help="The column of texts' ids.")]
Engine = Annotated[
    str,
    typer.Option(metavar="ENGINE[:MODEL]", help="spacy (the default), or stanza, as in stanza:de."),
]
Layout = Annotated[
    str,
    typer.Option(
        metavar="prose|lines|tokens", help="Running text, a sentence a line, or that with tokens."
    ),
]

_SKIPS_SHOWN = 50


def summary_lines(summary: IntakeSummary) -> list[str]:
    """What was inferred, left out and skipped."""
    lines = list(summary.notes)
    if summary.filtered:
        lines.append(f"Left out by --where: {summary.filtered:,}")
    if summary.duplicates:
        lines.append(f"Duplicates: {summary.duplicates:,}")
    if summary.skipped_count:
        lines.append(f"Skipped: {summary.skipped_count:,}")
    places: dict[str, list[str]] = {}
    for row in summary.skipped:
        places.setdefault(row.reason, []).append(row.place)
    for reason, alike in places.items():
        lines += [f"  {place}: {reason}" for place in alike[:_SKIPS_SHOWN]]
        if len(alike) > _SKIPS_SHOWN:
            lines.append(f"  … and {len(alike) - _SKIPS_SHOWN:,} more like it, which --json lists.")
    return lines
