"""The client's arguments that take one value or several."""

from collections.abc import Iterable
from os import PathLike

StrPath = str | PathLike[str]
Strings = str | Iterable[str] | None
Paths = StrPath | Iterable[StrPath] | None


def listed(given: Strings) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())


def listed_paths(given: Paths) -> list[StrPath]:
    return [given] if isinstance(given, str | PathLike) else list(given or ())
