"""`treegraft corpus`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

import typer

from treegraft import intake_options as intake
from treegraft import tree_output as trees
from treegraft.terminal import Where, connect, options, printable, say, show, table
from treegraft.v1 import parser_pb2 as pb

app = typer.Typer(help="Learners' writing and treebanks, parsed and stored.")


def _l1s(counts: Mapping[str, int]) -> str:
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return ", ".join(f"{l1 or 'none'} {count:,}" for l1, count in ranked)


def _size(corpus: pb.Corpus) -> str:
    counts = (corpus.texts, corpus.sentences, corpus.words, corpus.authors)
    nouns = ("text", "sentence", "word", "known writer")
    return ", ".join(
        f"{n:,.0f} {noun}{'s' * (n != 1)}" for n, noun in zip(counts, nouns, strict=True)
    )


def _warn_of(dependents: Sequence[str]) -> None:
    if dependents:
        say(f"These were made from it and may hold its wording: {', '.join(dependents)}")


@app.command()
def add(
    name: str,
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="Text, docx, CSV, TSV, xlsx, JSON Lines, CoNLL or Penn trees; folders or zips.",
        ),
    ],
    text_column: intake.TextColumn = "",
    l1_column: intake.L1Column = "",
    author_column: intake.AuthorColumn = "",
    author_pattern: intake.AuthorPattern = "",
    prompt_column: intake.PromptColumn = "",
    level_column: intake.LevelColumn = "",
    id_column: intake.IdColumn = "",
    join_key: Annotated[
        str, typer.Option(metavar="COLUMN[=COLUMN]", help="Joins a table of writers to the texts.")
    ] = "",
    where: Where = None,
    l1: Annotated[str, typer.Option("--l1", help="The L1 of texts whose files give none.")] = "",
    layout: intake.Layout = "",
    engine: intake.Engine = "",
    append: Annotated[
        bool, typer.Option("--append", help="Add to the corpus if it exists.")
    ] = False,
    workers: Annotated[int, typer.Option(min=0, max=256, help="By default, one a core.")] = 0,
) -> None:
    """Parse and store texts. Columns that are not named are found by their usual names."""
    with connect() as tg:
        response = tg.add_corpus(
            name,
            files,
            append=append,
            engine=engine,
            workers=workers,
            text_column=text_column,
            l1_column=l1_column,
            author_column=author_column,
            author_pattern=author_pattern,
            prompt_column=prompt_column,
            level_column=level_column,
            id_column=id_column,
            join_key=join_key,
            where=where,
            l1=l1,
            layout=layout,
        )
    summary = response.summary
    lines = [
        f"Texts added: {summary.texts:,}" + f" (L1: {_l1s(summary.l1s)})" * bool(summary.texts),
        *intake.summary_lines(summary),
        f"{name} has {_size(response.corpus)}.",
    ]
    show(response, lambda: print(printable("\n".join(lines))))


@app.command("list")
def list_() -> None:
    """List the corpora."""
    with connect() as tg:
        corpora = tg.list_corpora()
    rows = [(c.name, f"{c.texts:,}", f"{c.words:,.0f}", _l1s(c.l1s)) for c in corpora]
    show(
        pb.ListCorporaResponse(corpora=corpora),
        lambda: table(("Corpus", "Texts", "Words", "L1"), rows),
    )


@app.command("show")
def show_(name: str) -> None:
    """Print a corpus's size, L1s, columns and parser."""
    with connect() as tg:
        corpus = tg.get_corpus(name)
    lines = [
        f"{corpus.name}@{corpus.version}",
        f"Size:    {_size(corpus)}",
        f"L1:      {_l1s(corpus.l1s)}",
        f"Columns: {', '.join(corpus.columns)}",
        f"Parser:  {corpus.parser or 'none: its trees were imported'}",
    ]
    show(corpus, lambda: print(printable("\n".join(lines))))


@app.command()
def texts(name: str, where: Where = None) -> None:
    """List a corpus's texts. --json gives them whole, with all their columns."""
    with connect() as tg:
        found = list(tg.list_texts(name, where=where or ()))
    shown = ("l1", "author", "prompt", "level")
    rows = ((t.id, *(t.columns[column][:60] for column in shown), t.text[:50]) for t in found)
    header = ("Id", "L1", "Author", "Prompt", "Level", "Text")
    show(pb.ListTextsResponse(texts=found), lambda: table(header, rows))


@app.command()
def export(
    name: str,
    to: trees.To = None,
    output: trees.Output = None,
    where: Where = None,
    representation: trees.Representation = "",
    unk: trees.Unk = "",
    keep_words: trees.KeepWords = None,
    min_count: trees.MinCount = 0,
    clauses_only: trees.ClausesOnly = False,
    max_words: trees.MaxWords = 0,
    merge_names: trees.MergeNames = False,
    splits: trees.Splits = "",
) -> None:
    """Print a corpus's trees, as CoNLL-U or in any representation."""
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
    with connect() as tg:
        for view in views:
            if lifted := tg.create_view(name, view).lifted:
                say(f"Trees whose crossing arcs were lifted: {lifted:,}")
        found = tg.export_corpus(name, where=where or (), views=views)
        whole = pb.ParseFilesResponse(texts=found if options.json else ())
        show(whole, lambda: trees.write_trees(found, to, output))


@app.command()
def delete(name: str) -> None:
    """Delete every version of a corpus, with its views and checkpoints."""
    with connect() as tg:
        response = tg.delete_corpus(name)
    show(response, lambda: print(f"Deleted {name}."))
    _warn_of(response.dependents)


@app.command()
def forget(
    name: str, author: Annotated[str, typer.Option(help="As in the author column.")]
) -> None:
    """Erase one writer's texts from every version of a corpus."""
    with connect() as tg:
        response = tg.forget_author(name, author)
    show(
        response,
        lambda: print(
            f"Texts erased: {response.texts:,}. Versions rewritten: {response.versions:,}."
        ),
    )
    _warn_of(response.dependents)
