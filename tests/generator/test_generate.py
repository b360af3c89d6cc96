"""GenerateSentences with the starter model, checked on the printed text."""

import json
import random
import re

import pytest

from treegraft import Treegraft
from treegraft_shared.errors import FailedPrecondition, InvalidArgument, NotFound

NAMES = "ali ben carlos daniel david ken leo omar paul tom ana emma hana julia lucy maria".split()
NAMES += "mary mei nina sara".split()
# Each entry's forms, written out here so that the generator's own inflector is not the oracle.
FUNCTION_WORDS = """I you he she we they it me him her us them my your his our the a/an this that
    not to in on at with for and very here what where can be/am/is/are/was/were/been/being
    do/does/did/done/doing have/has/had/having"""
CONTENT_WORDS = """dog/dogs cat/cats book/books house/houses car/cars friend/friends school/schools
    teacher/teachers room/rooms apple/apples door/doors mother/mothers child/children city/cities
    go/goes/went/gone/going see/sees/saw/seen/seeing eat/eats/ate/eaten/eating
    want/wants/wanted/wanting like/likes/liked/liking buy/buys/bought/buying
    know/knows/knew/known/knowing live/lives/lived/living come/comes/came/coming
    read/reads/reading happy/happier/happiest big/bigger/biggest new/newer/newest today tomorrow"""
CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not"}
CONTRACTIONS |= {"'m": " am", "'re": " are", "'ve": " have", "'ll": " will", "'s": "", "'d": ""}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One client for the tests that store nothing, so that the model loads once."""
    with Treegraft(store=tmp_path_factory.mktemp("store")) as client:
        yield client


def words(text):
    text = text.lower()
    for short, full in CONTRACTIONS.items():
        text = text.replace(short, full)
    return re.findall(r"[^\s.,?!']+", text)


def texts(client, **options):
    return [sentence.text for sentence in client.generate(**{"seed": 1} | options)]


@pytest.mark.parametrize("seed", range(12))
def test_every_sentence_obeys_a_random_request(shared, seed):
    rng = random.Random(seed)
    function, content = (
        [entry.split("/") for entry in listed.split()] for listed in (FUNCTION_WORDS, CONTENT_WORDS)
    )
    rng.shuffle(content)
    (included, excluded), listed = content[:2], content[1:20] + rng.sample(function, 28)
    exact, shortest = seed % 4 == 0, rng.randint(3, 5)
    longest = shortest + rng.randint(1, 4)
    response = shared.generate_response(
        words=[forms[0] for forms in listed],
        include=included[0],
        exclude=excluded[0],
        exact_forms=exact,
        min_words=shortest,
        max_words=longest,
        n=15,
        seed=seed,
    )
    allowed = {f.lower() for forms in (*listed, included) for f in forms[: 1 if exact else None]}
    allowed |= {"an"} if "a" in allowed else set()
    assert response.sentences or exact
    assert bool(response.shortfall) == (len(response.sentences) < 15)
    for sentence in response.sentences:
        printed = set(words(sentence.text))
        assert printed <= (allowed - {*excluded}) | {*NAMES}, sentence.text
        assert printed & {*included}, sentence.text
        assert shortest <= len(sentence.text.split()) <= longest, sentence.text


def test_a1_sentences_keep_to_the_cefr_j_list(shared, data):
    rows = (data / "vocab" / "cefrj-vocabulary-profile-1.5.csv").read_text().lower().splitlines()
    a1 = {word for row in rows if ",a1," in row for word in re.split("[/ ]", row.split(",")[0])}
    for sentence in shared.generate(level="A1", n=200, seed=5):
        for token in sentence.tokens:
            known = {token.lemma.lower(), token.form.lower()} & {*a1, *NAMES}
            assert known or token.upos == "PUNCT" or token.xpos == "POS", sentence.text


def test_tokens_point_into_the_text_and_form_a_tree(shared):
    for sentence in shared.generate(level="A2", include="umbrella", seed=2):
        assert all(sentence.text[t.start : t.end] == t.form for t in sentence.tokens)
        assert [t.deprel for t in sentence.tokens if t.head == 0] == ["root"]
        (word,) = (token for token in sentence.tokens if token.requested)
        assert (word.lemma, word.upos, word.feats[:7]) == ("umbrella", "NOUN", "Number=")


def test_a_seed_fixes_the_answer_in_process_and_over_grpc(shared, remote):
    first = shared.generate_response(level="A1", include="dog")
    assert remote.generate_response(level="A1", include="dog", seed=first.seed) == first
    assert texts(shared, level="A1", seed=1) != texts(shared, level="A1", seed=2)


def test_most_sentences_are_new_and_all_are_distinct(shared):
    sentences = shared.generate(level="A1", n=100, seed=3)
    assert len({sentence.text for sentence in sentences}) == 100
    assert sum(sentence.source == "new" for sentence in sentences) > 50


@pytest.mark.parametrize(
    ("include", "expected"),
    [
        (["dog", "park"], r"(?=.*\bdogs?\b).*\bparks?\b"),
        (["look after sb"], r"\blook(s|ed|ing)? after\b"),
        (["ice cream"], r"\bice creams?\b"),
        (["quokka=dog"], r"\bquokkas?\b"),
        (["myself"], r"\bmyself\b"),
        (["must"], r"\bmust"),
    ],
)
def test_included_words_are_in_every_sentence(shared, include, expected):
    for text in texts(shared, level="A1", include=include, n=5):
        assert re.search(expected, text, re.IGNORECASE), text


def test_a_grim_word_appears_only_when_it_is_asked_for(shared):
    options = {"words": "he she my the dog father be die sleep last year".split(), "n": 30}
    assert not re.search(r"\b(die|dies|died|dying)\b", " ".join(texts(shared, **options)))
    assert any("died" in text for text in texts(shared, include="die", **options))


@pytest.mark.parametrize(
    ("word", "upos"), [("bear", "NOUN"), ("rose", "NOUN"), ("cook", "VERB"), ("misty", "ADJ")]
)
def test_an_included_word_has_its_everyday_class(shared, word, upos):
    sentences = shared.generate(level="A2", include=word, n=2, seed=1)
    assert {t.upos for sentence in sentences for t in sentence.tokens if t.requested} == {upos}


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("surrealism", r"about surrealism\W$"),
        ("MP3 player", r"\bMP3 players?\b"),
        ("footballer", r"^(?!.*\b(am|is|are|be)\b.* (my|your|his|her|our) footballer)"),
        ("filling", r"\bfilling\b"),
    ],
)
def test_a_borrowed_sentence_suits_the_word(shared, word, expected):
    found = texts(shared, level="B1", include=word)
    assert found
    assert all(re.search(expected, text, re.IGNORECASE) for text in found), found


def test_doubtful_sentences_do_not_lengthen_an_answer(shared):
    response = shared.generate_response(level="B1", include="delight", n=20, seed=1)
    assert response.shortfall
    assert min(sentence.score for sentence in response.sentences) >= 0.8


def test_each_word_gets_its_own_sentences_and_a_blocked_one_is_reported(shared):
    response = shared.generate_response(level="A1", each=["milk", "murder", "swim"], n=2, seed=1)
    assert [sentence.word for sentence in response.sentences] == ["milk", "milk", "swim", "swim"]
    assert list(response.blocked_words) == ["murder"]
    assert "murder" in response.shortfall


def test_untaught_grammar_does_not_appear(shared):
    later = r"\b(went|was|were|did|had|been|will|won't|would|could)\b|'ll|'d\b"
    assert not re.search(
        later, " ".join(texts(shared, level="A1", grammar="present-simple", n=100))
    )
    at_a1 = " ".join(texts(shared, level="A1", n=100))
    assert re.search(r"\b(went|was|did)\b", at_a1)
    assert not re.search(r"\b(been|will|would|should)\b|'ll", at_a1)


def test_a_pattern_counts_as_taught(shared):
    for text in texts(shared, level="A1", pattern="going-to"):
        assert "going to" in text


def test_units_choose_rows_of_a_list(shared, tmp_path):
    path = tmp_path / "units.csv"
    path.write_text("Unit,Word\n1,elephant\n2,dolphin\n1,blorptastic\n")
    response = shared.generate_response(level="A1", vocab=path, units="1", n=1)
    assert list(response.unknown_words) == ["blorptastic"]
    assert not shared.generate_response(level="A1", vocab=path, units="2", n=1).unknown_words


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"words": ["cat", "dog"]}, "--level A1"),
        ({"level": "A1", "grammar": "be", "include": "went", "exact_forms": True}, "past-simple"),
        ({"level": "A1", "min_words": 39}, "39 to 40 words"),
    ],
)
def test_a_request_that_cannot_be_filled_says_why(shared, options, cause):
    response = shared.generate_response(**options, seed=1)
    assert not response.sentences
    assert cause in response.shortfall


@pytest.mark.parametrize(
    ("options", "error", "reason"),
    [
        ({"level": "Z9"}, InvalidArgument, "UNKNOWN_LEVEL"),
        ({"grammar": "present perfekt"}, InvalidArgument, "UNKNOWN_GRAMMAR_POINT"),
        ({"include": "murder"}, InvalidArgument, "BLOCKED_WORD"),
        ({"include": "dog", "exclude": "Dog"}, InvalidArgument, "INCLUDED_AND_EXCLUDED"),
        ({"include": list("abcde")}, InvalidArgument, "REQUEST_TOO_LARGE"),
        ({"n": 1001}, InvalidArgument, "REQUEST_TOO_LARGE"),
        ({"min_words": 9, "max_words": 5}, InvalidArgument, "BAD_LENGTH"),
        ({"units": "3"}, InvalidArgument, "UNKNOWN_UNIT"),
        ({"model": "absent"}, NotFound, "UNKNOWN_ARTIFACT"),
        ({"real_first": True}, FailedPrecondition, "NO_REAL_SENTENCES"),
    ],
)
def test_a_bad_request_is_refused(shared, options, error, reason):
    with pytest.raises(error) as raised:
        shared.generate(**options)
    assert raised.value.reason == reason


def test_a_rejected_sentence_does_not_return_until_the_verdict_is_withdrawn(tg):
    options = {"level": "A1", "include": "umbrella", "names": ["Noor:she", "Kofi:he"], "seed": 4}
    before = tg.generate(**options)
    by_id, by_text = before[0], next(s for s in before[1:] if not re.search("Noor|Kofi", s.text))
    tg.reject(by_id.id)
    tg.reject(by_text.text)
    assert {by_id.id, by_text.id}.isdisjoint(s.id for s in tg.generate(**options))
    assert [verdict.approved for verdict in tg.list_feedback()] == [False, False]
    tg.delete_feedback(by_id.id)
    tg.approve(by_text.text)
    assert tg.generate(**options) == before


def test_the_command_line(cli, tmp_path):
    status, out, _ = cli("generate", "--level", "A1", "--include", "umbrella", "--json")
    answer = json.loads(out)
    assert (status, len(answer["sentences"]), answer["model"][:8]) == (0, 10, "starter@")
    (tmp_path / "today.txt").write_text("milk\nto swim\n")
    _, out, _ = cli("generate", "--level", "A1", "--each", tmp_path / "today.txt")
    assert [line.split("\t")[0] for line in out.splitlines()] == ["milk", "to swim"]
    status, out, err = cli("generate", "--word", "cat")
    assert (status, out, len(err.splitlines())) == (1, "", 1)
