"""`treegraft nli`."""

import json
import re
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from treegraft import nli_output as output
from treegraft.terminal import Seed, Where, connect, say, show, table
from treegraft.v1 import classifier_pb2 as pb
from treegraft_shared.errors import InvalidArgument

if TYPE_CHECKING:
    from treegraft.api.classifier import HoldOut

app = typer.Typer(help="Native language identification: train, predict and evaluate.")


def _repeated(name: str, metavar: str, help: str) -> object:
    return typer.Option(name, metavar=metavar, help=f"{help} May be repeated.")


Names = list[str] | None
Name = Annotated[str, typer.Argument(metavar="NAME", help="The classifier.")]
Corpus = Annotated[list[str], _repeated("--corpus", "NAME", "The texts to learn from.")]
Extra = Annotated[Names, _repeated("--extra", "NAME", "A corpus to train on and never test on.")]
Preset = Annotated[str, typer.Option(metavar="NAME", help="One of `treegraft nli presets`.")]
Features = Annotated[
    Names, _repeated("--features", "KIND[+KIND]", "A member, in place of the preset's.")
]
Settings = Annotated[Names, _repeated("--set", "SETTING=VALUE", "Change a setting.")]
Folds = Annotated[
    int | None, typer.Option(min=1, max=20, help="Folds split by author. By default 5.")
]
LeaveOut = Annotated[
    str, typer.Option(metavar="COLUMN", help="Hold out each prompt, corpus or other value in turn.")
]
Test = Annotated[Names, _repeated("--test", "NAME", "A corpus to test on, in place of folds.")]
TestWhere = Annotated[Names, _repeated("--test-where", "COLUMN=VALUE", "Filters the test corpus.")]
PerL1 = Annotated[
    str,
    typer.Option(
        "--per-l1",
        metavar="TRAIN/TEST",
        help="Draw --folds random samples with so many texts of each L1, such as 70/25.",
    ),
]
Report = Annotated[Path | None, typer.Option(metavar="FILE", help="Write an HTML report.")]


def _settings(assignments: Names) -> dict[str, str]:
    settings = {}
    for assignment in assignments or ():
        name, sign, value = assignment.partition("=")
        if not sign:
            raise InvalidArgument(f'Write "{assignment}" as SETTING=VALUE, as in learner=maxent.')
        settings[name.strip()] = value.strip()
    return settings


def _hold_out(
    folds: int | None, leave_out: str, test: Names, test_where: Names, per_l1: str
) -> "HoldOut":
    sizes = re.fullmatch("([0-9]{1,7})/([0-9]{1,7})", per_l1 or "0/0")
    if not sizes:
        raise InvalidArgument(f'Write --per-l1 "{per_l1}" as TRAIN/TEST, as in 70/25.')
    return {
        "folds": folds or 0,
        "leave_out": leave_out,
        "test": test or (),
        "test_where": test_where or (),
        "per_l1": (int(sizes[1]), int(sizes[2])),
    }


def _print_classifier(classifier: pb.Classifier) -> None:
    print(f"{classifier.name}@{classifier.version}\n")
    output.print_evaluation(classifier.evaluation)


@app.command()
def train(
    name: Name,
    corpus: Corpus,
    where: Where = None,
    extra: Extra = None,
    preset: Preset = "default",
    features: Features = None,
    settings: Settings = None,
    seed: Seed = None,
) -> None:
    """Train a classifier, and score it on authors that it has not seen."""
    with connect() as tg:
        classifier = tg.train_classifier(
            name,
            corpus,
            where=where or (),
            extra=extra or (),
            preset=preset,
            features=features or (),
            settings=_settings(settings),
            seed=seed or 0,
        )
    show(classifier, lambda: _print_classifier(classifier))


@app.command()
def predict(
    name: Name,
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Any that `corpus add` reads.")
    ],
    evidence: Annotated[
        int, typer.Option(min=0, max=100, help="List this many of each text's strongest clues.")
    ] = 0,
    min_probability: Annotated[
        float | None, typer.Option(min=0, max=1, help="Give no answer below this probability.")
    ] = None,
    text_column: Annotated[str, typer.Option(metavar="COLUMN", help="Holds the texts.")] = "",
    id_column: Annotated[str, typer.Option(metavar="COLUMN", help="Names the texts.")] = "",
    where: Where = None,
) -> None:
    """Guess each writer's L1. A guess is no basis for a decision about a person."""
    with connect() as tg:
        name = f"{(found := tg.get_classifier(name)).name}@{found.version}"
        read = tg.read_texts(files, text_column=text_column, id_column=id_column, where=where or ())
        texts = [(each.id, each.text) for each in read.texts]
        response = tg.predict(name, texts, evidence=evidence, min_probability=min_probability)
    for row in read.summary.skipped:
        say(f"Skipped {row.place}: {row.reason}")
    show(response, lambda: output.print_predictions(response.predictions))


@app.command()
def evaluate(
    corpus: Corpus,
    where: Where = None,
    extra: Extra = None,
    preset: Preset = "default",
    features: Features = None,
    settings: Settings = None,
    folds: Folds = None,
    leave_out: LeaveOut = "",
    test: Test = None,
    test_where: TestWhere = None,
    per_l1: PerL1 = "",
    compare: Annotated[
        Names, _repeated("--compare", "PRESET", "Test it on the same folds.")
    ] = None,
    ablate: Annotated[
        bool, typer.Option("--ablate", help="Also test without each kind of feature.")
    ] = False,
    unseen: Annotated[
        bool,
        typer.Option("--unseen", help="Also count abstentions on each L1, trained without it."),
    ] = False,
    report: Report = None,
    predictions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the held-out predictions as CSV.")
    ] = None,
    seed: Seed = None,
) -> None:
    """Train and test a system on texts of different authors."""
    files = [(path, kind) for path, kind in ((report, "html"), (predictions, "csv")) if path]
    for path, _ in files:
        if not path.absolute().parent.is_dir():
            raise InvalidArgument(f"Cannot write {path}: there is no such folder.", "UNWRITABLE")
    with connect() as tg:
        evaluation = tg.evaluate(
            corpus,
            where=where or (),
            extra=extra or (),
            preset=preset,
            features=features or (),
            settings=_settings(settings),
            ablate=ablate,
            compare=compare or (),
            unseen=unseen,
            seed=seed or 0,
            **_hold_out(folds, leave_out, test, test_where, per_l1),
        )
        show(evaluation, lambda: output.print_evaluation(evaluation))
        for path, kind in files:
            tg.export_evaluation(evaluation, path, kind)


@app.command("list")
def list_() -> None:
    """List the classifiers."""
    with connect() as tg:
        found = tg.list_classifiers()
    rows = [
        (
            each.name,
            each.preset,
            " ".join(each.l1s),
            output.percent(each.evaluation.balanced_accuracy),
        )
        for each in found
    ]
    header = "Name", "Preset", "L1s", "Balanced accuracy"
    show(pb.ListClassifiersResponse(classifiers=found), lambda: table(header, rows))


@app.command("show")
def show_(name: Name, report: Report = None) -> None:
    """Print the scores that a classifier carries."""
    with connect() as tg:
        classifier = tg.get_classifier(name)
        if report:
            tg.export_evaluation(classifier.evaluation, report, "html")
    show(classifier, lambda: _print_classifier(classifier))


@app.command()
def delete(name: Name) -> None:
    """Delete a classifier, or one @VERSION of it."""
    with connect() as tg:
        response = tg.delete_artifact("classifiers", name)
    show(response, lambda: print(f"Deleted {name}."))


@app.command()
def presets() -> None:
    """List the named systems. With --json, all their settings."""
    with connect() as tg:
        found = tg.list_presets()
    rows = [(each.name, each.description) for each in found]
    show(pb.ListPresetsResponse(presets=found), lambda: table(("Preset", "System"), rows))


@app.command("import")
def import_(
    layout: Annotated[str, typer.Argument(metavar="toefl11|icle", help="Also the corpus's name.")],
    folder: Annotated[Path, typer.Argument(help="Your copy of the corpus, unpacked.")],
    name: Annotated[str, typer.Option(help="Another name for the corpus.")] = "",
) -> None:
    """Add TOEFL11 or ICLE as a corpus, from the layout in which it is distributed."""
    from treegraft.nli_corpora import LAYOUTS

    if layout.lower() not in LAYOUTS:
        raise InvalidArgument(f'There is no layout "{layout}". Choose from: {", ".join(LAYOUTS)}.')
    texts, notes = LAYOUTS[layout.lower()](folder)
    with tempfile.TemporaryDirectory() as scratch, connect() as tg:
        file = Path(scratch, f"{layout.lower()}.jsonl")
        file.write_text("".join(json.dumps(text) + "\n" for text in texts))
        response = tg.add_corpus(name or layout.lower(), [file])
    output.warn([*notes, *(f"Skipped {r.place}: {r.reason}" for r in response.summary.skipped)])
    show(response, lambda: table(("L1", "Texts"), sorted(response.corpus.l1s.items())))


@app.command()
def papers(
    corpus: Corpus,
    where: Where = None,
    extra: Extra = None,
    tables: Annotated[
        Names, _repeated("--table", "NAME", "thesis-2.1, thesis-2.6, naist-4, naist-5 or naist-6.")
    ] = None,
    settings: Settings = None,
    folds: Folds = None,
    leave_out: LeaveOut = "",
    test: Test = None,
    test_where: TestWhere = None,
    per_l1: PerL1 = "",
    seed: Seed = None,
) -> None:
    """Rerun the comparison tables of Swanson's thesis and of NAIST's paper."""
    with connect() as tg:
        response = tg.rerun_papers(
            corpus,
            where=where or (),
            extra=extra or (),
            tables=tables or (),
            settings=_settings(settings),
            seed=seed or 0,
            **_hold_out(folds, leave_out, test, test_where, per_l1),
        )
    show(response, lambda: output.print_papers(response))


@app.command("cross-language")
def cross_language(
    transfer: Annotated[str, typer.Argument(help="What `transfer discover --native` made.")],
    sentences: Annotated[
        list[int] | None, typer.Option(min=1, max=1000, help="In a test case. May be repeated.")
    ] = None,
    seed: Seed = None,
) -> None:
    """Learn from treebanks of the L1s alone, and guess the L1 of learners' English."""
    with connect() as tg:
        result = tg.evaluate_cross_language(transfer, sentences=sentences or (), seed=seed or 0)
    rows = [
        (each.sentences, output.percent(each.balanced_accuracy), f"{result.chance:.1%}")
        for each in result.points
    ]
    show(result, lambda: table(("Sentences", "Balanced accuracy", "Chance"), rows))
