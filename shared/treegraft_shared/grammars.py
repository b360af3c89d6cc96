"""A tree substitution grammar, and its form in the store."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from safetensors.numpy import load

from treegraft.v1.parser_pb2 import ViewSpec
from treegraft_shared.artifacts import Artifact, pack_arrays
from treegraft_shared.catalogue import Catalogue, Draft
from treegraft_shared.fragments import Fragments
from treegraft_shared.matching import Matcher
from treegraft_shared.scoring import Scorer, Weights, number_symbols
from treegraft_shared.trees import Int32Array, Int64Array

KIND = "grammars"
_GRAMMAR_FILE, _VIEW_FILE = "grammar.safetensors", "view.binpb"


@dataclass(frozen=True, eq=False)
class Grammar:
    """Distinct fragments, most frequent first, with their probabilities for each data type."""

    fragments: Fragments
    uses: Int32Array
    """[fragment, grammar] Draws in the sampler's last derivations; for other methods, matches."""
    weights: Weights
    grammars: tuple[str, ...] = ("all",)
    data_types: tuple[str, ...] = ("all",)

    @cached_property
    def counts(self) -> Int64Array:
        return self.uses.sum(1, dtype=np.int64)

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.fragments)

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.matcher, self.weights)

    @classmethod
    def from_counts(
        cls, fragments: Fragments, counts: Int64Array, production_counts: Int64Array
    ) -> Grammar:
        """The relative frequencies of these fragments and of all productions, taken together.

        The productions are P0's, so a fragment that is a lone production has no weight of its own.
        """
        numbers, symbols = number_symbols(fragments.productions)
        tops = numbers[fragments.roots]
        own = np.where(fragments.sizes > 1, counts, 0)
        base = np.bincount(numbers[fragments.productions.roots], production_counts, symbols)
        totals = base + np.bincount(tops, own, symbols)
        cached = (own / totals[tops]).astype(np.float32)
        weights = Weights(
            cached[:, None], (base / totals)[:, None], np.ones(symbols), production_counts
        )
        return cls(fragments, counts.astype(np.int32)[:, None], weights)

    def take(self, chosen: ArrayLike) -> Grammar:
        """The fragments with these indices. The probability of the others goes to P0."""
        index = np.asarray(chosen, np.int64)
        dropped = np.ones(len(self.fragments), bool)
        dropped[index] = False
        numbers, _ = number_symbols(self.fragments.productions)
        novelty = self.weights.novelty.copy()
        np.add.at(novelty, numbers[self.fragments.roots[dropped]], self.weights.cached[dropped])
        weights = self.weights._replace(cached=self.weights.cached[index], novelty=novelty)
        return replace(
            self, fragments=self.fragments.take(index), uses=self.uses[index], weights=weights
        )

    def to_bytes(self) -> bytes:
        # The symbols of a view include the words of texts that the grammar was not induced from.
        used, _ = self.fragments.productions.subset(np.arange(len(self.fragments.productions)))
        names = json.dumps([self.grammars, self.data_types]).encode()
        return pack_arrays(
            replace(self.fragments, productions=used).to_arrays()
            | self.weights._asdict()
            | {"uses": self.uses, "names": np.frombuffer(names, np.uint8)}
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> Grammar:
        arrays = load(data)
        grammars, data_types = map(tuple, json.loads(arrays["names"].tobytes()))
        weights = Weights(**{name: arrays[name] for name in Weights._fields})
        return cls(Fragments.from_arrays(arrays), arrays["uses"], weights, grammars, data_types)


class StoredGrammar(NamedTuple):
    artifact: Artifact
    grammar: Grammar
    view: ViewSpec
    """Pass it to `fetch_view` or `parse_texts` for trees that the fragments fit."""
    parser: str
    """What parsed its corpora, or the empty string if all their trees were imported."""


def open_grammar(catalogue: Catalogue, name: str) -> StoredGrammar:
    """The grammar called NAME or NAME@VERSION."""
    return load_grammar(catalogue.open(KIND, name))


def load_grammar(artifact: Artifact) -> StoredGrammar:
    grammar = Grammar.from_bytes(artifact.read(_GRAMMAR_FILE))
    view = ViewSpec.FromString(artifact.read(_VIEW_FILE))
    return StoredGrammar(artifact, grammar, view, artifact.facts["parser"])


def write_grammar(draft: Draft, grammar: Grammar, view: ViewSpec) -> None:
    draft.write(_GRAMMAR_FILE, grammar.to_bytes())
    draft.write(_VIEW_FILE, view.SerializeToString(deterministic=True))
