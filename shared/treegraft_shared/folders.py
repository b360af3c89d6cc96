"""Where Treegraft keeps things on this machine when no setting says otherwise."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path


def cache_folder() -> Path:
    """For what can be made again: downloaded parser models and compiled kernels."""
    return Path(os.environ.get("TREEGRAFT_CACHE") or user_cache_path("treegraft", appauthor=False))


def data_folder() -> Path:
    """The default store."""
    return user_data_path("treegraft", appauthor=False)
