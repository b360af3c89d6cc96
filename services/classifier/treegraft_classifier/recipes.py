"""The settings of the one pipeline. Every system, from either paper or ours, is a Recipe."""

import re
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from treegraft_classifier.essays import Unit
from treegraft_classifier.features import OTHERS, STREAMS
from treegraft_shared.views import REPRESENTATIONS

METHODS = ("cfg", "double-dop", "bayesian")
STORED_GRAMMAR = "grammar"
LONGEST_NGRAM = 10

Positive = Annotated[float, Field(ge=1e-6, le=1e6)]
Count = Annotated[int, Field(ge=0, le=2**31 - 1)]


def is_fragments(feature: str) -> bool:
    return feature.partition(":")[0] in (*METHODS, STORED_GRAMMAR)


def _check_feature(feature: str) -> None:
    name, _, detail = feature.partition(":")
    if name in STREAMS:
        ends = re.fullmatch(r"([0-9]{1,2})(?:-([0-9]{1,2}))?", detail)
        if not ends or not 1 <= int(ends[1]) <= int(ends[2] or ends[1]) <= LONGEST_NGRAM:
            raise ValueError(f'"{feature}" needs lengths up to {LONGEST_NGRAM}, as in {name}:1-3')
    elif name in METHODS:
        if detail not in REPRESENTATIONS:
            raise ValueError(f'"{feature}" needs a representation: {", ".join(REPRESENTATIONS)}')
    elif feature not in OTHERS and not (name == STORED_GRAMMAR and detail):
        kinds = [
            *(f"{stream}:N-M" for stream in STREAMS),
            *OTHERS,
            *(f"{method}:REPRESENTATION" for method in METHODS),
            f"{STORED_GRAMMAR}:NAME",
        ]
        raise ValueError(f'"{feature}" is no feature. Choose from: {", ".join(kinds)}')


class _Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Member(_Settings):
    """One classifier of an ensemble. Its name lists its features, and perhaps how it reads them.

    `word:1-2+pos:2-3` joins two kinds. `word:1/500` keeps only the 500 commonest features.
    `word:1/sentence` learns from sentences, and gives a text the mean of their margins.
    """

    name: str = Field(max_length=1000)
    share: Positive = 1.0
    """The part of a stack that it gets unless held-out texts say otherwise."""

    @model_validator(mode="after")
    def _known(self) -> Self:
        for feature in self.features:
            _check_feature(feature)
        if not re.fullmatch("[^/]*(/sentence|/[1-9][0-9]{0,8})?", self.name):
            raise ValueError(f'"{self.name}" may end only in /sentence, or a number such as /500')
        return self

    @property
    def features(self) -> list[str]:
        return list(dict.fromkeys(self.name.partition("/")[0].split("+")))

    @property
    def unit(self) -> Unit:
        return "sentence" if self.name.endswith("/sentence") else "text"

    @property
    def commonest(self) -> int:
        ending = self.name.partition("/")[2]
        return int(ending) if ending.isdigit() else 0

    def without(self, feature: str) -> "Member | None":
        kept = "+".join(each for each in self.features if each != feature)
        name = "".join([kept, *self.name.partition("/")[1:]])
        return Member(name=name, share=self.share) if kept else None


class Learning(_Settings):
    """All that a member's training depends on. docs/nli-systems.md explains each setting."""

    unk: Literal["function-words", "signatures", "threshold", "none"] = "function-words"
    sweeps: Count = 100
    max_trees: Count = 0
    max_fragments: Count | Literal["bayesian"] = 0

    values: Literal["binary", "count", "tf-idf"] = "tf-idf"
    min_authors: Count = 1
    max_features: Count = 400_000
    nlf_above: Count = 0
    nlf_below: Count | Literal["all"] = 0

    balance: Literal["weights", "none", "cap", "sample"] = "weights"
    class_size: Count = 0

    learner: Literal["ridge", "maxent", "lasso", "svm", "generative"] = "ridge"
    penalty: float = Field(default=0.1, ge=1e-3, le=1e6)
    variance: Positive = 1.0
    c: tuple[Positive, ...] = Field(default=(0.001, 0.01, 0.1), min_length=1, max_length=20)
    inner_folds: int = Field(default=4, ge=2, le=20)

    @field_validator("c", mode="before")
    @classmethod
    def _listed(cls, value: object) -> object:
        return value.split(",") if isinstance(value, str) else value

    @property
    def selects_by_nlf(self) -> bool:
        return bool(self.nlf_above or self.nlf_below)


class Recipe(Learning):
    members: tuple[Member, ...] = Field(min_length=1, max_length=32)
    combine: Literal["stack", "average", "em"] = "stack"
    calibrate: bool = True

    min_words: Count = 20
    min_probability: float = Field(default=0.6, ge=0, le=1)
    familiarity: str = "word:1-2"

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.familiarity != "none":
            _check_feature(self.familiarity)
        if is_fragments(self.familiarity):
            raise ValueError("Familiarity is measured on n-grams, and not on fragments")
        if self.learner == "generative" and not all(
            len(member.features) == 1 and member.features[0].startswith("bayesian:")
            for member in self.members
        ):
            raise ValueError("Each member of a generative classifier has one feature, bayesian:…")
        return self

    @property
    def learning(self) -> Learning:
        return Learning(**self.model_dump(include=set(Learning.model_fields)))

    @property
    def features(self) -> list[str]:
        return list(dict.fromkeys(each for member in self.members for each in member.features))

    @property
    def needs_held_out(self) -> bool:
        """Whether anything is fitted to the members' margins on texts that they did not see."""
        return self.combine != "average" or self.calibrate

    def without(self, feature: str) -> "Recipe":
        """The recipe with one kind of feature taken from every member, for an ablation."""
        members = (member.without(feature) for member in self.members)
        return self.model_copy(update={"members": tuple(filter(None, members))})
