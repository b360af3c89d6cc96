"""Worksheets and syllabuses, from Python."""

from treegraft.connection import Connection


class ExerciseApi(Connection):
    pass
