"""An evaluation as an HTML report, and its held-out predictions as CSV."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from treegraft.v1.classifier_pb2 import Estimate, Evaluation
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.languages import l1_name
from treegraft_shared.spreadsheets import csv_pieces


def to_html(evaluation: Evaluation) -> bytes:
    templates = Environment(
        loader=PackageLoader("treegraft_classifier", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"percent": "{:.1%}".format, "interval": _interval, "language": l1_name}
    return templates.get_template("report.html").render(evaluation=evaluation).encode()


def _interval(estimate: Estimate, sign: str = "") -> str:
    return "{1:{0}.1f} to {2:{0}.1f}".format(sign, 100 * estimate.low, 100 * estimate.high)


def to_csv(evaluation: Evaluation) -> bytes:
    l1s = [each.l1 for each in evaluation.l1s]
    if not evaluation.predictions or any(
        not 0 < len(each.probabilities) == len(l1s) for each in evaluation.predictions
    ):
        raise InvalidArgument(
            "This evaluation holds no predictions. Get them with `nli evaluate --predictions`.",
            "NO_PREDICTIONS",
        )
    header = ["corpus", "id", "fold", "l1", "predicted", "abstained", *(f"p_{l1}" for l1 in l1s)]
    rows: list[list[str | float]] = [[*header]]
    for each in evaluation.predictions:
        probabilities = list(each.probabilities)
        predicted = l1s[probabilities.index(max(probabilities))]
        words = each.corpus, each.id, each.fold, each.l1, predicted, each.reason
        rows.append([*words, *(round(p, 6) for p in probabilities)])
    return b"".join(csv_pieces(rows))
