"""Training a classifier beside the baseline, and scoring an essay beside parsing it."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.studies.nli_default import LEARNERS, baseline
from tests.servers import Server, http

from treegraft import Treegraft
from treegraft.terminal import table

ESSAYS = 30


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def cpu_seconds(process):
    """Time on the processor, which other programs' load does not stretch."""
    tasks = Path(f"/proc/{process.pid}/task").glob("*/schedstat")
    return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9 + time.process_time()


def paired(server, parse, score, requests):
    """The CPU time of client and server for each of the two, taken in turns."""
    totals = [0.0, 0.0]
    for request in requests:
        # Scoring goes first, so that it pays for any word that the server has not seen.
        for which, call in ((1, score), (0, parse)):
            start = cpu_seconds(server.process)
            call(request)
            totals[which] += cpu_seconds(server.process) - start
    return (
        f"{1000 * totals[1] / ESSAYS:.0f} ms an essay",
        f"{totals[1] / totals[0]:.2f}× parsing it",
    )


def training_row(store):
    with Treegraft(store=store) as tg:
        tg.add_corpus(
            "pelic", LEARNERS / "pelic" / "pelic.jsonl", where=["l1=ar", "l1=ko", "l1=zh"]
        )
        texts = list(tg.list_texts("pelic"))
        tg.train_classifier("warm", "pelic", where="level=2")
        ours = seconds(lambda: tg.train_classifier("l1", "pelic"))
    theirs = seconds(lambda: baseline(texts, "char"))
    return f"Train on {len(texts)} PELIC texts", f"{ours:.1f} s", f"the baseline: {theirs:.1f} s"


def scoring_rows(folder, store):
    lines = (LEARNERS / "zaebuc" / "zaebuc.jsonl").read_text().splitlines()
    essays = [json.loads(line)["text"] for line in lines]
    first, single, batch, posted = (essays[k * ESSAYS : (k + 1) * ESSAYS] for k in range(4))
    with Server(folder, store=store) as server, Treegraft(server.address) as tg:
        server.wait_for("Ready")
        tg.predict("l1", first)

        def post(path, texts):
            assert http(f"{server.url}/v1/{path}", {"texts": texts})[0] == 200

        yield (
            "gRPC, one by one",
            *paired(server, tg.parse, lambda t: tg.predict_text("l1", t), single),
        )
        yield "gRPC, one batch", *paired(server, tg.parse, lambda ts: tg.predict("l1", ts), [batch])
        yield (
            "HTTP, one by one",
            *paired(
                server,
                lambda text: post("texts:parse", [text]),
                lambda text: post("classifiers/l1:predict", [{"text": text}]),
                posted,
            ),
        )
    (file := folder / "essay.txt").write_text(essays[0])
    command = [sys.executable, "-m", "treegraft", "--store", store]
    parsing, scoring = (
        seconds(
            lambda w=words: subprocess.run([*command, *w, file], check=True, capture_output=True)
        )
        for words in (["parse"], ["nli", "predict", "l1"])
    )
    yield "Command line, one essay", f"{scoring:.1f} s", f"{scoring / parsing:.2f}× parsing it"


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = [training_row(folder / "store"), *scoring_rows(folder, folder / "store")]
    table(("Job", "Measured", "Beside"), rows)


if __name__ == "__main__":
    main()
