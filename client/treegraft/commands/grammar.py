"""`treegraft grammar`."""

import sys
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from treegraft.api.inducer import fragment_search
from treegraft.commands import artifact
from treegraft.connection import read_file, write_file
from treegraft.terminal import Seed, Where, connect, printable, say, show, table
from treegraft.v1 import inducer_pb2 as pb
from treegraft.v1.common_pb2 import FileChunk
from treegraft_shared.unpacking import decode

app = typer.Typer(help="Induce tree substitution grammars, and look for their fragments.")

_MOST = 2**31 - 1


def _number(text: str, least: int = 1) -> Any:
    return typer.Option(min=least, max=_MOST, metavar="N", help=text)


Name = Annotated[str, typer.Argument(metavar="NAME")]
Corpora = Annotated[list[str], typer.Option(metavar="NAME", help="May be repeated.")]
Representation = Annotated[str, typer.Option(help="bp, bps, km, dp, dpa or given.")]
Unk = Annotated[str, typer.Option(help="none, function-words, signatures or threshold.")]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="In place of standard output.")
]
Sought = Annotated[
    list[str] | None,
    typer.Argument(metavar="[FRAGMENT]...", help='Such as "(NP (DT the) (NN ))".'),
]
SoughtGrammar = Annotated[
    str,
    typer.Option(
        metavar="NAME", help="Use this grammar's kind of trees and, by default, fragments."
    ),
]
Top = Annotated[int | None, _number("Only the grammar's N most frequent fragments.")]


@app.command()
def induce(
    name: Name,
    corpus: Corpora,
    where: Where = None,
    method: Annotated[str, typer.Option(help="bayesian, double-dop or cfg.")] = "bayesian",
    representation: Representation = "",
    unk: Unk = "",
    max_trees: Annotated[int | None, _number("Learn from a random sample of trees.")] = None,
    max_fragments: Annotated[int | None, _number("Keep only this many fragments.")] = None,
    trim_by: Annotated[str, typer.Option(help="frequency or information-gain.")] = "frequency",
    min_count: Annotated[int | None, _number("Keep only fragments this frequent.")] = None,
    sweeps: Annotated[int | None, _number("By default, to a plateau or 1,000.")] = None,
    plateau: Annotated[
        float | None,
        typer.Option(help="Stop once 25 sweeps gain less than this share of the log-likelihood."),
    ] = None,
    chains: Annotated[int | None, _number("Independent chains to merge.")] = None,
    alpha: Annotated[float | None, typer.Option(help="Higher gives more fragments. 100.")] = None,
    beta: Annotated[float | None, typer.Option(help="Higher gives smaller ones. 0.5.")] = None,
    gamma: Annotated[float | None, typer.Option(help="Higher shares less. 1,000.")] = None,
    resample: Annotated[
        list[str] | None,
        typer.Option(metavar="alpha,beta,gamma", help="Learn these from the data."),
    ] = None,
    model: Annotated[str, typer.Option(help="m1 (one grammar), m2, m3 or m4.")] = "",
    dataset: Annotated[
        str, typer.Option(metavar="COLUMN", help="The datasets of m3 and m4. By default, corpus.")
    ] = "",
    layout: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Data types and their grammars, in YAML.")
    ] = None,
    seed: Seed = None,
    workers: Annotated[int | None, _number("The most threads or chains at once.")] = None,
) -> None:
    """Induce a grammar. After an interruption, the same command goes on from its checkpoint."""
    with connect() as tg:
        grammar = tg.induce_grammar(
            name,
            corpus,
            where=where or (),
            method=method,
            representation=representation,
            unk=unk,
            max_trees=max_trees,
            max_fragments=max_fragments,
            trim_by=trim_by,
            min_count=min_count,
            sweeps=sweeps,
            plateau=plateau,
            chains=chains,
            alpha=alpha,
            beta=beta,
            gamma=gamma,
            resample=",".join(resample or ()).replace(",", " ").lower().split(),
            model=model,
            dataset=dataset,
            # An empty file must be refused, and not taken for no layout.
            layout=layout and _read(layout) + "\n",
            seed=seed,
            workers=workers,
        )
    show(grammar, lambda: _describe(grammar))


@app.command("import")
def import_(name: Name, file: Path, representation: Representation = "", unk: Unk = "") -> None:
    """Store a list of fragments in disco-dop's format."""
    with connect() as tg:
        grammar = tg.import_grammar(name, file, representation=representation, unk=unk)
    show(grammar, lambda: _describe(grammar))


@app.command("list")
def list_() -> None:
    """List the grammars."""
    with connect() as tg:
        found = tg.list_grammars()
    header = "Grammar", "Method", "Representation", "UNKing", "Fragments"
    rows = [(g.name, g.method, g.representation, g.unk, f"{g.fragments:,}") for g in found]
    show(pb.ListGrammarsResponse(grammars=found), lambda: table(header, rows))


@app.command("show")
def show_(name: Name) -> None:
    """Say how a grammar was made, and how large it is."""
    with connect() as tg:
        grammar = tg.get_grammar(name)
    show(grammar, lambda: _describe(grammar))


@app.command()
def delete(name: Name) -> None:
    """Delete a grammar with all its versions."""
    artifact.delete(f"grammars/{name}")


@app.command()
def fragments(
    name: Name,
    root: Annotated[str, typer.Option(metavar="SYMBOL", help="Only with this top symbol.")] = "",
    containing: Annotated[
        list[str] | None, typer.Option(metavar="WORD_OR_SYMBOL", help="May be repeated.")
    ] = None,
    min_size: Annotated[int, _number("Only with at least N productions.")] = 1,
    drawn_from: Annotated[
        str, typer.Option(metavar="GRAMMAR", help="Only from this grammar of the layout.")
    ] = "",
    count: Annotated[
        int,
        typer.Option("--count", "-n", min=1, max=10**6, metavar="N", help="The size of a page."),
    ] = 20,
    page: Annotated[int, _number("Which page.")] = 1,
) -> None:
    """List a grammar's fragments, most frequent first."""
    with connect() as tg:
        every = tg.list_fragments(
            name, root=root, containing=containing or (), min_size=min_size, drawn_from=drawn_from
        )
        found = list(islice(every, (page - 1) * count, page * count + 1))
    shown, several = found[:count], any(each.uses for each in found)

    def row(each: pb.GrammarFragment) -> list[str]:
        uses = sorted(each.uses.items(), key=lambda pair: (-pair[1], pair[0]))
        most = ", ".join(f"{grammar} {n:,}" for grammar, n in uses[:3])
        where = f"{each.uses[drawn_from]:,}" if drawn_from in each.uses else most
        return [f"{each.count:,}", *[where] * several, each.fragment]

    header = [
        "Count",
        *[f"In {drawn_from}" if drawn_from else "Most used in"] * several,
        "Fragment",
    ]
    show(pb.ListFragmentsResponse(fragments=shown), lambda: table(header, map(row, shown)))
    if len(found) > count:
        say(f"There are more: add --page {page + 1}.")


@app.command()
def export(
    name: Name,
    output: Output = None,
    format: Annotated[str, typer.Option(help="tsv or csv. By default tsv, or FILE's ending.")] = "",
) -> None:
    """Write every fragment, a tab and its count."""
    request = pb.ExportGrammarRequest(name=name, format=format or _ending(output, "csv"))
    with connect() as tg:
        _write(tg.inducer.ExportGrammar(request), output)


@app.command()
def trace(
    name: Name,
    output: Output = None,
    format: Annotated[str, typer.Option(help="csv or svg. By default csv, or FILE's ending.")] = "",
) -> None:
    """Write or plot each sweep's log-likelihood, grammar size and acceptance rate."""
    request = pb.ExportTraceRequest(
        name=name, format=format or _ending(output, "svg", "png", "pdf")
    )
    with connect() as tg:
        _write(tg.inducer.ExportTrace(request), output)


@app.command()
def score(
    name: Name,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="Trees in Penn brackets.")
    ] = None,
    tree: Annotated[list[str] | None, typer.Option(help="A tree in brackets.")] = None,
    text: Annotated[list[str] | None, typer.Option(help="A text to parse and score.")] = None,
    data_type: Annotated[str, typer.Option(help="By default, the best for each tree.")] = "",
) -> None:
    """Give each tree's log probability and best derivation."""
    trees = [*map(_read, files or ()), *(tree or ())]
    with connect() as tg:
        scores = tg.score_trees(name, trees, texts=text or (), data_type=data_type)
    show(pb.ScoreTreesResponse(scores=scores), lambda: _print_scores(scores))


@app.command()
def count(
    corpus: Corpora,
    sought: Sought = None,
    where: Where = None,
    grammar: SoughtGrammar = "",
    top: Top = None,
    representation: Representation = "",
    unk: Unk = "",
    by: Annotated[str, typer.Option(metavar="COLUMN", help="How to group the texts.")] = "l1",
    examples: Annotated[int, _number("Examples from each group.", 0)] = 2,
) -> None:
    """Count fragments in each L1's texts, with highlighted examples."""
    search = _search(corpus, sought, where, grammar, top, representation, unk)
    with connect() as tg:
        request = pb.CountFragmentsRequest(search=search, by=by, examples=examples)
        response = tg.inducer.CountFragments(request)
    show(response, lambda: _print_counts(response.counts, by))


@app.command()
def concordance(
    corpus: Corpora,
    sought: Sought = None,
    where: Where = None,
    grammar: SoughtGrammar = "",
    top: Top = None,
    representation: Representation = "",
    unk: Unk = "",
    output: Output = None,
) -> None:
    """Write every occurrence of fragments in its sentence, as CSV."""
    search = _search(corpus, sought, where, grammar, top, representation, unk)
    with connect() as tg:
        _write(tg.inducer.ExportConcordance(pb.ExportConcordanceRequest(search=search)), output)


@app.command("table")
def table_(
    corpus: Corpora,
    sought: Sought = None,
    where: Where = None,
    grammar: SoughtGrammar = "",
    top: Top = None,
    representation: Representation = "",
    unk: Unk = "",
    long: Annotated[bool, typer.Option("--long", help="A row for each text and fragment.")] = False,
    output: Output = None,
) -> None:
    """Write each text's columns, length and fragment counts, as CSV for R or pandas."""
    search = _search(corpus, sought, where, grammar, top, representation, unk)
    request = pb.ExportCountsRequest(search=search, long_form=long)
    with connect() as tg:
        _write(tg.inducer.ExportCounts(request), output)


def _search(
    corpora: list[str],
    sought: list[str] | None,
    where: list[str] | None,
    grammar: str,
    top: int | None,
    representation: str,
    unk: str,
) -> pb.FragmentSearch:
    view = {"grammar": grammar, "representation": representation, "unk": unk}
    return fragment_search(corpora, sought or (), where=where or (), top=top or 0, **view)


def _read(path: Path) -> str:
    return decode(read_file(path), str(path))


def _ending(path: Path | None, *formats: str) -> str:
    ending = path.suffix[1:].lower() if path else ""
    return ending if ending in formats else ""


def _write(chunks: Iterable[FileChunk], output: Path | None) -> None:
    pieces = (chunk.data for chunk in chunks)
    if output:
        write_file(output, pieces)
    elif sys.stdout.isatty():
        for piece in pieces:
            print(printable(piece.decode("utf-8-sig").replace("\r\n", "\n")), end="")
    else:
        sys.stdout.buffer.writelines(pieces)
        sys.stdout.buffer.flush()


def _describe(grammar: pb.Grammar) -> None:
    lines = [
        f"{grammar.name}: {grammar.fragments:,} fragments ({grammar.method}; representation "
        f"{grammar.representation}, UNKing {grammar.unk})"
    ]
    if grammar.trees:
        corpora = ", ".join(name.partition("@")[0] for name in grammar.corpora)
        lines.append(f"From {grammar.trees:,} trees of {corpora}, with {grammar.nodes:,.0f} nodes")
    if len(grammar.grammars) > 1:
        lines.append(f"Data types: {', '.join(grammar.data_types)}")
        lines.append(f"Grammars: {', '.join(grammar.grammars)}")
    for number, chain in enumerate(grammar.chains, 1):
        lines.append(
            f"Chain {number}: {chain.sweeps:,} sweeps, log-likelihood {chain.log_likelihood:,.0f}, "
            f"{chain.fragments:,} fragments, {chain.acceptance:.1%} of proposals accepted"
        )
    print(printable("\n".join(lines)))


def _print_scores(scores: Iterable[pb.TreeScore]) -> None:
    for each in scores:
        summary = f"Log probability {each.log_probability:.2f}"
        if each.data_types:
            ranked = sorted(each.data_types.items(), key=lambda pair: (-pair[1], pair[0]))
            others = [f"{kind} {value:.2f}" for kind, value in ranked if kind != each.data_type]
            summary += f" as {each.data_type} (next: {', '.join(others[:3])})"
        summary += f"; best derivation {each.derivation_log_probability:.2f}"
        if each.unknown_productions:
            summary += f"; productions never seen: {each.unknown_productions}"
        print(printable(f"{each.tree}\n{summary}"))
        rows = [(f"{s.log_probability:.2f}", s.count or "new", s.fragment) for s in each.derivation]
        table(("Log p", "Count", "Fragment"), rows)
        print()


def _print_counts(counts: Iterable[pb.FragmentCount], by: str) -> None:
    for each in counts:
        print(printable(f"{each.fragment}\n{each.note}".rstrip()))
        rows = [
            (
                group.group or "(none)",
                f"{group.count:,}",
                f"{group.per_thousand_sentences:,.1f}",
                f"{group.texts_with:,} of {group.texts:,}",
            )
            for group in each.groups
        ]
        table((by, "Count", "Per 1,000 sentences", "Texts"), rows)
        for group in each.groups:
            for example in group.examples:
                source = " ".join(printable(f"{group.group} {example.text_id}").split())
                print(f"  {source}: {_highlighted(example)}")
        print()


def _highlighted(example: pb.FragmentExample) -> str:
    """The sentence, with the fragment's own words in «» and each site's words in [SYMBOL ]."""
    sentence, parts, done = example.sentence, [], 0
    for span in example.spans:
        # The parts of a contraction such as "zum" share one span.
        if words := sentence[max(span.start, done) : span.end]:
            marked = f"[{span.site} {words}]" if span.site else f"«{words}»"
            parts += [sentence[done : span.start], marked]
            done = span.end
    return " ".join(printable("".join([*parts, sentence[done:]])).split())
