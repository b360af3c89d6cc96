"""`treegraft feedback`."""

from collections.abc import Sequence
from typing import Annotated

import typer

from treegraft.terminal import connect, say, show, table
from treegraft.v1 import generator_pb2 as pb

app = typer.Typer(help="Teachers' verdicts on sentences.")

Sentences = Annotated[
    list[str], typer.Argument(metavar="SENTENCE...", help="Each one's text in quotes, or its id.")
]


def _show(verdicts: Sequence[pb.Feedback]) -> None:
    rows = [("approved" if each.approved else "rejected", each.text) for each in verdicts]
    show(pb.ListFeedbackResponse(feedback=verdicts), lambda: table(("Verdict", "Sentence"), rows))


@app.command()
def approve(sentences: Sentences) -> None:
    """Mark sentences as good. The next `generator train` learns from it."""
    with connect() as tg:
        _show([tg.approve(sentence) for sentence in sentences])


@app.command()
def reject(sentences: Sentences) -> None:
    """Mark sentences as bad. They do not return, and the next `generator train` learns from it."""
    with connect() as tg:
        _show([tg.reject(sentence) for sentence in sentences])


@app.command("list")
def list_() -> None:
    """List the verdicts."""
    with connect() as tg:
        _show(tg.list_feedback())


@app.command()
def delete(sentences: Sentences) -> None:
    """Withdraw the verdicts on sentences."""
    with connect() as tg:
        for sentence in sentences:
            tg.delete_feedback(sentence)
    say("Withdrawn.")
