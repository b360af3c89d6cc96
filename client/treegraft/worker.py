"""The entry point of every worker: python -m treegraft.worker PROJECT OPERATION ATTEMPT."""

import gc
import sys

if __name__ == "__main__":
    gc.set_threshold(200_000)

    from treegraft.launcher import worker_node
    from treegraft_shared.settings import load_settings
    from treegraft_shared.workers import run_worker

    project, operation, attempt, *flags = sys.argv[1:]
    node = worker_node(load_settings())
    try:
        run_worker(node, project, operation, int(attempt), tied="--tied" in flags)
    finally:
        # The collection at exit takes 0.3 s once numba is loaded.
        gc.freeze()
