"""The parser service, from Python."""

from treegraft.connection import Connection


class ParserApi(Connection):
    pass
