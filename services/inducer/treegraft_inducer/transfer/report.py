"""The report on a run, in HTML, LaTeX or CSV."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2

from treegraft.v1 import transfer_pb2 as pb
from treegraft_inducer.transfer.findings import tree_of
from treegraft_shared.spreadsheets import csv_pieces

FORMATS = {"html": "html", "latex": "tex", "csv": "csv"}
"""Each format's file ending."""

_RANKINGS = {
    "chi2": "χ²",
    "ig": "information gain",
    "su": "symmetric uncertainty",
    "loss": "expected loss",
}
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "χ": r"$\chi$",
}


def write_report(summary: pb.Transfer, patterns: Sequence[pb.TransferPattern], form: str) -> bytes:
    if form == "csv":
        return b"".join(csv_pieces(_rows(summary, patterns)))
    template = _environment(form).get_template(f"report.{FORMATS[form]}")
    ranking = _RANKINGS[summary.ranking]
    return template.render(run=summary, patterns=patterns, ranking=ranking).encode()


def pieces(example: pb.TransferExample) -> Iterator[tuple[str, bool]]:
    """An example's text in order, each piece with whether it is highlighted."""
    at = 0
    for span in example.spans:
        start = max(at, span.start)
        yield example.text[at:start], False
        yield example.text[start : span.end], True
        at = max(start, span.end)
    yield example.text[at:], False


def latex_text(value: object) -> str:
    text = re.sub(r"[\s\x00-\x1f\x7f]+", " ", str(value))
    return "".join(_LATEX.get(character, character) for character in text)


def _forest(tree: Any) -> str:
    if isinstance(tree, str):
        return rf"[{{\itshape {latex_text(tree)}}}]"
    label, children = tree
    return f"[{{{latex_text(label)}}}{''.join(map(_forest, children))}]"


class _Latex(str):
    """What is LaTeX already."""


@cache
def _environment(form: str) -> jinja2.Environment:
    settings: dict[str, Any] = {"autoescape": True}
    if form == "latex":
        settings = {
            "block_start_string": "<%",
            "block_end_string": "%>",
            "variable_start_string": "<<",
            "variable_end_string": ">>",
            "comment_start_string": "<#",
            "comment_end_string": "#>",
            "finalize": lambda value: value if isinstance(value, _Latex) else latex_text(value),
        }
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        **settings,
    )
    environment.filters |= {
        "pieces": pieces,
        "number": "{:,}".format,
        "forest": lambda fragment: _Latex(_forest(tree_of(fragment))),
        "by_label": lambda examples: groupby(examples, lambda example: example.label),
    }
    return environment


def _rows(summary: pb.Transfer, patterns: Sequence[pb.TransferPattern]) -> Iterator[list[object]]:
    """A row for each pattern. The run's notes go in the last column of the first."""
    fields = """rank id l1 direction confirmed description fragment own_rate others_rate ratio
        ratio_low ratio_high p_value q_value score expected_loss mirrored""".split()
    labels = list(dict.fromkeys(rate.label for pattern in patterns for rate in pattern.rates))
    parts = ("per 1,000", "low", "high", "example")
    by_group = [f"{label}: {part}" for label in labels for part in parts]
    header = [*fields, "status", "name", "note", *by_group, "notes on the run"]
    yield list(header)
    notes = " ".join(summary.notes)
    for pattern in patterns:
        row: list[object] = [_cell(pattern, field) for field in fields]
        if not (pattern.own_rate and pattern.others_rate):
            row[fields.index("ratio")] = ""
        row += [pattern.review.status, pattern.review.title, pattern.review.note]
        rates = {rate.label: rate for rate in pattern.rates}
        examples = {example.label: example for example in reversed(pattern.examples)}
        for label in labels:
            rate, example = rates.get(label), examples.get(label)
            row += [_cell(rate, name) if rate else "" for name in ("per_thousand", "low", "high")]
            shown = pieces(example) if example else ()
            row.append("".join(f"[{text}]" if marked else text for text, marked in shown))
        yield [*row, notes]
        notes = ""
    if not patterns:
        yield [*[""] * (len(header) - 1), notes]


def _cell(message: Any, field: str) -> object:
    if message.DESCRIPTOR.fields_by_name[field].has_presence and not message.HasField(field):
        return ""
    value = getattr(message, field)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return float(f"{value:.4g}") if isinstance(value, float) else value
