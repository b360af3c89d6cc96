"""Views: a corpus's trees in one representation with one UNKing. The parser service makes them."""

import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from safetensors.numpy import load

from treegraft.v1 import parser_pb2 as pb
from treegraft.v1.parser_pb2 import ViewSpec
from treegraft.v1.parser_pb2_grpc import ParserServiceStub
from treegraft_shared.artifacts import pack_arrays
from treegraft_shared.calls import Call, result_of
from treegraft_shared.errors import Aborted
from treegraft_shared.jobs import Job
from treegraft_shared.sentences import Sentence, Word
from treegraft_shared.trees import Int32Array, Int64Array, Treebank, offsets, ranges

if TYPE_CHECKING:
    from treegraft_shared.corpora import Corpus

__all__ = ["ParsedTexts", "View", "ViewSpec", "fetch_view", "fetch_views", "parse_texts"]

REPRESENTATIONS = ("bp", "bps", "km", "dp", "dpa", "penn", "given")
UNKINGS = ("none", "function-words", "signatures", "threshold")

VIEW_VERSION = 1
"""Raise this when the same sentences would give other trees, so that no cached view is stale."""

_PLACES = ("rows", "sentences", "starts", "ends")


@dataclass(frozen=True, eq=False)
class View:
    trees: Treebank
    rows: Int32Array
    """For each tree, its text's row."""
    sentences: Int32Array
    """For each tree, its sentence's place in that text."""
    starts: Int32Array
    """For each leaf, from left to right, where its word starts in the text."""
    ends: Int32Array
    spec: ViewSpec
    """With all that was learned from the corpus filled in. Pass it on to treat new texts alike."""
    filtered: int = 0
    """The sentences that the filters left out."""
    lifted: int = 0
    """The trees whose crossing arcs were lifted."""

    @classmethod
    def concatenate(cls, views: Sequence["View"], spec: ViewSpec) -> "View":
        """All the trees in order. Each keeps its row."""
        none = np.zeros(0, np.int32)
        rows, sentences, starts, ends = (
            np.concatenate([none, *(getattr(view, name) for view in views)], dtype=np.int32)
            for name in _PLACES
        )
        trees = Treebank.concatenate([view.trees for view in views])
        filtered, lifted = sum(view.filtered for view in views), sum(view.lifted for view in views)
        return cls(trees, rows, sentences, starts, ends, spec, filtered, lifted)

    def leaf_starts(self) -> Int64Array:
        """Each tree's first place in ``starts`` and ``ends``, and then the number of leaves."""
        return offsets(self.trees.sizes == 1)[self.trees.starts]

    def select(self, trees: ArrayLike) -> "View":
        """The trees with these indices, or under this mask."""
        chosen = np.arange(len(self.trees))[np.asarray(trees)] if np.size(trees) else self.rows[:0]
        bounds = self.leaf_starts()
        leaves = ranges(bounds[chosen], np.diff(bounds)[chosen])
        return replace(
            self,
            trees=self.trees.select(chosen),
            rows=self.rows[chosen],
            sentences=self.sentences[chosen],
            starts=self.starts[leaves],
            ends=self.ends[leaves],
        )

    def of_rows(self, rows: ArrayLike) -> "View":
        """The trees of these texts, which keep their order and their row numbers."""
        mask = np.isin(self.rows, np.asarray(rows))
        return self if mask.all() else self.select(mask)

    def to_bytes(self) -> bytes:
        trees = self.trees
        return pack_arrays(
            {
                **{name: getattr(self, name) for name in _PLACES},
                "labels": trees.labels,
                "sizes": trees.sizes,
                "roots": trees.starts,
                "symbols": np.frombuffer(json.dumps(trees.symbols).encode(), np.uint8),
                "spec": np.frombuffer(self.spec.SerializeToString(), np.uint8),
                "counts": np.array([self.filtered, self.lifted]),
            }
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "View":
        arrays = load(data)
        symbols = tuple(json.loads(arrays["symbols"].tobytes()))
        trees = Treebank(symbols, arrays["labels"], arrays["sizes"], arrays["roots"])
        rows, sentences, starts, ends = (arrays[name] for name in _PLACES)
        spec = ViewSpec.FromString(arrays["spec"].tobytes())
        return cls(trees, rows, sentences, starts, ends, spec, *arrays["counts"].tolist())


def cache_key(spec: ViewSpec) -> str:
    return f"view {VIEW_VERSION} {spec.SerializeToString(deterministic=True).hex()}"


def fetch_view(call: Call, corpus: "Corpus", spec: ViewSpec) -> View:
    """A corpus's view, from the store's cache. If it is not there, the parser makes it first."""
    # A name of split symbols without a version may point to others by now.
    is_pinned = "@" in spec.splits or (spec.representation != "bps" and not spec.splits)
    packed = corpus.artifact.cached(cache_key(spec)) if is_pinned else None
    if packed is None:
        request = pb.CreateViewRequest(corpus=corpus.name, view=spec)
        operation = ParserServiceStub(call.channel).CreateView(request)
        if isinstance(call, Job) and not operation.done:
            response = call.wait(operation, pb.CreateViewResponse)
        else:
            while not operation.done:
                time.sleep(0.1)
                call.check()
                operation = call.operations.get(operation.name)
            response = result_of(operation, pb.CreateViewResponse)
        packed = corpus.artifact.cached(cache_key(response.view))
    if packed is None:
        raise Aborted(
            f"The view of {corpus.name} is not in this store. The corpus was deleted meanwhile, "
            "or the parser service uses another store.",
            "VIEW_MISSING",
        )
    return View.from_bytes(packed)


def fetch_views(call: Call, corpora: Iterable["Corpus"], spec: ViewSpec) -> list[View]:
    """Views whose symbols agree: what the first learns from its corpus is applied to the rest."""
    views: list[View] = []
    for corpus in corpora:
        views.append(fetch_view(call, corpus, views[0].spec if views else spec))
    return views


class ParsedTexts(NamedTuple):
    documents: list[list[Sentence]]
    """For each text, its sentences; none if it has an error."""
    errors: list[str]
    """For each text, why it was not parsed, or the empty string."""
    views: list[View]
    """For each spec. A tree's row is its text's place in the request."""
    parser: str


def parse_texts(
    call: Call,
    texts: Sequence[str],
    *,
    parser: str = "",
    views: Sequence[ViewSpec] = (),
    layout: str = "prose",
) -> ParsedTexts:
    """Ask the parser service for the sentences and views of some texts. Nothing is stored."""
    request = pb.ParseTextsRequest(
        texts=texts, parser=parser, layout=layout, views=views, packed=True
    )
    response = ParserServiceStub(call.channel).ParseTexts(request)
    return ParsedTexts(
        [list(map(to_sentence, text.sentences)) for text in response.texts],
        [text.error for text in response.texts],
        [View.from_bytes(packed) for packed in response.packed_views],
        response.parser,
    )


def to_sentence(message: pb.ParsedSentence) -> Sentence:
    return Sentence(
        [
            Word(w.form, w.lemma, w.upos, w.xpos, w.feats, w.head, w.deprel, w.start, w.end)
            for w in message.words
        ]
    )
