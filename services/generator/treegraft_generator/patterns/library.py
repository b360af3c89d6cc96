"""The patterns that a project can use: grammar points, the starter set and its own."""

import json
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from treegraft_generator.points import grammar_points
from treegraft_shared.calls import Call
from treegraft_shared.errors import NotFound
from treegraft_shared.languages import l1_code
from treegraft_shared.patterns import Pattern, pattern_from, read_mappings
from treegraft_shared.reviews import all_reviews

STARTER = Path(__file__).with_name("starter.yaml")
RATES = Path(__file__).with_name("starter_rates.json")


class Entry(NamedTuple):
    pattern: Pattern
    origin: str
    """One of grammar, starter and project."""


class Rate(NamedTuple):
    l1: str
    corpus: str
    matches: int
    sentences: int


@cache
def starter_patterns() -> dict[str, Pattern]:
    """The starter set of transfer errors. A pattern's L1s are those that it has a line for."""
    listed = read_mappings(STARTER.read_text(encoding="utf-8"), STARTER.name)
    common = {"kind": "error", "source": "model-written"}
    return {
        written["name"]: pattern_from(written | common | {"l1s": list(written["explanations"])})
        for written in listed
    }


@cache
def starter_rates() -> dict[str, list[Rate]]:
    """For each starter pattern, its matches in the public corpora of each of its L1s."""
    stored = json.loads(RATES.read_text(encoding="utf-8"))
    return {name: [Rate(*row) for row in rows] for name, rows in stored.items()}


def transfer_entries(call: Call) -> dict[str, Entry]:
    """The project's accepted patterns, then the starter patterns that it has left as they are."""
    reviews = {review.id: review for review in all_reviews(call)}
    own = {
        name: Entry(_compiled(json.dumps(review.written)), "project")
        for name, review in reviews.items()
        if review.status == "accepted"
    }
    starters = starter_patterns().items()
    return own | {name: Entry(p, "starter") for name, p in starters if name not in reviews}


def all_entries(call: Call) -> dict[str, Entry]:
    points = {name: Entry(point.pattern, "grammar") for name, point in grammar_points().items()}
    return points | transfer_entries(call)


def find_entry(call: Call, identifier: str) -> Entry:
    """The pattern with this id or title, in any letter case."""
    if point := grammar_points().get(identifier):
        return Entry(point.pattern, "grammar")
    entries = all_entries(call)
    wanted = _key(identifier)
    for entry in _by_id_then_title(entries, wanted):
        return entry
    if any(review.id == wanted for review in all_reviews(call)):
        remedy = "It is not accepted; `treegraft transfer review` or `pattern add` accepts it."
    elif close := get_close_matches(wanted[:100], entries):
        remedy = f"Did you mean {' or '.join(close)}?"
    else:
        remedy = "See `treegraft pattern list`. A discovered pattern must be accepted first."
    raise NotFound(f'There is no pattern "{identifier[:100]}" in use. {remedy}', "UNKNOWN_PATTERN")


def find_pattern(call: Call, identifier: str) -> Pattern:
    """What to practise for this id: its pattern, or those that it names instead of itself."""
    pattern = find_entry(call, identifier).pattern
    instead = [find_entry(call, name).pattern for name in pattern.practise]
    if len(instead) > 1:
        shapes = tuple(shape for each in instead for shape in each.right_shapes)
        return Pattern(pattern.name, pattern.title, shapes=shapes)
    return instead[0] if instead else pattern


def typical_of(pattern: Pattern, l1: str) -> bool:
    """Whether a pattern is one of this L1's. One that names no L1 is every L1's."""
    return not l1 or not pattern.l1s or l1 in pattern.l1s


def error_patterns(call: Call, l1: str) -> list[Pattern]:
    """The patterns with rewrites for one L1, or for all if it is empty. The project's are first."""
    code = l1 and l1_code(l1)
    patterns = (entry.pattern for entry in transfer_entries(call).values())
    return [pattern for pattern in patterns if pattern.rewrites and typical_of(pattern, code)]


def _by_id_then_title(entries: dict[str, Entry], wanted: str) -> Iterator[Entry]:
    if wanted in entries:
        yield entries[wanted]
    yield from (entry for entry in entries.values() if _key(entry.pattern.title) == wanted)


def _key(text: str) -> str:
    return "-".join(text.casefold().replace("_", " ").split())


@lru_cache(maxsize=2048)
def _compiled(written: str) -> Pattern:
    return pattern_from(json.loads(written))
