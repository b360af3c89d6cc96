"""`treegraft pattern`."""

from pathlib import Path
from typing import Annotated

import typer

from treegraft.connection import read_file
from treegraft.terminal import Seed, connect, printable, say, show, table
from treegraft.v1 import patterns_pb2 as pb
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.unpacking import decode

app = typer.Typer(help="Grammar points and transfer patterns, their rewrites, and essays.")

Identifier = Annotated[str, typer.Argument(metavar="ID", help="A pattern's id or title.")]
L1 = Annotated[str, typer.Option("--l1", help="A native language, such as es or Spanish.")]


def read_text(path: Path) -> str:
    return decode(read_file(path), str(path))


def print_trials(response: pb.TryPatternResponse) -> None:
    def marked(text: str, span: pb.TextSpan) -> str:
        return f"{text[: span.start]}[{text[span.start : span.end]}]{text[span.end :]}"

    rows = [
        (marked(t.right, t.right_span), marked(t.wrong, t.wrong_span), "yes" * t.found_again)
        if t.wrong
        else (t.right, "(no rewrite applies)", "")
        for t in response.trials
    ]
    table(("Right", "The learner's form", "Found by match"), rows)
    for note in response.notes:
        say(note)


@app.command("list")
def list_(
    l1: L1 = "",
    kind: Annotated[str, typer.Option(help="grammar, error, overuse or underuse.")] = "",
) -> None:
    """List the grammar points, the starter set of errors and the project's accepted patterns."""
    with connect() as tg:
        found = tg.list_patterns(l1=l1, kind=kind)
    rows = [
        (
            each.id,
            each.kind,
            each.source or each.origin,
            each.level or " ".join(each.l1s),
            each.title,
        )
        for each in sorted(found, key=lambda each: (each.origin, each.level))
    ]
    header = ("Id", "Kind", "From", "Level or L1s", "Title")
    show(pb.ListPatternsResponse(patterns=found), lambda: table(header, rows))
    if not found:
        say("No pattern fits. Find some with `treegraft transfer discover`, or `pattern add` them.")


@app.command("show")
def show_(pattern: Identifier) -> None:
    """Print a pattern as YAML, which `pattern add` takes back, and its measured rates."""
    with connect() as tg:
        found = tg.get_pattern(pattern)
    rates = [
        f"# {rate.l1} writers in {rate.corpus}: {rate.per_thousand:.1f} in 1,000 sentences "
        f"({rate.matches:,} of {rate.sentences:,})"
        for rate in found.rates
    ]
    show(found, lambda: print(printable("\n".join([found.yaml.rstrip(), *rates]))))


@app.command()
def add(file: Annotated[Path, typer.Argument(help="One pattern in YAML, or a list.")]) -> None:
    """Store your own patterns, as accepted. One with the name of another replaces it."""
    with connect() as tg:
        response = tg.save_patterns(read_text(file))
    show(response, lambda: print("Stored", ", ".join(each.id for each in response.patterns)))


@app.command()
def delete(pattern: Identifier) -> None:
    """Take one of the project's patterns, or a starter pattern, out of use."""
    with connect() as tg:
        deleted = tg.delete_pattern(pattern)
    show(deleted, lambda: print(f"{deleted.id} is no longer used."))


@app.command("try")
def try_(
    pattern: Annotated[str, typer.Argument(metavar="ID_OR_FILE", help="An id, or a YAML file.")],
    sentence: Annotated[
        list[str] | None, typer.Option(help="Right English to try it on. May be repeated.")
    ] = None,
    n: Annotated[int, typer.Option("-n", min=1, max=100, help="Sentences to generate.")] = 10,
    seed: Seed = None,
) -> None:
    """Apply a pattern's rewrites to sample sentences. Nothing is stored."""
    is_file = Path(pattern).suffix.lower() in (".yaml", ".yml") or Path(pattern[:255]).is_file()
    identifier, text = ("", read_text(Path(pattern))) if is_file else (pattern, "")
    with connect() as tg:
        response = tg.try_pattern(identifier, yaml=text, sentences=sentence or (), n=n, seed=seed)
    show(response, lambda: print_trials(response))


@app.command()
def find(essay: Annotated[Path, typer.Argument(help="One learner's text.")], l1: L1 = "") -> None:
    """List the transfer patterns in an essay, with their places."""
    with connect() as tg:
        texts = tg.read_texts([essay]).texts
        if len(texts) != 1:
            raise InvalidArgument(f"{essay} holds {len(texts)} texts. Give a file with one essay.")
        response = tg.find_patterns(texts[0].text, l1=l1)

    def plain() -> None:
        rows = [(f"{m.start}-{m.end}", m.text, m.suggestion, m.pattern) for m in response.matches]
        if rows:
            table(("Characters", "Text", "Suggestion", "Pattern"), rows)
        else:
            print("No pattern was found.")
        for pattern in response.patterns:
            instead = f" Practise: {', '.join(pattern.practise)}." * bool(pattern.practise)
            print(printable(f"\n{pattern.id}: {pattern.explanation}{instead}"))
        for note in response.notes:
            say(note)

    show(response, plain)
