"""Discovery at two sizes, and finding patterns in an essay through each interface."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.induction import fastest
from benchmarks.studies.transfer import DATA
from tests.inducer.transfer.classes import FACTORS, real_sentences, texts
from tests.servers import Server, http

from treegraft import Treegraft
from treegraft.terminal import table
from treegraft_inducer.transfer.candidates import count_candidates, sample_fragments
from treegraft_inducer.transfer.clusters import Lexicon
from treegraft_inducer.transfer.design import plan
from treegraft_inducer.transfer.discovery import Choices, Discovery
from treegraft_inducer.transfer.sample import read_sample
from treegraft_shared.shapes import Searchable, Shape

SEARCHED = 20


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def discovery_row(pool, writers):
    """The baseline seeks each candidate in each sentence, and is scaled up from a few of them."""
    given = texts(0, pool=pool, writers=[(l1, writers) for l1 in ("de", "es")], each=20)
    sample, reading = timed(lambda: read_sample(given, FACTORS, Lexicon()))
    design = plan(sample)
    count_candidates(sample, design, sample_fragments(sample, design, sweeps=1), windows=False)
    sampled, sampling = timed(lambda: sample_fragments(sample, design, sweeps=100))
    candidates, counting = timed(lambda: count_candidates(sample, design, sampled))
    _, testing = timed(Discovery(sample, design, candidates, Choices()).run)
    size = len(candidates.fragments)
    shapes = list(map(Shape.parse, candidates.fragments[:: size // SEARCHED]))
    sentences = [Searchable(sentence) for text in given for sentence in text.sentences]
    _, search = timed(lambda: [each.find(shape) for shape in shapes for each in sentences])
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return (
        f"Discover, {len(sample):,} sentences, {size:,} candidates",
        f"read {reading:.1f} s, sample {sampling:.1f} s, count {counting:.1f} s, "
        f"test {testing:.1f} s; {memory:.0f} MiB",
        f"counting one by one: {search * size / len(shapes):.0f} s",
    )


def essay_rows(folder):
    with (DATA / "learner" / "zaebuc" / "zaebuc.jsonl").open(encoding="utf-8") as file:
        essay = next(text for line in file if len((text := json.loads(line)["text"]).split()) > 250)
    job = f"Find in {len(essay.split())} words"
    with Server(folder) as server:
        server.wait_for("Ready")
        with Treegraft(store=folder / "store") as here, Treegraft(server.address) as there:
            for name, tg in (("Python", here), ("gRPC", there)):
                seconds = fastest(lambda tg=tg: tg.find_patterns(essay))
                parsing = fastest(lambda tg=tg: tg.parse(essay))
                yield (
                    f"{job}, {name}",
                    f"{1000 * seconds:.0f} ms",
                    f"parsing: {1000 * parsing:.0f} ms",
                )
        url = f"{server.url}/v1/patterns:find"
        assert http(url, {"text": essay})[0] == 200
        yield f"{job}, HTTP", f"{1000 * fastest(lambda: http(url, {'text': essay})):.0f} ms", ""
        (folder / "essay.txt").write_text(essay, encoding="utf-8")
        line = [sys.executable, "-m", "treegraft", "--server", server.address, "pattern", "find"]
        seconds = fastest(
            lambda: subprocess.run([*line, folder / "essay.txt"], check=True, capture_output=True)
        )
        yield f"{job}, command with a server", f"{seconds:.2f} s", ""


def main():
    pool = real_sentences(DATA)
    rows = [discovery_row(pool, writers) for writers in (20, 200)]
    with tempfile.TemporaryDirectory() as folder:
        rows += essay_rows(Path(folder))
    table(("Job", "Result", "Beside"), rows)


if __name__ == "__main__":
    main()
