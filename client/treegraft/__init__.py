"""Treegraft: practice sentences within a learner's vocabulary, and the syntax of their L1."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from treegraft.client import Treegraft
    from treegraft_shared.errors import TreegraftError

__all__ = ["Treegraft", "TreegraftError"]
__version__ = "0.1.0"

_HOMES = {"Treegraft": "treegraft.client", "TreegraftError": "treegraft_shared.errors"}


def __getattr__(name: str) -> Any:
    # Services import treegraft.v1, and must not load the client by doing so.
    if name not in _HOMES:
        raise AttributeError(f"module 'treegraft' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(_HOMES[name]), name)
