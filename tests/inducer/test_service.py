"""The inducer through the client and the command line."""

import csv
import io
import json
from collections import Counter

import pytest
from tests.inducer.oracles import occurrences, pairwise_double_dop, production, show, subtrees
from tests.servers import http

from treegraft import Treegraft
from treegraft.v1.inducer_pb2 import ListFragmentsRequest, TextChoice
from treegraft_shared.errors import FailedPrecondition, InvalidArgument, NotFound

THE_NOUN = ("NP", (("DT", ("the",)), ("NN", ())))
GIVEN = {"representation": "given", "unk": "none"}


def clause(determiner, noun, verb):
    return "S", (("NP", (("DT", (determiner,)), ("NN", (noun,)))), ("VP", (("VB", (verb,)),)))


TEXTS = {
    "de": [
        [clause("the", "dog", "runs"), clause("the", "cat", "runs")],
        [clause("the", "=sum", "grows"), clause("a", "dog", "sleeps")],
    ],
    "es": [
        [clause("a", "cat", "runs"), clause("a", "bus", "stops")],
        [clause("a", "sea", "runs"), clause("a", "bus", "runs"), clause("my", "dog", "runs")],
    ],
}
TREES = [tree for texts in TEXTS.values() for text in texts for tree in text]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trees")
    for l1, texts in TEXTS.items():
        for number, trees in enumerate(texts):
            (folder / l1).mkdir(exist_ok=True)
            (folder / l1 / f"{number}.mrg").write_text("\n".join(map(show, trees)))
    return folder


@pytest.fixture(scope="module")
def store(tmp_path_factory, files):
    """The corpora "de" and "es", and "dop", a grammar of both."""
    folder = tmp_path_factory.mktemp("store")
    with Treegraft(store=folder) as client:
        for l1 in TEXTS:
            client.add_corpus(l1, [files / l1], l1=l1)
        client.induce_grammar("dop", ["de", "es"], method="double-dop", **GIVEN)
    return folder


def counts(tg, name):
    return {each.fragment: each.count for each in tg.list_fragments(name)}


def rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def test_export_prints_the_double_dop_fragments(cli):
    status, out, _ = cli("grammar", "export", "dop")
    assert status == 0
    assert sorted(out.splitlines()) == sorted(
        f"{fragment}\t{count}" for fragment, count in pairwise_double_dop(TREES).items()
    )


def test_the_cfg_of_chosen_rows_holds_only_their_productions(tg):
    choices = [TextChoice(rows=[1]), TextChoice(rows=[])]
    grammar = tg.induce_grammar("fold", ["de", "es"], method="cfg", texts=choices, **GIVEN)
    nodes = [node for tree in TEXTS["de"][1] for node, _ in subtrees(tree)]
    assert counts(tg, "fold") == Counter(show(production(node)) for node in nodes)
    assert (grammar.trees, grammar.nodes) == (2, len(nodes))


def test_information_gain_keeps_what_tells_the_l1s_apart(tg):
    options = {"method": "double-dop", "max_fragments": 3, "trim_by": "information-gain"}
    tg.induce_grammar("telling", ["de", "es"], **options, **GIVEN)
    assert counts(tg, "telling").keys() == {
        "(S (NP (DT the) (NN )) (VP (VB )))",
        "(S (NP (DT a) (NN bus)) (VP (VB )))",
        "(S (NP (DT a) (NN )) (VP (VB runs)))",
    }


def test_chains_merge_alike_in_one_worker_and_in_several(tg, cli, store, tmp_path):
    (tmp_path / "layout.yaml").write_text(
        "german: {where: l1=de, grammars: [shared, own]}\nothers: {grammars: shared}"
    )
    for workers in (1, 2):
        status, out, _ = cli(
            *("grammar", "induce", f"w{workers}", "--corpus", "de", "--corpus", "es", "--json"),
            *("--layout", tmp_path / "layout.yaml", "--resample", "alpha,beta"),
            *("--sweeps", 7, "--chains", 2, "--seed", 3, "--workers", workers),
        )
        assert status == 0
        assert [chain["sweeps"] for chain in json.loads(out)["chains"]] == [7, 7]
    assert tg.export_grammar("w1", format="csv") == tg.export_grammar("w2", format="csv")
    assert not [path for path in store.rglob("chain-*") if path.is_file()]

    trace = rows(tg.export_trace("w2"))
    assert [(row["chain"], row["sweep"]) for row in trace[6:8]] == [("1", "7"), ("2", "1")]
    last = tg.get_grammar("w2").chains[1]
    assert float(trace[-1]["log_likelihood"]) == pytest.approx(last.log_likelihood, abs=0.001)
    assert cli("grammar", "trace", "w2", "-o", tmp_path / "trace.svg")[0] == 0
    assert (tmp_path / "trace.svg").read_text().count("<polyline") == 6

    table = rows(tg.export_grammar("w2", format="csv"))
    own = {row["fragment"]: int(row["uses own"]) for row in table if row["uses own"] != "0"}
    assert {f.fragment: f.uses["own"] for f in tg.list_fragments("w2", drawn_from="own")} == own
    (score,) = tg.score_trees("w2", show(TREES[0]), data_type="others")
    assert score.log_probability == score.data_types["others"] != score.data_types["german"]


def test_fragments_are_filtered_and_paged(tg, cli):
    whole = list(counts(tg, "dop"))
    found = [f.fragment for f in tg.list_fragments("dop", root="S", containing="a", min_size=5)]
    assert found == [f for f in whole if "(S (NP (DT a)" in f and f.count(" )") == 1]
    assert 0 < len(found) < len(whole)
    first = tg.inducer.ListFragments(ListFragmentsRequest(grammar="dop", page_size=2))
    request = ListFragmentsRequest(grammar="dop", page_token=first.next_page_token)
    assert [f.fragment for f in tg.inducer.ListFragments(request).fragments] == whole[2:]
    _, out, err = cli("grammar", "fragments", "dop", "-n", 2, "--page", 2)
    assert [line.split(maxsplit=1)[1] for line in out.splitlines()[1:]] == whole[2:4]
    assert "--page 3" in err


def test_counts_for_each_l1_with_highlighted_examples(tg, cli):
    (found,) = tg.count_fragments(["es", "de"], show(THE_NOUN), examples=5, **GIVEN)
    figures = [(g.group, g.count, g.texts_with, g.texts, g.sentences) for g in found.groups]
    assert figures == [("de", 3, 2, 2, 4), ("es", 0, 0, 2, 5)]
    assert found.groups[0].per_thousand_sentences == 750
    assert [each.sentence for each in found.groups[0].examples] == [
        "the dog runs",
        "the =sum grows",
    ]
    _, out, _ = cli("grammar", "count", show(THE_NOUN), "(NN unicorn)", "--corpus", "de")
    assert "«the» [NN dog] runs" in out
    assert "No tree has (NN unicorn)" in out


def test_concordance_lines(tg):
    lines = rows(tg.export_concordance(["es", "de"], "(NN =sum)", **GIVEN))
    assert [(r["l1"], r["left"], r["match"], r["right"]) for r in lines] == [
        ("de", "the", "'=sum", "grows")
    ]
    lines = rows(tg.export_concordance("de", show(THE_NOUN), **GIVEN))
    assert [(r["sentence"], r["start"], r["marked"]) for r in lines[:2]] == [
        ("1", "0", "the [NN dog]"),
        ("2", "13", "the [NN cat]"),
    ]


def test_the_table_has_each_texts_counts_in_both_forms(tg):
    texts = [text for l1 in TEXTS for text in TEXTS[l1]]
    expected = [sum(occurrences(THE_NOUN, tree) for tree in text) for text in texts]
    wide = rows(tg.export_counts(["de", "es"], show(THE_NOUN), grammar="dop"))
    long = rows(tg.export_counts(["de", "es"], show(THE_NOUN), grammar="dop", long_form=True))
    assert [int(row[show(THE_NOUN)]) for row in wide] == expected
    assert [int(row["count"]) for row in long] == expected
    assert [(row["l1"], row["sentences"], row["tokens"]) for row in wide[2:]] == [
        ("es", "2", "6"),
        ("es", "3", "9"),
    ]
    whole = rows(tg.export_counts(["de", "es"], grammar="dop", top=3))
    top = dict(list(counts(tg, "dop").items())[:3])
    assert {line: sum(int(row[line]) for row in whole) for line in list(whole[0])[-3:]} == top


def test_an_exported_list_imports_as_it_was(tg, tmp_path):
    tg.export_grammar("dop", tmp_path / "list.tsv")
    assert tg.import_grammar("again", tmp_path / "list.tsv").method == "imported"
    assert tg.export_grammar("again") == tg.export_grammar("dop")
    (tmp_path / "list.tsv").write_text("(A x)\t1\n(A (B x)\t2")
    with pytest.raises(InvalidArgument, match=r"list\.tsv, line 2"):
        tg.import_grammar("broken", tmp_path / "list.tsv")
    assert "broken" not in [grammar.name for grammar in tg.list_grammars()]


def test_one_tree_gives_an_empty_grammar_that_still_works(tg):
    grammar = tg.induce_grammar("one", "de", method="double-dop", max_trees=1, **GIVEN)
    assert (grammar.trees, grammar.fragments) == (1, 0)
    assert tg.export_grammar("one") == b""
    assert list(tg.list_fragments("one", containing="the", min_size=2)) == []
    assert tg.count_fragments("de", grammar="one", examples=1) == []
    assert len(tg.score_trees("one", show(TREES[0]))[0].derivation) == 6


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"corpus": "nothing"}, NotFound, "Choose from: de, es"),
        ({"corpus": []}, InvalidArgument, "--corpus"),
        ({"name": "../up"}, InvalidArgument, "cannot be a name"),
        ({"method": "em"}, InvalidArgument, "bayesian, double-dop, cfg"),
        ({"alpha": 0}, InvalidArgument, "alpha is 0"),
        ({"alpha": float("nan")}, InvalidArgument, "alpha is nan"),
        ({"beta": 1}, InvalidArgument, "beta is 1"),
        ({"gamma": float("inf"), "resample": "gamma"}, InvalidArgument, "gamma is inf"),
        ({"sweeps": -1}, InvalidArgument, "sweeps is -1"),
        ({"chains": 1000}, InvalidArgument, "chains is 1,000"),
        ({"resample": "delta"}, InvalidArgument, "delta"),
        ({"representation": "tree"}, InvalidArgument, "representation"),
        ({"unk": "all"}, InvalidArgument, "UNKing"),
        ({"method": "cfg", "alpha": 3}, InvalidArgument, "method bayesian"),
        ({"trim_by": "information-gain"}, InvalidArgument, "--max-fragments"),
        ({"trim_by": "information-gain", "max_fragments": 5}, FailedPrecondition, "two or more"),
        ({"model": "m3"}, FailedPrecondition, "two or more"),
        ({"model": "m3", "dataset": "topic"}, InvalidArgument, "no column"),
        ({"layout": "a: {where: l1=fr, grammars: g}"}, InvalidArgument, "no text is left"),
        ({"where": "l1=fr"}, FailedPrecondition, "No text"),
        ({"texts": [TextChoice(rows=[2])]}, InvalidArgument, "from 0 to 1"),
    ],
)
def test_impossible_settings_start_no_operation(tg, store, options, error, cause):
    before = sorted(store.rglob("operations/*"))
    with pytest.raises(error, match=cause):
        tg.induce_grammar(**{"name": "bad", "corpus": "de"} | options)
    assert sorted(store.rglob("operations/*")) == before != []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["trace", "dop"], "not sampled"),
        (["score", "dop"], "nothing to score"),
        (["score", "dop", "--tree", "(S (A x)"], "unbalanced"),
        (["score", "dop", "--text", "Hello."], "Give trees"),
        (["score", "dop", "--tree", "(A x)", "--data-type", "de"], "Choose from: all"),
        (["count", "--corpus", "de"], "nothing to look for"),
        (["count", "(A x)", "--corpus", "de", "--by", "age"], "no column"),
        (["table", "--corpus", "de", "--grammar", "dop", "--unk", "none"], "brings its own"),
        (["export", "missing"], "no grammar"),
    ],
)
def test_a_mistake_is_one_line(cli, arguments, cause):
    status, out, err = cli("grammar", *arguments)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert cause in err


def test_a_server_induces_from_essays_and_scores_a_new_text(server, remote, tmp_path):
    (tmp_path / "essay.txt").write_text("The dog runs. The cat sleeps. The bus stops.")
    remote.add_corpus("inducer-essay", [tmp_path / "essay.txt"])
    remote.induce_grammar("inducer-dop", "inducer-essay", method="double-dop", unk="function-words")
    status, body, _ = http(
        f"{server.url}/v1/grammars/inducer-dop:score",
        {"texts": ["The train leaves. Why did nobody tell me?"]},
    )
    assert status == 200
    familiar, strange = body["scores"]
    assert familiar["unknown_productions"] == 0 < strange["unknown_productions"]
    assert familiar["log_probability"] >= familiar["derivation_log_probability"] > -5
    assert "train" not in familiar["tree"]
