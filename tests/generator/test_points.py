"""The grammar points, against a real parser and the published profile."""

import csv

import pytest

from treegraft import Treegraft
from treegraft_generator.datafiles import table
from treegraft_generator.points import grammar_points, point_name, untaught
from treegraft_parser.engines import load_engine

POINTS = grammar_points()


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Treegraft(store=tmp_path_factory.mktemp("store")) as client:
        yield client


def parsed(texts):
    return [sentence for (sentence,) in load_engine().parse(texts, "lines")]


@pytest.mark.parametrize("name", POINTS)
def test_an_example_shows_its_point_and_needs_no_later_one(name):
    point = POINTS[name]
    (sentence,) = parsed([point.pattern.example])
    assert point.pattern.find(sentence)
    assert [p.name for p in untaught([point.level, name]) if p.find(sentence)] == []


@pytest.mark.parametrize("name", POINTS)
def test_a_parser_finds_the_point_in_the_printed_sentences(shared, name):
    texts = [s.text for s in shared.generate(level="B2", pattern=name, n=4, seed=1)]
    # The parser reads the text afresh, and may read one sentence in another way.
    assert sum(bool(POINTS[name].pattern.find(s)) for s in parsed(texts)) >= 3, texts


def test_levels_are_those_of_the_cefr_j_grammar_profile(data):
    path = data / "vocab" / "cefrj-grammar-profile-20180315.csv"
    with path.open(encoding="utf-8-sig") as file:
        levels = {row["ID"]: row["CEFR-J Level"][:2] for row in csv.DictReader(file)}
    cited = [row for row in table("grammar_points").values() if "item" in row]
    assert len(cited) >= 25
    assert [row["title"] for row in cited if row["level"] != levels[row["item"]]] == []


def test_a_point_brings_those_that_it_builds_on():
    banned = {pattern.name for pattern in untaught([point_name("Second Conditional")])}
    assert banned.isdisjoint({"second-conditional", "would", "past-simple", "was-were", "articles"})
    assert {"present-perfect", "third-conditional"} <= banned
