"""The generator service, from Python."""

from treegraft.connection import Connection


class GeneratorApi(Connection):
    pass
