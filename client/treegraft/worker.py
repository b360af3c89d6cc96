"""The entry point of every worker: python -m treegraft.worker PROJECT OPERATION ATTEMPT."""

import sys

from treegraft.process import tune_process

if __name__ == "__main__":
    tune_process()

    from treegraft.launcher import worker_node
    from treegraft_shared.settings import load_settings
    from treegraft_shared.workers import run_worker

    project, operation, attempt, *flags = sys.argv[1:]
    node = worker_node(load_settings())
    run_worker(node, project, operation, int(attempt), tied="--tied" in flags)
