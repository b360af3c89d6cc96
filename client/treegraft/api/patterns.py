"""Patterns, from Python."""

from treegraft.connection import Connection


class PatternApi(Connection):
    pass
