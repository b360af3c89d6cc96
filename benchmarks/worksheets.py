"""How long a worksheet takes, from a warm server. Every request has words of its own."""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import median
from typing import Any

import psutil
from google.protobuf.json_format import MessageToDict
from tests.servers import Server, http

from treegraft import Treegraft
from treegraft_generator.levels import LEVELS, read_levels

DATA = Path(os.environ.get("TREEGRAFT_DATA") or "../shared/data")
REQUESTS = 5


def cpu_seconds(server: Server) -> float:
    return sum(psutil.Process(server.process.pid).cpu_times()[:2])


def main() -> None:
    rng = random.Random(0)
    graded = read_levels((DATA / "vocab" / "cefrj-vocabulary-profile-1.5.csv").read_bytes())

    def requests(level: str, words: int, items: int, *l1s: str, times: int = REQUESTS) -> list[Any]:
        pool = [
            f"{word.headword} ({word.word_class})"
            for word in graded
            if LEVELS[word.level] == level and word.word_class in ("noun", "verb", "adjective")
        ]
        return [
            {
                "sentences": {"level": level, "count": items, "seed": rng.getrandbits(32)},
                "practise": rng.sample(pool, words),
                "l1s": l1s,
            }
            for _ in range(times)
        ]

    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        server.wait_for("Ready", 300)

        def timed(label: str, call: Callable[[Any], object], arguments: Iterable[Any]) -> None:
            times, before = [], cpu_seconds(server)
            for argument in arguments:
                start = time.perf_counter()
                call(argument)
                times.append(1000 * (time.perf_counter() - start))
            cpu = 1000 * (cpu_seconds(server) - before) / len(times)
            print(f"{label:52}{median(times):8,.1f}{max(times):9,.1f}{cpu:12,.1f}", flush=True)

        def post(body: Any, path: str = "worksheets") -> None:
            status, answer, _ = http(f"{server.url}/v1/{path}", body)
            assert status == 200, answer

        print(f"{'Milliseconds':52}{'median':>8}{'slowest':>9}{'server CPU':>12}")
        bare = [
            body["sentences"] | {"count": 2, "each": body["practise"]}
            for body in requests("A1", 10, 20)
        ]
        timed(
            "Baseline: 20 bare sentences on 10 A1 words",
            lambda body: post(body, "sentences:generate"),
            bare,
        )
        timed("HTTP: 20 items on 10 A1 words", post, requests("A1", 10, 20))
        timed("HTTP: 20 items on 10 A1 words, for Spanish", post, requests("A1", 10, 20, "es"))
        timed("HTTP: 20 items on 20 A2 words, for Japanese", post, requests("A2", 20, 20, "ja"))
        timed("HTTP: 20 items on 10 B1 words", post, requests("B1", 10, 20))
        timed("HTTP: 200 items on 100 A2 words", post, requests("A2", 100, 200, times=1))
        with Treegraft(server.address) as tg:
            sheet = tg.worksheet(level="A1", n=20, seed=0)
            items = list(sheet.sheets[0].items)
            timed("gRPC: 20 A1 items", lambda n: tg.worksheet(level="A1", n=20, seed=n), range(5))
            timed("gRPC: replace an item", lambda i: tg.replace_item(sheet.name, i.id), items[::2])
            timed("gRPC: mark an answer", lambda item: tg.mark(item, item.answers[0]), items * 10)
        bodies = [{"item": MessageToDict(item), "answer": item.answers[0]} for item in items]
        timed("HTTP: mark an answer", lambda body: post(body, "answers:mark"), bodies * 10)
        command = [sys.executable, "-m", "treegraft", "--store", folder, "worksheet", "-n", "20"]
        command += ["--level", "A1", "--practise", "umbrella, rain, coat, wet, forget"]
        timed(
            "Command line, with no server: 20 items",
            lambda _: subprocess.run(command, check=True, capture_output=True),
            range(1),
        )


if __name__ == "__main__":
    main()
