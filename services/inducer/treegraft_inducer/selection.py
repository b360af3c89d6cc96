"""The texts that a request chooses from some corpora, and their trees."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from treegraft.v1.inducer_pb2 import TextChoice
from treegraft_shared.calls import Call
from treegraft_shared.catalogue import Catalogue
from treegraft_shared.corpora import Corpus, open_corpus
from treegraft_shared.errors import FailedPrecondition, InvalidArgument
from treegraft_shared.tables import column_key
from treegraft_shared.trees import offsets
from treegraft_shared.views import View, ViewSpec, fetch_views


class Selection:
    """Its texts are numbered from 0, one corpus after another."""

    def __init__(
        self,
        catalogue: Catalogue,
        names: Sequence[str],
        where: Sequence[str] = (),
        choices: Sequence[TextChoice] = (),
    ) -> None:
        self.corpora = [open_corpus(catalogue, name) for name in names]
        if len({corpus.name for corpus in self.corpora}) < len(names):
            raise InvalidArgument("A corpus is named twice. Name each once.", "BAD_SETTING")
        if choices and len(choices) != len(names):
            raise InvalidArgument("texts needs one choice for each corpus.", "BAD_SETTING")
        self._choices = list(choices) or [TextChoice()] * len(names)
        self.rows = [corpus.select(where) for corpus in self.corpora]
        for number, choice in enumerate(choices):
            _check_choice(self.corpora[number], choice)
            self.rows[number] = np.intersect1d(self.rows[number], np.array(choice.rows, np.int64))
        self.firsts = offsets([len(rows) for rows in self.rows])
        if not len(self):
            raise FailedPrecondition(
                f"No text of {', '.join(names)} is chosen. Check the filters against "
                "`treegraft corpus show`.",
                "NO_TEXTS",
            )

    def __len__(self) -> int:
        return int(self.firsts[-1])

    @property
    def parser(self) -> str:
        """The one parser of its corpora, or the empty string if they have none or several."""
        parsers = {corpus.parser for corpus in self.corpora} - {""}
        return parsers.pop() if len(parsers) == 1 else ""

    @property
    def columns(self) -> list[str]:
        """The columns that any of its corpora has."""
        names: dict[str, str] = {}
        for corpus in self.corpora:
            for name in corpus.header.columns:
                names.setdefault(name.casefold(), name)
        return list(names.values())

    def corpus_of(self, text: int) -> Corpus:
        return self.corpora[int(np.searchsorted(self.firsts, text, "right")) - 1]

    def column(self, name: str) -> list[str]:
        """Each text's value. Where "corpus" is empty, it is the name of the text's corpus."""
        if all(corpus.header.find(name) is None for corpus in self.corpora):
            self.corpora[0].header.require(name)
        values = []
        for corpus, rows, choice in zip(self.corpora, self.rows, self._choices, strict=True):
            own = [""] * len(corpus) if corpus.header.find(name) is None else corpus.column(name)
            if column_key(name) == "l1":
                for row, l1 in zip(choice.rows, choice.l1s, strict=False):
                    own[row] = l1
            blank = corpus.artifact.name if column_key(name) == "corpus" else ""
            values += [own[row] or blank for row in rows.tolist()]
        return values

    def view(self, call: Call, spec: ViewSpec) -> View:
        """The trees of these texts. Each tree's row is its text's number here."""
        views = []
        whole = fetch_views(call, self.corpora, spec)
        for first, chosen in zip(self.firsts, self.rows, strict=False):
            view = whole.pop(0).of_rows(chosen)
            numbers = first + np.searchsorted(chosen, view.rows)
            views.append(replace(view, rows=numbers.astype(np.int32)))
        return views[0] if len(views) == 1 else View.concatenate(views, views[0].spec)


def _check_choice(corpus: Corpus, choice: TextChoice) -> None:
    if choice.rows and not 0 <= min(choice.rows) <= max(choice.rows) < len(corpus):
        raise InvalidArgument(
            f"The rows of {corpus.name} go from 0 to {len(corpus) - 1}.", "BAD_SETTING"
        )
    if choice.l1s and len(choice.l1s) != len(choice.rows):
        raise InvalidArgument("l1s needs one label for each of rows.", "BAD_SETTING")
