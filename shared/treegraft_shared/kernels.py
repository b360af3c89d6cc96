"""The decorator for hot loops, and the array types that they take."""

import hashlib
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, overload

import numba
import numpy as np
from numpy.typing import NDArray

from treegraft_shared.folders import cache_folder

BoolArray = NDArray[np.bool_]
IntArray = NDArray[np.integer[Any]]
FloatArray = NDArray[np.floating[Any]]

Function = TypeVar("Function", bound=Callable[..., Any])

_digests: dict[str, str] = {}


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile a function with numba: without the GIL, and cached on disk.

    Write `@kernel`, or pass numba's options, as in `@kernel(inline="always")`. Division by zero
    follows numpy's rules, which spares a test at every division.
    """
    if function is None:
        return partial(kernel, **options)
    configured = numba.config.CACHE_DIR
    root = Path(configured) if configured else cache_folder() / "kernels"
    numba.config.CACHE_DIR = str(root / _digest(function.__module__))
    try:
        defaults = {"nogil": True, "cache": True, "error_model": "numpy"}
        return numba.njit(**defaults | options)(function)
    finally:
        numba.config.CACHE_DIR = configured


@cache
def _digest(module_name: str) -> str:
    """A hash of a module's source and of every module with kernels that it imports from.

    numba notices edits to a kernel's own file alone, so it would go on running the old code of a
    kernel called from another file. Naming the cache folder after this hash prevents that.
    """
    module = sys.modules[module_name]
    digest = hashlib.sha256(Path(str(module.__file__)).read_bytes())
    homes = {
        value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
        for value in vars(module).values()
    }
    for home in sorted(homes & _digests.keys()):
        digest.update(_digests[home].encode())
    _digests[module_name] = digest.hexdigest()[:16]
    return _digests[module_name]
