"""Double-DOP and the sampler on the reference treebank, on one core, beside their peers."""

import gzip
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tests.servers import Server, http

from treegraft import Treegraft
from treegraft.terminal import table
from treegraft_inducer.chain import Problem
from treegraft_inducer.double_dop import double_dop
from treegraft_inducer.layouts import preset
from treegraft_inducer.sampling import run_chain
from treegraft_inducer.schedule import Schedule
from treegraft_shared.brackets import read_brackets, write_brackets
from treegraft_shared.productions import Productions

DATA = Path(os.environ.get("TREEGRAFT_DATA", "../shared/data"))
TREES = DATA / "reference" / "trees.mrg.gz"

DISCO_DOP_SECONDS = 19.1
"""CPU time of `discodop fragments --numproc 1` (dd181a6) on this file, on the project's machine."""
ENBUSKE_NODES_A_SECOND = 57_000
"""The thesis's own sampler on a larger set of the same trees, on the project's machine."""

BURN_IN, TIMED = 100, 20

# A worker outlives its answer by a moment, and the system counts it only once it has ended.
ACCOUNTED = """
import atexit, os, resource, sys, time
from treegraft.cli import main

@atexit.register
def account():
    ended = time.time()
    try:
        while os.wait(): pass
    except ChildProcessError:
        own, workers = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        print(ended, sum(own[:2] + workers[:2]), workers.ru_maxrss, file=sys.stderr)

main()
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    """Of the command and its workers."""
    peak_gib: float
    """Of its largest worker."""


def command(store, *arguments):
    line = [sys.executable, "-c", ACCOUNTED, "--store", *map(str, (store, *arguments))]
    started = time.time()
    done = subprocess.run(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    assert not done.returncode, done.stderr
    ended, cpu, kibibytes = map(float, done.stderr.split()[-3:])
    return Cost(ended - started, cpu, kibibytes / 2**20)


def fastest(work, clock=time.perf_counter, runs=3):
    times = []
    for _ in range(runs):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def sampler_row(trees, model):
    """The trees have no L1, so runs of 20 are dealt to four, and each quarter is a dataset."""
    numbers = np.arange(len(trees))
    l1s, datasets = (numbers // 20 % 4).astype(str), (numbers * 4 // len(trees)).astype(str)
    layout, types = preset(model, l1s.tolist(), datasets.tolist())
    problem, ends = Problem.of(trees, types, layout.priors), []
    _, trace = run_chain(
        problem,
        Schedule(sweeps=BURN_IN + TIMED),
        progress=lambda *_, **figures: ends.append(time.process_time()),
    )
    rate = TIMED * len(problem.skeleton.steps) / (ends[-1] - ends[BURN_IN - 1])
    accepted = np.mean(trace.acceptance[BURN_IN:])
    return (
        f"Sampler, {model.upper()}, sweeps {BURN_IN + 1} to {BURN_IN + TIMED}",
        f"{rate:,.0f} nodes/s, {accepted:.1%} accepted",
        f"{rate / ENBUSKE_NODES_A_SECOND:.0f}× Enbuske",
    )


def double_dop_row(job, seconds):
    return f"Double-DOP, {job}", f"{seconds:.2f} s", f"{DISCO_DOP_SECONDS / seconds:.0f}× disco-dop"


def interface_rows(folder, trees):
    store = folder / "store"
    given = {"method": "double-dop", "representation": "given", "unk": "none", "workers": 1}

    options = [f"--{name}={value}" for name, value in given.items()]

    def induce(corpus):
        return command(store, "grammar", "induce", "g", "--corpus", corpus, *options)

    for corpus in ("warm", "trees"):
        command(store, "corpus", "add", corpus, TREES)
    induce("warm")
    first, later = induce("trees"), min(induce("trees") for _ in range(3))
    for job, cost in (("first command on a corpus", first), ("later commands", later)):
        yield double_dop_row(f"{job}, CPU", cost.cpu)
        yield double_dop_row(f"{job}, wall", cost.wall)
    yield "Command, export", f"{command(store, 'grammar', 'export', 'g').wall:.2f} s", ""

    tree, fragment = next(write_brackets(trees.slice(100, 101))), "(NP (DT the) (NN ))"
    with Server(folder, "inducer") as server:
        server.wait_for("Ready")
        with Treegraft(store=store) as here, Treegraft(server.address) as there:
            for name, tg in (("Python", here), ("gRPC", there)):
                seconds = fastest(lambda tg=tg: tg.induce_grammar("h", "trees", **given), runs=1)
                yield double_dop_row(name, seconds)
                for job, work in (
                    ("score a tree", lambda tg=tg: tg.score_trees("g", tree)),
                    ("count", lambda tg=tg: tg.count_fragments("trees", fragment, grammar="g")),
                ):
                    yield f"{name}, {job}", f"{1000 * fastest(work):.1f} ms", ""
        with Server(folder, "gateway", server=server.address) as gateway:
            url = f"{gateway.url}/v1/grammars/g:score"
            assert http(url, {"trees": [tree]})[0] == 200
            seconds = fastest(lambda: http(url, {"trees": [tree]}))
            yield "HTTP, score a tree", f"{1000 * seconds:.1f} ms", ""


def main():
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    trees = read_brackets(gzip.decompress(TREES.read_bytes()).decode())
    extraction = fastest(lambda: double_dop(*Productions.of(trees)), time.process_time)
    rows = [sampler_row(trees, "m1"), sampler_row(trees, "m3")]
    rows.append(double_dop_row("extraction", extraction))
    with tempfile.TemporaryDirectory() as folder:
        rows += interface_rows(Path(folder), trees)
    table(("Job", "Result", "Beside"), rows)


if __name__ == "__main__":
    main()
