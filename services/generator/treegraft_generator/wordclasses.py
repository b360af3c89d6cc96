"""Parts of speech as word lists name them, and the tags that each covers."""

import re
import unicodedata
from typing import NamedTuple


class WordClass(NamedTuple):
    labels: str  # how lists write it
    tags: tuple[str, ...]  # its own universal tags; the first says how it inflects
    borrowed_tags: tuple[str, ...] = ()  # what Universal Dependencies calls some of its words


WORD_CLASSES = {
    "noun": WordClass(
        "n, nn, nouns, np, n phr, noun phrase, c, u, nc, nu, countable, uncountable, pl, n pl,"
        " plural, plural noun, countable noun, uncountable noun, proper noun, compound noun",
        ("NOUN", "PROPN"),
        ("INTJ",),
    ),
    "verb": WordClass(
        "v, vb, vi, vt, verbs, phr v, phrv, pv, v phr, vp, phrasal verb, phrasal verbs,"
        " verb phrase, irregular verb, irregular verbs, be-verb, do-verb, have-verb",
        ("VERB", "AUX"),
    ),
    "adjective": WordClass("adj, adjectives", ("ADJ",)),
    "adverb": WordClass("adv, adverbs", ("ADV",), ("PART", "INTJ", "SCONJ", "PRON", "ADP")),
    "preposition": WordClass("prep, prepositions", ("ADP",), ("SCONJ",)),
    "determiner": WordClass("det, art, article, determiners", ("DET",), ("PRON", "ADJ", "NUM")),
    "pronoun": WordClass("pron, pronouns", ("PRON",), ("DET", "NOUN", "ADJ")),
    "conjunction": WordClass("conj, conjunctions", ("CCONJ", "SCONJ"), ("ADV",)),
    "modal": WordClass("modal verb, modal v, mv, aux, auxiliary, modal auxiliary", ("AUX",)),
    "number": WordClass("num, numeral, numbers", ("NUM",), ("NOUN",)),
    "interjection": WordClass("int, interj, excl, exclam, exclamation", ("INTJ",)),
    "particle": WordClass("infinitive-to, infinitive marker", ("PART",)),
    "phrase": WordClass("phr, phrases, expr, expression, idiom, collocation", ()),
}
OPEN_CLASSES = ("noun", "verb", "adjective", "adverb")

_BY_LABEL = {
    label: name for name, row in WORD_CLASSES.items() for label in (name, *row.labels.split(", "))
}


def read_classes(text: str) -> tuple[str, ...]:
    """The classes that a label names; none if it is something else.

    >>> read_classes("n., V"), read_classes("money")
    (('noun', 'verb'), ())
    """
    plain = unicodedata.normalize("NFKC", text).lower().replace(".", " ")
    parts = re.split(r"[,/;&+()\[\]]|\b(?:and|or)\b", plain)
    labels = [" ".join(part.split()) for part in parts if part.strip()]
    if not all(label in _BY_LABEL for label in labels):
        return ()
    return tuple(dict.fromkeys(_BY_LABEL[label] for label in labels))
