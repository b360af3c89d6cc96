"""A classifier's form in the store: a JSON description, and arrays that it names."""

from typing import Any, NamedTuple

import numpy as np
from google.protobuf.json_format import MessageToDict, ParseDict

from treegraft_classifier.abstaining import Familiarity
from treegraft_classifier.combining import Combiner
from treegraft_classifier.finders import Finder, FragmentFinder, WordFinder
from treegraft_classifier.model import Model
from treegraft_classifier.recipes import Recipe
from treegraft_classifier.scorers import GenerativeScorer, LinearScorer, Scorer, Space
from treegraft_classifier.weighting import Weighting
from treegraft_shared.artifacts import Artifact
from treegraft_shared.catalogue import Draft
from treegraft_shared.fragments import Fragments
from treegraft_shared.grammars import Grammar
from treegraft_shared.views import ViewSpec

_DESCRIPTION = "model.json"
_FAMILIAR = "familiar.safetensors"

Json = dict[str, Any]


class StoredModel(NamedTuple):
    name: str
    """NAME@VERSION."""
    model: Model
    l1s: list[str]
    parser: str


def write_model(draft: Draft, model: Model) -> None:
    combiner, familiarity = model.combiner, model.familiarity
    if familiarity:
        draft.write_arrays(_FAMILIAR, {"keys": familiarity.keys})
    description = {
        "scorers": [_write_scorer(draft, f"m{i}", each) for i, each in enumerate(model.scorers)],
        "stacked": combiner.stacked,
        "weights": combiner.weights.tolist(),
        "biases": combiner.biases.tolist(),
        "mixing": combiner.mixing.tolist(),
        "least_familiar": familiarity and familiarity.least,
    }
    draft.write_json(_DESCRIPTION, description)


def read_model(artifact: Artifact) -> StoredModel:
    recipe, saved = Recipe(**artifact.settings), artifact.json(_DESCRIPTION)
    scorers = [_read_scorer(artifact, each) for each in saved["scorers"]]
    parts = (np.array(saved[name]) for name in ("weights", "mixing", "biases"))
    combiner = Combiner(saved["stacked"], *parts)
    familiarity = None
    if _FAMILIAR in artifact.files:
        keys = artifact.arrays(_FAMILIAR)["keys"]
        familiarity = Familiarity(WordFinder(recipe.familiarity), keys, saved["least_familiar"])
    model = Model(recipe, scorers, combiner, familiarity)
    return StoredModel(artifact.pinned, model, artifact.facts["l1s"], artifact.facts["parser"])


def _write_scorer(draft: Draft, name: str, scorer: Scorer) -> Json:
    if isinstance(scorer, GenerativeScorer):
        file = f"{name}.safetensors"
        draft.write(file, scorer.grammar.to_bytes())
        return {
            "grammar": file,
            "view": MessageToDict(scorer.view),
            "data_types": scorer.data_types.tolist(),
        }
    spaces = []
    for number, (space, weights) in enumerate(scorer.weights.items()):
        finder, weighting, file = space.finder, space.weighting, f"{name}-{number}.safetensors"
        arrays = {"keys": space.keys, "scales": weighting.scales, "weights": weights}
        entry: Json = {"file": file, "feature": finder.feature, "unit": space.unit}
        entry |= {"values": weighting.values, "unknown_scale": weighting.unknown_scale}
        if isinstance(finder, FragmentFinder):
            arrays |= finder.fragments.to_arrays()
            entry["view"] = MessageToDict(finder.view)
        draft.write_arrays(file, arrays)
        spaces.append(entry)
    return {"spaces": spaces, "intercept": scorer.intercept.tolist()}


def _read_scorer(artifact: Artifact, saved: Json) -> Scorer:
    if "grammar" in saved:
        grammar = Grammar.from_bytes(artifact.read(saved["grammar"]))
        view = ParseDict(saved["view"], ViewSpec())
        return GenerativeScorer(view, grammar, np.array(saved["data_types"]))
    weights = {}
    for entry in saved["spaces"]:
        arrays = artifact.arrays(entry["file"])
        finder: Finder = WordFinder(entry["feature"])
        if "view" in entry:
            view = ParseDict(entry["view"], ViewSpec())
            finder = FragmentFinder(entry["feature"], view, Fragments.from_arrays(arrays))
        weighting = Weighting(entry["values"], arrays["scales"], entry["unknown_scale"])
        weights[Space(finder, entry["unit"], arrays["keys"], weighting)] = arrays["weights"]
    return LinearScorer(weights, np.array(saved["intercept"]))
