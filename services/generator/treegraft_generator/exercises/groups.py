"""The groups of words from which wrong choices are built."""

from functools import cache

from treegraft_generator.datafiles import table


@cache
def group(name: str) -> tuple[str, ...]:
    """The lemmas of one group in ``data/exercises.toml``."""
    return tuple(table("exercises")["groups"][name].split())
