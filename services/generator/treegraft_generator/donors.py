"""Choosing the known words whose contexts a rare or unseen word borrows."""

import re

import numpy as np

from treegraft_generator.entries import OBJECT
from treegraft_generator.judge import Judge
from treegraft_generator.lexicon import Lexicon
from treegraft_generator.terms import Term
from treegraft_generator.thesaurus import COMMON_COUNT, DONORS, Thesaurus
from treegraft_generator.wordclasses import OPEN_CLASSES

# With nothing better known. They differ so much that a sentence which suits them all suits most.
_GENERAL = {
    "noun": ["picture", "game", "bag", "dog"],
    "verb": ["swim", "sing", "dance", "cook"],
    "transitive": ["help", "watch", "visit", "call"],
    "adjective": ["nice", "strange", "quiet", "different"],
    "adverb": ["quickly", "slowly", "quietly", "carefully"],
    "name": ["Boston", "London", "Paris", "Japan"],
}
_ENDINGS = {
    "adverb": r".{4,}ly",
    "verb": r".{3,}(ize|ise|ify)",
    "adjective": r".{3,}(ous|ful|less|able|ible|ive|ish|ical)",
}
_VECTOR_COUNT = 8  # below this, a word's vector is mostly noise
_CLOSE = 0.45


def choose_donors(term: Term, judge: Judge, thesaurus: Thesaurus) -> tuple[str, list[str]]:
    """The class in which a term borrows, and its donors. Only content words borrow."""
    lexicon, word = term.lexicon, term.headword
    similar = thesaurus.similar(word)
    classes = term.classes or (() if term.is_phrase else (*similar, _guess_class(word)))
    if not classes or (word_class := classes[0]) not in OPEN_CLASSES:
        return "", []
    listed = [donor for donor in similar.get(word_class, ()) if donor != word]
    if term.is_phrase and word_class == "verb":
        slots = [step.word for step in term.steps].count(OBJECT)
        return word_class, listed or _GENERAL["transitive" if slots else "verb"]
    if term.is_phrase:
        head = term.steps[term.head].word
        return word_class, listed or [head, *thesaurus.similar(head).get("noun", ())][:DONORS]
    near = _neighbours(lexicon, judge, word, word_class, listed)
    found = near or listed or _last_part(lexicon, word, word_class)
    if found or term.is_known:
        return word_class, found
    return word_class, _GENERAL[
        "name" if word[0].isupper() and word_class == "noun" else word_class
    ]


def _guess_class(word: str) -> str:
    return next((name for name, ending in _ENDINGS.items() if re.fullmatch(ending, word)), "noun")


def _is_common(lexicon: Lexicon, word: str, word_class: str) -> bool:
    common = lexicon.counts[lexicon.find(word, word_class)].sum() >= COMMON_COUNT
    return bool(common) and lexicon.everyday_classes(word)[:1] == (word_class,)


def _neighbours(
    lexicon: Lexicon, judge: Judge, word: str, word_class: str, listed: list[str]
) -> list[str]:
    """The common words that are used most like this one, with a bonus if WordNet agrees."""
    ids = judge.table.ids
    number = ids.get(word.lower())
    if number is None or judge.table.counts[number] < _VECTOR_COUNT:
        return []
    closeness = judge.directions @ judge.directions[number]
    closeness[[ids[donor] for donor in listed if donor in ids]] += 0.15
    closeness[number] = 0
    close = np.flatnonzero(closeness > _CLOSE)
    ranked = (lexicon.spelling(judge.words[n]) for n in close[np.argsort(-closeness[close])][:40])
    usable = (
        donor
        for donor in ranked
        if donor[0].isupper() == word[0].isupper()
        and not donor.startswith(word)
        and (donor.endswith("s") == word.endswith("s") or word_class != "noun")
        and _is_base_form(lexicon, donor, word_class) == _is_base_form(lexicon, word, word_class)
        and _is_common(lexicon, donor, word_class)
    )
    return [donor for donor, _ in zip(usable, range(DONORS), strict=False)]


def _is_base_form(lexicon: Lexicon, word: str, word_class: str) -> bool:
    found = lexicon.find(word, word_class, inflected=False)
    return any(lexicon.tokens[number].lemma == word for number in found)


def _last_part(lexicon: Lexicon, word: str, word_class: str) -> list[str]:
    """A compound is a kind of its last part: *smartphone*, *phone*."""
    parts = ((word[:cut], word[cut:]) for cut in range(1, len(word) - 2))
    return [
        last
        for first, last in parts
        if (len(last) > 4 or first[-1] == "-" or (len(first) > 2 and lexicon.knows(first)))
        and _is_common(lexicon, last, word_class)
    ][:1]
