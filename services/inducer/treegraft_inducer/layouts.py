"""Layouts: which grammars each data type may draw from (thesis §3.2 and §3.3.3)."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, NamedTuple

import numpy as np
import yaml
from numpy.typing import NDArray
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from treegraft_shared.conditions import read_conditions
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.trees import Int32Array

MAX_DATA_TYPES, MAX_GRAMMARS = 256, 128
MAX_YAML_CHARACTERS = 200_000
UNKNOWN = "unknown"
"""What a preset calls an empty L1 or dataset."""


class Layout(NamedTuple):
    data_types: tuple[str, ...]
    grammars: tuple[str, ...]
    priors: NDArray[np.float64]
    """[data type, grammar] The Dirichlet prior ν. A zero forbids the grammar."""

    @classmethod
    def of(cls, priors: Mapping[str, Mapping[str, float]]) -> Layout:
        """A layout from each data type's prior for each grammar that it may use.

        >>> Layout.of({"es": {"shared": 1, "es": 2}, "en": {"shared": 1}}).priors.tolist()
        [[1.0, 2.0], [1.0, 0.0]]
        """
        grammars = tuple(dict.fromkeys(name for row in priors.values() for name in row))
        if len(priors) > MAX_DATA_TYPES or len(grammars) > MAX_GRAMMARS:
            raise InvalidArgument(
                f"The layout has {len(priors):,} data types and {len(grammars):,} grammars. The "
                f"limits are {MAX_DATA_TYPES} and {MAX_GRAMMARS}: group the texts more coarsely.",
                "BAD_LAYOUT",
            )
        rows = [[row.get(name, 0) for name in grammars] for row in priors.values()]
        return cls(tuple(priors), grammars, np.array(rows, np.float64))


def preset(model: str, l1s: Sequence[str], datasets: Sequence[str]) -> tuple[Layout, Int32Array]:
    """The layout "m1" to "m4" for items with these L1s and datasets, and each item's data type.

    M2's data types are the L1s, in order. A grammar that all items would share is made only once.
    """
    if model == "m1":
        return Layout.of({"all": {"all": 1}}), np.zeros(len(l1s), np.int32)
    if model == "m2" or len(set(datasets)) == 1:
        datasets = [UNKNOWN] * len(l1s)
    keys = [(l1 or UNKNOWN, dataset or UNKNOWN) for l1, dataset in zip(l1s, datasets, strict=True)]
    kinds = {key: number for number, key in enumerate(sorted(set(keys)))}
    several_l1s, several_datasets = (len(set(values)) > 1 for values in zip(*kinds, strict=True))

    def grammars(l1: str, dataset: str) -> list[str]:
        if model == "m2":
            return [f"l1={l1}"]
        return ["shared", *[f"l1={l1}"] * several_l1s, *[f"dataset={dataset}"] * several_datasets]

    rows = {" / ".join(key) if several_datasets else key[0]: grammars(*key) for key in kinds}
    if model == "m4":
        count = len({name for names in rows.values() for name in names})
        rows = {kind: [f"latent {number + 1}" for number in range(count)] for kind in rows}
    layout = Layout.of({kind: dict.fromkeys(names, 1) for kind, names in rows.items()})
    return layout, np.array([kinds[key] for key in keys], np.int32)


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _with_priors(value: object) -> object:
    names = _listed(value)
    return dict.fromkeys(map(str, names), 1) if isinstance(names, list) else value


class _DataType(BaseModel):
    model_config = ConfigDict(extra="forbid")

    where: Annotated[list[str], BeforeValidator(_listed)] = []
    grammars: Annotated[
        dict[str, Annotated[float, Field(ge=1e-9, le=1e9)]],
        Field(min_length=1),
        BeforeValidator(_with_priors),
    ]


class _Loader(yaml.BaseLoader):
    """Reads every value as text, so that Norwegian stays "no". It refuses repeated keys, which
    would drop a data type unseen, and aliases, which can expand without bound."""

    def construct_object(self, node: yaml.Node, deep: bool = False) -> object:
        if node in self.constructed_objects:
            raise yaml.MarkedYAMLError(None, None, "aliases are not allowed", node.start_mark)
        if isinstance(node, yaml.MappingNode):
            keys = [key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode)]
            if len(set(keys)) < len(keys):
                raise yaml.MarkedYAMLError(None, None, "a name is repeated", node.start_mark)
        return super().construct_object(node, deep)


def from_yaml(
    text: str, column: Callable[[str], Sequence[str]], items: int
) -> tuple[Layout, Int32Array]:
    """A user's layout, and the data type of each item: the first whose filters it matches.

    ``column`` gives each item's value in a column.
    """
    kinds = _read(text)
    layout = Layout.of({name: kind.grammars for name, kind in kinds.items()})
    types = np.full(items, -1, np.int32)
    for number, (name, kind) in enumerate(kinds.items()):
        matches = types < 0
        for condition in read_conditions(kind.where):
            values = column(condition.column)
            verdicts = {value: condition.holds(value) for value in set(values)}
            matches &= [verdicts[value] for value in values]
        if not matches.any():
            raise _refusal(f'no text is left for the data type "{name}". Check its filters')
        types[matches] = number
    if left := np.count_nonzero(types < 0):
        raise _refusal(
            f"{left:,} texts match no data type. End with one that has no filter, or leave them "
            "out with --where"
        )
    return layout, types


def _read(text: str) -> dict[str, _DataType]:
    if len(text) > MAX_YAML_CHARACTERS:
        raise _refusal(f"it is longer than {MAX_YAML_CHARACTERS:,} characters")
    try:
        kinds = TypeAdapter(dict[str, _DataType]).validate_python(yaml.load(text, _Loader) or {})
    except RecursionError:
        raise _refusal("it is nested too deeply") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise _refusal(f"line {line}: {error.problem}") from None
    except yaml.YAMLError:
        raise _refusal("it holds a character that YAML does not allow") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise _refusal(
            f"{'.'.join(map(str, first['loc'])) or 'its top'}: {first['msg']}. Write each data "
            "type as NAME: {where: [l1=es], grammars: [shared, spanish]}"
        ) from None
    if not kinds:
        raise _refusal("it has no data type")
    return kinds


def _refusal(problem: str) -> InvalidArgument:
    return InvalidArgument(f"The layout cannot be used: {problem}.", "BAD_LAYOUT")
