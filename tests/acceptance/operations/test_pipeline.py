"""COREFL's own export files to a grammar and a score, through four processes and a gateway."""

import json
import subprocess
import sys

from treegraft_generator.levels import read_levels


def test_corefl_goes_from_its_exports_to_a_grammar_and_a_score(deployment, keys, data, monkeypatch):
    monkeypatch.setenv("TREEGRAFT_SERVER", deployment["gateway"].address)
    monkeypatch.setenv("TREEGRAFT_API_KEY", keys.add("corefl", "manage"))

    def treegraft(*arguments):
        command = [sys.executable, "-m", "treegraft", "--json", *arguments]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    files = sorted((data / "learner" / "corefl").glob("*.csv"))
    treegraft("corpus", "add", "corefl", *files, "--where", "Medium=Written")
    grammar = treegraft("grammar", "induce", "tsg", "--corpus", "corefl", "--sweeps", "50")
    scores = treegraft("nli", "evaluate", "--corpus", "corefl", "--preset", "cfg")
    print(f"\n{grammar['fragments']} fragments; balanced accuracy {scores['balanced_accuracy']}")
    assert int(grammar["fragments"]) > 1000
    assert scores["balanced_accuracy"]["low"] > 0.5

    sentences = treegraft("generate", "--level", "A1", "--include", "umbrella")["sentences"]
    levels = read_levels((data / "vocab" / "cefrj-vocabulary-profile-1.5.csv").read_bytes())
    allowed = {row.headword.lower() for row in levels if row.level == 0}
    assert len(sentences) == 10
    for sentence in sentences:
        words = [t for t in sentence["tokens"] if t["upos"] not in ("PUNCT", "PROPN")]
        assert "umbrella" in [t["lemma"] for t in words]
        assert all({t["form"].lower(), t["lemma"].lower()} & allowed for t in words), sentence

    for part in ("parser", "inducer", "classifier", "generator"):
        assert any(line.get("project") == "corefl" for line in deployment[part].log())
