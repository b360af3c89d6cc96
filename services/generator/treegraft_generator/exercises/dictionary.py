"""The words that a learner might write in a gap, whether or not the model has seen them."""

from collections import defaultdict
from functools import lru_cache

from treegraft_generator.inflection import forms
from treegraft_generator.lexicon import Lexicon
from treegraft_generator.thesaurus import Thesaurus
from treegraft_generator.wordclasses import WORD_CLASSES

# In letters, for each class that the thesaurus has: "boxes", "stopping", "biggest".
LONGEST_ENDING = {"NOUN": 2, "VERB": 4, "ADJ": 4, "ADV": 0}


def seen_words(lexicon: Lexicon, first: str, length: int) -> list[str]:
    """A model's words of one first letter and length, without people's and places' names."""
    return _seen(lexicon).get((first, length), [])


@lru_cache(maxsize=4096)
def listed_words(thesaurus: Thesaurus, first: str, length: int, upos: str) -> frozenset[str]:
    """The same from WordNet, in every form, for one part of speech."""
    lemmas = (
        lemma
        for lemma in _listed(thesaurus).get((first, upos), ())
        if 0 <= length - len(lemma) <= LONGEST_ENDING[upos]
    )
    cells = (cell for lemma in lemmas for cell in forms(lemma, upos).values())
    return frozenset(form for cell in cells for form in cell if len(form) == length)


@lru_cache(maxsize=8)
def _seen(lexicon: Lexicon) -> dict[tuple[str, int], list[str]]:
    words = {
        token.form.lower()
        for token, count in zip(lexicon.tokens, lexicon.counts.tolist(), strict=True)
        if token.form.isalpha() and (token.upos != "PROPN" or count >= 20)
    }
    shapes = defaultdict(list)
    for word in sorted(words.union(lexicon.unseen)):
        shapes[word[0], len(word)].append(word)
    return shapes


@lru_cache(maxsize=8)
def _listed(thesaurus: Thesaurus) -> dict[tuple[str, str], list[str]]:
    """A thesaurus's single words, by first letter and part of speech."""
    lemmas = defaultdict(list)
    for lemma, word_class in thesaurus.single_words():
        lemmas[lemma[0], WORD_CLASSES[word_class].tags[0]].append(lemma)
    return lemmas
