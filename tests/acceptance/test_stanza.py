"""The real Stanza pipeline, on tiny models that Stanza's own trainers make from the examples."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import nullcontext
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import conllu
import pytest

from treegraft import Treegraft
from treegraft.tree_output import write_trees
from treegraft.v1.parser_pb2 import ViewSpec
from treegraft_shared.brackets import read_brackets
from treegraft_shared.errors import FailedPrecondition

stanza = pytest.importorskip("stanza")

PROCESSORS = ("tokenize", "mwt", "pos", "lemma", "depparse", "constituency")
TEXT = "I live  in a small town. We don’t <b>like</b> the phones."


def with_contractions(source):
    """The treebank with a line for each multiword token, such as don't."""
    sentences = conllu.parse(source)
    for sentence in sentences:
        for place in range(len(sentence) - 1, 0, -1):
            first, second = sentence[place - 1], sentence[place]
            if second["form"] == "n't":
                span = (first["id"], "-", second["id"])
                token = dict.fromkeys(first) | {"id": span, "form": first["form"] + "n't"}
                sentence.insert(place - 1, conllu.Token(token))
                first["misc"] = None
    return sentences


def train(work, folder):
    import torch
    from stanza.models import (
        constituency_parser,
        lemmatizer,
        mwt_expander,
        parser,
        tagger,
        tokenizer,
    )
    from stanza.models.common.pretrain import Pretrain, PretrainedWordVocab
    from stanza.models.constituency import parser_training
    from stanza.utils.datasets import prepare_tokenizer_data

    def saved(name):
        (folder / name).mkdir(parents=True)
        return [
            "--shorthand",
            "en_tiny",
            "--save_dir",
            str(folder / name),
            "--save_name",
            "tiny.pt",
        ]

    gold, dev, output = (str(work / name) for name in ("train.conllu", "dev.conllu", "out.conllu"))
    for part in ("train", "dev"):
        sentences = conllu.parse((work / f"{part}.conllu").read_text())
        (work / f"{part}.txt").write_text(" ".join(s.metadata["text"] for s in sentences) + "\n\n")
        files = [str(work / f"{part}.{end}") for end in ("txt", "conllu", "labels", "json")]
        prepare_tokenizer_data.main([*files[:2], "-o", files[2], "-m", files[3]])
    tokenizer.main(
        f"--txt_file {work}/train.txt --label_file {work}/train.labels "
        f"--mwt_json_file {work}/train.json "
        f"--dev_txt_file {work}/dev.txt --dev_label_file {work}/dev.labels --dev_conll_gold {dev} "
        f"--conll_file {output} --steps 100 --eval_steps 100 --lr0 0.02 "
        "--batch_size 8 --hidden_dim 24 --max_seqlen 100 --lang en".split() + saved("tokenize")
    )  # fmt: skip
    data = ["--train_file", gold, "--eval_file", dev, "--output_file", output]
    mwt_expander.main([*data, "--gold_file", dev, "--dict_only", "--lang", "en", *saved("mwt")])
    lemmatizer.main([*data, "--dict_only", *saved("lemma")])
    small = """--no_pretrain --no_char --hidden_dim 48 --num_layers 1 --max_steps 100
        --eval_interval 100 --deep_biaff_hidden_dim 32 --optim adam --lr 0.01 --dropout 0.1
        --lang en""".split()
    tagger.main(
        [
            *data,
            *small,
            "--batch_size",
            "24",
            "--composite_deep_biaff_hidden_dim",
            "8",
            *saved("pos"),
        ]
    )
    parser.main([*data, *small, "--batch_size", "250", "--no_checkpoint", *saved("depparse")])

    (folder / "pretrain").mkdir()
    vectors = str(folder / "pretrain" / "tiny.pt")
    vocabulary = PretrainedWordVocab(["the", "is"])
    Pretrain(vocab=vocabulary, emb=torch.zeros(len(vocabulary), 2)).save(vectors)
    with pytest.MonkeyPatch.context() as patch:
        # The trainer would score its trees with Java.
        patch.setattr(parser_training, "EvaluateParser", lambda **_: nullcontext())
        patch.setattr(parser_training, "run_dev_set", lambda *_, **__: (1.0, None, None))
        constituency_parser.main(
            f"--train_file {work}/trees.mrg --eval_file {work}/trees.mrg "
            f"--wordvec_pretrain_file {vectors} --no_checkpoint "
            "--no_retag --no_multistage --epochs 1 --epoch_size 300 --hidden_size 16 "
            "--delta_embedding_dim 8 --num_lstm_layers 1 --lang en".split() + saved("constituency")
        )  # fmt: skip


@pytest.fixture(scope="module")
def models(tmp_path_factory, examples):
    work, folder = tmp_path_factory.mktemp("training"), tmp_path_factory.mktemp("stanza")
    with Treegraft(store=work / "store") as tg:
        views = [ViewSpec(representation="bp")]
        responses = tg.parse_files(examples / "essays.jsonl", views=views, where="l1!=zh")
        texts = [text for response in responses for text in response.texts]
    write_trees(texts, "conllu", work / "all.conllu")
    sentences = [s.serialize() for s in with_contractions((work / "all.conllu").read_text())]
    (work / "train.conllu").write_text("".join(sentences))
    (work / "dev.conllu").write_text("".join(sentences[-20:]))
    trees = (s.trees[0].replace("(@", "(") for text in texts for s in text.sentences)
    (work / "trees.mrg").write_text("\n".join(tree for tree in trees if len(tree) < 300))
    train(work, folder / "en")
    (folder / "resources.json").write_text("{}")
    return folder


@pytest.fixture(autouse=True)
def _folder(models, monkeypatch):
    monkeypatch.setenv("TREEGRAFT_STANZA_FOLDER", str(models))


def test_words_keep_their_offsets_and_get_both_kinds_of_tree(tg):
    (parsed,) = tg.parse(TEXT, engine="stanza", representation="given")
    words = [word for sentence in parsed.sentences for word in sentence.words]
    typed = "I live in a small town . We do n’t like the phones .".split()
    assert [TEXT[word.start : word.end] for word in words] == typed
    assert [word.upos for word in words[:4]] == ["PRON", "VERB", "ADP", "DET"]
    assert len(parsed.sentences) == 2
    for sentence in parsed.sentences:
        assert [word.deprel for word in sentence.words if not word.head] == ["root"]
        assert read_brackets(sentence.trees[0]).words(0) == [word.form for word in sentence.words]
        assert "-P " not in sentence.trees[0]


def test_given_lines_and_tokens_are_kept(tg):
    (tokens,) = tg.parse("We don't go. Yes (no)\nFine", engine="stanza", layout="tokens")
    assert [[w.form for w in s.words] for s in tokens.sentences] == [
        ["We", "don't", "go.", "Yes", "(no)"],
        ["Fine"],
    ]
    (lines,) = tg.parse("I live here. It is small.\nWe go.", engine="stanza", layout="lines")
    assert len(lines.sentences) == 2


def test_rough_writing_loses_nothing(tg):
    text = "WE LOVE IT 😀 yo no sé\n我喜欢 " + "and then " * 300
    (parsed,) = tg.parse(text, engine="stanza", representation="km")
    spans = sorted({(w.start, w.end) for sentence in parsed.sentences for w in sentence.words})
    assert "".join(text[start:end] for start, end in spans).replace(" ", "") == "".join(
        text.split()
    )
    assert parsed.cuts == 1


def test_a_very_long_token_keeps_its_spelling(tg):
    text = "I like " + "o" * 1200 + "."
    (parsed,) = tg.parse(text, engine="stanza")
    forms = [word.form for sentence in parsed.sentences for word in sentence.words]
    assert "".join(forms) == text.replace(" ", "")
    assert max(map(len, forms)) > 1000


def test_a_folder_may_hold_only_some_of_the_listed_models(tg, models, tmp_path, monkeypatch):
    """As after `stanza.download("zh", package="tiny")`, where "zh" stands for another name."""
    shutil.copytree(models / "en", tmp_path / "zh-hans", ignore=lambda *_: ["constituency"])
    listed = {name: {"tiny": {}, "large": {}} for name in PROCESSORS}
    listed["packages"] = {"default": dict.fromkeys(PROCESSORS, "large")}
    resources = {"zh": {"alias": "zh-hans"}, "zh-hans": listed}
    (tmp_path / "resources.json").write_text(json.dumps(resources))
    monkeypatch.setenv("TREEGRAFT_STANZA_FOLDER", str(tmp_path))
    (parsed,) = tg.parse("We go.", engine="stanza:zh", layout="tokens")
    assert [word.deprel for word in parsed.sentences[0].words if not word.head] == ["root"]
    (tmp_path / "zh-hans/pos/tiny.pt").write_text("Not found")
    with pytest.raises(FailedPrecondition, match="one is damaged"):
        tg.parse("We go.", engine="stanza:zh-hans")


def test_a_corpus_records_its_parser_and_has_all_representations(tg, tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    corpus = tg.add_corpus("own", tmp_path / "a.txt", engine="stanza:en").corpus
    assert corpus.parser.startswith(f"stanza:en@{stanza.__version__}-")
    for representation in ("bp", "bps", "km", "dp", "dpa"):
        assert tg.create_view("own", ViewSpec(representation=representation)).trees == 2
    with pytest.raises(FailedPrecondition, match="made by the parser"):
        tg.parse("Hi.", engine=corpus.parser + "0")


def test_a_language_that_the_folder_lacks_is_named(tg):
    with pytest.raises(FailedPrecondition, match="lacks Stanza's models for de"):
        tg.parse("Hallo.", engine="stanza:de")


def test_stanza_downloads_until_it_has_a_whole_language(models, tmp_path):
    """The models stand in for German's, on a loopback server, with no model of constituents."""
    site = tmp_path / "site"
    shutil.copytree(models / "en", site / "de")
    names = PROCESSORS[:-1]
    listed = {
        name: {
            "tiny": {"md5": hashlib.md5((site / "de" / name / "tiny.pt").read_bytes()).hexdigest()}
        }
        for name in names
    } | {"packages": {"default": dict.fromkeys(names, "tiny")}}
    (site / "resources_1.json").write_text(json.dumps({"de": listed}))

    def parse(address):
        environment = os.environ | {
            "TREEGRAFT_STANZA_FOLDER": "",
            "TREEGRAFT_CACHE": str(tmp_path / "cache"),
            "STANZA_RESOURCES_URL": address,
            "STANZA_RESOURCES_VERSION": "1",
            "STANZA_MODEL_URL": address + "/{lang}/{filename}",
            "no_proxy": "127.0.0.1",
        }
        command = [
            sys.executable,
            "-m",
            "treegraft",
            "parse",
            "-",
            "--engine",
            "stanza:de",
            "--to",
            "penn",
        ]
        return subprocess.run(command, input=TEXT, env=environment, text=True, capture_output=True)

    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        (site / "de/pos").rename(site / "away")
        failed = parse(address)
        (site / "away").rename(site / "de/pos")
        first = parse(address)
        shutil.rmtree(site)
        second = parse(address)
        server.shutdown()
    assert "Could not download Stanza's models for de" in failed.stderr
    assert first.returncode == 0, first.stderr
    assert len(read_brackets(first.stdout)) == 2
    assert second.stdout == first.stdout
