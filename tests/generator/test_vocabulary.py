"""Vocabularies and included words, on the starter model."""

import random
import re

import pytest

from treegraft import Treegraft
from treegraft_generator.entries import parse_entry
from treegraft_generator.model import Model
from treegraft_generator.shipped import starter
from treegraft_generator.targets import resolve
from treegraft_generator.vocabulary import Vocabulary
from treegraft_shared.errors import InvalidArgument


@pytest.fixture(scope="module")
def model():
    return Model(starter())


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with Treegraft(store=tmp_path_factory.mktemp("store")) as tg:
        yield tg


def forms(model, *lines, **options):
    entries = [entry for line in lines for entry in parse_entry(line)]
    allowed = Vocabulary(model.lexicon, entries=entries, **options).allowed
    tokens = (token for token, ok in zip(model.lexicon.tokens, allowed, strict=True) if ok)
    return {token.form for token in tokens if token.form.isalpha()} - {"Tom", "Mary"}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("to swim", "swim swims swam swum swimming"),
        ("book", "book books"),
        ("child", "child children"),
        ("monday", "Monday Mondays"),
        ("APPLE", "apple apples"),
        ("big (adj)", "big bigger biggest"),
    ],
)
def test_a_listed_word_allows_its_inflections(model, line, expected):
    assert forms(model, line) == set(expected.split())


def test_exact_forms_are_those_spelled_out(model):
    assert forms(model, "go – went – gone", exact_forms=True) == {"go", "went", "gone"}


def test_a_level_allows_only_the_listed_part_of_speech(model):
    words = forms(model, level="A1")
    assert {"books", "board", "fire"} <= words
    assert words.isdisjoint({"booked", "boarded", "fired"})


def test_exclusion_takes_every_form(model):
    assert forms(model, level="A1") - forms(model, level="A1", exclude=["eat"]) == set(
        "eat eats ate eaten eating".split()
    )


def test_unknown_entries_are_reported_as_written(model):
    entries = [*parse_entry("zorblat (n)"), *parse_entry("colour/color/kolor")]
    assert Vocabulary(model.lexicon, entries=entries).unknown == ["zorblat (n)"]


def test_with_no_limit_places_are_allowed_but_surnames_are_not(model):
    assert model.lexicon.knows("Jackson")
    assert forms(model) & {"Boston", "Jackson"} == {"Boston"}


@pytest.mark.parametrize(
    ("word", "pattern"),
    [
        ("look after sb", r"(?i)\blook(s|ed|ing)? after\b"),
        ("turn sth off", r"(?i)\bturn(s|ed|ing)? (\S+ ){0,3}off\b"),
        ("brush one's teeth", r"(?i)\bbrush(es|ed|ing)? \S+ teeth\b"),
        ("ice cream", r"(?i)\bice creams?\b"),
        ("monday", r"\bMondays?\b"),
        ("give", r"(?i)\b(give|gives|gave|given|giving)\b(?! up)"),
        ("cream", r"(?i)(?<!ice )\bcream\b"),
        ("book (v)", r"(?i)\bbook(ed|ing)?\b"),
        ("nineteen", r"(?i)\bnineteen\b(?! o'clock)"),
        ("kayak", r"\bkayaks?\b"),
        ("quokka=dog", r"(?i)\bquokkas?\b"),
        ("ocarina=guitar", r"(?<!\ba )\bocarinas?\b"),
        ("zib=swim", r"(?i)\bzib(s|bed|bing)?\b"),
    ],
)
def test_any_word_can_be_included(client, word, pattern):
    texts = [s.text for s in client.generate(level="A2", include=[word], n=4, seed=1)]
    assert len(texts) == 4
    assert [text for text in texts if not re.search(pattern, text)] == []


@pytest.mark.parametrize(("word", "donor"), [("kayak", "boat"), ("civilisation", "civilization")])
def test_donors_are_found(model, word, donor):
    assert donor in resolve(model.lexicon, word, model.judge, model.thesaurus).borrowed.donors


def test_an_unknown_donor_is_an_error(client):
    with pytest.raises(InvalidArgument, match="cannot borrow"):
        client.generate(include=["quokka=zorblat"])


# The oracle: each entry with every form that it may print, written out apart from the inflector.
BASIC = {word: [word] for word in "I you he she we it the a to not in at my this is".split()}
PARADIGMS = """be am is are was were been being, have has had having, do does did done doing,
go goes went gone going, eat eats ate eaten eating, like likes liked liking, buy buys bought buying,
want wants wanted wanting, see sees saw seen seeing, read reads reading, know knows knew known
knowing, play plays played playing, make makes made making, can, will, dog dogs, child children,
book books, apple apples, house houses, friend friends, egg eggs, school schools, car cars,
teacher teachers, man men, big bigger biggest, old older oldest elder eldest, good better best,
happy happier happiest, very, here, today, with, your, his, her, they, me, and, what, that"""
OPTIONAL = {row.split()[0]: row.split() for row in PARADIGMS.split(",")}
PHRASES = {"ice cream": r"ice creams?", "next week": r"next weeks?", "of course": r"of course"}
NOUNS = "umbrella banana garden letter doctor".split()
CLITICS = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "an": "a"}
AMBIGUOUS = {"'s": {"is", "has", "us"}, "'d": {"would", "had"}}


def printed_words(text):
    text = re.sub("can't|cannot", "can not", text.lower()).replace("won't", "will not")
    return [CLITICS.get(w, w) for w in re.findall(r"\w+?(?=n't)|n't|'\w+|\w+", text)]


@pytest.mark.parametrize("seed", range(25))
def test_printed_sentences_obey_random_constraints(client, seed):
    rng = random.Random(seed)
    listed = BASIC | {word: OPTIONAL[word] for word in ["be", *rng.sample(list(OPTIONAL), 32)]}
    phrases, exact, wanted = rng.sample(list(PHRASES), 2), rng.random() < 0.3, rng.choice(NOUNS)
    excluded = rng.choice(sorted(listed.keys() - BASIC.keys() - {"be"}))
    include, longest = [wanted] * (rng.random() < 0.6), rng.randint(5, 9)
    allowed = {
        form.lower()
        for word, spellings in listed.items()
        for form in (spellings[:1] if exact else spellings)
        if word != excluded
    }
    allowed |= {"noor", "pablo", *include, *(word + "s" for word in include if not exact)}
    response = client.generate_response(
        words=[*listed, *phrases],
        exact_forms=exact,
        exclude=[excluded],
        include=include,
        names=["Noor:she", "Pablo"],
        max_words=longest,
        n=20,
        seed=seed,
    )
    assert response.sentences
    for sentence in response.sentences:
        text = sentence.text
        words = printed_words(re.sub("|".join(map(PHRASES.get, phrases)), "", text, flags=re.I))
        for word in words:
            possessive = word == "'s" and not exact
            assert possessive or allowed & AMBIGUOUS.get(word, {word}), (word, text)
        assert all(word in text.lower() for word in include), text
        assert len(text.split()) <= longest, text
        assert re.fullmatch(r"[A-Z].*[.?!]", text), text
        assert not re.search(r"\b[Aa] [aeiou]|\b[Aa]n [^aeiou]|\bi\b", text), text
