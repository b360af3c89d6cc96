"""The rules that keep an item to one answer, on sentences whose trees are written out."""

import random
import re
from itertools import permutations

import pytest

from treegraft_generator.exercises.checker import Checker
from treegraft_generator.exercises.distractors import distractors
from treegraft_generator.exercises.flaws import is_flawed
from treegraft_generator.exercises.hints import letters_hint
from treegraft_generator.exercises.meanings import clues, meaning_margin
from treegraft_generator.exercises.mistakes import is_stock, repair_hint
from treegraft_generator.exercises.orders import tiles_for
from treegraft_generator.exercises.sources import Change, Source
from treegraft_generator.exercises.wrongforms import wrong_forms
from treegraft_generator.model import Model
from treegraft_generator.safety import SafetyFilter
from treegraft_generator.shipped import starter
from treegraft_generator.vocabulary import Vocabulary
from treegraft_shared.sentences import Word

UPOS = {"NN": "NOUN", "VB": "VERB", "MD": "AUX", "JJ": "ADJ", "RB": "ADV", "PR": "PRON"}
UPOS |= {"DT": "DET", "IN": "ADP", "RP": "ADP", "TO": "PART", "CD": "NUM", ".": "PUNCT"}
UPOS |= {"CC": "CCONJ"}


def source(tree):
    """Words are form/xpos/head/relation[/lemma], and * marks the practised one."""
    text, words, practised = "", [], 0
    for at, piece in enumerate(f"{tree} ././{_root(tree)}/punct".split()):
        form, xpos, head, relation, *lemma = piece.lstrip("*").split("/")
        practised = at if piece[0] == "*" else practised
        text += " " * (at > 0 and form != ".")
        upos = "AUX" if relation in ("aux", "cop") else UPOS[xpos[:2]]
        span = len(text), len(text) + len(form)
        words.append(
            Word(form, *(lemma or [form.lower()]), upos, xpos, "", int(head), relation, *span)
        )
        text += form
    return Source(text, words, words[practised].lemma, practised, practised)


def _root(tree):
    return next(n for n, piece in enumerate(tree.split(), 1) if "/0/" in piece)


@pytest.fixture(scope="module")
def checker():
    model = Model(starter())
    vocabulary = Vocabulary(model.lexicon, level="A2")
    return Checker(model.judge, vocabulary, SafetyFilter(), thesaurus=model.thesaurus)


def obeys(filler, hint):
    if hint.startswith("letters: "):
        return sorted(hint[9:].split(", ")) == sorted(filler)
    return re.fullmatch(hint.replace(" ", "").replace("_", "."), filler)


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        ("She/PRP/3/nsubj can/MD/3/aux *eat/VB/0/root", "eats ate eaten eating"),
        ("She/PRP/2/nsubj *eats/VBZ/0/root/eat", "eat eaten eating"),
        ("We/PRP/2/nsubj *walked/VBD/0/root/walk", "walks walking"),
        # "She put it" is the past.
        ("She/PRP/2/nsubj *puts/VBZ/0/root/put it/PRP/2/obj", "putting"),
        ("The/DT/2/det family/NN/3/nsubj *eats/VBZ/0/root/eat", ""),
        # "It is rain" is English.
        ("It/PRP/3/nsubj is/VBZ/3/aux/be *raining/VBG/0/root/rain", ""),
        ("He/PRP/3/nsubj is/VBZ/3/aux/be *eating/VBG/0/root/eat", "eat eats ate"),
        # So is "I went to dances".
        ("I/PRP/2/nsubj went/VBD/0/root/go to/TO/4/mark *dance/VB/2/advcl", ""),
        ("I/PRP/2/nsubj have/VBP/0/root two/CD/4/nummod *cats/NNS/2/obj/cat", "cat"),
        ("I/PRP/2/nsubj have/VBP/0/root the/DT/4/det *cats/NNS/2/obj/cat", ""),
        ("They/PRP/3/nsubj *were/VBD/3/cop/be happy/JJ/0/root", "was"),
        (
            "I/PRP/2/nsubj wish/VBP/0/root he/PRP/5/nsubj *was/VBD/5/cop/be happy/JJ/2/ccomp",
            "",
        ),
    ],
)
def test_only_forms_that_cannot_be_right_are_wrong(checker, tree, expected):
    sentence = source(tree)
    found = {change.words for change in wrong_forms(sentence, sentence.head, checker)}
    assert found == set(expected.split())


def test_an_untaught_inflection_is_no_distractor(checker):
    sentence = source("She/PRP/3/nsubj can/MD/3/aux *eat/VB/0/root")
    beginners = checker._replace(untaught=frozenset({"VBD", "VBN"}))
    assert {change.words for change in wrong_forms(sentence, 2, beginners)} == {"eats", "eating"}


def test_the_judge_drops_a_distractor_that_makes_good_english(checker):
    sentence = source("I/PRP/2/nsubj have/VBP/0/root a/DT/4/det *cat/NN/2/obj")
    changes = [Change(9, 12, word, "") for word in ("dog", "cats", "arrive")]
    assert {change.words for change in checker.confirmed(sentence, changes, 2)} == {
        "cats",
        "arrive",
    }


@pytest.mark.parametrize("seed", range(4))
def test_neither_an_article_nor_a_capital_gives_the_answer_away(checker, seed):
    after_an = source("She/PRP/2/nsubj ate/VBD/0/root/eat an/DT/4/det *apple/NN/2/obj")
    changes = distractors(after_an, None, checker, random.Random(seed))
    assert len(changes) == 3
    for change in changes:
        assert not re.search(r"\ba [aeiou]|\ban (?![aeiou]|hour|honest)", after_an.changed(change))
    opening = source("*Children/NNS/2/nsubj/child like/VBP/0/root milk/NN/2/obj")
    words = [change.words for change in distractors(opening, None, checker, random.Random(seed))]
    assert len(words) >= 2
    assert all(word[0].isupper() for word in words)


@pytest.mark.parametrize(
    ("word", "rivals"),
    [
        ("book", "bike boat ball boot bowl"),
        ("horse", "house hotel"),
        ("bread", "beard board brand"),
    ],
)
def test_a_hint_rules_out_the_other_words_that_would_fit(checker, word, rivals):
    hint = letters_hint(f"I like this {word}.", 12, 12 + len(word), checker)
    assert [filler for filler in (word, *rivals.split()) if obeys(filler, hint)] == [word]
    assert word not in re.sub("[ ,]", "", hint)


def test_a_gap_that_no_hint_would_settle_gets_none(checker):
    assert letters_hint("I like this cat.", 12, 15, checker) == ""  # car, cut, act


def test_a_telling_sentence_gets_choices_of_the_answers_class_and_a_bare_one_does_not(checker):
    telling = source(
        "She/PRP/2/nsubj plays/VBZ/0/root/play the/DT/4/det *piano/NN/2/obj very/RB/6/advmod "
        "well/RB/2/advmod"
    )
    bare = source("I/PRP/2/nsubj like/VBP/0/root this/DT/4/det *piano/NN/2/obj")
    themed = checker._replace(practised=frozenset({"guitar", "violin", "piano"}))

    def offered(sentence):
        tries = (
            distractors(sentence, None, themed, random.Random(n), easy=False) for n in range(8)
        )
        return {change.words for changes in tries for change in changes}

    words = offered(telling)
    assert len(words) >= 2
    assert all(checker.classes(word) == {"NOUN"} for word in words)
    assert not words & themed.practised
    assert not offered(bare)
    assert clues([telling], checker) > clues([bare], checker)


def test_a_grim_word_is_no_distractor_unless_it_is_practised(checker):
    assert checker.allows("spoon")
    assert not checker.allows("knife")
    assert checker._replace(practised=frozenset({"knife"})).allows("knife")


@pytest.mark.parametrize(
    ("tree", "other"),
    [
        (
            "I/PRP/2/nsubj turned/VBD/0/root off/RP/2/compound:prt the/DT/6/det big/JJ/6/amod "
            "light/NN/2/obj",
            "I turned the big light off",
        ),
        (
            "We/PRP/2/nsubj go/VBP/0/root to/IN/4/case school/NN/2/obl by/IN/6/case bus/NN/2/obl",
            "We go by bus to school",
        ),
        (
            "I/PRP/2/nsubj have/VBP/0/root a/DT/4/det cat/NN/2/obj and/CC/7/cc a/DT/7/det "
            "dog/NN/4/conj",
            "I have a dog and a cat",
        ),
        (
            "She/PRP/3/nsubj sometimes/RB/3/advmod eats/VBZ/0/root a/DT/6/det big/JJ/6/amod "
            "breakfast/NN/3/obj",
            "She eats a big breakfast sometimes",
        ),
        (
            "This/DT/2/det bread/NN/5/nsubj is/VBZ/5/cop/be very/RB/5/advmod delicious/JJ/0/root",
            "This is very delicious bread",
        ),
        (
            "I/PRP/2/nsubj want/VBP/0/root a/DT/5/det medium/JJ/5/amod size/NN/2/obj",
            "I want a size medium",
        ),
        (
            "Ben/NN/3/nsubj is/VBZ/3/aux/be hiding/VBG/0/root under/IN/6/case the/DT/6/det "
            "table/NN/3/obl",
            "Ben is under the table hiding",
        ),
        (
            "I/PRP/2/nsubj have/VBP/0/root some/DT/4/det work/NN/2/obj to/TO/6/mark do/VB/4/acl",
            "I have to do some work",
        ),
    ],
)
def test_tiles_cannot_make_a_second_good_order(checker, tree, other):
    sentence = source(tree)
    first, *rest = tiles_for(sentence, checker)
    orders = {" ".join([first, *order]).lower() for order in permutations(rest)}
    assert sentence.text[:-1].lower() in orders
    assert other.lower() not in orders


@pytest.mark.parametrize(
    ("wrong", "right", "hint"),
    [
        ("Is cold.", "It's cold.", 'Add "it". Do not make a question.'),
        ("This my bag.", "This is my bag.", 'Add "is". Do not make a question.'),
        ("I need pen.", "I need a pen.", 'Add "a".'),
        ("I must to go.", "I must go.", "Take out one word."),
        ("I know, that he is here.", "I know that he is here.", "Take out a punctuation mark."),
        ("I speak english.", "I speak English.", "Check the capital letters."),
        ("I no swim.", "I don't swim.", 'Change "no": d _ _ \' t'),
        (
            "He has a car red.",
            "He has a red car.",
            'Change the order of the words. Start with "He", and end with "car".',
        ),
    ],
)
def test_a_correction_says_what_kind_of_repair_it_wants(wrong, right, hint):
    assert repair_hint(wrong, right) == hint


@pytest.mark.parametrize(
    ("word", "rival"),
    [("lilies", "lilacs"), ("puppy", "poppy"), ("mommy", "momma"), ("specialises", "specialised")],
)
def test_a_hint_rules_out_words_that_the_model_never_saw(checker, word, rival):
    hint = letters_hint(f"I like the {word}.", 11, 11 + len(word), checker)
    assert obeys(word, hint)
    assert not obeys(rival, hint)


@pytest.mark.parametrize(
    ("tree", "flawed"),
    [
        ("I/PRP/2/nsubj feel/VBP/0/root a/DT/4/det *feel/NN/2/obj", True),
        ("I/PRP/2/nsubj need/VBP/0/root a/DT/5/det tooth/NN/5/compound *brush/NN/2/obj", True),
        ("I/PRP/2/nsubj need/VBP/0/root a/DT/5/det bus/NN/5/compound *ticket/NN/2/obj", False),
        ("I/PRP/2/nsubj *know/VBP/0/root not/RB/2/advmod why/RB/2/ccomp", True),
        ("I/PRP/2/nsubj *hope/VBP/0/root not/RB/2/advmod", False),
        ("These/DT/4/nsubj are/VBP/4/cop/be a/DT/4/det *chest/NN/0/root", True),
        ("These/DT/5/nsubj are/VBP/5/cop/be for/IN/5/case a/DT/5/det *friend/NN/0/root", False),
    ],
)
def test_a_flawed_sentence_is_noticed(checker, tree, flawed):
    assert is_flawed(source(tree), checker.lexicon) == flawed


def test_sentences_that_put_a_word_among_the_same_words_share_a_setting():
    frame = "{}/PRP/2/nsubj {}/VBD/0/root about/IN/5/case the/DT/5/det *{}/NN/2/obl"
    one, like, unlike = (
        source(frame.format(*words.split()))
        for words in ("I thought plan", "We thought trip", "I read plan")
    )
    assert one.settings & like.settings
    assert not one.settings & unlike.settings


def test_the_judge_doubts_a_slip_that_it_would_pass(checker):
    sentence = source("He/PRP/3/nsubj really/RB/3/advmod *likes/VBZ/0/root/like music/NN/3/obj")
    assert checker.doubts(sentence, sentence.replacing(2, "like", ""), 3)
    assert not checker.doubts(sentence, sentence.replacing(2, "loves", ""), 3)


def test_an_error_beside_a_common_verb_is_stock_unless_that_verb_is_practised(checker):
    sentence = source("I/PRP/2/nsubj want/VBP/0/root *tea/NN/2/obj")
    error = Change(2, 6, "am want", "")
    assert is_stock(sentence, error, checker)
    assert not is_stock(sentence._replace(first=1, last=1), error, checker)


def test_a_word_that_fits_less_well_but_makes_sense_is_no_distractor(checker):
    sentence = source("Omar/NN/2/nsubj deserves/VBZ/0/root a/DT/4/det *promotion/NN/2/obj")
    changes = [sentence.replacing(3, word, "") for word in ("desk", "room")]
    assert not checker.confirmed(sentence, changes, meaning_margin(sentence))
