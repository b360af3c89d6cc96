"""What an import costs beside spaCy's bare `pipe`, with one worker and with two.

Each is a fresh process, start-up included. The input is all of written COREFL, which takes one
worker over ten times as long as starting does. An argument takes only that many of its texts.
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from treegraft import Treegraft
from treegraft_parser.engines.spacy_models import locate_model

DATA = Path(os.environ.get("TREEGRAFT_DATA") or Path(__file__).parents[2] / "shared" / "data")
BARE = """
import json, sys, spacy
nlp = spacy.load(sys.argv[1], exclude=["ner"])
for doc in nlp.pipe((json.loads(line)["text"] for line in open(sys.argv[2])), batch_size=32): pass
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak_mb: float
    """Of the largest process."""


def measure(*arguments):
    """Run Python, and watch it and its workers."""
    started, cpu, peak = time.perf_counter(), {}, 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([sys.executable, *map(str, arguments)], **quiet)
    watched, ticks = [process], itertools.count()
    while process.poll() is None:
        # Finding children reads the whole process table, on a core that a worker needs.
        with suppress(psutil.Error):
            if next(ticks) % 10 == 0:
                watched = [process, *process.children(recursive=True)]
        for each in watched:
            with suppress(psutil.Error):
                cpu[each.pid] = sum(each.cpu_times()[:2])
                peak = max(peak, each.memory_info().rss)
        time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return Cost(time.perf_counter() - started, sum(cpu.values()), peak / 2**20)


def measure_import(path, workers):
    with tempfile.TemporaryDirectory() as store:
        return measure(
            "-m", "treegraft", "--store", store, "corpus", "add", "c", path, "--workers", workers
        )


def bare_halves(texts, folder):
    """The seconds that two bare pipes take side by side, which is all that two cores can give."""
    paths = [write_texts(texts[n::2], Path(folder, f"half{n}.jsonl")) for n in range(2)]
    with ThreadPoolExecutor(2) as pool:
        return max(cost.wall for cost in pool.map(measure_bare, paths))


def measure_bare(path):
    return measure("-c", BARE, locate_model("", "en_core_web_sm"), path)


def write_texts(texts, path):
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return path


def main(count=None):
    with tempfile.TemporaryDirectory() as folder, Treegraft(store=folder) as tg:
        found = tg.read_texts(sorted(DATA.glob("learner/corefl/*.csv")), where="Medium=Written")
        texts = [text.text.replace("<br/>", "\n") for text in found.texts[:count]]
        path = write_texts(texts, Path(folder, "texts.jsonl"))
        # This also fetches the model, and reads it into the disk's cache for all three.
        tg.parse("Warm up.")
        bare = measure_bare(path)
        one, two = measure_import(path, 1), measure_import(path, 2)
        halves = bare_halves(texts, folder)
        started = time.process_time()
        for text in texts[:50]:
            tg.parse(text)
        each = (time.process_time() - started) / 50
    print(f"{len(texts):,} texts, {sum(len(text.split()) for text in texts):,} words")
    print(f"{'':22}{'wall s':>8}{'CPU s':>8}{'peak MB':>9}")
    for name, cost in (
        ("spaCy's bare pipe", bare),
        ("import, 1 worker", one),
        ("import, 2 workers", two),
    ):
        print(f"{name:22}{cost.wall:8.1f}{cost.cpu:8.1f}{cost.peak_mb:9.0f}")
    print(f"Import over bare pipe: {one.wall / bare.wall:.2f} wall, {one.cpu / bare.cpu:.2f} CPU")
    print(f"Two workers over one:  {one.wall / two.wall:.2f} times as fast")
    print(f"Two bare pipes over one: {bare.wall / halves:.2f} times as fast")
    print(f"tg.parse of one essay: {1000 * each:.0f} ms")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
