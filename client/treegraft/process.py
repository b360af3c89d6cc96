"""How a process that is Treegraft's own is set up, before its libraries are imported."""

import atexit
import gc
import os


def tune_process() -> None:
    # Collections while libraries are imported take a tenth of a command.
    gc.set_threshold(200_000)
    # The one at exit takes 0.3 s once numba is loaded.
    atexit.register(gc.freeze)
    # Calls and workers already share the cores, and BLAS's idle threads would double their CPU.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
