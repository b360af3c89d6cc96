"""Memory over 100,000 short texts, each with a new word: in an import, and in a server.

An argument, `imports` or `requests`, runs only that part.
"""

import json
import sys
import tempfile
from pathlib import Path

import psutil
from benchmarks.parser import measure_import
from tests.servers import Server

from treegraft import Treegraft

TEXTS = 100_000


def text(number):
    word = "".join(chr(ord("a") + int(digit)) for digit in str(number))
    return f"Like {word}s"


def imports(folder):
    path = folder / "texts.jsonl"
    for count in (TEXTS // 10, TEXTS):
        records = ({"text": text(n), "author": f"w{n // 10}", "l1": "es"} for n in range(count))
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        cost = measure_import(path, 1)
        print(
            f"Import of {count:7,} texts: {cost.peak_mb:4.0f} MB, {cost.cpu:.0f} CPU s", flush=True
        )


def requests(folder):
    with Server(folder, "parser") as server, Treegraft(server.address) as tg:
        process = psutil.Process(server.process.pid)
        for number in range(1, TEXTS + 1):
            tg.parse(text(number))
            if number % 10_000 == 0 or number == 1000:
                megabytes = process.memory_info().rss / 2**20
                print(f"Server after {number:7,} requests: {megabytes:5.1f} MB", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or ("imports", "requests"):
            {"imports": imports, "requests": requests}[part](Path(scratch))
