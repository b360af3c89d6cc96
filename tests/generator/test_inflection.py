import gzip

import pytest

from treegraft_generator.inflection import forms, indefinite_article, inflect


@pytest.mark.parametrize(
    "row",
    [
        "kayak kayaks kayaked kayaked kayaking",
        "stop stops stopped stopped stopping",
        "visit visits visited visited visiting",
        "prefer prefers preferred preferred preferring",
        "picnic picnics picnicked picnicked picnicking",
        "tidy tidies tidied tidied tidying",
        "tie ties tied tied tying",
        "canoe canoes canoed canoed canoeing",
        "fix fixes fixed fixed fixing",
        "unzip unzips unzipped unzipped unzipping",
        "babysit babysits babysat babysat babysitting",
        "undergo undergoes underwent undergone undergoing",
    ],
)
def test_verbs(row):
    verb, *expected = row.split()
    assert [inflect(verb, tag) for tag in ("VBZ", "VBD", "VBN", "VBG")] == expected


@pytest.mark.parametrize(
    ("word", "tag", "expected"),
    [
        ("bookshelf", "NNS", "bookshelves"),
        ("snowman", "NNS", "snowmen"),
        ("human", "NNS", "humans"),
        ("strawberry", "NNS", "strawberries"),
        ("stomach", "NNS", "stomachs"),
        ("foggy", "JJR", "foggier"),
        ("slim", "JJS", "slimmest"),
        ("bored", "JJR", None),
        ("useful", "JJS", None),
    ],
)
def test_nouns_and_adjectives(word, tag, expected):
    assert inflect(word, tag) == expected


@pytest.mark.parametrize(
    "phrase",
    [
        "an hour",
        "a university",
        "an umbrella",
        "an uncle",
        "a European",
        "a one-way",
        "an X-ray",
        "an MP3",
        "a USB",
        "an 8",
        "an 11",
        "a 110",
        "an unusual",
        "an onion",
        "a house",
        "an onerous",
        "an unidentified",
    ],
)
def test_a_or_an_follows_the_sound(phrase):
    article, word = phrase.split()
    assert indefinite_article(word) == article


def test_forms_agree_with_a_treebank(data):
    with gzip.open(data / "ud" / "en_ewt-ud-dev.conllu.gz", "rt", encoding="utf-8") as file:
        rows = [line.split("\t") for line in file if line[0].isdigit()]
    seen = {
        (form, lemma, upos, xpos)
        for _, form, lemma, upos, xpos, feats, *_ in rows
        if xpos in ("NNS", "VBZ", "VBD", "VBN", "VBG", "JJR", "JJS")
        and form.isalpha()
        and form.islower()
        and not any(mark in feats for mark in ("Typo", "Abbr", "Ptan", "Style"))
    }
    wrong = [row for row in seen if row[0] not in forms(row[1], row[2]).get(row[3], ())]
    assert len(seen) > 1000
    assert len(wrong) < len(seen) * 0.02, wrong
