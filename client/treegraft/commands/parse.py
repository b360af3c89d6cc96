"""`treegraft parse`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from treegraft import intake_options as intake
from treegraft import terminal
from treegraft import tree_output as trees
from treegraft.v1 import parser_pb2 as pb


def command(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Any that `corpus add` reads, or -.")
    ],
    to: trees.To = None,
    output: trees.Output = None,
    representation: trees.Representation = "",
    unk: trees.Unk = "",
    keep_words: trees.KeepWords = None,
    min_count: trees.MinCount = 0,
    clauses_only: trees.ClausesOnly = False,
    max_words: trees.MaxWords = 0,
    merge_names: trees.MergeNames = False,
    splits: trees.Splits = "",
    engine: intake.Engine = "",
    pretokenized: Annotated[
        bool, typer.Option("--pretokenized", help="A sentence a line, tokens between spaces.")
    ] = False,
    layout: intake.Layout = "",
    text_column: intake.TextColumn = "",
    where: terminal.Where = None,
) -> None:
    """Print or draw the trees of some texts. Nothing is stored."""
    spec = pb.ViewSpec(
        representation=representation,
        unk=unk,
        min_count=min_count,
        clauses_only=clauses_only,
        max_words=max_words,
        merge_names=merge_names,
        splits=splits,
    )
    to, views = trees.choose_views(to, spec, keep_words)
    with terminal.connect() as tg:
        responses = tg.parse_files(
            files,
            engine=engine,
            views=views,
            layout="tokens" if pretokenized else layout,
            text_column=text_column,
            where=where,
        )
        whole = pb.ParseFilesResponse()
        if terminal.options.json:
            for response in responses:
                whole.MergeFrom(response)
        terminal.show(whole, lambda: trees.write_trees(_reported(responses), to, output))


def _reported(responses: Iterable[pb.ParseFilesResponse]) -> Iterator[pb.ParsedText]:
    for response in responses:
        for text in response.texts:
            if text.error:
                terminal.say(f"{text.id}: {text.error}")
            if text.cuts:
                terminal.say(f"{text.id}: split at the limit of length in {text.cuts:,} places.")
            yield text
        for line in intake.summary_lines(response.summary):
            terminal.say(line)
