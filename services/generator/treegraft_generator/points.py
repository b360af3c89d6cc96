"""The named grammar points, and which of them a level or a course has taught."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from treegraft_generator.datafiles import table
from treegraft_generator.levels import LEVELS
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.patterns import Pattern, pattern_from


class GrammarPoint(NamedTuple):
    """See data/grammar_points.toml."""

    pattern: Pattern
    level: str
    builds_on: tuple[str, ...]
    basic: bool


@cache
def grammar_points() -> dict[str, GrammarPoint]:
    """The points by name, easiest first."""
    points = {}
    for name, row in table("grammar_points").items():
        written = {"name": name, **row}
        builds_on, basic = written.pop("builds_on", ()), written.pop("basic", False)
        if item := written.pop("item", ""):
            written["source"] = f"CEFR-J Grammar Profile, item {item}"
        points[name] = GrammarPoint(pattern_from(written), row["level"], tuple(builds_on), basic)
    return points


def point_name(given: str) -> str:
    """A level or a grammar point as it is stored, from its name or its title in any spelling.

    >>> point_name("Present Perfect"), point_name("a2")
    ('present-perfect', 'A2')
    """
    if given.strip().upper() in LEVELS:
        return given.strip().upper()
    names = {_key(point.pattern.title): name for name, point in grammar_points().items()}
    names |= {_key(name): name for name in grammar_points()}
    if _key(given) in names:
        return names[_key(given)]
    close = dict.fromkeys(names[key] for key in get_close_matches(_key(given[:80]), names))
    hint = f"Did you mean {' or '.join(close)}? " if close else ""
    raise InvalidArgument(
        f'"{given[:80]}" is no level and no grammar point. {hint}See `treegraft pattern list`.',
        "UNKNOWN_GRAMMAR_POINT",
    )


def untaught(taught: Iterable[str]) -> list[Pattern]:
    """The points that must not appear once these levels and points have been taught."""
    points, names = grammar_points(), list(dict.fromkeys(map(point_name, taught)))
    highest = max((name for name in names if name in LEVELS), default="")
    known = [name for name, point in points.items() if name in names or point.level <= highest]
    for name in known:
        known += [other for other in points[name].builds_on if other not in known]
    return [p.pattern for name, p in points.items() if name not in known and not p.basic]


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
