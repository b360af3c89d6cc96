"""Practised words that may be mistyped. Any word can borrow sentences, and so reach a quiz."""

from functools import lru_cache
from string import ascii_lowercase

from treegraft_generator.donors import Kinship, choose_donors
from treegraft_generator.lexicon import Lexicon
from treegraft_generator.model import Model
from treegraft_generator.targets import Target
from treegraft_generator.thesaurus import COMMON_COUNT


def doubt(target: Target, model: Model) -> str:
    """What to tell the teacher of a word that is too doubtful to print, or else "".

    Such a word is not in the model, the graded list or WordNet. It is one slip from a common word,
    or nothing like any word, or has nothing to show its part of speech.
    """
    term, lexicon = target.term, model.lexicon
    words = (
        step.word.lower() for step in term.word_steps if step.word.isalpha() and len(step.word) > 3
    )
    unknown = [
        word
        for word in words
        if not (lexicon.knows(word) or word in lexicon.unseen or model.thesaurus.similar(word))
    ]
    if target.similar or term.is_known or not unknown:
        return ""
    donors = choose_donors(term, model.judge, model.thesaurus)
    if donors and donors.kinship is Kinship.SAME:
        return ""  # a British spelling, or a number
    for word in unknown:
        near = filter(lexicon.knows, _slips(word))
        uses, meant = max(
            ((lexicon.counts[lexicon.written(w)].sum(), w) for w in near), default=(0, "")
        )
        if uses >= COMMON_COUNT:
            problem = f'Did you mean "{lexicon.spelling(meant)}"?'
        elif len(_letter_triples(word) - _english_triples(lexicon)) > 1:
            problem = "It looks misspelt."
        else:
            continue
        return f"{problem} To keep it, add a word that is used like it: {term.headword}=WORD."
    is_guess = donors and donors.kinship is Kinship.GENERAL and donors.word_class == "noun"
    word = term.headword
    if is_guess and not term.entry.classes and word.islower() and not _is_compound(word, lexicon):
        return (
            "It is unknown. If it is spelt right, add its part of speech: (noun), (verb) or (adj)."
        )
    return ""


def _is_compound(word: str, lexicon: Lexicon) -> bool:
    """*hairdryer* is, and *undermine* is not."""
    halves = ((word[:at], word[at:]) for at in range(3, len(word) - 2))
    return any(all(lexicon.find(half, "noun") for half in pair) for pair in halves)


def _slips(word: str) -> set[str]:
    """The word with one letter dropped, added, changed or swapped with the next."""
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    swapped = {start + rest[1::-1] + rest[2:] for start, rest in cuts}
    letters = ["", *ascii_lowercase]
    return swapped | {start + c + rest[n:] for start, rest in cuts for c in letters for n in (0, 1)}


def _letter_triples(word: str) -> set[str]:
    return {word[at : at + 3] for at in range(len(word) - 2) if word[at : at + 3].isascii()}


@lru_cache(maxsize=8)
def _english_triples(lexicon: Lexicon) -> set[str]:
    return _letter_triples(" ".join({token.form.lower() for token in lexicon.tokens}))
