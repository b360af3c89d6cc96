"""The texts of a training run or an evaluation: chosen from corpora, checked and numbered."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import chain
from typing import NamedTuple

import numpy as np

from treegraft_classifier.essays import Essays
from treegraft_shared.corpora import Corpus
from treegraft_shared.errors import FailedPrecondition
from treegraft_shared.kernels import BoolArray, IntArray

MIN_AUTHORS = 3
"""With one author held out to test and one to calibrate, one must be left to learn from."""
MAX_L1S = 100


class Role(IntEnum):
    """What a text is for. Of the copies of a text, the one with the lowest role is kept."""

    TEST = 0
    MAIN = 1
    EXTRA = 2


class Source(NamedTuple):
    corpus: Corpus
    where: Sequence[str]
    role: Role


@dataclass(frozen=True)
class Dataset:
    sources: Sequence[Source]
    source_of: IntArray
    """For each text, its place in `sources`."""
    rows: IntArray
    """For each text, its row in that corpus."""
    essays: Essays
    l1s: list[str]
    labels: IntArray
    """For each text, its place in `l1s`."""
    authors: IntArray
    warnings: list[str]

    @property
    def parser(self) -> str:
        return self.sources[0].corpus.parser

    @property
    def roles(self) -> IntArray:
        return np.array([source.role for source in self.sources])[self.source_of]

    def having(self, role: Role) -> IntArray:
        return np.flatnonzero(self.roles == role)

    def column(self, name: str) -> list[str]:
        """Each text's value. It is empty in an extra corpus that lacks the column."""
        values = [
            [""] * len(corpus)
            if role == Role.EXTRA and corpus.header.find(name) is None
            else corpus.column(name)
            for corpus, _, role in self.sources
        ]
        return [values[source][row] for source, row in zip(self.source_of, self.rows, strict=True)]

    def select(self, kept: BoolArray) -> Dataset:
        texts = np.flatnonzero(kept)
        present, labels = np.unique(self.labels[texts], return_inverse=True)
        return replace(
            self,
            source_of=self.source_of[texts],
            rows=self.rows[texts],
            essays=self.essays.select(texts),
            l1s=[self.l1s[label] for label in present],
            labels=labels,
            authors=self.authors[texts],
        )


def load_dataset(sources: Sequence[Source]) -> Dataset:
    """The texts that can be used. The warnings say what became of the others."""
    _check_parsers(sources)
    chosen = [_chosen_rows(source) for source in sources]
    texts, l1s = [], []
    writers: list[tuple[str, str]] = []
    for source, rows in zip(sources, chosen, strict=True):
        table = source.corpus.table(["text", "l1", "author"]).take(rows).to_pydict()
        texts += table["text"]
        l1s += table["l1"]
        writers += _writers(source.corpus, rows, table["author"], table["l1"])
    documents = (s.corpus.documents(rows) for s, rows in zip(sources, chosen, strict=True))
    names, labels = np.unique(l1s, return_inverse=True)
    numbers: dict[tuple[str, str], int] = {}
    dataset = Dataset(
        sources,
        np.arange(len(sources)).repeat([len(rows) for rows in chosen]),
        np.concatenate(chosen),
        Essays.from_sentences(texts, chain.from_iterable(documents)),
        names.tolist(),
        labels,
        np.array([numbers.setdefault(writer, len(numbers)) for writer in writers]),
        [],
    )
    kept = _usable_texts(dataset)
    return dataset.select(kept & _usable_l1s(dataset, kept)[labels])


def authors_by_l1(labels: IntArray, authors: IntArray, l1s: int) -> IntArray:
    return np.bincount(np.unique([labels, authors], axis=1)[0], minlength=l1s)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _check_parsers(sources: Sequence[Source]) -> None:
    parsers = {source.corpus.parser: source.corpus.artifact.name for source in sources}
    if len(parsers) > 1:
        listed = "; ".join(f"{name}: {each or 'imported trees'}" for each, name in parsers.items())
        raise FailedPrecondition(
            f"The corpora have different parsers ({listed}), whose habits would pass for an L1's. "
            "Add them again with one parser.",
            "PARSER_MISMATCH",
        )


def _chosen_rows(source: Source) -> IntArray:
    rows = source.corpus.select(source.where)
    if not len(rows):
        raise FailedPrecondition(
            f'No text of "{source.corpus.artifact.name}" matches {" and ".join(source.where)}. '
            "See its values with `treegraft corpus show`.",
            "NO_TEXTS",
        )
    return rows


def _writers(
    corpus: Corpus, rows: IntArray, authors: list[str], l1s: list[str]
) -> Iterator[tuple[str, str]]:
    """Who wrote each text. Across corpora, the same name with the same L1 is the same person."""
    first_l1s: dict[str, str] = {}
    for row, author, l1 in zip(rows, authors, l1s, strict=True):
        yield (author, first_l1s.setdefault(author, l1)) if author else (corpus.name, str(row))


def _usable_texts(dataset: Dataset) -> BoolArray:
    kept = np.ones(len(dataset.rows), np.bool_)

    def leave_out(unwanted: BoolArray, why: str) -> None:
        if number := int((kept & unwanted).sum()):
            dataset.warnings.append(f"Left out {counted(number, 'text')} {why}.")
        kept[unwanted] = False

    leave_out(np.array(dataset.l1s)[dataset.labels] == "", "with no L1")
    leave_out(dataset.essays.lengths == 0, "with no words")
    numbers: dict[str, int] = {}
    spelled = (" ".join(text.casefold().split()) for text in dataset.essays.texts)
    wordings = np.array([numbers.setdefault(wording, len(numbers)) for wording in spelled])
    l1s_of_wording = np.bincount(
        np.unique([wordings[kept], dataset.labels[kept]], axis=1)[0], minlength=len(numbers)
    )
    leave_out(l1s_of_wording[wordings] > 1, "whose wording also stands under another L1")
    order = np.lexsort((dataset.roles, ~kept))
    is_copy = np.ones(len(kept), np.bool_)
    is_copy[order[np.unique(wordings[order], return_index=True)[1]]] = False
    leave_out(is_copy, "with the same wording as another")
    return kept


def _usable_l1s(dataset: Dataset, kept: BoolArray) -> BoolArray:
    l1s, labels, roles = dataset.l1s, dataset.labels, dataset.roles
    training = kept & (roles != Role.TEST)
    authors = authors_by_l1(labels[training], dataset.authors[training], len(l1s))
    is_main = np.bincount(labels[kept & (roles == Role.MAIN)], minlength=len(l1s)) > 0
    usable = is_main & (authors >= MIN_AUTHORS)
    if usable.sum() < 2:
        found = [f"{l1s[i]} ({counted(authors[i], 'author')})" for i in np.flatnonzero(is_main)]
        raise FailedPrecondition(
            f"A classifier needs two L1s with at least {MIN_AUTHORS} authors each. The training "
            f"texts have {', '.join(found[:12]) or 'none'}. {' '.join(dataset.warnings)} Add "
            "texts, or name the L1's column with `corpus add --l1-column`.".replace("  ", " "),
            "TOO_FEW_L1S",
        )
    if usable.sum() > MAX_L1S:
        raise FailedPrecondition(
            f"The texts have {usable.sum()} L1s, and the limit is {MAX_L1S}. Choose some with "
            "--where, or name the L1's column with `corpus add --l1-column`.",
            "TOO_MANY_L1S",
        )
    if lost := Counter(l1s[label] for label in labels[kept & ~usable[labels]]):
        listed = ", ".join(f"{l1} ({counted(n, 'text')})" for l1, n in lost.most_common(20))
        dataset.warnings.append(
            f"Left out the L1s that the training corpora lack, or have fewer than {MIN_AUTHORS} "
            f"authors of: {listed}{' and others' * (len(lost) > 20)}."
        )
    return usable
