"""Whether items have exactly the right answers in their keys, by a reader who has not seen those.

python -m benchmarks.studies.item_keys make SEED QUESTIONS KEY [--items 200]
python -m benchmarks.studies.item_keys score ANSWERS KEY
"""

import argparse
import os
import random
import tempfile
from collections import Counter
from pathlib import Path
from string import ascii_lowercase

from google.protobuf.json_format import MessageToJson, Parse
from scipy.stats import binomtest

from treegraft import Treegraft
from treegraft.printed_worksheets import question
from treegraft.v1.exercises_pb2 import Item, Sheet
from treegraft_generator.exercises.kinds import AUTOMATIC
from treegraft_generator.exercises.marking import mark
from treegraft_generator.levels import LEVELS, read_levels
from treegraft_shared.errors import FailedPrecondition

DATA = Path(os.environ.get("TREEGRAFT_DATA") or "../shared/data")
L1S = ("es", "pt", "fr", "de", "ar", "zh", "ja", "ko")
WORDS_ON_A_SHEET = 10

INSTRUCTIONS = """\
These are exercises for learners of English. Answer as a careful teacher would, and give EVERY
answer that you would have to mark right: one that obeys the instruction and the hint in brackets,
and makes good, sensible English.

Write one line for each item: its number, then each right answer, all separated by tabs.
- With lettered choices, give the letter of each choice that is a right answer.
- For a gap with no choices, give the missing word or words. In a hint, each _ is one letter, and
  + parts two words.
- For the rest, give the whole sentence. Words between two slashes stay together.
- If nothing is a right answer, or the sentence is still not good English, give one hyphen.
"""


def random_items(seed: int, count: int) -> list[Item]:
    """Whole worksheets on random CEFR-J words of A1 to B1. Every second one has an L1."""
    rng = random.Random(seed)
    graded = read_levels((DATA / "vocab" / "cefrj-vocabulary-profile-1.5.csv").read_bytes())
    items: list[Item] = []
    with tempfile.TemporaryDirectory() as store, Treegraft(store=store) as tg:
        for number in range(count):
            if len(items) >= count:
                break
            level = number % 3
            words = rng.sample([word for word in graded if word.level == level], WORDS_ON_A_SHEET)
            try:
                worksheet = tg.worksheet(
                    level=LEVELS[level],
                    practise=[f"{word.headword} ({word.word_class})" for word in words],
                    l1=[rng.choice(L1S)] * (number % 2),
                    seed=rng.getrandbits(32),
                )
            except FailedPrecondition:
                continue
            items += worksheet.sheets[0].items
    return rng.sample(items, count)


def make(seed: int, count: int, questions: Path, key: Path) -> None:
    items = random_items(seed, count)
    shown = [
        f"{number}. {item.instruction}\n" + "".join(f"   {line}\n" for line in question(item))
        for number, item in enumerate(items, 1)
    ]
    questions.write_text("\n".join([INSTRUCTIONS, *shown]), encoding="utf-8")
    key.write_text(MessageToJson(Sheet(items=items)), encoding="utf-8")


def is_sound(item: Item, answers: list[str]) -> bool:
    """Whether the reader found an answer, and found none that would be marked wrong."""
    if item.choices:
        key = [ascii_lowercase[at] for at, choice in enumerate(item.choices) if choice.answer]
        return [answer.lower().rstrip(")") for answer in answers] == key
    return bool(answers) and all(mark(item, answer).correct for answer in answers)


def score(answers: Path, key: Path) -> None:
    items = Parse(key.read_text(encoding="utf-8"), Sheet()).items
    rows = (line.split("\t") for line in answers.read_text(encoding="utf-8").splitlines())
    given = {row[0].strip(". "): [cell.strip() for cell in row[1:] if cell.strip()] for row in rows}
    sound: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for number, item in enumerate(items, 1):
        found = given.get(str(number), [])
        groups = ["all", item.kind, "transfer error" if item.pattern else "general"]
        total.update(groups)
        if is_sound(item, found):
            sound.update(groups)
        else:
            print(f"{number}. {' | '.join(question(item))}\n   key {item.answers}, reader {found}")
    for group in (*AUTOMATIC, "transfer error", "general", "all"):
        print(f"{group:16}{sound[group]:4} of {total[group]}")
    low, high = binomtest(sound["all"], total["all"]).proportion_ci(method="wilson")
    print(f"{sound['all'] / total['all']:.1%} (95% interval {low:.1%} to {high:.1%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    making, scoring = commands.add_parser("make"), commands.add_parser("score")
    making.add_argument("seed", type=int)
    making.add_argument("--items", type=int, default=200)
    for command in (making, scoring):
        command.add_argument("file", type=Path)
        command.add_argument("key", type=Path)
    arguments = parser.parse_args()
    if arguments.command == "make":
        make(arguments.seed, arguments.items, arguments.file, arguments.key)
    else:
        score(arguments.file, arguments.key)


if __name__ == "__main__":
    main()
