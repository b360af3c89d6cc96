"""The comparisons of Swanson's thesis (2014) and of Mizumoto et al. (NAIST, 2013), as recipes."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from treegraft.v1 import classifier_pb2 as pb
from treegraft_classifier.evaluation import StartFold, Trial
from treegraft_classifier.presets import NAIST_FEATURES, recipe_for
from treegraft_classifier.recipes import Recipe
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.jobs import Job

_ICLE_7X95_L1S = 7
_TOEFL11_L1S = 11


class Row(NamedTuple):
    name: str
    published: float | None
    """The paper's accuracy, in percent."""
    preset: str
    features: tuple[str, ...] = ()
    settings: Mapping[str, Any] = {}
    redundancy: bool = False


class Table(NamedTuple):
    title: str
    published_on: str
    rows: list[Row]


def _induction_methods(l1s: int) -> Table:
    small = l1s <= _ICLE_7X95_L1S
    cfg, trimmed, full, btsg = (72.6, 73.5, 76.8, 78.4) if small else (69.6, 70.3, 69.7, 75.7)
    rows = [
        Row("CFG", cfg, "cfg"),
        Row("2DOP", trimmed, "2dop", redundancy=True),
        Row("2DOP(F)", full, "2dop-full"),
        Row("BTSG", btsg, "btsg", redundancy=True),
        Row("BTSG, counts", None, "btsg", settings={"values": "count"}),
        Row("BTSG, L1 penalty", None, "btsg", settings={"learner": "lasso", "c": 1}),
        Row("BTSG, generative", None if small else 67.6, "generative"),
    ]
    return Table("Induction methods", f"ICLE, {'7x95' if small else '15x200'}", rows)


def _representations(l1s: int) -> Table:
    published = {"bp": 74.5, "bps": 69.3, "dp": 72.4, "dpa": 73.5, "km": 73.5}
    rows = [Row(name.upper(), p, "avg", (f"bayesian:{name}",)) for name, p in published.items()]
    rows += [Row("AVG", 77.3, "avg"), Row("AVG-EM", 77.0, "avg-em")]
    on = "TOEFL11's development set, but AVG-EM on its test set"
    return Table("Representations and their ensembles", on, rows)


def _naist(name: str, published: float | None, numbers: str, **settings: Any) -> Row:
    """A system with the features that have these numbers in the paper's table 5."""
    features = "+".join(NAIST_FEATURES[int(number) - 1] for number in numbers)
    return Row(name, published, "naist", (features,), {"nlf_above": 0, "nlf_below": 0} | settings)


def _balancing(l1s: int) -> Table:
    rows = [
        _naist("Words, as they are", None, "1"),
        _naist("Run 1: words, capping", 69.9, "1", balance="cap"),
        _naist("Run 2: words, sampling", 66.1, "1", balance="sample"),
        _naist("Run 3: more features, capping", 70.3, "1245", balance="cap"),
        _naist("Run 4: more features, sampling", 66.5, "1245", balance="sample"),
    ]
    return Table("Capping and sampling", "TOEFL11 with Lang-8 (open track 2)", rows)


def _features(l1s: int) -> Table:
    names = "Word", "POS", "POS-function", "Character", "Dependency", "TSG"
    published = {
        "1": 80.75, "2": 55.55, "3": 70.80, "4": 66.78, "5": 72.36, "6": 64.55,
        "12": 78.25, "13": 79.13, "14": 79.53, "15": 80.20, "16": 79.99,
        "123": 78.49, "1234": 80.00, "12345": 80.97, "123456": 80.88,
    }  # fmt: skip
    rows = [
        _naist(" + ".join(each) if len(each) > 1 else f"{each} {names[int(each) - 1]}", p, each)
        for each, p in published.items()
    ]
    return Table("Kinds of feature", "TOEFL11, ten folds", rows)


def _selection(l1s: int) -> Table:
    # For each band, as how many values it drops from the bottom and from the top.
    published = {
        (0, 1): 81.76, (0, 2): 81.57, (0, 3): 81.23, (0, 4): 80.98,
        (1, 0): 80.62, (2, 0): 80.62, (3, 0): 80.57, (4, 0): 80.53,
        (1, 1): 82.09, (2, 1): 82.06, (3, 1): 82.01, (4, 1): 81.95,
    }  # fmt: skip
    rows = [_naist("No selection", 80.88, "123456")]
    for (bottom, top), figure in published.items():
        below = l1s + 1 - top if top else 0
        if l1s >= 3 and bottom + top < l1s:
            name = f"{bottom} < " * bool(bottom) + "NLF" + f" < {below}" * bool(top)
            rows.append(_naist(name, figure, "123456", nlf_above=bottom, nlf_below=below))
    on = f"TOEFL11, ten folds, with as many NLF values dropped from its {_TOEFL11_L1S}"
    return Table("Selection by native language frequency", on, rows)


TABLES: dict[str, Callable[[int], Table]] = {
    "thesis-2.1": _induction_methods,
    "thesis-2.6": _representations,
    "naist-4": _balancing,
    "naist-5": _features,
    "naist-6": _selection,
}


def check_request(request: pb.RerunPapersRequest) -> None:
    for name in request.tables:
        if name not in TABLES:
            choices = ", ".join(TABLES)
            raise InvalidArgument(
                f'There is no table "{name}". Choose from: {choices}.', "BAD_TABLE"
            )
    for table in chosen_tables(request, _TOEFL11_L1S).values():
        list(recipes_of(table, request.settings))


def chosen_tables(request: pb.RerunPapersRequest, l1s: int) -> dict[str, Table]:
    return {name: make(l1s) for name, make in TABLES.items() if name in (request.tables or TABLES)}


def recipes_of(table: Table, settings: Mapping[str, str]) -> Iterator[Recipe]:
    """A row's own settings outweigh the request's. Only guesses count, so none is calibrated."""
    for row in table.rows:
        changes = {"calibrate": False, "familiarity": "none", **settings, **row.settings}
        changes = {name: str(value) for name, value in changes.items()}
        system = pb.ClassifierSystem(preset=row.preset, features=row.features, settings=changes)
        yield recipe_for(system)


def rerun(job: Job, request: pb.RerunPapersRequest, start: StartFold) -> pb.RerunPapersResponse:
    trial = Trial(job, request, start)
    tables = chosen_tables(request, len(trial.dataset.l1s))
    rows = [row for table in tables.values() for row in table.rows]
    recipes = [each for table in tables.values() for each in recipes_of(table, request.settings)]
    outcomes = iter(trial.test(recipes, [i for i, row in enumerate(rows) if row.redundancy]))
    response = pb.RerunPapersResponse(method=trial.plan.method, warnings=trial.warnings)
    if "naist-6" in tables and len(trial.dataset.l1s) < 3:
        response.warnings.append("Selection by NLF needs three or more L1s, and was not run.")
    for name, table in tables.items():
        found = [next(outcomes) for _ in table.rows]
        guesses = [each.guesses for each in found]
        scores = trial.truth.scores([row.name for row in table.rows], guesses, guesses[0])
        for score, outcome in zip(scores, found, strict=True):
            if len(outcome.redundancy):
                score.redundancy = outcome.redundancy.mean()
        response.tables.add(
            name=name,
            title=table.title,
            rows=scores,
            published_on=table.published_on,
            published={row.name: row.published / 100 for row in table.rows if row.published},
        )
    return response
