"""The stored corpora that a request names, as texts for a sample."""

from collections.abc import Iterator

from treegraft.v1.transfer_pb2 import DiscoverTransferRequest
from treegraft_inducer.transfer.clusters import Lexicon, clusters_for, read_clusters
from treegraft_inducer.transfer.design import LEVEL, Design, plan
from treegraft_inducer.transfer.sample import ENGLISH, Group, Sample, Text, read_sample
from treegraft_shared.catalogue import Catalogue
from treegraft_shared.corpora import Corpus, open_corpus
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.languages import l1_code
from treegraft_shared.tables import column_key

_FACTORS = (LEVEL, "prompt", "corpus")
_FACTORS_IF_PRESENT = ("medium", "genre")


class Sources:
    """Opening them checks the request, and reads no text."""

    def __init__(self, request: DiscoverTransferRequest, catalogue: Catalogue) -> None:
        if not request.corpora and not request.natives:
            raise InvalidArgument("Name a corpus of learners' English with --corpus.")
        self.request = request
        opened = (open_corpus(catalogue, name) for name in request.corpora)
        self.learners = list({corpus.name: corpus for corpus in opened}.values())
        self.natives: list[tuple[str, Corpus]] = []
        for given in request.natives:
            label, _, name = given.partition("=")
            if not (label.strip() and name.strip()):
                raise InvalidArgument(f'Write the treebank "{given}" as L1=CORPUS, such as es=gsd.')
            self.natives.append((l1_code(label), open_corpus(catalogue, name.strip())))
        self.corpora = [*self.learners, *(corpus for _, corpus in self.natives)]
        if len({corpus.name for corpus in self.corpora}) < len(self.corpora):
            raise InvalidArgument("A corpus can be given only once, with --corpus or --native.")
        self.datasets = list(map(self._factor, request.datasets))
        self.ignored = list(map(self._factor, request.ignore))
        present = [name for name in _FACTORS_IF_PRESENT if self._has(name)]
        self.factors = list(dict.fromkeys([*self.datasets, *_FACTORS, *present]))
        own = read_clusters(request.clusters) if request.clusters else []
        l1s = {l1 for l1, _ in self.natives} - {ENGLISH}
        self.lexicon = Lexicon(clusters_for(l1s, own) if l1s else [])
        self._unlabelled = self._anonymous = 0

    def pinned(self) -> DiscoverTransferRequest:
        """The request, naming these very versions."""
        request = DiscoverTransferRequest()
        request.CopyFrom(self.request)
        request.corpora[:] = [corpus.name for corpus in self.learners]
        request.natives[:] = [f"{l1}={corpus.name}" for l1, corpus in self.natives]
        return request

    def read(self) -> tuple[Sample, Design]:
        self._unlabelled = self._anonymous = 0
        sample = read_sample(self._texts(), self.factors, self.lexicon)
        design = plan(sample, self.datasets, self.ignored)
        if self._unlabelled:
            design.notes.append(f"Left out for having no L1: {self._unlabelled:,} texts.")
        if self._anonymous:
            design.notes.append(
                f"Texts with no author ({self._anonymous:,}) each count as a writer. If one person "
                "wrote many, the test is too lenient: add the corpus with --author-column."
            )
        if len(parsers := {corpus.parser or "imported trees" for corpus in self.learners}) > 1:
            design.notes.append(
                f"The corpora were annotated in different ways ({', '.join(sorted(parsers))}), "
                "which can look like a difference between L1s."
            )
        return sample, design

    def _has(self, column: str) -> bool:
        return any(corpus.header.find(column) is not None for corpus in self.learners)

    def _factor(self, column: str) -> str:
        if column_key(column) in ("l1", "author", "id", "text"):
            raise InvalidArgument(f'The column "{column}" cannot be a dataset, nor be ignored.')
        if self.learners and not self._has(column):
            self.learners[0].header.require(column)
        standard = column_key(column) in (*_FACTORS, *_FACTORS_IF_PRESENT)
        return column_key(column) if standard else column

    def _texts(self) -> Iterator[Text]:
        for number, corpus in enumerate(self.learners):
            rows = corpus.select(self.request.where)
            names = [name for name in self.factors if corpus.header.find(name) is not None]
            table = corpus.table(["l1", "author", *names]).take(rows).to_pylist()
            for row, cells, sentences in zip(rows, table, corpus.documents(rows), strict=True):
                l1 = cells["l1"]
                if not l1:
                    self._unlabelled += 1
                    continue
                self._anonymous += not cells["author"] and l1 != ENGLISH
                values = {name: _tidy(cells.get(name, "")) for name in self.factors}
                values["corpus"] = values["corpus"] or corpus.artifact.name
                writer = cells["author"] or f"text {number} {row}"
                group = Group("native" if l1 == ENGLISH else "learner", l1)
                yield Text(group, writer, values, sentences, (number, row))
        for number, (l1, corpus) in enumerate(self.natives, len(self.learners)):
            values = dict.fromkeys(self.factors, "") | {"corpus": corpus.artifact.name}
            for row, sentences in enumerate(corpus.documents()):
                yield Text(Group("l1", l1), "", values, sentences, (number, row))


def _tidy(value: str) -> str:
    return " ".join(value.casefold().split())
