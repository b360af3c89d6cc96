"""Reviewers' verdicts on patterns. The inducer writes them, and the generator uses the accepted.

A review belongs to the project and is named by its pattern's id, so it outlives the run that found
the pattern. It holds no learner's sentence.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from treegraft_shared.calls import Call
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.languages import l1_code
from treegraft_shared.patterns import Pattern, pattern_from
from treegraft_shared.records import Data, Record

STATUSES = ("accepted", "rejected", "open")
MAX_NOTE = 10_000
_KIND = "reviews"


class Review(NamedTuple):
    id: str
    status: str = "open"
    note: str = ""
    written: Mapping[str, Any] = {}
    """The pattern, as `pattern_from` reads it. Empty if nobody has reviewed it."""
    etag: str = "0"

    def pattern(self) -> Pattern:
        return pattern_from(self.written)


def read_review(call: Call, identifier: str) -> Review:
    return _review(call.records(_KIND).read(identifier))


def all_reviews(call: Call) -> Iterator[Review]:
    return map(_review, call.records(_KIND).all())


def save_review(
    call: Call,
    found: Mapping[str, Any],
    *,
    status: str | None = None,
    note: str | None = None,
    keys: Mapping[str, Any] | None = None,
    anew: bool = False,
    etag: str = "",
) -> Review:
    """Change what is given of the review of the pattern `found`. `keys` replace the pattern's own.

    With `anew`, the pattern starts again from `found`, whatever earlier reviews made of it.
    """
    if status is not None:
        check_status(status)
    if len(note or "") > MAX_NOTE:
        raise InvalidArgument(f"A note may have at most {MAX_NOTE:,} characters.")

    def edit(old: Data | None) -> Data:
        data = old or {"status": "open", "note": "", "written": found}
        written = amended(found if anew else data["written"], keys or {})
        return {
            "status": status or data["status"],
            "note": data["note"] if note is None else note,
            "written": written | {"name": found["name"]},
        }

    return _review(call.records(_KIND).change(found["name"], edit, etag=etag))


def amended(written: Mapping[str, Any], keys: Mapping[str, Any]) -> dict[str, Any]:
    """A pattern with some keys replaced, checked. Giving it a rewrite makes it an error."""
    implied = {"kind": "error"} if keys.get("rewrites") else {}
    merged = {key: value for key, value in {**written, **implied, **keys}.items() if value}
    pattern = pattern_from(merged)
    if pattern.l1s:
        merged["l1s"] = [l1_code(l1) for listed in pattern.l1s for l1 in listed.split(",")]
    if pattern.explanations:
        merged["explanations"] = {l1_code(l1): line for l1, line in pattern.explanations.items()}
    return merged


def check_status(status: str) -> str:
    if status not in STATUSES:
        raise InvalidArgument(f'"{status}" is no status. Choose from: {", ".join(STATUSES)}.')
    return status


def _review(record: Record) -> Review:
    return Review(record.name, **(record.data or {}), etag=record.etag)
