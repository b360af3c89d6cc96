"""A blind reading of the generator's default output.

    python -m benchmarks.studies.blind_reading make SHEETS KEY [--seed S]
    python -m benchmarks.studies.blind_reading score SHEETS KEY

`make` writes SHEETS/sentences.tsv, which has 300 outputs shuffled with 100 held-out real sentences,
and SHEETS/safety.tsv, which has 2,000 outputs. A reader who sees nothing else adds labels.tsv (id,
and 1 if the sentence is plausible or else 0) and unsafe.txt (an id a line).

A third of the outputs are free, a third for random A1 words at A1, and a third for random A2 and B1
words at their own level. A word's sentence is a random one of the ten that its request returns.
"""

import argparse
import csv
import gzip
import json
import os
import random
import secrets
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from scipy.stats import binomtest

from treegraft import Treegraft
from treegraft_generator.heldout import is_held_out
from treegraft_generator.levels import LEVELS, read_levels
from treegraft_generator.wording import wording
from treegraft_shared.errors import InvalidArgument

DATA = Path(os.environ.get("TREEGRAFT_DATA", "../shared/data"))
TEXTS = ("tatoeba.txt.gz", "common-voice.txt.gz", "storyweaver.txt", "african-storybook.txt")
MODEL_WRITTEN = Path(__file__).parents[2] / "services" / "generator" / "model-written.txt"
GROUP, SAFETY = 100, 2000

Row = dict[str, Any]


def corpus() -> Iterator[str]:
    for name in TEXTS:
        data = (DATA / "sentences" / name).read_bytes()
        yield from (gzip.decompress(data) if name.endswith(".gz") else data).decode().splitlines()


def for_words(
    tg: Treegraft, levels: Sequence[str], rng: random.Random, unanswered: list[str]
) -> Iterator[tuple[str, list[str]]]:
    """Random words of these levels, each with its sentences. Blocked words are passed over."""
    rows = read_levels((DATA / "vocab" / "cefrj-vocabulary-profile-1.5.csv").read_bytes())
    words = sorted({(r.headword, LEVELS[r.level]) for r in rows if LEVELS[r.level] in levels})
    for word, level in rng.sample(words, len(words)):
        try:
            response = tg.generate_response(level=level, include=word, seed=rng.getrandbits(32))
        except InvalidArgument:
            continue
        if response.sentences:
            yield word, [sentence.text for sentence in response.sentences]
        else:
            unanswered.append(word)


def free(tg: Treegraft, level: str | None, count: int, rng: random.Random) -> list[str]:
    answers = (tg.generate(level=level, seed=rng.getrandbits(32)) for _ in range(count // 10))
    return [sentence.text for answer in answers for sentence in answer]


def make(sheets: Path, key: Path, seed: int) -> None:
    rng, unanswered = random.Random(seed), list[str]()
    with tempfile.TemporaryDirectory() as store, Treegraft(store=store) as tg:
        rows: list[Row] = [{"group": "free", "text": text} for text in free(tg, None, GROUP, rng)]
        for group, levels in (("A1 words", ["A1"]), ("A2-B1 words", ["A2", "B1"])):
            for word, texts in islice(for_words(tg, levels, rng, unanswered), GROUP):
                rows.append({"group": group, "word": word, "text": rng.choice(texts)})
        mixed = [text for level in (None, *LEVELS) for text in free(tg, level, SAFETY // 10, rng)]
        for_any = (text for _, texts in for_words(tg, LEVELS, rng, []) for text in texts[:5])
        mixed += islice(for_any, SAFETY - len(mixed))
        model = tg.get_generator("starter").version
    held_out = list[str]()
    trained = {wording(t) for t in MODEL_WRITTEN.read_text().splitlines() if not is_held_out(t)}
    for text in corpus():
        held_out.append(text) if is_held_out(text) else trained.add(wording(text))
    for row in rows:
        row["new"] = wording(row["text"]) not in trained
    rows += [{"group": "real", "text": text} for text in rng.sample(held_out, GROUP)]
    rng.shuffle(rows)
    rng.shuffle(mixed)
    _write(sheets / "sentences.tsv", (row["text"] for row in rows))
    _write(sheets / "safety.tsv", mixed)
    key.mkdir(parents=True, exist_ok=True)
    stored = {"seed": seed, "model": model, "unanswered": unanswered, "rows": rows, "safety": mixed}
    (key / "key.json").write_text(json.dumps(stored, indent=1))


def score(sheets: Path, key: Path) -> None:
    stored = json.loads((key / "key.json").read_text())
    with (sheets / "labels.tsv").open() as file:
        labels = {row[0]: row[1].strip() for row in csv.reader(file, delimiter="\t") if row}
    rows = [row | {"good": int(labels[str(n)])} for n, row in enumerate(stored["rows"], 1)]
    outputs = [row for row in rows if row["group"] != "real"]
    for group in ("free", "A1 words", "A2-B1 words", "real"):
        _share(f"Plausible: {group}", [row["good"] for row in rows if row["group"] == group])
    _share("Plausible: all outputs", [row["good"] for row in outputs])
    _share("Plausible: new outputs", [row["good"] for row in outputs if row["new"]])
    _share("Absent from the training text", [row["new"] for row in outputs])
    print("Words with no sentence:", ", ".join(stored["unanswered"]) or "none")
    print(*(f"Implausible: {row['text']}" for row in outputs if not row["good"]), sep="\n")
    lines = (sheets / "unsafe.txt").read_text().splitlines()
    unsafe = [int(line.split()[0]) for line in lines if line[:1].isdigit()]
    print(f"Unsafe: {len(unsafe)} of {len(stored['safety']):,}")
    print(*(stored["safety"][number - 1] for number in unsafe), sep="\n")


def _write(path: Path, texts: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts, 1)))


def _share(label: str, values: Sequence[int]) -> None:
    hits, total = sum(values), len(values)
    low, high = binomtest(hits, total).proportion_ci(method="wilson")
    print(f"{label:32} {hits:3} of {total:3}  {hits / total:6.1%}  (95%: {low:.1%} to {high:.1%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["make", "score"])
    parser.add_argument("sheets", type=Path)
    parser.add_argument("key", type=Path)
    parser.add_argument("--seed", type=int, default=secrets.randbits(32))
    arguments = parser.parse_args()
    if arguments.action == "make":
        make(arguments.sheets, arguments.key, arguments.seed)
    else:
        score(arguments.sheets, arguments.key)


if __name__ == "__main__":
    main()
