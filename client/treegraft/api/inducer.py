"""The inducer service, from Python."""

from treegraft.connection import Connection


class InducerApi(Connection):
    pass
