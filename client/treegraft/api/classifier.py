"""The classifier service, from Python."""

from treegraft.connection import Connection


class ClassifierApi(Connection):
    pass
