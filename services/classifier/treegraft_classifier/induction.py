"""Trees from the parser, and grammars from the inducer, for the texts of one training run."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from treegraft.v1 import inducer_pb2 as pb
from treegraft.v1.inducer_pb2_grpc import InducerServiceStub
from treegraft_classifier.dataset import Dataset
from treegraft_classifier.finders import FragmentFinder
from treegraft_classifier.recipes import METHODS, STORED_GRAMMAR, Learning, Recipe
from treegraft_classifier.scorers import GenerativeScorer
from treegraft_shared import grammars
from treegraft_shared.artifacts import Artifact
from treegraft_shared.errors import FailedPrecondition, NotFound
from treegraft_shared.fragments import Fragments
from treegraft_shared.jobs import Job
from treegraft_shared.kernels import IntArray
from treegraft_shared.productions import Productions
from treegraft_shared.views import View, ViewSpec, cache_key, fetch_views

_UNKINGS_BY_COUNT = ("signatures", "threshold")


class Induction:
    """Rows are places in the dataset. Nothing is learned from a row that is not given."""

    def __init__(self, job: Job, dataset: Dataset, seed: int) -> None:
        self._job, self._dataset, self._seed = job, dataset, seed
        self._views: dict[str, View] = {}
        self._grammars: dict[bytes, grammars.Grammar] = {}
        self.inputs: list[Artifact] = []
        """The stored grammars that were used."""
        self.essays = dataset.essays.with_views(self.view)

    def view(self, spec: ViewSpec) -> View:
        """The trees of all the dataset's texts."""
        if (key := cache_key(spec)) not in self._views:
            dataset, parts = self._dataset, []
            whole = fetch_views(self._job, [source.corpus for source in dataset.sources], spec)
            for number, view in enumerate(whole):
                texts = np.flatnonzero(dataset.source_of == number)
                view = view.of_rows(dataset.rows[texts])
                rows = texts[dataset.rows[texts].searchsorted(view.rows)]
                parts.append(replace(view, rows=rows.astype(np.int32)))
            joined = View.concatenate(parts, whole[0].spec)
            self._views[key] = self._views[cache_key(joined.spec)] = joined
        return self._views[key]

    def make_shared_views(self, recipes: Sequence[Recipe]) -> None:
        """Have the views made that every fold reads, so that no two folds make the same one."""
        for recipe in recipes:
            for method, _, representation in (each.partition(":") for each in recipe.features):
                if method in METHODS and recipe.unk not in _UNKINGS_BY_COUNT:
                    self.view(ViewSpec(representation=representation, unk=recipe.unk))

    def finder(self, feature: str, learning: Learning, rows: IntArray) -> FragmentFinder:
        method, _, detail = feature.partition(":")
        if method == STORED_GRAMMAR:
            stored = grammars.open_grammar(self._job.catalogue, detail)
            if stored.parser not in ("", self._dataset.parser):
                raise FailedPrecondition(
                    f'The grammar "{detail}" has the trees of {stored.parser}, and the texts those '
                    f"of {self._dataset.parser or 'a treebank'}. Induce it from these texts.",
                    "PARSER_MISMATCH",
                )
            self.inputs.append(stored.artifact)
            spec, fragments = stored.view, stored.grammar.fragments
        elif method == "cfg":
            spec = self._spec(detail, learning, rows)
            fragments = Fragments.of_productions(
                Productions.of(self.view(spec).of_rows(rows).trees)[0]
            )
        else:
            spec = self._spec(detail, learning, rows)
            fragments = self._induce(method, spec, learning, rows).fragments
        most = len(fragments)
        if method != "cfg" and learning.max_fragments == "bayesian":
            most = len(self._induce("bayesian", spec, learning, rows).fragments)
        elif method != "cfg" and learning.max_fragments:
            most = int(learning.max_fragments)
        # A grammar lists its most frequent fragments first.
        return FragmentFinder(feature, spec, fragments.select(np.arange(min(most, len(fragments)))))

    def generative(self, feature: str, learning: Learning, rows: IntArray) -> GenerativeScorer:
        """A grammar for each L1 of these rows, all backing off to one."""
        spec = self._spec(feature.partition(":")[2], learning, rows)
        grammar = self._induce("bayesian", spec, learning, rows, model="m2")
        l1s = [self._dataset.l1s[int(label)] for label in np.unique(self._dataset.labels[rows])]
        if lost := set(l1s) - set(grammar.data_types):
            raise FailedPrecondition(f"The sample has no tree of {min(lost)}. Raise max_trees.")
        return GenerativeScorer(spec, grammar, np.array(list(map(grammar.data_types.index, l1s))))

    def _spec(self, representation: str, learning: Learning, rows: IntArray) -> ViewSpec:
        spec = ViewSpec(representation=representation, unk=learning.unk)
        if learning.unk in _UNKINGS_BY_COUNT:
            essays = self.essays.select(rows)
            repeated = np.flatnonzero(np.bincount(essays.words.forms) > 1)
            spec.kept_words.extend(sorted(essays.symbols[form] for form in repeated.tolist()))
        return self.view(spec).spec

    def _induce(
        self, method: str, spec: ViewSpec, learning: Learning, rows: IntArray, model: str = ""
    ) -> grammars.Grammar:
        chosen = defaultdict(list)
        for source, row in zip(
            self._dataset.source_of[rows], self._dataset.rows[rows], strict=True
        ):
            chosen[self._dataset.sources[source].corpus.name].append(int(row))
        request = pb.InduceGrammarRequest(
            name=f"nli-{self._job.operation}",
            corpora=chosen,
            texts=[pb.TextChoice(rows=sorted(each)) for each in chosen.values()],
            view=spec,
            method=method,
            max_trees=learning.max_trees,
            sweeps=learning.sweeps if method == "bayesian" else 0,
            model=model,
            seed=self._seed,
        )
        key, catalogue = request.SerializeToString(deterministic=True), self._job.catalogue
        if key not in self._grammars:
            try:
                operation = InducerServiceStub(self._job.channel).InduceGrammar(request)
                self._job.wait(operation, pb.Grammar)
                self._grammars[key] = grammars.open_grammar(catalogue, request.name).grammar
            finally:
                with suppress(NotFound):
                    catalogue.delete(grammars.KIND, request.name)
        return self._grammars[key]
