"""For how many words of a list the starter writes enough sentences that pass the judge.

    python -m benchmarks.studies.coverage [a1] [beginner] [textbook] [--every N] [--short]

Each word is one request. Its sentences differ from each other in more than a word. All of A1
takes about ten minutes; --every 10 takes each tenth entry.
"""

import argparse
import csv
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from treegraft import Treegraft
from treegraft_generator.entries import Entry
from treegraft_generator.judge.verdicts import PASS_MARK
from treegraft_generator.wordclasses import read_classes
from treegraft_generator.wordlists import read_word_list
from treegraft_shared.errors import InvalidArgument

DATA = Path(os.environ.get("TREEGRAFT_DATA", "../shared/data"))
LISTS = Path(__file__).parent / "lists"
CONTENT = {"noun", "verb", "adjective"}

Requests = dict[str, dict[str, Any]]  # the word to include, and the options that go with it


def a1_requests() -> Requests:
    with (DATA / "vocab" / "cefrj-vocabulary-profile-1.5.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["CEFR"] == "A1"]
    return {f"{row['headword']} ({read_classes(row['pos'])[0]})": {"level": "A1"} for row in rows}


def entries(name: str) -> list[Entry]:
    return read_word_list((LISTS / name).read_bytes(), name)


def typed(entry: Entry) -> str:
    labelled = "(" in entry.text or not entry.classes
    return entry.text if labelled else f"{entry.text} ({entry.classes[0]})"


def beginner_requests() -> Requests:
    words = [entry for entry in entries("beginner.txt") if CONTENT & set(entry.classes)]
    return {typed(entry): {"vocab": LISTS / "beginner.txt"} for entry in words}


def textbook_requests() -> Requests:
    """Like most, this list leaves out the function words. They come from the beginner's list."""
    words = [typed(entry) for entry in entries("beginner.txt") if not CONTENT & set(entry.classes)]
    options = {"vocab": LISTS / "textbook.csv", "words": words}
    return {entry.text: options for entry in entries("textbook.csv")}


def measure(tg: Treegraft, requests: Requests, count: int) -> dict[str, int]:
    """How many passing sentences each word gets. A blocked word is left out."""
    found = {}
    for seed, (word, options) in enumerate(requests.items()):
        try:
            response = tg.generate_response(include=word, n=count, seed=seed, **options)
            found[word] = sum(sentence.score >= PASS_MARK for sentence in response.sentences)
        except InvalidArgument as error:
            if error.reason != "BLOCKED_WORD":
                found[word] = 0
    return found


def report(name: str, found: dict[str, int], marks: Iterable[int]) -> None:
    reached = (
        f"{sum(n >= mark for n in found.values()) / len(found):.1%} get {mark}" for mark in marks
    )
    print(f"{name:22} {len(found):5} entries   {', '.join(reached)}", flush=True)


def main() -> None:
    studies = {
        "a1": (a1_requests, (20, 100)),
        "beginner": (beginner_requests, (1, 10)),
        "textbook": (textbook_requests, (1, 10)),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lists", nargs="*", default=list(studies))
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--short", action="store_true", help="name the entries that fall short")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as store, Treegraft(store=store) as tg:
        for name in arguments.lists:
            requests, marks = studies[name]
            found = measure(tg, dict(list(requests().items())[:: arguments.every]), max(marks))
            report(name, found, marks)
            if name == "textbook":
                phrases = {entry.text for entry in entries("textbook.csv") if len(entry.words) > 1}
                report("its phrases", {w: n for w, n in found.items() if w in phrases}, marks)
            if arguments.short:
                print(", ".join(f"{word} {n}" for word, n in found.items() if n < max(marks)))


if __name__ == "__main__":
    main()
