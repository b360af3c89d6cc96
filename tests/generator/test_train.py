"""TrainGenerator on a school's own texts."""

import pytest

from treegraft import Treegraft
from treegraft.cli import run
from treegraft_generator.model import Model
from treegraft_shared.catalogue import Catalogue
from treegraft_shared.errors import FailedPrecondition, InvalidArgument, NotFound
from treegraft_shared.store import Store

SEEN = [
    ("The", "teacher", "feeds", "the", "quokka"),
    ("The", "girl", "sees", "the", "quokka"),
    ("The", "boy", "draws", "the", "dog"),
    ("The", "girl", "draws", "the", "cat"),
    ("The", "boy", "murders", "the", "quokka"),
]
TEXTS = {" ".join(words) + "." for words in SEEN}


def conllu(words):
    _, subject, verb, _, thing = words
    rows = [
        ("The", "the", "DET", "DT", "_", 2, "det", "_"),
        (subject, subject, "NOUN", "NN", "Number=Sing", 3, "nsubj", "_"),
        (verb, verb[:-1], "VERB", "VBZ", "Tense=Pres", 0, "root", "_"),
        ("the", "the", "DET", "DT", "_", 5, "det", "_"),
        (thing, thing, "NOUN", "NN", "Number=Sing", 3, "obj", "SpaceAfter=No"),
        (".", ".", "PUNCT", ".", "_", 3, "punct", "_"),
    ]
    lines = ("\t".join(map(str, (n, *row[:-1], "_", row[-1]))) for n, row in enumerate(rows, 1))
    return f"# text = {' '.join(words)}.\n" + "\n".join(lines) + "\n\n"


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    """A store with the corpus "reader", and the model "alone" trained on it."""
    folder = tmp_path_factory.mktemp("school")
    (folder / "reader.conllu").write_text("".join(map(conllu, SEEN)))
    with Treegraft(store=folder / "store") as client:
        client.add_corpus("reader", folder / "reader.conllu")
        command = ["generator", "train", "alone", "--corpus", "reader"]
        assert run(["--store", client.settings.store, *command]) == 0
        yield client


def test_a_model_alone_writes_only_its_own_words(school):
    response = school.generate_response(model="alone", seed=1)
    own = {word.lower() for words in SEEN for word in words} - {"murders"} | {"."}
    assert response.sentences
    assert {token.form.lower() for s in response.sentences for token in s.tokens} <= own
    assert "Found only" in response.shortfall


def test_its_words_take_their_levels_from_the_starter(school):
    sentences = school.generate_response(model="alone", level="A1", seed=1).sentences
    assert sentences
    assert not any("quokka" in sentence.text for sentence in sentences)


def test_real_sentences_are_marked_and_obey_the_request(school):
    response = school.generate_response(model="alone", include="quokka", real_first=True, seed=1)
    real = [sentence for sentence in response.sentences if sentence.source == "real"]
    assert {s.text for s in real} == {"The teacher feeds the quokka.", "The girl sees the quokka."}
    assert real == response.sentences[:2]
    assert all(s.text[t.start : t.end] == t.form for s in real for t in s.tokens)


def test_the_starter_is_listed_among_the_projects_models(school):
    names = [model.name for model in school.list_generators()]
    assert (names[0], names[-1]) == ("alone", "starter")


def test_retraining_uses_feedback(school):
    school.reject("The boy draws the dog.")
    approved = school.approve("The teacher draws the quokka.").text
    model = school.train_generator("alone-2", base="alone", counts_only=True)
    assert (model.facts["verdicts"], model.facts["sentences"]) == (2, 5)
    catalogue = Catalogue(Store(school.settings.store, "default"))
    before, after = (Model(catalogue.open("generators", n)).judge for n in ("alone", "alone-2"))
    assert before.weights.tolist() != after.weights.tolist()
    assert [judge.attests([approved])[0] for judge in (before, after)] == [False, True]
    with pytest.raises(FailedPrecondition, match="counts only"):
        school.generate(model="alone-2", real_first=True)


def test_filters_that_leave_nothing_publish_nothing(school):
    with pytest.raises(FailedPrecondition, match="None of the 5 sentences"):
        school.train_generator("empty", "reader", min_words=9)
    with pytest.raises(NotFound):
        school.get_generator("empty")


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({}, InvalidArgument),
        ({"corpora": "absent"}, NotFound),
        ({"corpora": "reader", "base": "absent"}, NotFound),
        ({"corpora": "reader", "classes": "colours"}, InvalidArgument),
        ({"corpora": "reader", "weight": -1}, InvalidArgument),
    ],
)
def test_a_bad_request_is_refused_before_any_work(school, settings, error):
    with pytest.raises(error):
        school.train_generator("bad", **settings)
