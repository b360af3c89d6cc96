"""Transfer hypotheses, from Python."""

from treegraft.connection import Connection


class TransferApi(Connection):
    pass
