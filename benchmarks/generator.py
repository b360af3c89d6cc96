"""The generator's speed and memory, with the starter model."""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import numpy as np
from tests.servers import Server, http

from treegraft import Treegraft
from treegraft_generator.grammar.inclusion import Sampler
from treegraft_generator.model import Model
from treegraft_generator.shipped import starter
from treegraft_generator.vocabulary import Vocabulary

# Each costs a pruning, so 1,000 take some three minutes.
VOCABULARIES = int(os.environ.get("VOCABULARIES", 40))


def show(label: str, figure: str) -> None:
    print(f"{label:58} {figure}", flush=True)


def sampling(model: Model) -> None:
    """Unjudged sentences a CPU-second. Rejection sampling draws with the same kernel."""
    rules, symbols, lexicon = model.grammar.rules, model.symbols, model.lexicon
    a1 = symbols.of_tokens(Vocabulary(lexicon, level="A1").allowed)
    umbrella = symbols.of_tokens(lexicon.find("umbrella", "noun"))
    free = Sampler(rules, model.distribution(np.ones(len(symbols), np.bool_)))
    free.draw(1, attempts=10, seed=0)
    start = time.process_time()
    drawn = free.draw(200_000, attempts=200_000, seed=1).symbols
    seconds = time.process_time() - start
    in_a1 = np.append(a1, True)[drawn].all(axis=1)
    for label, required, kept in (
        ("A1", [], in_a1),
        ("A1 with umbrella", [umbrella], in_a1 & np.append(umbrella, False)[drawn].any(axis=1)),
    ):
        sampler = Sampler(rules, model.distribution(a1), [symbols.rules_with(w) for w in required])
        start = time.process_time()
        made = len(sampler.draw(50_000, attempts=50_000, seed=2).marks)
        rate, baseline = made / (time.process_time() - start), kept.sum() / seconds
        show(f"Sentences a second, {label}", f"{rate:,.0f} (rejection sampling: {baseline:,.0f})")


def timed(label: str, call: Callable[[Any], object], arguments: Iterable[Any]) -> None:
    times = []
    for argument in arguments:
        start = time.perf_counter()
        call(argument)
        times.append(1000 * (time.perf_counter() - start))
    slow = f", 9 in 10 within {quantiles(times, n=10)[-1]:,.0f} ms" if len(times) >= 20 else ""
    show(label, f"median {median(times):,.0f} ms{slow}")


def memory(server: Server) -> str:
    status = Path(f"/proc/{server.process.pid}/status").read_text().splitlines()
    sizes = {line.split(":")[0]: line.split()[1] for line in status if line.startswith("Vm")}
    return f"{int(sizes['VmRSS']) / 1024:,.0f} MiB (peak {int(sizes['VmHWM']) / 1024:,.0f})"


def main() -> None:
    artifact, rng = starter(), random.Random(0)
    assert artifact
    model = Model(artifact)
    sampling(model)
    lexicon = model.lexicon
    a1, later = (
        sorted(
            {
                token.form
                for token, level in zip(lexicon.tokens, lexicon.levels, strict=True)
                if level in levels and token.xpos in ("NN", "VB", "JJ") and token.form.isalpha()
            }
        )
        for levels in ((0,), (1, 2))
    )
    with tempfile.TemporaryDirectory() as folder, Server(folder, "generator") as server:
        server.wait_for("Ready", 120)
        with Treegraft(server.address) as tg:
            blocked = tg.generate_response(level="A1", each=a1[::12]).blocked_words
            words = [word for word in a1[::12] if word not in blocked]

            def ten(**options: Any) -> None:
                tg.generate_response(level="A1", seed=rng.getrandbits(32), **options)

            timed("Ten judged sentences over gRPC, A1", lambda _: ten(), range(30))
            timed("… with an A1 word", lambda word: ten(include=word), words)
            timed("… with a grammar point", lambda _: ten(pattern="comparative"), range(10))
            lists = (rng.sample(later, 300) for _ in range(VOCABULARIES))
            timed("… with a vocabulary never seen before", lambda new: ten(words=new), lists)
            show(f"The server's memory after {VOCABULARIES:,} vocabularies", memory(server))
            timed("A thousand judged sentences over gRPC, A1", lambda _: ten(n=1000), range(1))
        with Server(folder, "gateway", server=server.address) as gateway:
            url = f"{gateway.url}/v1/sentences:generate"
            bodies = ({"level": "A1", "seed": seed} for seed in range(20))
            timed("Ten judged sentences over HTTP, A1", lambda body: http(url, body), bodies)
        command = [sys.executable, "-m", "treegraft", "--store", folder, "generate"]
        command += ["--level", "A1", "--include", "umbrella"]
        run = subprocess.check_output
        timed("treegraft generate --level A1 --include umbrella", run, [command] * 3)


if __name__ == "__main__":
    main()
