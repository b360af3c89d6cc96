"""`treegraft transfer`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from treegraft.commands.pattern import L1, print_trials, read_text
from treegraft.connection import write_file
from treegraft.terminal import Seed, Where, connect, options, printable, say, show, table
from treegraft.v1 import transfer_pb2 as pb
from treegraft_shared.errors import InvalidArgument

app = typer.Typer(help="Find what each L1's speakers carry into English, and review it.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The name of a run.")]
Identifier = Annotated[str, typer.Argument(metavar="PATTERN", help="Its id or its rank.")]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Without it, it is printed.")
]
_SHOWN_AFTER_A_RUN = 10


def _several(name: str, metavar: str, text: str) -> object:
    return typer.Option(name, metavar=metavar, help=f"{text} May be repeated.")


def _print_patterns(patterns: Iterable[pb.TransferPattern]) -> None:
    rows = [
        (
            each.rank,
            each.id,
            each.direction + " (unconfirmed)" * (not each.confirmed),
            f"{each.own_rate:.1f}",
            f"{each.others_rate:.1f}",
            each.review.status,
            each.review.title or each.description,
        )
        for each in patterns
    ]
    if rows:
        table(("Rank", "Id", "Use", "In 1,000", "Others", "Review", "Pattern"), rows)


def _print_run(run: pb.Transfer, patterns: Iterable[pb.TransferPattern]) -> None:
    _print_patterns(patterns)
    for note in run.notes:
        say(note)
    if run.pattern_count:
        say(
            f"Patterns stored: {run.pattern_count}. For examples and charts: "
            f"treegraft transfer report {run.name} -o report.html"
        )


def _write_clusters(clusters: pb.Clusters, output: Path | None) -> None:
    if output:
        write_file(output, clusters.csv.encode())
    else:
        show(clusters, lambda: print(clusters.csv.lstrip("\ufeff"), end=""))


@app.command()
def discover(
    name: Name,
    corpus: Annotated[list[str] | None, _several("--corpus", "NAME", "Learners' English.")] = None,
    where: Where = None,
    dataset: Annotated[
        list[str] | None,
        _several(
            "--dataset", "COLUMN", "A pattern must hold across its values, as across prompts."
        ),
    ] = None,
    native: Annotated[
        list[str] | None,
        _several("--native", "L1=CORPUS", "A treebank of an L1, or of English (en)."),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        _several("--ignore", "COLUMN", "Do not compare within it. Patterns are then unconfirmed."),
    ] = None,
    ranking: Annotated[
        str, typer.Option(help="chi2, ig, su or loss. The default is chi2, or loss with treebanks.")
    ] = "",
    redundancy: Annotated[str, typer.Option(help="su, npmi or overlap.")] = "su",
    fdr: Annotated[float, typer.Option(min=1e-9, max=0.5, help="The false discovery rate.")] = 0.05,
    sweeps: Annotated[
        int, typer.Option(min=0, max=100_000, help="Of the sampler. 0 leaves the sampler out.")
    ] = 100,
    chains: Annotated[int, typer.Option(min=1, max=64, help="Runs of the sampler to pool.")] = 1,
    clusters: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An edited table of function words.")
    ] = None,
    seed: Seed = None,
) -> None:
    """Find patterns among half of the writers, and test them on the other half."""
    with connect() as tg:
        run = tg.discover_transfer(
            name,
            corpus or (),
            where=where,
            datasets=dataset,
            natives=native or (),
            ignore=ignore,
            ranking=ranking,
            redundancy=redundancy,
            false_discovery_rate=fdr,
            sweeps=sweeps,
            chains=chains,
            clusters=clusters,
            seed=seed,
        )
        best = tg.list_transfer_patterns(f"{name}@{run.version}").patterns[:_SHOWN_AFTER_A_RUN]
    show(run, lambda: _print_run(run, best))


@app.command()
def merge(name: Name, runs: Annotated[list[str], typer.Argument(help="Runs to pool.")]) -> None:
    """Pool the candidates of runs on the same texts, test them again, and store that as NAME."""
    with connect() as tg:
        run = tg.merge_transfers(name, runs)
        best = tg.list_transfer_patterns(f"{name}@{run.version}").patterns[:_SHOWN_AFTER_A_RUN]
    show(run, lambda: _print_run(run, best))


@app.command("list")
def list_(
    name: Annotated[str, typer.Argument(help="A run. Without it, the runs are listed.")] = "",
    l1: L1 = "",
    status: Annotated[str, typer.Option(help="accepted, rejected or open.")] = "",
) -> None:
    """List a run's patterns, best first."""
    with connect() as tg:
        if not name:
            runs = tg.list_transfers()
            rows = [(run.name, run.pattern_count, run.version) for run in runs]
            header = ("Run", "Patterns", "Version")
            show(pb.ListTransfersResponse(transfers=runs), lambda: table(header, rows))
            return
        response = tg.list_transfer_patterns(name, l1=l1, status=status)
    show(response, lambda: _print_patterns(response.patterns))
    for note in () if options.json else response.notes:
        say(note)


@app.command("show")
def show_(name: Name, pattern: Identifier) -> None:
    """Print one pattern, with its rates, examples and YAML."""
    with connect() as tg:
        found = tg.get_transfer_pattern(name, pattern)

    def plain() -> None:
        _print_patterns([found])
        print(printable(f"\n{found.contrast}\n"))
        rates = [
            (r.label, f"{r.per_thousand:.1f} ({r.low:.1f}-{r.high:.1f})", r.matches, r.sentences)
            for r in found.rates
        ]
        table(("All writers", "In 1,000 (95%)", "Matches", "Sentences"), rates)
        print()
        table(("Texts", "Example"), [(each.label, _bracketed(each)) for each in found.examples])
        note = f"# {' '.join(found.review.note.split())}\n" * bool(found.review.note)
        print(printable(f"\n{note}{found.review.yaml}"), end="")

    show(found, plain)


def _bracketed(example: pb.TransferExample) -> str:
    text = example.text
    for span in reversed(example.spans):
        text = f"{text[: span.start]}[{text[span.start : span.end]}]{text[span.end :]}"
    return text


@app.command()
def review(
    name: Name,
    pattern: Identifier,
    accept: Annotated[bool, typer.Option("--accept", help="Use it in lessons.")] = False,
    reject: Annotated[bool, typer.Option("--reject", help="Do not use it.")] = False,
    reopen: Annotated[bool, typer.Option("--reopen", help="Take the verdict back.")] = False,
    title: Annotated[str | None, typer.Option("--name", help="A name for the pattern.")] = None,
    note: Annotated[str | None, typer.Option(help="Remarks, shown in the report.")] = None,
    yaml: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keys to set, such as rewrites or practise.")
    ] = None,
) -> None:
    """Accept, reject, name or annotate a pattern. A new rewrite is tried on sample sentences."""
    verdicts = ["accepted"] * accept + ["rejected"] * reject + ["open"] * reopen
    if len(verdicts) > 1 or not (verdicts or yaml or title is not None or note is not None):
        raise InvalidArgument(
            "Give one of --accept, --reject and --reopen, or --name, --note, --yaml."
        )
    with connect() as tg:
        text = read_text(yaml) if yaml else None
        status = verdicts[0] if verdicts else None
        found = tg.review_transfer_pattern(
            name, pattern, status=status, title=title, note=note, yaml=text
        )
        show(found, lambda: _print_patterns([found]))
        if yaml and "\nrewrites:" in found.review.yaml and not options.json:
            print()
            print_trials(tg.try_pattern(found.id, n=5))


@app.command()
def report(
    name: Name,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE")],
    form: Annotated[
        str, typer.Option("--format", help="html, latex or csv. The default is the file's ending.")
    ] = "",
    top: Annotated[int, typer.Option(min=0, max=10**6, help="Only the best so many.")] = 0,
) -> None:
    """Write the report: a tree, a chart and examples for each pattern."""
    with connect() as tg:
        tg.export_transfer_report(name, output, format=form, top=top)
    say(f"Wrote {output}.")


@app.command()
def clusters(
    l1: Annotated[list[str] | None, _several("--l1", "L1", "Only this language.")] = None,
    output: Output = None,
) -> None:
    """Write the built-in function-word clusters as CSV, to edit and give to `discover`."""
    with connect() as tg:
        _write_clusters(tg.get_clusters(l1 or ()), output)


@app.command()
def align(
    pairs: Annotated[Path, typer.Argument(help="English, a tab and its translation on each line.")],
    l1: Annotated[str, typer.Option("--l1", help="The language of the translations.")],
    treebank: Annotated[
        str, typer.Option(metavar="CORPUS", help="Its words split text written without spaces.")
    ] = "",
    threshold: Annotated[
        float, typer.Option(min=0.01, max=1, help="The least probability that joins two words.")
    ] = 0.25,
    output: Output = None,
) -> None:
    """Make function-word clusters for a language from sentence pairs."""
    with connect() as tg:
        _write_clusters(
            tg.align_clusters(pairs, l1, treebank=treebank, threshold=threshold), output
        )
