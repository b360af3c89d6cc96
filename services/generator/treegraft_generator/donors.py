"""Choosing the known words whose contexts a rare or unseen word borrows."""

import re
from enum import Enum
from typing import NamedTuple

import numpy as np

from treegraft_generator.entries import OBJECT
from treegraft_generator.judge import Judge
from treegraft_generator.lexicon import TAGGED_COUNT, Lexicon
from treegraft_generator.terms import Term
from treegraft_generator.thesaurus import COMMON_COUNT, DONORS, Thesaurus
from treegraft_generator.wordclasses import OPEN_CLASSES


class Kinship(Enum):
    """How donors were found, which says how far they can be trusted."""

    SAME = "same"  # another spelling, a series, or the teacher's choice
    AGREED = "agreed"  # by both word vectors and WordNet, or as a compound's last part
    LISTED = "listed"  # by WordNet alone
    USED_ALIKE = "used_alike"  # by word vectors alone
    TOPIC = "topic"  # they are no kin, and lend only what can be said *about* anything
    GENERAL = "general"


class Donors(NamedTuple):
    word_class: str
    words: list[str]
    kinship: Kinship


# With nothing better known. They differ so much that a sentence which suits them all suits most.
_GENERAL = {
    "noun": ["picture", "game", "bag", "dog"],
    "verb": ["swim", "sing", "dance", "cook"],
    "transitive": ["help", "watch", "visit", "call"],
    "adjective": ["nice", "strange", "quiet", "different"],
    "adverb": ["quickly", "slowly", "quietly", "carefully"],
    "person": ["singer", "writer", "farmer", "artist"],
    "subject": ["music", "history", "love", "science"],
    "matter": ["plan", "party", "problem", "book"],
    "name": ["Boston", "London", "Paris", "Japan"],
}
# WordNet's nearest words to most kinds of people. They are someone's, as a footballer is not.
_ANYONE = frozenset("person friend neighbor worker adult".split())
_UNCOUNTABLE = re.compile(r".{3,}(ness|ism|ity|ology|ics|ware|ery|hood|ing|[ae]nce)")
# Members of one of these go in much the same sentences.
_SERIES = (
    ("number", r"eleven|twelve|(thir|four|fif|six|seven|eigh|nine)teen", "twelve thirteen fifteen"),
    ("number", r"(twen|thir|for|fif|six|seven|eigh|nine)ty(-[a-z]+)?", "twenty thirty forty"),
    ("noun", r"(Jan|Febr)uary|March|April|May|Ju(ne|ly)|August|[SOND]\w+ber", "April June October"),
    ("noun", r"(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day", "Monday Friday Saturday"),
    ("noun", r"m[ou]m(my|mie)?", "mom mother"),
    ("noun", r"dad(dy)?", "dad father"),
    ("noun", r"grandma|granny", "grandmother"),
    ("noun", r"grandpa|grandd?ad", "grandfather"),
    ("interjection", r"hi|hey", "hello"),
)
_ENDINGS = {
    "adverb": r".{4,}ly",
    "verb": r".{3,}(ize|ise|ify)",
    "adjective": r".{3,}(ous|ful|less|able|ible|ive|ish|ical)",
}
# British spellings, and the American ones that most training text has.
_RESPELLINGS = (
    (r"(?<=..)our", "or"),
    (r"(?<=..[iy])s(?=e|ation|ing)", "z"),
    (r"(?<=..[tb])re\b", "er"),
    (r"(?<=...[aeiou])ll(?=er|or|ing|ed)", "l"),
    (r"(?<=..en)ce\b", "se"),
    (r"(?<=..)mme\b", "m"),
    (r"(?<=..og)ue\b", ""),
    (r"(?<=..og)\b", "ue"),
    (r"(?<=.)gh(?=u)", "g"),
    (r"(?<=..)que\b", "ck"),
    (r"[- ]", ""),
)
_LATIN = re.compile("[A-Za-zÀ-ž]")
_VECTOR_COUNT = 5  # below this, a word's vector is mostly noise
_CLOSE = 0.45
_CLOSE_IF_LISTED = 0.25


def choose_donors(term: Term, judge: Judge, thesaurus: Thesaurus) -> Donors | None:
    """Only content words and the members of a series borrow."""
    lexicon, word = term.lexicon, term.headword
    similar = thesaurus.similar(word)
    classes = term.classes or (() if term.is_phrase else (*similar, _guess_class(word)))
    for word_class, members, lenders in _SERIES:
        if re.fullmatch(members, word) and (not term.entry.classes or word_class in classes):
            return Donors(word_class, [w for w in lenders.split() if w != word], Kinship.SAME)
    if not classes or (word_class := classes[0]) not in OPEN_CLASSES or not _LATIN.match(word):
        return None
    for respelled in (re.sub(*rule, word) for rule in _RESPELLINGS):
        if respelled != word and lexicon.everyday_classes(respelled)[:1] == (word_class,):
            return Donors(word_class, [respelled], Kinship.SAME)
    listed = [donor for donor in similar.get(word_class, ()) if donor != word]
    if term.is_phrase:
        return _of_phrase(term, word_class, listed)
    closeness = _closeness(judge, word)
    agreed = [donor for donor in listed if closeness.get(donor, 0) > _CLOSE_IF_LISTED]
    near = _neighbours(lexicon, closeness, word, word_class)
    agreed += _last_part(lexicon, word, word_class) if word_class == "noun" else []
    if agreed:
        return Donors(word_class, list(dict.fromkeys(agreed + near))[:DONORS], Kinship.AGREED)
    if near:
        return Donors(word_class, near, Kinship.USED_ALIKE)
    # With no kin in WordNet, a noun that is known to be a word is seldom a thing.
    is_word = term.count or word in lexicon.unseen or _UNCOUNTABLE.fullmatch(word)
    if word_class == "noun" and (listed or (is_word and word.islower() and word.isalpha())):
        return _of_listed_noun(term, listed, judge, thesaurus)
    if listed:
        return Donors(word_class, listed, Kinship.LISTED)
    is_name = word[0].isupper() and word_class == "noun" and not word.isupper()
    # Adverbs of manner, degree and comment look alike, and share hardly a sentence.
    if len(word) < 3 or "." in word or word_class == "adverb":
        return None
    return Donors(word_class, _GENERAL["name" if is_name else word_class], Kinship.GENERAL)


def is_countable(term: Term, judge: Judge) -> bool | None:
    """Whether a noun takes *a* and a plural. None if neither its uses nor its ending tell."""
    word, tokens = term.headword, term.lexicon.tokens
    if any(tokens[number].xpos == "NNS" for number in term.ids):
        return True
    if term.count and judge.attests_pair("a", word):
        return True
    return False if term.count >= TAGGED_COUNT or _UNCOUNTABLE.fullmatch(word) else None


def _of_listed_noun(term: Term, listed: list[str], judge: Judge, thesaurus: Thesaurus) -> Donors:
    """Kin in WordNet go in the same sentences only if they are things, creatures or foods."""
    if not thesaurus.is_concrete(term.headword):
        kind = "subject" if is_countable(term, judge) is False else "matter"
        return Donors("noun", _GENERAL[kind], Kinship.TOPIC)
    if not _ANYONE.isdisjoint(listed):
        listed = [donor for donor in listed if donor not in _ANYONE] or _GENERAL["person"]
    return Donors("noun", listed, Kinship.LISTED)


def _of_phrase(term: Term, word_class: str, listed: list[str]) -> Donors | None:
    head = term.steps[term.head].word
    if word_class == "noun" and term.lexicon.find(head, "noun"):
        return Donors(word_class, list(dict.fromkeys([head, *listed]))[:DONORS], Kinship.AGREED)
    if word_class == "noun" and listed:
        return Donors(word_class, listed, Kinship.LISTED)
    if term.head < 0 or head == "be":
        return None
    # WordNet does not say whether a phrasal verb's synonym takes an object as it does.
    takes_object = word_class == "verb" and any(step.word == OBJECT for step in term.steps)
    return Donors(
        word_class, _GENERAL["transitive" if takes_object else word_class], Kinship.GENERAL
    )


def _guess_class(word: str) -> str:
    return next((name for name, ending in _ENDINGS.items() if re.fullmatch(ending, word)), "noun")


def _is_common(lexicon: Lexicon, word: str, word_class: str) -> bool:
    common = lexicon.counts[lexicon.find(word, word_class)].sum() >= COMMON_COUNT
    return bool(common) and lexicon.everyday_classes(word)[:1] == (word_class,)


def _closeness(judge: Judge, word: str) -> dict[str, float]:
    """The cosine of a word with each that is at all near it, the nearest first."""
    number = judge.table.ids.get(word.lower())
    if number is None or judge.table.counts[number] < _VECTOR_COUNT:
        return {}
    cosines = judge.directions @ judge.directions[number]
    close = np.flatnonzero(cosines > _CLOSE_IF_LISTED)
    return {judge.words[n]: float(cosines[n]) for n in close[np.argsort(-cosines[close])][1:]}


def _neighbours(
    lexicon: Lexicon, closeness: dict[str, float], word: str, word_class: str
) -> list[str]:
    """The common words that are used most like this one."""
    close = [near for near, cosine in closeness.items() if cosine > _CLOSE][:80]
    usable = (
        donor
        for donor in map(lexicon.spelling, close)
        if donor[0].isupper() == word[0].isupper()
        and not donor.startswith(word)
        and (donor.endswith("s") == word.endswith("s") or word_class != "noun")
        and _is_base_form(lexicon, donor, word_class)
        and _is_common(lexicon, donor, word_class)
    )
    return [donor for donor, _ in zip(usable, range(DONORS), strict=False)]


def _is_base_form(lexicon: Lexicon, word: str, word_class: str) -> bool:
    found = lexicon.find(word, word_class, inflected=False)
    return any(lexicon.tokens[number].lemma == word for number in found)


def _last_part(lexicon: Lexicon, word: str, word_class: str) -> list[str]:
    """A compound is a kind of its last part: *smartphone*, *phone*."""
    parts = ((word[:cut], word[cut:]) for cut in range(1, len(word) - 3))
    return [
        last
        for first, last in parts
        if (first[-1] == "-" or (len(first) > 3 and lexicon.knows(first)))
        and last not in ("ship", "hood")  # suffixes
        and _is_common(lexicon, last, word_class)
    ][:1]
