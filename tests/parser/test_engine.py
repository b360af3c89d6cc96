import random

import pytest
import spacy
from benchmarks.studies.parser_accuracy import attachment_scores, gold_sentences

from treegraft_parser.engines import load_engine
from treegraft_parser.english.nodes import link
from treegraft_parser.english.relations import convert
from treegraft_parser.passages import MARKUP, MAX_PASSAGE_CHARACTERS, split_passages
from treegraft_shared.errors import FailedPrecondition, InvalidArgument


@pytest.mark.parametrize(
    ("text", "arcs"),
    [
        ("She is happy because of you.", "nsubj:3 cop:3 root:0 case:6 fixed:4 obl:3 punct:3"),
        ("There are two cats.", "expl:2 root:0 nummod:4 nsubj:2 punct:2"),
        ("I want you to help me.", "nsubj:2 root:0 obj:2 mark:5 xcomp:2 obj:5 punct:2"),
        ("We were tired but happy.", "nsubj:3 cop:3 root:0 cc:5 conj:3 punct:3"),
        ("What are you looking for?", "obl:4 aux:4 nsubj:4 root:0 case:1 punct:4"),
        ("MY DOG IS VERY BIG", "nmod:poss:2 nsubj:5 cop:5 advmod:5 root:0"),
    ],
)
def test_trees_follow_the_ud_guidelines(text, arcs):
    ((sentence,),) = load_engine().parse([text])
    assert " ".join(f"{word.deprel}:{word.head}" for word in sentence.words) == arcs


@pytest.mark.parametrize(
    "text",
    [
        "i go school yesterday it was fun i like it",
        "It’s “great” 😀👍🏽 — really…",
        "<p>One<br/>two <b>bold</b>ly</p> <unclosed and a < b",
        "Me gusta mucho.\r\n我喜欢英语。\n\nأنا طالب\tok\u00a0fine",
        "x" * 500 + " " + "and so " * 600,
    ],
)
def test_every_character_is_in_one_word(text):
    (sentences,) = load_engine().parse([text])
    typed = "".join(text[w.start : w.end] for sentence in sentences for w in sentence.words)
    assert MARKUP.sub("", typed) == "".join(MARKUP.sub("", text).split())
    assert all(sum(not word.head for word in sentence.words) == 1 for sentence in sentences)


def test_a_web_page_gives_only_its_words():
    page = '<!DOCTYPE html><html><head><meta charset="UTF-8"></head><body><img src="a.png">'
    page += "<p>&Eacute;l&#160;isn&#039;t &AMP; caf&eacute;<o:p></o:p></p></body></html>"
    (passage,) = split_passages(page, "prose")
    assert passage.text == "Él isn't & café"
    assert page[slice(*passage.span(11, 15))] == "caf&eacute;"


def test_a_run_on_line_is_split_between_words():
    passages = split_passages("and then " * 25_000, "prose")
    assert max(len(passage.text) for passage in passages) <= MAX_PASSAGE_CHARACTERS
    assert sum(len(passage.text.split()) for passage in passages) == 50_000


def test_given_tokens_are_never_changed():
    tokens = ["See", "<b>", "&amp;", "“", "x" * 500, "don't"]
    ((sentence,),) = load_engine().parse(["\t ".join(tokens)], "tokens")
    assert [word.form for word in sentence.words] == tokens


def test_a_language_without_spaces_is_cut_between_sentences():
    passages = split_passages("我喜欢英语。" * 700 + "好" * 2500, "prose", limit_words=False)
    assert [(len(p.text), p.is_cut) for p in passages] == [
        (1998, False),
        (1998, False),
        (204, False),
        (2000, True),
        (500, False),
    ]


def test_the_vocabulary_does_not_grow():
    engine = load_engine()
    before = len(engine.nlp.vocab.strings)
    list(engine.parse(f"The blorp{number} is here." for number in range(50)))
    assert len(engine.nlp.vocab.strings) == before


def test_any_tree_is_still_a_tree_after_conversion():
    rng = random.Random(0)
    words = "is because of as well in order to and it there where said 's such due $ , ( )".split()
    tags = "VBZ VB IN TO NN NNP JJ CC CD $ , -LRB- -RRB- RB".split()
    labels = """prep pobj pcomp ccomp xcomp conj cc nsubj attr acomp advmod punct compound
        mark acl""".split()
    for _ in range(5000):
        size = rng.randint(1, 9)
        order = rng.sample(range(1, size + 1), size)
        heads = {word: rng.choice(order[:place] or [0]) for place, word in enumerate(order)}
        relations = [rng.choice(labels) if heads[n] else "ROOT" for n in range(1, size + 1)]
        nodes = link(
            rng.choices(words, k=size),
            rng.choices(tags, k=size),
            [heads[n] for n in sorted(heads)],
            relations,
        )
        convert(nodes)
        assert len(nodes[0].children) == 1
        assert len(nodes[0].top_down()) == size + 1


def test_a_model_with_its_own_ud_labels_is_used_as_it_is(tmp_path, monkeypatch):
    """Like spaCy's French models, it has no tagger, and its tags come from rules."""
    nlp = spacy.blank("fr")
    parser = nlp.add_pipe("parser")
    for label in ("nsubj", "obj", "case"):
        parser.add_label(label)
    nlp.initialize()
    nlp.add_pipe("attribute_ruler").add([[{}]], {"TAG": "NOUN", "POS": "NOUN"})
    nlp.to_disk(tmp_path / "whole")
    monkeypatch.setenv("TREEGRAFT_SPACY_MODEL", str(tmp_path / "whole"))
    ((sentence,),) = load_engine().parse(["J'aime le film"], "lines")
    assert [(w.form, w.xpos) for w in sentence.words] == [
        (form, "NOUN") for form in ("J'", "aime", "le", "film")
    ]
    assert [word.deprel for word in sentence.words if not word.head] == ["root"]

    (tmp_path / "whole").rename(tmp_path / "cut")
    (tmp_path / "cut/parser/model").unlink()
    monkeypatch.setenv("TREEGRAFT_SPACY_MODEL", str(tmp_path / "cut"))
    with pytest.raises(FailedPrecondition, match="is damaged"):
        load_engine()


def test_a_request_cannot_name_a_folder_or_another_version():
    with pytest.raises(InvalidArgument, match="not the name of a spaCy model"):
        load_engine("spacy:../model")
    with pytest.raises(FailedPrecondition, match="made by the parser"):
        load_engine("spacy:en_core_web_sm@1.0-1")


def test_accuracy_on_the_english_web_treebank(data):
    scores = attachment_scores(gold_sentences(data / "ud/en_ewt-ud-dev.conllu.gz"))
    assert scores["UAS"] >= 83
    assert scores["LAS"] >= 78
