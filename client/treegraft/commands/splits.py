"""`treegraft splits`."""

from typing import Annotated

import typer

from treegraft.terminal import Where, connect, show

app = typer.Typer(help="The latent split symbols of the representation bps.")


@app.command()
def learn(
    name: str,
    corpus: Annotated[list[str], typer.Option(metavar="NAME", help="May be repeated.")],
    where: Where = None,
    rounds: Annotated[int, typer.Option(min=1, max=5, help="Of splitting and merging.")] = 3,
    max_trees: Annotated[int, typer.Option(min=1, max=10**6, help="Learn from a sample.")] = 10_000,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
) -> None:
    """Learn split symbols by split-merge EM. --splits NAME applies them to any trees."""
    with connect() as tg:
        artifact = tg.learn_splits(
            name, corpus, where=where or (), rounds=rounds, max_trees=max_trees, seed=seed
        )
    facts = artifact.facts
    line = f"{name} splits {facts['symbols']:,.0f} symbols into {facts['subsymbols']:,.0f}."
    show(artifact, lambda: print(line))
