"""The named systems, and a request's changes to one."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import ValidationError

from treegraft.v1.classifier_pb2 import ClassifierSystem
from treegraft_classifier.recipes import Recipe
from treegraft_shared.errors import InvalidArgument

NAIST_FEATURES = (
    "word:1-2",
    "pos:2-3",
    "pos-function:2-3",
    "letter:2-3",
    "dependency",
    "bayesian:bp",
)


class Preset(NamedTuple):
    description: str
    recipe: Recipe


def _preset(description: str, members: Mapping[str, float] | list[str], **settings: Any) -> Preset:
    shares = members if isinstance(members, Mapping) else dict.fromkeys(members, 1)
    listed = [{"name": name, "share": share} for name, share in shares.items()]
    return Preset(description, Recipe.model_validate({"members": listed} | settings))


_PAPERS = {"values": "binary", "balance": "none", "combine": "average", "max_features": 0}
_THESIS = _PAPERS | {"learner": "maxent", "familiarity": "pos-function:1-3"}
_FIVE_VIEWS = [f"bayesian:{name}" for name in ("bp", "bps", "dp", "dpa", "km")]

PRESETS = {
    "default": _preset(
        "A stack over words, characters, syntax, spelling and sentences.",
        {
            "word:1-2": 2,
            "word:1-2/3000": 1,
            "word-pos": 1,
            "char:1-5": 2,
            "char:1-5/10000": 1,
            "char:6-8": 1,
            "rarity:1-3": 1,
            "layout:1-4": 1,
            "spelling": 0.5,
            "dependency": 0.5,
            "function-dependency+cfg:dp": 0.5,
            "word:1-2+pos-function:2-3/sentence": 2,
        },
    ),
    "syntax-only": _preset(
        "A stack that sees function words, punctuation, tags and trees, but no content word.",
        {
            "pos-function:1-4": 2,
            "pos-function:1-3/2000": 1,
            "function-dependency": 1,
            "double-dop:dp": 2,
            "pos-function:1-3/sentence": 2,
        },
        familiarity="pos-function:1-3",
    ),
    "cfg": _preset("Thesis: CFG rules into maximum entropy.", ["cfg:bp"], **_THESIS),
    "2dop": _preset(
        "Thesis: as many of Double-DOP's commonest fragments as btsg has.",
        ["double-dop:bp"],
        max_fragments="bayesian",
        **_THESIS,
    ),
    "2dop-full": _preset("Thesis: all of Double-DOP's fragments.", ["double-dop:bp"], **_THESIS),
    "btsg": _preset("Thesis: the fragments of a Bayesian TSG.", ["bayesian:bp"], **_THESIS),
    "generative": _preset(
        "Thesis: the L1 whose Bayesian TSG makes the text likeliest.",
        ["bayesian:bp"],
        **_THESIS | {"learner": "generative"},
    ),
    "avg": _preset(
        "Thesis: the mean of btsg on five representations.", _FIVE_VIEWS, variance=0.1, **_THESIS
    ),
    "avg-em": _preset(
        "Thesis: avg, with weights fitted by EM.",
        _FIVE_VIEWS,
        variance=0.1,
        **_THESIS | {"combine": "em"},
    ),
    "naist": _preset(
        "NAIST: n-grams, dependencies and fragments, selected by NLF, into a linear SVM.",
        ["+".join(NAIST_FEATURES)],
        learner="svm",
        unk="signatures",
        nlf_above=1,
        nlf_below="all",
        **_PAPERS,
    ),
}


def recipe_for(system: ClassifierSystem) -> Recipe:
    preset = PRESETS.get(system.preset.lower() or "default")
    if preset is None:
        raise InvalidArgument(
            f'There is no preset "{system.preset[:80]}". Choose from: {", ".join(PRESETS)}.',
            "UNKNOWN_PRESET",
        )
    known = [name for name in Recipe.model_fields if name != "members"]
    changes: dict[str, Any] = {n.replace("-", "_"): value for n, value in system.settings.items()}
    for name in changes.keys() - known:
        raise InvalidArgument(
            f'There is no setting "{name[:80]}". Choose from: {", ".join(known)}.', "BAD_SETTING"
        )
    if system.features:
        changes["members"] = [{"name": name} for name in dict.fromkeys(system.features)]
    try:
        return Recipe.model_validate(preset.recipe.model_dump() | changes)
    except ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"].removeprefix("Value error, ")
        if (name := str(next(iter(first["loc"]), ""))) in known:
            problem = f'The setting {name} is "{changes[name][:80]}". {problem}'
        raise InvalidArgument(f"{problem}.", "BAD_SETTING") from None


def system_name(system: ClassifierSystem) -> str:
    changes = [*system.features, *(f"{n}={v}" for n, v in sorted(system.settings.items()))]
    return (system.preset or "default") + (f" with {', '.join(changes)}" if changes else "")
