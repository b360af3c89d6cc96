import json

import pytest

from treegraft_shared.errors import InvalidArgument, NotFound

OWN = """
- name: very-overused
  title: Too much very
  kind: overuse
  l1s: Polish
  explanations: {Polish: Not every bardzo is very.}
  match: (advmod very)
  practise: [present-perfect]
"""


def test_patterns_are_listed_by_l1_and_shown(cli, tg):
    spanish = {pattern.id: pattern for pattern in tg.list_patterns(l1="Spanish")}
    assert spanish["dropped-subject"].explanation.startswith("Spanish")
    assert "comma-before-that" not in spanish
    assert len(tg.list_patterns(kind="grammar")) >= 25
    assert "model-written" in cli("pattern", "list", "--l1", "de")[1]
    assert "de writers in COREFL" in cli("pattern", "show", "comma-before-that")[1]
    with pytest.raises(NotFound, match="Did you mean dropped-subject"):
        tg.get_pattern("droped-subject")


def test_a_project_adds_replaces_and_deletes_patterns(tg):
    tg.save_patterns(OWN)
    (own,) = tg.list_patterns(l1="pl")
    assert (own.id, own.explanation) == ("very-overused", "Not every bardzo is very.")
    assert tg.get_pattern("too much very").practise == ["present-perfect"]
    starter = tg.get_pattern("depend-of").yaml
    tg.delete_pattern("depend-of")
    with pytest.raises(NotFound, match="not accepted"):
        tg.get_pattern("depend-of")
    tg.save_patterns(starter)
    assert tg.get_pattern("depend-of").origin == "project"
    with pytest.raises(InvalidArgument, match='names "nothing" to practise'):
        tg.save_patterns(OWN.replace("present-perfect", "nothing"))
    with pytest.raises(InvalidArgument, match="is a grammar point"):
        tg.save_patterns(OWN.replace("name: very-overused", "name: present-perfect"))


@pytest.mark.parametrize("instead", ["really", "really, quite"])
def test_an_overused_pattern_generates_the_forms_to_practise_instead(tg, instead):
    forms = [f"- {{name: {word}, match: (advmod {word})}}" for word in ("really", "quite")]
    tg.save_patterns("\n".join([OWN.replace("present-perfect", instead), *forms]))
    sentences = tg.generate(pattern="very-overused", n=3, seed=1)
    assert len(sentences) == 3
    for sentence in sentences:
        assert {token.lemma for token in sentence.tokens} & set(instead.split(", "))


def test_an_essay_gets_spans_and_suggestions(cli, tg, tmp_path):
    essay = "Hola 😀.\n\nMy sister is doctor.  It depends  of the day."
    (tmp_path / "essay.txt").write_text(essay, encoding="utf-8")
    matches = tg.find_patterns(essay, l1="es").matches
    assert [(essay[m.start : m.end], m.suggestion) for m in matches] == [
        ("doctor", "a doctor"),
        ("of", "on"),
    ]
    assert not tg.find_patterns(essay, l1="ko").matches
    assert "no patterns for Finnish" in tg.find_patterns(essay, l1="fi").notes[0]
    _, out, _ = cli("pattern", "find", tmp_path / "essay.txt", "--json")
    assert [p["id"] for p in json.loads(out)["patterns"]] == ["job-without-article", "depend-of"]


def test_a_rewrite_is_tried_on_generated_sentences(tg):
    trials = tg.try_pattern("to-after-modal", n=3, seed=1).trials
    assert len(trials) >= 3
    assert all(trial.wrong.count(" to ") == trial.right.count(" to ") + 1 for trial in trials)
    with pytest.raises(InvalidArgument, match="no rewrites"):
        tg.try_pattern("present-perfect")
