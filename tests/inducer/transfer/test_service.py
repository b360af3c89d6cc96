"""From corpora to a report, a review and a lesson, through a real server."""

import csv
import io
import json

import lxml.html
import pytest
from tests.inducer.transfer.classes import conllu, texts

from treegraft.cli import run
from treegraft_shared.errors import Aborted, FailedPrecondition, InvalidArgument, NotFound

HOSTILE = "=<script>\\input{x}%&"
GERMAN = {"that": "dass", "the": "der", "with": "mit", "they": "sie", "I": "ich", "we": "wir"}
REWRITE = """
explanation: No comma here.
rewrites:
  - from: (VERB-P ... (VERB) (ccomp@clause (ANY-P (mark that) ... (ANY) ...)) ...)
    edits: ['insert "," before clause']
"""


@pytest.fixture(scope="module")
def found(remote, tmp_path_factory):
    folder = tmp_path_factory.mktemp("transfer")
    writers = (("de", 30), ("es", 30), ("en", 6))
    learners = conllu(texts(1, writers=writers, rate=lambda l1, *_: 0.08 * (l1 == "de")))
    german = conllu(texts(2, writers=(("de", 20),), rate=lambda *_: 0.2))
    for english, word in GERMAN.items():
        german = german.replace(f"\t{english}\t{english.lower()}\t", f"\t{word}\t{word}\t")
    files = {
        "essays": learners.replace("\tcar\tcar\t", f"\t{HOSTILE}\tcar\t"),
        "de": german,
        "es": conllu(texts(3, writers=(("es", 20),))),
    }
    for name, content in files.items():
        (folder / f"{name}.conllu").write_text(content, encoding="utf-8")
        remote.add_corpus(f"transfer-{name}", folder / f"{name}.conllu")
    natives = {"German": "transfer-de", "es": "transfer-es"}
    return remote.discover_transfer("comma", "transfer-essays", natives=natives, sweeps=3, chains=2)


@pytest.fixture
def command(server, capsys):
    def ran(*arguments):
        capsys.readouterr()
        status = run(["--server", server.address, *map(str, arguments)])
        return status, *capsys.readouterr()

    return ran


def test_the_pattern_is_traced_to_the_l1(found, remote):
    assert (found.pattern_count, found.ranking) == (1, "loss")
    pattern = remote.get_transfer_pattern("comma", 1)
    assert (pattern.l1, pattern.direction) == ("de", "overuse")
    assert pattern.confirmed
    assert pattern.mirrored
    assert pattern.expected_loss < 0.1
    assert 1 < pattern.ratio_low < pattern.ratio < pattern.ratio_high
    assert pattern.own_rate > 50 > pattern.others_rate == 0
    assert "against 0 in Spanish speakers' English: at least" in pattern.contrast
    rates = {rate.label: rate for rate in pattern.rates}
    assert rates["German treebank"].low < 200 < rates["German treebank"].high
    assert rates["German speakers' English"].low < 80 < rates["German speakers' English"].high
    assert rates["Native English"].matches == rates["Spanish treebank"].matches == 0
    assert {example.source for example in pattern.examples} == {"learner", "l1"}
    for example in pattern.examples:
        assert "that" in example.text or "dass" in example.text
        assert all(example.text[span.start : span.end].strip() for span in example.spans)


def test_the_list_is_json(found, command):
    status, out, _ = command("transfer", "list", "comma", "--json")
    assert status == 0
    assert {"id", "fragment", "l1"} <= set(json.loads(out)["patterns"][0])
    assert "German treebank" in command("transfer", "show", "comma", "1")[1]


def test_cross_language_nli_reads_the_run(found, remote):
    evaluation = remote.evaluate_cross_language("comma", sentences=[50])
    assert (evaluation.l1s, evaluation.chance) == (["de", "es"], 0.5)
    assert 0 < evaluation.fragments < found.candidates


def test_text_stays_text_in_every_report(found, remote, command, tmp_path):
    remote.review_transfer_pattern("comma", 1, title=HOSTILE, note=HOSTILE)
    for ending in ("html", "tex", "csv"):
        assert command("transfer", "report", "comma", "-o", tmp_path / f"r.{ending}")[0] == 0
    page = lxml.html.parse(tmp_path / "r.html")
    assert not page.xpath("//script")
    assert HOSTILE in page.xpath("//article/h2")[0].text
    assert page.xpath("//article//svg")
    assert page.xpath("//article//mark")
    latex = (tmp_path / "r.tex").read_text(encoding="utf-8")
    assert "\\input" not in latex
    assert r"=\textless{}script\textgreater{}\textbackslash{}input\{x\}\%\&" in latex
    (row,) = csv.DictReader(io.StringIO((tmp_path / "r.csv").read_text(encoding="utf-8-sig")))
    assert (row["others_rate"], row["ratio"]) == ("0.0", "")
    assert row["name"] == f"'{HOSTILE}"
    assert float(row["German treebank: per 1,000"]) > 100


def test_an_accepted_pattern_reaches_the_generator(found, remote):
    pattern = remote.get_transfer_pattern("comma", 1)
    with pytest.raises(NotFound):
        remote.get_pattern(pattern.id)
    remote.review_transfer_pattern("comma", 1, status="accepted", title="Comma", yaml=REWRITE)
    with pytest.raises(Aborted):
        remote.review_transfer_pattern("comma", 1, status="rejected", etag=pattern.review.etag)
    with pytest.raises(InvalidArgument, match="Cannot read the edit"):
        remote.review_transfer_pattern("comma", 1, yaml=REWRITE.replace("insert", "put"))
    assert remote.get_pattern("comma").kind == "error"
    assert [p.id for p in remote.list_transfer_patterns("comma", status="accepted").patterns] == [
        pattern.id
    ]
    (trial,) = remote.try_pattern(pattern.id, sentences=["We hope that it works."]).trials
    assert trial.wrong == "We hope, that it works."
    assert trial.found_again
    assert pattern.id in [match.pattern for match in remote.find_patterns(trial.wrong).matches]
    remote.review_transfer_pattern("comma", pattern.id, status="rejected")
    assert pattern.id not in [each.id for each in remote.list_patterns(l1="de")]


def test_merging_needs_the_same_texts(found, remote):
    natives = {"de": "transfer-de", "es": "transfer-es"}
    remote.discover_transfer("windows", "transfer-essays", natives=natives, sweeps=0)
    merged = remote.merge_transfers("merged", ["windows", "comma"])
    assert merged.candidates == found.candidates > remote.get_transfer("windows").candidates
    contrast = remote.discover_transfer(
        "contrast", natives={"de": "transfer-de", "en": "transfer-es"}, sweeps=0
    )
    assert "There is no learner text" in " ".join(contrast.notes)
    patterns = remote.list_transfer_patterns("contrast").patterns
    assert patterns
    assert not any(pattern.confirmed for pattern in patterns)
    with pytest.raises(InvalidArgument, match="differ in their corpora"):
        remote.merge_transfers("merged", ["comma", "contrast"])


def test_a_treebank_in_another_scheme_is_refused(found, remote, tmp_path):
    stanford = conllu(texts(4, writers=(("de", 2),))).replace("\tobj\t", "\tdobj\t")
    (tmp_path / "old.conllu").write_text(stanford, encoding="utf-8")
    remote.add_corpus("transfer-old", tmp_path / "old.conllu")
    with pytest.raises(FailedPrecondition, match=r"not in Universal Dependencies.*dobj"):
        remote.discover_transfer("old", "transfer-essays", natives={"de": "transfer-old"})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["discover", "x"], "--corpus"),
        (["discover", "x", "--corpus", "transfer-essays", "--dataset", "term"], 'no column "term"'),
        (["discover", "x", "--corpus", "transfer-essays", "--native", "de"], "L1=CORPUS"),
        (["discover", "x", "--corpus", "transfer-essays", "--ranking", "best"], "chi2, ig"),
        (["show", "comma", "9"], 'no pattern "9"'),
        (["report", "comma", "-o", "r.pdf"], ".html, .tex or .csv"),
        (["clusters", "--l1", "fi"], "transfer align"),
    ],
)
def test_a_mistake_is_one_line(found, command, arguments, cause):
    status, _, message = command("transfer", *arguments)
    assert status == 1
    assert cause in message
    assert message.count("\n") == 1


def test_pairs_are_aligned(command, tmp_path):
    pairs = ["the dog\to cão", "my dog\tmeu cão", "the cat\to gato", "my cat\tmeu gato"] * 60
    (tmp_path / "pairs.tsv").write_text("\n".join(pairs), encoding="utf-8")
    _, out, _ = command("transfer", "align", tmp_path / "pairs.tsv", "--l1", "Portuguese")
    assert list(csv.reader(out.splitlines()))[1:] == [["pt", "my", "meu"], ["pt", "the", "o"]]


def test_deleting_a_corpus_takes_its_examples_away(found, remote):
    assert any("transfers/comma" in made for made in remote.delete_corpus("transfer-de").dependents)
    listed = remote.list_transfer_patterns("comma", details=True)
    assert {example.source for example in listed.patterns[0].examples} == {"learner"}
    assert "Examples are missing" in listed.notes[-1]
