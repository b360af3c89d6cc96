"""`treegraft generator`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from treegraft.terminal import Seed, Where, connect, show, table
from treegraft.v1 import generator_pb2 as pb
from treegraft.v1.common_pb2 import Artifact
from treegraft_shared.json_form import to_json

app = typer.Typer(help="Models that write sentences.")


def _number(text: str) -> Any:
    return typer.Option(metavar="N", min=1, max=1_000_000, help=text, show_default=False)


def _print(models: Iterable[Artifact]) -> None:
    rows = [
        (
            model.name,
            model.version,
            *(f"{model.facts.fields[fact].number_value:,.0f}" for fact in ("sentences", "words")),
            f"{model.size_bytes / 1e6:,.1f} MB",
        )
        for model in models
    ]
    table(("Model", "Version", "Sentences", "Words", "Size"), rows)


@app.command()
def train(
    name: str,
    corpus: Annotated[
        list[str] | None, typer.Option(metavar="C", help="A corpus to learn from. May be repeated.")
    ] = None,
    where: Where = None,
    base: Annotated[
        str | None, typer.Option(metavar="NAME", help="Add to this model's counts: starter.")
    ] = None,
    weight: Annotated[int | None, _number("Count each sentence N times (20 on a base).")] = None,
    judge_from: Annotated[
        str | None, typer.Option(metavar="NAME", help="Extend this model's judge (the starter's).")
    ] = None,
    new_judge: Annotated[
        bool, typer.Option("--new-judge", help="Train the judge afresh. Needs the judge extra.")
    ] = False,
    levels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A graded list: headword, pos, CEFR.")
    ] = None,
    classes: Annotated[
        str, typer.Option(metavar="clusters|wordnet|none", help="Word classes for smoothing.")
    ] = "clusters",
    clusters: Annotated[int | None, _number("About how many clusters.")] = None,
    min_words: Annotated[int | None, _number("Skip shorter sentences (3).")] = None,
    max_words: Annotated[int | None, _number("Skip longer sentences (15).")] = None,
    keep_fragments: Annotated[
        bool, typer.Option("--keep-fragments", help="Also count sentences that are no clause.")
    ] = False,
    min_count: Annotated[int | None, _number("Drop outcomes seen less often (1).")] = None,
    min_word_count: Annotated[int | None, _number("Skip sentences with a rarer word (1).")] = None,
    hold_out: Annotated[
        bool, typer.Option("--hold-out", help="Leave 2% of the sentences out, for evaluation.")
    ] = False,
    counts_only: Annotated[
        bool, typer.Option("--counts-only", help="Store no real sentences, only counts.")
    ] = False,
    seed: Seed = None,
) -> None:
    """Train a model on your own texts, alone or on top of another model."""
    with connect() as tg:
        model = tg.train_generator(
            name,
            corpus,
            where=where,
            base=base,
            weight=weight,
            judge_from=judge_from,
            new_judge=new_judge,
            levels=levels,
            classes=classes,
            clusters=clusters,
            min_words=min_words,
            max_words=max_words,
            keep_fragments=keep_fragments,
            min_count=min_count,
            min_word_count=min_word_count,
            hold_out=hold_out,
            counts_only=counts_only,
            seed=seed,
        )
    show(model, lambda: _print([model]))


@app.command("list")
def list_() -> None:
    """List the models."""
    with connect() as tg:
        models = tg.list_generators()
    show(pb.ListGeneratorsResponse(generators=models), lambda: _print(models))


@app.command("show")
def show_(name: str) -> None:
    """Print a model's settings and facts."""
    with connect() as tg:
        print(to_json(tg.get_generator(name), indent=2))
