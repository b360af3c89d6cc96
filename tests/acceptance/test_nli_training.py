import random
from collections import Counter

import pytest
from tests.classifier.relabelling import shuffle_authors_labels
from tests.classifier.test_nli_corpora import lay_out
from tests.classifier.writers import HABITS, essay, rows

from treegraft import Treegraft

QUICK = {"sweeps": 10, "inner_folds": 2}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return tmp_path_factory.mktemp("nli")


@pytest.fixture(scope="module")
def tg(store):
    with Treegraft(store=store) as client:
        yield client


def test_on_corefl_it_is_right_and_calibrated_but_at_chance_with_shuffled_labels(tg, data):
    tg.add_corpus("corefl", sorted(data.glob("learner/corefl/*.csv")), where="Medium=Written")
    stored = tg.train_classifier("corefl", "corefl").evaluation
    assert stored.balanced_accuracy.low > 0.9
    assert stored.calibration_error <= 0.05
    assert any("confounded with level" in warning for warning in stored.warnings)
    shuffle_authors_labels(tg, "corefl", "shuffled", tg.list_texts("corefl"))
    for found in (
        tg.evaluate("shuffled", folds=2),
        tg.train_classifier("s", "shuffled").evaluation,
    ):
        assert found.balanced_accuracy.value == pytest.approx(1 / 3, abs=0.06)
        assert found.abstentions["UNCERTAIN"] > 0.9


def test_the_papers_tables_are_rerun_from_toefl11s_layout(tg, cli, tmp_path):
    codes, files, index = {"de": "GER", "es": "SPA", "fr": "FRA"}, {}, Counter()
    lines = {"training": [], "test": []}
    for number, row in enumerate(rows()):
        files[f"responses/original/{number}.txt"] = row["text"]
        index[row["l1"]] += 1
        part = "test" if index[row["l1"]] > 12 else "training"
        lines[part].append(f"{number}.txt,P1,{codes[row['l1']]},low")
    files |= {f"index-{part}.csv": "\n".join(listed) for part, listed in lines.items()}
    assert cli("nli", "import", "toefl11", lay_out(tmp_path, files))[0] == 0
    assert dict(tg.get_corpus("toefl11").l1s) == dict.fromkeys(HABITS, 16)

    split = {"where": "split=train", "test": "toefl11", "test_where": "split=test"}
    tables = tg.rerun_papers("toefl11", settings=QUICK, **split).tables
    assert [len(table.rows) for table in tables] == [7, 7, 5, 15, 6]
    for row in (row for table in tables for row in table.rows):
        assert row.texts == 12
        assert row.accuracy.value > 0.6, row.name
    assert [row.name for row in tables[0].rows if row.HasField("redundancy")] == ["2DOP", "BTSG"]

    for preset in ("generative", "naist", "syntax-only"):
        tg.train_classifier(preset, "toefl11", preset=preset, settings=QUICK)
        text = essay(random.Random(9), "de", habits=4)
        prediction = tg.predict_text(preset, text, evidence=1, min_probability=0)
        assert (prediction.l1, len(prediction.evidence)) == ("de", 1), preset
    assert tg.list_artifacts("grammars") == []
