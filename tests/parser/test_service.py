import json
import re

import conllu
import pytest
from tests.servers import until

from treegraft import Treegraft
from treegraft.v1.parser_pb2 import ViewSpec
from treegraft_shared.corpora import unpack_table
from treegraft_shared.errors import AlreadyExists, InvalidArgument, NotFound


def treebank(path, **words_by_author):
    path.write_text(
        "".join(
            f"# newdoc id = {word}\n# author = {author}\n# l1 = es\n"
            f"1\t{word}\t{word}\tNOUN\tNN\t_\t0\troot\t_\t_\n\n"
            for author, word in words_by_author.items()
        )
    )
    return path


def stored_bytes(store):
    # A worker clears its folder just after its operation has ended.
    until(lambda: not any(store.glob("*/work/*")), seconds=20)
    files = [path for path in store.rglob("*") if path.is_file()]
    unpacked = [
        repr(unpack_table(p.read_bytes()).to_pylist()).encode()
        for p in files
        if p.suffix == ".arrow"
    ]
    return b"".join([path.read_bytes() for path in files] + unpacked)


def test_appending_and_forgetting_a_writer_in_every_version(tg, store, tmp_path):
    tg.add_corpus("class", treebank(tmp_path / "1.conllu", zoraida="quokka", ben="tiger"))
    week = treebank(tmp_path / "2.conllu", zoraida="wombat", ben="tiger", cai="zebra")
    with pytest.raises(AlreadyExists, match="--append"):
        tg.add_corpus("class", week)
    added = tg.add_corpus("class", week, append=True)
    assert (added.summary.texts, added.summary.duplicates, added.corpus.texts) == (2, 1, 4)
    tg.create_view("class", ViewSpec())
    tg.use_version("corpora", "class")
    assert b"quokka" in stored_bytes(store)

    forgotten = tg.forget_author("class", "Zoraida")
    assert (forgotten.texts, forgotten.versions) == (2, 2)
    old, new = tg.list_versions("corpora", "class")
    assert tg.get_corpus("class").version == old.version
    exported = tg.export_corpus(f"class@{new.version}")
    assert [(t.text, t.sentences[0].words[0].form) for t in exported] == [
        ("tiger", "tiger"),
        ("zebra", "zebra"),
    ]
    assert not re.search(b"(?i)quokka|wombat|zoraida", stored_bytes(store))
    with pytest.raises(NotFound, match="by that writer"):
        tg.forget_author("class", "zoraida")
    tg.delete_corpus("class")
    assert b"tiger" not in stored_bytes(store)


def test_a_failed_import_leaves_nothing(cli, store, tmp_path):
    (tmp_path / "a.ptb").write_text("(S (NN quokka))\n(S (NN b)")
    status, _, error = cli("corpus", "add", "bad", tmp_path / "a.ptb")
    assert status == 1
    assert "a.ptb, line 2: unbalanced" in error
    assert b"quokka" not in stored_bytes(store)
    assert cli("corpus", "show", "bad")[0] == 1


@pytest.fixture(scope="module")
def essays(tmp_path_factory, examples):
    with Treegraft(store=tmp_path_factory.mktemp("essays")) as client:
        client.add_corpus("essays", examples / "essays.jsonl")
        yield client


def test_a_corpus_keeps_its_texts_and_columns(essays, examples):
    records = list(map(json.loads, (examples / "essays.jsonl").read_text().splitlines()))
    assert [
        {"id": t.id, "text": t.text, **t.columns} for t in essays.list_texts("essays")
    ] == records
    assert dict(essays.get_corpus("essays").l1s) == dict.fromkeys(("de", "en", "es", "zh"), 36)
    chosen = essays.export_corpus("essays", where=["L1=German", "level!=A2"], views=[ViewSpec()])
    texts = list(chosen)
    assert len(texts) == 24
    assert all(f" {s.words[0].form})" in s.trees[0] for text in texts for s in text.sentences)


def test_learned_splits_are_applied_to_new_texts(essays):
    artifact = essays.learn_splits("own", "essays", rounds=1, seed=1)
    assert artifact.facts["symbols"] < artifact.facts["subsymbols"] < 2 * artifact.facts["symbols"]
    trees = [
        essays.parse("We like the town.", **view)[0].sentences[0].trees[0]
        for view in (
            {"representation": "bp"},
            {"representation": "bps"},
            {"representation": "bps", "splits": "own"},
        )
    ]
    assert len(set(trees)) == 3
    assert {re.sub(r"_\d+", "", tree) for tree in trees} == {trees[0]}
    assert essays.delete_artifact("splits", "own")


def test_two_workers_give_the_corpus_of_one(tg, tmp_path):
    """Long words fill several batches at little cost."""
    lines = [json.dumps({"text": f"Text {n} has {'a' * 95} {'b' * 95}."}) for n in range(1100)]
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    for name, workers in (("one", 1), ("two", 2)):
        tg.add_corpus(name, tmp_path / "a.jsonl", workers=workers)
    one, two = ([(t.id, t.sentences) for t in tg.export_corpus(name)] for name in ("one", "two"))
    assert one == two
    assert [sentences[0].words[1].form for _, sentences in two] == list(map(str, range(1100)))
    assert len(list((tmp_path / "store/default/records/operations").iterdir())) == 4


def test_one_bad_text_does_not_fail_the_rest(tg):
    empty, good, long = tg.parse([" ", "It rains.", "a " * 600_000], representation="dp")
    assert "empty" in empty.error
    assert "1,000,000 characters" in long.error
    assert (good.error, len(good.sentences)) == ("", 1)
    with pytest.raises(InvalidArgument, match="spacy or stanza"):
        tg.parse("Hi.", engine="other")


@pytest.mark.parametrize("representation", ["dp", "bps", "km", "given"])
def test_a_view_may_have_no_trees(tg, representation):
    assert tg.parse([], representation=representation, unk="signatures") == []
    assert tg.parse("", representation=representation, unk="function-words")[0].error


def test_conllu_output_is_read_by_another_library_and_by_ours(cli, tmp_path):
    text = "I don’t know. Yes, we do!"
    (tmp_path / "a.txt").write_text(text)
    status, output, _ = cli("parse", tmp_path / "a.txt")
    sentences = conllu.parse(output)
    assert status == 0
    assert " ".join(sentence.metadata["text"] for sentence in sentences) == text
    for token in (token for sentence in sentences for token in sentence):
        assert text[slice(*map(int, token["misc"]["TokenRange"].split(":")))] == token["form"]
    (tmp_path / "a.conllu").write_text(output)
    words = [[(t["form"], t["head"], t["feats"]) for t in s] for s in sentences]
    again = conllu.parse(cli("parse", tmp_path / "a.conllu")[1])
    assert [[(t["form"], t["head"], t["feats"]) for t in s] for s in again] == words


def test_parse_prints_views_and_drawings(cli, tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("We like New-York .\nHello")
    output = cli(
        "parse", path, "--pretokenized", "--representation", "dpa", "--unk", "function-words"
    )[1]
    assert [len(re.findall(r"[^ ()]+\)", line)) for line in output.splitlines()] == [4, 1]
    assert "(PRON we)" in output
    hidden = cli("parse", path, "--to", "conllu", "--unk", "function-words", "--clauses-only")
    assert conllu.parse(hidden[1])[0].metadata["text"] == "We like UNK-UNK ."
    assert "left out: 1" in hidden[2]
    assert "@" not in cli("parse", path, "--to", "penn")[1]
    assert "┴" in cli("parse", path, "--to", "tree")[1]
    assert cli("parse", path, "--to", "svg", "-o", tmp_path / "a.svg")[0] == 0
    assert (tmp_path / "a.svg").read_text().count("<svg") == 1


@pytest.mark.parametrize(
    ("name", "listed"), [("a.txt", "We, rain\n"), ("a.csv", '"We";"rain"\n'), ("a.tsv", "we\nrain")]
)
def test_a_list_of_words_to_keep_may_be_a_table(cli, tmp_path, name, listed):
    (tmp_path / name).write_text(listed)
    (tmp_path / "a.mrg").write_text("(S (PRP We) (VBP like) (NN rain))")
    output = cli("parse", tmp_path / "a.mrg", "--keep-words", tmp_path / name)[1]
    assert re.findall(r"([^ ()]+)\)", output) == ["we", "UNK", "rain"]


def test_a_folder_is_uploaded_to_a_server(remote, tmp_path):
    for language in ("Spanish", "de"):
        (tmp_path / "trees" / language).mkdir(parents=True)
        (tmp_path / "trees" / language / "a.mrg").write_text(f"( (NP (NN {language})))")
    added = remote.add_corpus("parser-folder", tmp_path / "trees")
    assert dict(added.corpus.l1s) == {"es": 1, "de": 1}
    assert remote.create_view("parser-folder", ViewSpec()).view.representation == "bp"
