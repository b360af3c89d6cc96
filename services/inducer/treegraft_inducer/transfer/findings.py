"""A stored run. Its examples are offsets into corpora, so it holds no learner's sentence."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import yaml
from google.protobuf.json_format import MessageToDict, ParseDict

from treegraft.v1 import transfer_pb2 as pb
from treegraft.v1.patterns_pb2 import TextSpan
from treegraft_shared.artifacts import Artifact
from treegraft_shared.calls import Call
from treegraft_shared.catalogue import Draft
from treegraft_shared.errors import NotFound
from treegraft_shared.reviews import Review, all_reviews
from treegraft_shared.shapes import Bracket, nest

KIND = "transfers"
PATTERNS, SAMPLED, FEATURES = "patterns.json", "sampled.json", "features.safetensors"
GONE = "Examples are missing, since a corpus was changed or deleted. Run discovery again for them."


class Place(NamedTuple):
    """An example: its group, its corpus's place among the run's inputs, and its offsets there."""

    source: str
    l1: str
    label: str
    corpus: int
    row: int
    start: int
    end: int
    spans: list[tuple[int, int]]
    """From the sentence's start."""


def write_patterns(
    draft: Draft, patterns: Sequence[pb.TransferPattern], places: Sequence[Sequence[Place]]
) -> None:
    rows = zip(map(MessageToDict, patterns), places, strict=True)
    draft.write_json(PATTERNS, [{"pattern": pattern, "examples": each} for pattern, each in rows])


def summary_of(artifact: Artifact) -> pb.Transfer:
    summary = pb.Transfer(name=artifact.name, version=artifact.version)
    return ParseDict(artifact.facts["summary"], summary)


def request_of(artifact: Artifact) -> pb.DiscoverTransferRequest:
    return ParseDict(artifact.settings, pb.DiscoverTransferRequest())


def as_written(pattern: pb.TransferPattern) -> dict[str, Any]:
    """A discovered pattern as the generator reads it, before any review."""
    more = "more" if pattern.direction == "overuse" else "less"
    return {
        "name": pattern.id,
        "title": pattern.description.removesuffix("."),
        "kind": pattern.direction,
        "l1s": [pattern.l1],
        "description": pattern.description,
        "explanation": f"{pattern.l1_name} speakers use this {more} often than other writers do.",
        "match": pattern.fragment,
    }


def attach_review(pattern: pb.TransferPattern, review: Review) -> pb.TransferPattern:
    found = as_written(pattern)
    written: Mapping[str, Any] = review.written or found
    title = written.get("title", "")
    pattern.review.CopyFrom(
        pb.TransferReview(
            status=review.status,
            title="" if title == found["title"] else title,
            note=review.note,
            yaml=yaml.dump(dict(written), None, yaml.CSafeDumper, **_YAML),
            etag=review.etag,
        )
    )
    return pattern


_YAML: dict[str, Any] = {"sort_keys": False, "allow_unicode": True, "width": 1000}


class Findings:
    """One run as it is now, with the project's reviews."""

    def __init__(self, call: Call, name: str) -> None:
        self._call = call
        self.artifact = call.catalogue.open(KIND, name)
        self.summary = summary_of(self.artifact)
        stored = self.artifact.json(PATTERNS)
        self._places = {row["pattern"]["id"]: row["examples"] for row in stored}
        self.patterns = [ParseDict(row["pattern"], pb.TransferPattern()) for row in stored]
        reviews = {review.id: review for review in all_reviews(call)}
        for pattern in self.patterns:
            attach_review(pattern, reviews.get(pattern.id, Review(pattern.id)))

    def pattern(self, identifier: str) -> pb.TransferPattern:
        """The pattern with this id or rank."""
        for pattern in self.patterns:
            if identifier.strip().lower() in (pattern.id, str(pattern.rank)):
                return pattern
        raise NotFound(
            f'The run "{self.artifact.name}" has no pattern "{identifier[:80]}". '
            f"See `treegraft transfer list {self.artifact.name}`.",
            "UNKNOWN_PATTERN",
        )

    def add_details(self, patterns: Sequence[pb.TransferPattern]) -> None:
        """Fill in drawings and examples. A corpus that has gone adds a note instead."""
        from treegraft_shared.drawing import draw_svg

        places = [[Place(*row) for row in self._places[pattern.id]] for pattern in patterns]
        texts = self._texts([place for each in places for place in each])
        for pattern, each in zip(patterns, places, strict=True):
            pattern.svg = draw_svg(tree_of(pattern.fragment))
            seen = {""}
            for place in each:
                text = texts.get((place.corpus, place.row), "")[place.start : place.end]
                if text not in seen:
                    seen.add(text)
                    pattern.examples.add(
                        source=place.source,
                        l1=place.l1,
                        label=place.label,
                        text=text,
                        spans=[TextSpan(start=start, end=end) for start, end in place.spans],
                    )

    def _texts(self, places: Sequence[Place]) -> dict[tuple[int, int], str]:
        from treegraft_shared.corpora import Corpus

        rows = defaultdict(set)
        for place in places:
            rows[place.corpus].add(place.row)
        texts: dict[tuple[int, int], str] = {}
        for number, wanted in rows.items():
            kind, _, name = self.artifact.manifest["inputs"][number].partition("/")
            if artifact := self._call.catalogue.find(kind, name):
                found = Corpus(artifact).texts(sorted(wanted))
                texts |= {(number, row): cells["text"] for row, cells in found}
            elif GONE not in self.summary.notes:
                self.summary.notes.append(GONE)
        return texts


def tree_of(fragment: str) -> Any:
    """A fragment as nested tuples to draw, with "…" for a gap and "no …" for what is absent.

    >>> tree_of("(ANY , next=that)")
    ('side by side', [',', 'that'])
    """

    def nested(item: Bracket | str) -> Any:
        if isinstance(item, str):
            return item.replace("...", "…").removeprefix("xpos=")
        label = item.label.replace("!", "no ")
        if all(isinstance(each, str) for each in item.items) and item.items:
            return label, [" ".join(map(nested, item.items))]
        return label, list(map(nested, item.items))

    top = nest(fragment)
    side, _, neighbour = str(top.items[-1] if top.items else "").partition("=")
    if side not in ("previous", "next"):
        return nested(top)
    word: Any = top.items[0] if top.label == "ANY" else (top.label, [])
    return "side by side", [word, neighbour] if side == "next" else [neighbour, word]
