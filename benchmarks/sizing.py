"""The CPU that a call costs each service, and each one's memory, with five processes over HTTP."""

import random
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.interfaces import DATA
from tests.servers import five_processes, http

from treegraft import Treegraft
from treegraft_generator.levels import read_levels

CALLS = 40


def main() -> None:
    rng = random.Random(0)
    levels = read_levels((DATA / "vocab" / "cefrj-vocabulary-profile-1.5.csv").read_bytes())
    words = sorted({row.headword for row in levels if row.level <= 1 and row.headword.isalpha()})
    with tempfile.TemporaryDirectory() as folder, five_processes(Path(folder)) as servers:
        with Treegraft(servers["gateway"].address) as tg:
            tg.add_corpus("essays", DATA / "learner" / "pelic" / "pelic.jsonl")
            tg.train_classifier("l1", "essays", where=["l1=ar", "l1=ko", "l1=zh"])
            text = " ".join(each.text for each in tg.list_texts("essays")).split()

        def call(path: str, body: Any) -> Any:
            status, answer, _ = http(f"{servers['gateway'].url}/v1/{path}", body)
            assert status == 200, answer
            return answer

        def essay() -> str:
            start = rng.randrange(len(text) - 250)
            return " ".join(text[start : start + 250])

        def worksheet() -> Any:
            sentences = {"level": "A1", "words": rng.sample(words, 100), "count": 20}
            asked = {"sentences": sentences, "practise": sentences["words"][:10], "l1s": ["es"]}
            return call("worksheets", asked)

        def mark(item: Any) -> Any:
            return call("answers:mark", {"item": item, "answer": item["answers"][0]})

        sheet = worksheet()
        jobs = {
            "Ten sentences": lambda: call("sentences:generate", {"level": "A2", "count": 10}),
            "A 20-item worksheet, new vocabulary": worksheet,
            "Its Moodle export": lambda: call(
                f"worksheets/{sheet['name']}:export?format=moodle", None
            ),
            "Marking an answer": lambda: mark(rng.choice(sheet["sheets"][0]["items"])),
            "The L1 of 250 words": lambda: call(
                "classifiers/l1:predict", {"texts": [{"text": essay()}]}
            ),
            "Their transfer patterns": lambda: call("patterns:find", {"text": essay()}),
        }

        def each_server(metric: str) -> list[float]:
            return [server.metric(metric) for server in servers.values()]

        def row(label: str, cells: Any) -> None:
            print(f"| {label} | {' | '.join(cells)} |", flush=True)

        row("CPU ms a call", map(str.title, servers))
        print("|---|" + "--:|" * len(servers))
        for label, job in jobs.items():
            job()
            before = each_server("process_cpu_seconds_total")
            for _ in range(CALLS):
                job()
            spent = zip(before, each_server("process_cpu_seconds_total"), strict=True)
            row(label, (f"{(b - a) * 1000 / CALLS:.0f}" for a, b in spent))
        memory = each_server("process_resident_memory_bytes")
        row("Memory afterwards, MiB", (f"{size / 2**20:.0f}" for size in memory))


if __name__ == "__main__":
    main()
