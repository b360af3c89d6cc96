"""Every feature through every interface, on a usual input and on one ten times the size.

python -m benchmarks.interfaces [FEATURE...]

The texts are Wikipedia sentences that nothing was developed on, with L1s dealt out in turn.
"""

import base64
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from http.client import HTTPConnection
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlencode

from google.longrunning.operations_proto_pb2 import operation_info
from google.protobuf.json_format import ParseDict
from google.protobuf.message_factory import GetMessageClass
from tests.servers import Server, call_method

from treegraft import Treegraft
from treegraft_gateway.routes import all_routes

DATA = Path(os.environ.get("TREEGRAFT_DATA", "../shared/data"))
ROUTES = {route.method.name: route for route in all_routes()}
SENTENCES_A_TEXT = 10
TEXTS = 60

Fields = dict[str, Any]
_serial = count()


@dataclass
class Task:
    """One request, and the command that sends it. NEW in either stands for an unused name."""

    method: str
    fields: Fields
    command: list[Any]


def tasks(folder: Path, size: int) -> dict[str, Task]:
    """The tasks at a size of 1 or 10. They use the corpus, model and syllabus of `prepare`."""
    lines = (DATA / "sentences" / "cefr-sp-wiki.txt").read_text().splitlines()
    texts = [" ".join(lines[n::700][:SENTENCES_A_TEXT]) for n in range(TEXTS * size)]
    rows = (
        {"text": t, "l1": ("es", "de", "zh")[n % 3], "author": f"w{n}"} for n, t in enumerate(texts)
    )
    essays, essay = folder / f"essays{size}.jsonl", folder / f"essay{size}.txt"
    essays.write_text("\n".join(map(json.dumps, rows)))
    essay.write_text(text := " ".join(texts[:size]))
    upload = {"name": essays.name, "data": base64.b64encode(essays.read_bytes()).decode()}
    corpus = f"texts{size}"
    on_corpus, from_corpus = ["NEW", "--corpus", corpus], {"name": "NEW", "corpora": [corpus]}
    a2 = ["--level", "A2", "--seed", "SEED"]
    return {
        "Sentences (10)": Task(
            "GenerateSentences",
            {"level": "A2", "include": ["village"], "count": 10 * size, "seed": "SEED"},
            ["generate", *a2, "--include", "village", "-n", 10 * size],
        ),
        "Worksheet (20 items)": Task(
            "CreateWorksheet",
            {"sentences": {"level": "A2", "count": 20 * size, "seed": "SEED"}, "l1s": ["fr"]},
            ["worksheet", *a2, "--l1", "fr", "-n", 20 * size, "--json"],
        ),
        "Moodle export (20 items)": Task(
            "ExportWorksheet",
            {"name": f"sheet{size}", "format": "moodle"},
            ["worksheets", "export", f"sheet{size}", "--format", "moodle", "-o", folder / "quiz"],
        ),
        "Parse (1 essay)": Task("ParseTexts", {"texts": [text]}, ["parse", essay]),
        "Guess an L1 (1 essay)": Task(
            "Predict", {"name": "l1", "texts": [{"text": text}]}, ["nli", "predict", "l1", essay]
        ),
        "Find patterns (1 essay)": Task("FindPatterns", {"text": text}, ["pattern", "find", essay]),
        "Check a text (1 essay)": Task(
            "CheckText", {"name": "class", "text": text}, ["syllabus", "check", "class", essay]
        ),
        f"Import ({TEXTS} essays)": Task(
            "AddCorpus",
            {"name": "NEW", "chunk": upload | {"last": True}},
            ["corpus", "add", "NEW", essays],
        ),
        f"Double-DOP ({TEXTS} essays)": Task(
            "InduceGrammar",
            from_corpus | {"method": "double-dop"},
            ["grammar", "induce", *on_corpus, "--method", "double-dop"],
        ),
        f"50 sweeps ({TEXTS} essays)": Task(
            "InduceGrammar",
            from_corpus | {"method": "bayesian", "sweeps": 50},
            ["grammar", "induce", *on_corpus, "--method", "bayesian", "--sweeps", 50],
        ),
        f"Train NLI ({TEXTS} essays)": Task(
            "TrainClassifier",
            {"name": "NEW", "texts": {"corpora": [corpus]}},
            ["nli", "train", *on_corpus],
        ),
        f"Discover transfer ({TEXTS} essays)": Task(
            "DiscoverTransfer", from_corpus, ["transfer", "discover", *on_corpus]
        ),
    }


def prepare(tg: Treegraft, folder: Path) -> None:
    for size in (1, 10):
        tg.add_corpus(f"texts{size}", [folder / f"essays{size}.jsonl"])
        tg.induce_grammar("view", f"texts{size}", method="cfg")
        tg.worksheet(name=f"sheet{size}", level="A2", n=20 * size, seed=0)
    tg.train_classifier("l1", "texts1")
    syllabus = {"name": "class", "level": "A2", "units": [{"number": 1, "words": ["village"]}]}
    by_stub(tg, Task("CreateSyllabus", {"syllabus": syllabus}, []))


def fresh(value: Any) -> Any:
    number = next(_serial)
    text = json.dumps(value, default=str).replace('"NEW"', f'"new{number}"')
    return json.loads(text.replace('"SEED"', str(number)))


def by_command(store: Path, task: Task) -> None:
    command = [sys.executable, "-m", "treegraft", "--store", store, *fresh(task.command)]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def by_stub(tg: Treegraft, task: Task) -> None:
    method = ROUTES[task.method].method
    response = call_method(tg, method, ParseDict(fresh(task.fields), method.request()))[0]
    if is_long(task):
        pool = method.descriptor.input_type.file.pool
        name = method.descriptor.GetOptions().Extensions[operation_info].response_type
        tg.wait(response, GetMessageClass(pool.FindMessageTypeByName(f"treegraft.v1.{name}")))


def by_http(connection: HTTPConnection, task: Task) -> None:
    def send(verb: str, path: str, body: Fields | None) -> Any:
        content = body and json.dumps(body).encode()
        connection.request(verb, path, content, {"Content-Type": "application/x-ndjson"})
        response = connection.getresponse()
        answer = json.loads(response.read())
        assert "error" not in answer, answer
        return answer

    route, fields = ROUTES[task.method], fresh(task.fields)
    path = route.path.format(**{name: fields.pop(name) for name in route.variables})
    query = "" if route.body else f"?{urlencode(fields)}"
    answer = send(route.verb, path + query, fields if route.body else None)
    while is_long(task) and not answer["done"]:
        answer = send("POST", f"/v1/{answer['name']}:wait", None)


def is_long(task: Task) -> bool:
    return bool(ROUTES[task.method].method.response.DESCRIPTOR.name == "Operation")


def seconds(send: Callable[[Task], None], task: Task, runs: int) -> list[float]:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        send(task)
        times.append(time.perf_counter() - start)
    return times


def shown(time: float) -> str:
    return f"{time:.1f} s" if time >= 1 else f"{time * 1000:.{int(time < 0.01)}f} ms"


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small, large = tasks(folder, 1), tasks(folder, 10)
        with (
            Server(folder) as server,
            Treegraft(server.address) as remote,
            Treegraft(store=server.store) as local,
        ):
            server.wait_for("Ready")
            prepare(remote, folder)
            connection = HTTPConnection("127.0.0.1", server.http_port)
            senders: list[Callable[[Task], None]] = [
                partial(by_stub, local),
                partial(by_stub, remote),
                partial(by_http, connection),
            ]
            print("| Feature | Command (cold) | Python | gRPC | HTTP |\n|---|--:|--:|--:|--:|")
            for feature, task in small.items():
                if not all(word.lower() in feature.lower() for word in sys.argv[1:]):
                    continue
                # An operation starts a worker each time, so it is never warm.
                runs = 1 if is_long(task) else 6
                for label, sized in ((feature, task), ("… ten times that", large[feature])):
                    cells = seconds(partial(by_command, server.store), sized, 1)
                    for send in senders:
                        connection.close()
                        cells.append(median(seconds(send, sized, runs)[-5:]))
                    print(f"| {label} | {' | '.join(map(shown, cells))} |", flush=True)
            gateway_cost(folder, server, remote)


def gateway_cost(folder: Path, server: Server, remote: Treegraft) -> None:
    """What HTTP adds to the same request over gRPC, with the gateway inside and as a process."""
    calls = {
        "ten sentences": Task("GenerateSentences", {"level": "A1", "count": 10, "seed": 1}, []),
        "reading a 20-item worksheet": Task("GetWorksheet", {"name": "sheet1"}, []),
    }
    with Server(folder, "gateway", server=server.address) as gateway:
        inside, apart = (HTTPConnection("127.0.0.1", s.http_port) for s in (server, gateway))
        senders = partial(by_stub, remote), partial(by_http, inside), partial(by_http, apart)
        for label, task in calls.items():
            rounds = [[seconds(send, task, 1)[0] for send in senders] for _ in range(100)]
            direct, one, two = (1000 * median(times) for times in zip(*rounds, strict=True))
            print(
                f"\nHTTP adds to {label} ({direct:.1f} ms over gRPC): {one - direct:.1f} ms in "
                f"one process, {two - direct:.1f} ms through a separate gateway."
            )


if __name__ == "__main__":
    main()
