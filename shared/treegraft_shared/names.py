"""The names that users give to what they store."""

import re

from treegraft_shared.errors import InvalidArgument

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")


def is_name(name: str) -> bool:
    """Whether a name is safe as one part of a key and of an address."""
    return bool(_NAME.fullmatch(name)) and ".unfinished-" not in name


def check_name(name: str) -> str:
    """The name, or an error that gives the rule."""
    if not is_name(name):
        raise InvalidArgument(
            f"{name[:120]!r} cannot be a name. Start with a letter or digit, and use up to 100 "
            "ASCII letters, digits, dots, hyphens and underscores.",
            "BAD_NAME",
        )
    return name
