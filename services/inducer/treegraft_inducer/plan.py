"""What a request to induce comes to on its corpora: texts, trees, and perhaps a layout."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from treegraft.v1.inducer_pb2 import InduceGrammarRequest
from treegraft_inducer.selection import Selection
from treegraft_shared.calls import Call
from treegraft_shared.errors import FailedPrecondition
from treegraft_shared.trees import Int32Array
from treegraft_shared.views import View

if TYPE_CHECKING:
    from treegraft_inducer.layouts import Layout


class Plan:
    """Making one refuses all that the corpora's columns show to be impossible."""

    def __init__(self, request: InduceGrammarRequest, call: Call) -> None:
        self.request, self._call = request, call
        self.texts = Selection(call.catalogue, request.corpora, request.where, request.texts)
        if request.trim_by != "frequency" and len(set(self.texts.column("l1")) - {""}) < 2:
            raise _too_few("Information gain needs texts of two or more L1s")
        kinds = len(self.layout[0].data_types) if request.method == "bayesian" else 1
        if request.model not in ("", "m1") and kinds < 2:
            needs = "L1s" if request.model == "m2" else "L1s or datasets"
            raise _too_few(f"The model {request.model} needs texts of two or more {needs}")

    @cached_property
    def layout(self) -> tuple[Layout, Int32Array]:
        """The sampler's layout, and each text's data type."""
        from treegraft_inducer.layouts import from_yaml, preset

        request, column = self.request, self.texts.column
        if request.layout:
            return from_yaml(request.layout, column, len(self.texts))
        return preset(request.model, column("l1"), column(request.dataset or "corpus"))

    def view(self) -> View:
        """The trees to learn from."""
        view = self.texts.view(self._call, self.request.view)
        trees, most = len(view.trees), self.request.max_trees
        if not trees:
            raise FailedPrecondition(
                "The chosen texts have no sentence that the view keeps. Loosen its filters.",
                "NO_TREES",
            )
        if 0 < most < trees:
            rng = np.random.default_rng(self.request.seed)
            return view.select(np.sort(rng.choice(trees, most, replace=False)))
        return view


def _too_few(need: str) -> FailedPrecondition:
    return FailedPrecondition(
        f"{need}. See those of a corpus with `treegraft corpus show`.", "TOO_FEW_GROUPS"
    )
