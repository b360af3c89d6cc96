import csv
import io
import json
import random
from html.parser import HTMLParser

import pytest
from tests.classifier.test_nli_corpora import lay_out
from tests.classifier.writers import HABITS, essay, rows, write_rows
from tests.servers import Server, http

from treegraft import Treegraft
from treegraft.v1 import classifier_pb2 as pb
from treegraft_shared.catalogue import Catalogue
from treegraft_shared.errors import FailedPrecondition, InvalidArgument, NotFound
from treegraft_shared.store import Store

ODD_ID = "=1+1<script>"
SPANISH = "Me gusta mucho la ciudad porque tiene muchos parques y la gente es muy amable. " * 2


def fresh(l1, seed=1, **options):
    return essay(random.Random(seed), l1, **options)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return tmp_path_factory.mktemp("nli")


@pytest.fixture(scope="module")
def tg(store, tmp_path_factory):
    texts = rows()
    texts[0]["id"] = ODD_ID
    texts += [
        {"text": fresh("de", 5), "l1": "de", "author": "twin-a"},
        {"text": fresh("de", 5).upper(), "l1": "es", "author": "twin-b"},
        {"text": texts[1]["text"], "l1": "de", "author": "copier"},
        {"text": fresh("es", 6), "l1": "pt", "author": "rare-a"},
        {"text": fresh("es", 7), "l1": "pt", "author": "rare-b"},
        {"text": fresh("es", 8), "author": "nobody"},
        {"text": "12 + 30 = 42", "l1": "fr", "author": "counter"},
    ]
    with Treegraft(store=store) as client:
        client.add_corpus("essays", write_rows(tmp_path_factory.mktemp("in") / "e.jsonl", texts))
        yield client


@pytest.fixture(scope="module")
def trained(tg):
    return tg.train_classifier("l1", "essays")


@pytest.fixture(scope="module")
def evaluation(tg):
    features = ["word:1-2", "spelling"]
    return tg.evaluate("essays", folds=2, features=features, ablate=True, unseen=True)


def test_a_classifier_carries_its_scores_and_says_what_it_left_out(tg, trained):
    scores = trained.evaluation
    assert (list(trained.l1s), scores.texts, scores.authors) == (["de", "es", "fr"], 48, 24)
    assert scores.balanced_accuracy.value > 0.9 > scores.balanced_accuracy.low
    assert tg.list_classifiers() == [trained]
    said = " ".join(scores.warnings)
    for part in (
        "confounded with level",
        "1 text with no L1",
        "1 text with no words",
        "2 texts whose wording also stands under another L1",
        "1 text with the same wording",
        "pt (2 texts)",
    ):
        assert part in said
    assert "confounded with prompt" not in said


def test_one_bad_text_does_not_fail_its_batch(tg, trained):
    other_topic = (
        "Quarterly earnings exceeded analysts' forecasts, although rising interest rates continued "
        "weighing heavily on manufacturing output across several regions throughout last autumn."
    )
    texts = [fresh("fr"), "", "...", "Hello there.", SPANISH, other_topic, "word " * 400_000]
    *found, huge, last = tg.predict("l1", [*texts, fresh("de")]).predictions
    assert [each.id for each in found] == list("123456")
    reasons = ["", "TOO_SHORT", "TOO_SHORT", "TOO_SHORT", "NOT_ENGLISH", "UNFAMILIAR"]
    assert [each.reason for each in found] == reasons
    assert all(each.abstained and each.explanation and not each.l1 for each in found[1:])
    assert huge.abstained
    assert huge.error
    assert (found[0].l1, last.l1) == ("fr", "de")
    assert sum(score.probability for score in last.scores) == pytest.approx(1)


def test_it_abstains_below_the_least_probability(tg, trained):
    plain = fresh("de", habits=0)
    answered = tg.predict_text("l1", plain, min_probability=0)
    refused = tg.predict_text("l1", plain, min_probability=answered.scores[0].probability + 1e-6)
    assert (answered.abstained, refused.reason, refused.l1) == (False, "UNCERTAIN", "")
    assert refused.scores == answered.scores


def test_evidence_points_at_the_planted_habit(tg, trained):
    text = "😀 " + fresh("de", habits=0) + " She says, that we need informations about the bus."
    prediction = tg.predict("l1", [fresh("es"), text], evidence=3).predictions[1]
    weights = [clue.weight for clue in prediction.evidence]
    assert prediction.scores[0].l1 == "de"
    assert len(weights) == 3
    assert weights == sorted(weights, reverse=True)
    for clue in prediction.evidence:
        assert text[clue.start : clue.end] == clue.text
        assert clue.start >= text.index("She says")


def test_single_batch_stream_and_http_agree(tg, trained, store, tmp_path):
    texts = [fresh(l1) for l1 in HABITS]
    expected = [each.scores[0].probability for each in tg.predict("l1", texts).predictions]
    with Server(tmp_path, store=store) as server, Treegraft(server.address) as remote:
        single = [remote.predict_text("l1", text) for text in texts]
        for found in (single, list(remote.predict_stream("l1", [*texts, ""]))[:3]):
            assert [each.l1 for each in found] == list(HABITS)
            assert [each.scores[0].probability for each in found] == pytest.approx(expected)
        body = {"texts": [{"id": "a", "text": texts[0]}]}
        status, answer, _ = http(f"{server.url}/v1/classifiers/l1:predict", body)
        assert (status, answer["predictions"][0]["l1"]) == (200, "de")
        assert server.metric("treegraft_predictions_total", outcome="answered") == 7
        assert server.metric("treegraft_predictions_total", outcome="abstained") == 1


def test_the_command_predicts_files_in_order(trained, cli, tmp_path):
    files = lay_out(tmp_path, {"b.txt": fresh("es"), "empty.txt": "", "a.txt": fresh("fr")})
    names = [files / name for name in ("b.txt", "empty.txt", "a.txt")]
    status, out, _ = cli("nli", "predict", "l1", *names, "--json")
    found = [(each["l1"], each["abstained"]) for each in json.loads(out)["predictions"]]
    assert (status, found) == (0, [("es", False), ("", True), ("fr", False)])
    status, out, _ = cli("nli", "predict", "l1", names[0], "--evidence", "2")
    assert "for es rather than" in out
    assert "Balanced accuracy" in cli("nli", "show", "l1")[1]


def test_an_evaluation_tests_each_text_once(evaluation):
    assert len({each.id for each in evaluation.predictions}) == evaluation.texts == 48
    assert [sum(each.confusion) for each in evaluation.l1s] == [16, 16, 16]
    assert [each.texts for each in evaluation.folds] == [24, 24]
    worse, same = evaluation.ablations
    assert (worse.name, same.name) == ("without word:1-2", "without spelling")
    assert worse.difference.high < 0 <= same.difference.high
    assert set(evaluation.unseen_abstentions) == set(HABITS)


def test_users_text_stays_text_in_the_report_and_the_csv(tg, evaluation, tmp_path):
    evaluation = pb.Evaluation.FromString(evaluation.SerializeToString())
    evaluation.l1s[0].l1 = evaluation.system = ODD_ID
    tg.export_evaluation(evaluation, tmp_path / "r.html")
    tg.export_evaluation(evaluation, tmp_path / "p.csv")
    tags, page = [], HTMLParser()
    page.handle_starttag = lambda tag, _: tags.append(tag)
    page.feed((tmp_path / "r.html").read_text())
    assert "script" not in tags
    assert tags.count("circle") == len(evaluation.calibration) > 0
    table = list(csv.DictReader(io.StringIO((tmp_path / "p.csv").read_text("utf-8-sig"))))
    assert (len(table), table[0]["id"]) == (48, f"'{ODD_ID}")
    right = sum(row["l1"] == row["predicted"].replace(f"'{ODD_ID}", "de") for row in table)
    assert right / 48 == pytest.approx(evaluation.accuracy.value)


def test_a_test_corpus_shares_no_author_or_text_with_training(tg):
    found = tg.evaluate(
        "essays", where="prompt=town", test="essays", test_where="half=1", features="word:1"
    )
    assert (found.texts, found.authors) == (24, 12)
    assert "Left out 12 texts with the same wording as another." in found.warnings
    with pytest.raises(FailedPrecondition, match="Nothing can be tested"):
        tg.evaluate("essays", where="prompt=town", test="essays", test_where="prompt=home")


def test_fragments_into_logistic_regression_leave_no_grammar_behind(tg):
    settings = {"sweeps": 10}
    tg.train_classifier("tsg", "essays", preset="btsg", features="bayesian:dp", settings=settings)
    prediction = tg.predict_text("tsg", fresh("de"), evidence=1, min_probability=0)
    assert prediction.l1 == "de"
    assert prediction.evidence[0].fragment.startswith("(")
    assert tg.list_artifacts("grammars") == []


def test_a_model_made_with_another_parser_is_refused(tg, trained, store):
    catalogue = Catalogue(Store(str(store), "default"))
    source = catalogue.open("classifiers", "l1")
    with catalogue.draft("classifiers", "old") as draft:
        for file in source.files:
            draft.write(file, source.read(file))
        parser = trained.parser.partition("@")[0] + "@0.1"
        draft.publish(settings=source.settings, facts=source.facts | {"parser": parser})
    with pytest.raises(FailedPrecondition, match="made by the parser"):
        tg.predict_text("old", fresh("de"))


def test_one_class_is_an_error_that_stores_nothing(tg):
    with pytest.raises(FailedPrecondition, match=r"two L1s .* have de \(9 authors\), pt \(2"):
        tg.train_classifier("one", "essays", where=["l1=de", "l1=pt"])
    assert "one" not in [each.name for each in tg.list_classifiers()]


def test_with_no_classifier_the_error_says_how_to_train_one(tmp_path):
    with Treegraft(store=tmp_path) as empty, pytest.raises(NotFound, match="treegraft nli train"):
        empty.predict("l1", [])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preset": "best"}, "Choose from: default, syntax-only"),
        ({"features": "word"}, "needs lengths"),
        ({"features": "word:1/x"}, "may end only in"),
        ({"features": "cfg:xx"}, "needs a representation"),
        ({"settings": {"colour": "red"}}, 'no setting "colour"'),
        ({"settings": {"penalty": "nan"}}, 'penalty is "nan"'),
        ({"settings": {"learner": "generative"}}, "has one feature"),
        ({"folds": 1}, "from 2 to 20"),
        ({"folds": 3, "leave_out": "prompt"}, "in one way"),
        ({"leave_out": "topic"}, 'no column "topic"'),
        ({"features": "word:1", "ablate": True}, "two or more kinds"),
    ],
)
def test_a_bad_request_is_refused_before_any_work(tg, options, message):
    with pytest.raises(InvalidArgument, match=message):
        tg.evaluate("essays", **options)
