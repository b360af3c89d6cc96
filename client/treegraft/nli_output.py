"""The classifier's answers and scores, printed for people."""

from collections.abc import Sequence

from treegraft.terminal import printable, say, table
from treegraft.v1 import classifier_pb2 as pb


def percent(estimate: pb.Estimate, sign: str = "") -> str:
    """A figure with its interval, in percent or, with the sign "+", in points."""
    value, low, high = (
        f"{100 * x:{sign}.1f}" for x in (estimate.value, estimate.low, estimate.high)
    )
    return f"{value}{'' if sign else '%'} ({low} to {high})"


def print_predictions(predictions: Sequence[pb.Prediction]) -> None:
    rows = [
        (
            each.id,
            each.l1 or "-",
            ", ".join(f"{score.l1} {score.probability:.2f}" for score in each.scores[:3]),
            each.error or each.explanation,
        )
        for each in predictions
    ]
    table(("Text", "L1", "Probabilities", "No answer, because" * any(r[3] for r in rows)), rows)
    for each in predictions:
        if each.evidence:
            best, second, *_ = (score.l1 for score in each.scores)
            print(printable(f"\n{each.id}: for {best} rather than {second}"))
            clues = [
                (f"{c.weight:+.2f}", f"{c.start}-{c.end}", c.text, f"{c.feature} {c.fragment}")
                for c in each.evidence
            ]
            table(("Weight", "Span", "Text", "Feature"), clues)


def print_evaluation(evaluation: pb.Evaluation) -> None:
    method = f"{evaluation.texts:,} texts by {evaluation.authors:,} authors; {evaluation.method}"
    abstains = f"on {sum(evaluation.abstentions.values()):.1%}"
    if evaluation.HasField("answered_accuracy"):
        abstains += f", and is right on {evaluation.answered_accuracy:.1%} of the rest"
    balanced = f"{percent(evaluation.balanced_accuracy)}; chance is {evaluation.chance:.1%}"
    table(
        ("System", evaluation.system),
        [
            ("Tested on", method),
            ("Balanced accuracy", balanced),
            ("Accuracy", percent(evaluation.accuracy)),
            ("Calibration error", f"{evaluation.calibration_error:.3f}"),
            ("Abstains", abstains),
        ],
    )
    print()
    header = ["L1", "Texts", "Precision", "Recall", "F1", *(f"as {e.l1}" for e in evaluation.l1s)]
    rows = [
        (
            e.l1,
            e.texts,
            *(f"{x:.3f}" if e.texts else "-" for x in (e.precision, e.recall, e.f1)),
            *e.confusion,
        )
        for e in evaluation.l1s
    ]
    table(header, rows)
    if len(evaluation.folds) > 1 and "left out" in evaluation.method:
        print()
        folds = [
            (each.name, each.texts, percent(each.balanced_accuracy)) for each in evaluation.folds
        ]
        table(("Left out", "Texts", "Balanced accuracy"), folds)
    if others := [*evaluation.comparisons, *evaluation.ablations]:
        print()
        scores = [
            (e.name, percent(e.balanced_accuracy), percent(e.difference, "+")) for e in others
        ]
        table(("System", "Balanced accuracy", "Difference"), scores)
    if unseen := sorted(evaluation.unseen_abstentions.items()):
        print()
        table(("Trained without", "Abstains on it"), [(l1, percent(each)) for l1, each in unseen])
    warn(evaluation.warnings)


def print_papers(response: pb.RerunPapersResponse) -> None:
    print(printable(f"Tested with {response.method}."))
    for each in response.tables:
        print(f"\n{each.name}: {each.title}. The paper's accuracy is on {each.published_on}.")
        measured = any(row.HasField("redundancy") for row in each.rows)
        header = (
            "System",
            "Accuracy",
            "Balanced",
            "Against the first",
            "Paper",
            "Mean PMI" * measured,
        )
        rows = [
            (
                row.name,
                percent(row.accuracy),
                f"{row.balanced_accuracy.value:.1%}",
                percent(row.difference, "+") if number else "",
                f"{each.published[row.name]:.1%}" if row.name in each.published else "",
                f"{row.redundancy:+.3f}" if row.HasField("redundancy") else "",
            )
            for number, row in enumerate(each.rows)
        ]
        table(header, rows)
        if each.name == "thesis-2.6":
            print("\nTexts that the row's system gets right and the column's gets wrong:")
            shares = [(row.name, *(f"{x:.1%}" for x in row.complements)) for row in each.rows]
            table(("", *(row.name for row in each.rows)), shares)
    warn(response.warnings)


def warn(warnings: Sequence[str]) -> None:
    for warning in warnings:
        say(warning)
