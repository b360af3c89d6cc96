"""A small store with every kind of artifact and record, and the results that it gives.

    python -m tests.formats.stores

writes the fixture of a new format version. The fixtures of earlier versions never change.
"""

import json
import shutil
import tempfile
from pathlib import Path

from google.longrunning.operations_proto_pb2 import ListOperationsRequest
from google.protobuf.json_format import MessageToDict

from treegraft import Treegraft
from treegraft.v1.parser_pb2 import ViewSpec
from treegraft_shared.records import FORMAT_VERSION

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "examples"

ESSAY = (
    "My sister is doctor in a big hospital. Is very good at her work, and the people is happy with "
    "her. She said me that she has thirty years and that she wants to live near of the sea."
)
PATTERN = """
name: explain-me
title: Explain without "to"
l1s: [es]
explanation: We explain something to someone.
match: (VERB-P ... (VERB@verb lemma=explain next=me) ...)
correct: [insert "to" after verb]
"""


def fill(tg):
    tg.add_corpus("essays", EXAMPLES / "essays.jsonl", where=["l1=es", "l1=zh", "l1=en"])
    tg.learn_splits("splits", "essays", rounds=1, max_trees=100)
    tg.induce_grammar("grammar", "essays", where="l1=en", method="double-dop")
    tg.induce_grammar("grammar", "essays", model="M3", sweeps=10, seed=1)
    tg.train_classifier("l1", "essays", settings={"max_features": 200})
    tg.discover_transfer("habits", "essays")
    tg.review_transfer_pattern("habits", 1, status="accepted", note="Unit 2")
    tg.save_patterns(PATTERN)
    tg.reject("I love my town.")
    tg.approve("My town is small.")
    tg.train_generator("school", "essays", where="l1=en", new_judge=True)
    tg.add_syllabus("class", EXAMPLES / "units.csv", level="A1", l1="es")
    tg.worksheet(name="sheet", syllabus="class", practise_units=1, n=10, seed=1)


def results(tg):
    """What each artifact and record answers, as JSON."""
    views = [ViewSpec(representation="bps", splits="splits")]
    first_grammar = min(each.version for each in tg.list_versions("grammars", "grammar"))
    worksheet = tg.get_worksheet("sheet")
    found = {
        "corpus": tg.get_corpus("essays"),
        "text with splits": next(tg.export_corpus("essays", views=views)),
        "grammar": tg.get_grammar("grammar"),
        "fragments": tg.export_grammar("grammar").decode().splitlines()[:20],
        "earlier fragments": tg.export_grammar(f"grammar@{first_grammar}")
        .decode()
        .split("\n")[:20],
        "tree scores": tg.score_trees("grammar", texts="Is very good.", data_type="es"),
        "classifier": tg.get_classifier("l1"),
        "prediction": tg.predict_text("l1", ESSAY, evidence=3),
        "transfer pattern": tg.get_transfer_pattern("habits", 1),
        "own pattern": tg.get_pattern("explain-me"),
        "feedback": tg.list_feedback(),
        "generator": tg.get_generator("school"),
        "sentences": tg.generate_response(model="school", real_first=True, n=3, seed=1).sentences,
        "syllabus": tg.get_syllabus("class"),
        "worksheet": worksheet,
        "marks": [tg.mark(item, item.answers[0]) for item in worksheet.sheets[0].items],
        "operations": tg.operations.ListOperations(ListOperationsRequest()),
    }

    def plain(value):
        return MessageToDict(value) if hasattr(value, "DESCRIPTOR") else list(value)

    return json.loads(json.dumps(found, default=plain))


if __name__ == "__main__":
    fixture = HERE / f"version-{FORMAT_VERSION}"
    if fixture.with_suffix(".json").exists():
        raise SystemExit(f"Format version {FORMAT_VERSION} has its fixture already.")
    with tempfile.TemporaryDirectory() as store, Treegraft(store=store) as tg:
        fill(tg)
        for spare in [*Path(store).glob("*/checkpoints"), *Path(store).rglob("cache")]:
            shutil.rmtree(spare)
        shutil.make_archive(str(fixture), "xztar", store, owner="root", group="root")
        fixture.with_suffix(".json").write_text(json.dumps(results(tg), indent=1) + "\n")
