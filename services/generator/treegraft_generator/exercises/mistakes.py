"""Mistakes to plant in a right sentence: an L1's transfer errors, or a wrong form."""

import random
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from treegraft_generator.exercises.checker import Checker
from treegraft_generator.exercises.distractors import FORM_MARGIN
from treegraft_generator.exercises.hints import mask
from treegraft_generator.exercises.sources import Change, Source
from treegraft_generator.exercises.spellings import spellings
from treegraft_generator.exercises.wrongforms import wrong_forms
from treegraft_generator.inflection import forms
from treegraft_generator.patterns import rewriting
from treegraft_shared.patterns import Pattern
from treegraft_shared.sentences import Sentence

TRANSFER_MARGIN = 3.0
_STOCK_RANK = 60  # among a model's words, by their counts

_TOKEN = re.compile(r"[\w']+|\S")
_INVERTING = frozenset("i you he she it we they there am is are was were".split())
_TENSES = {"VBZ": "present", "VBP": "present", "VBD": "past"}


class Errors(NamedTuple):
    """The transfer errors of one L1. `l1` is "" for an error that was asked for by name."""

    l1: str
    patterns: Sequence[Pattern]
    # Explanations may speak of this L1, since the whole class has it.
    alone: bool = True


def transfer_mistakes(source: Source, errors: Errors, checker: Checker) -> list[Change]:
    """What this L1's speakers might write instead, nearest to the practised words first.

    The judge has yet to read them.
    """
    sentence = Sentence(source.words)
    l1 = errors.l1 if errors.alone else ""
    changes = [
        Change(w.right_start, w.right_end, w.wrong, w.explanation, w.pattern.name, errors.l1)
        for w in rewriting.wrong_forms(sentence, errors.patterns, l1)
        if _keeps_to_vocabulary(source, w.wrong, checker)
    ]
    return sorted(changes, key=lambda c: max(c.start - source.end, source.start - c.end, 0))


def is_stock(source: Source, change: Change, checker: Checker) -> bool:
    """Whether an error adds a word to a very common verb that is not being practised.

    Such an error reads the same on every sheet.
    """
    ranks, wrong = checker.judge.table.ids, change.words.lower().split()
    right = source.text[change.start : change.end].lower()
    return len(wrong) > 1 and any(
        word.upos == "VERB"
        and word.start == change.start
        and word.form.lower() == right == wrong[-1]
        and ranks.get(right, _STOCK_RANK) < _STOCK_RANK
        for word in (*source.words[: source.first], *source.words[source.last + 1 :])
    )


def _keeps_to_vocabulary(source: Source, wrong: str, checker: Checker) -> bool:
    """A made-up form of one of the sentence's words, such as *goed*, is no new word."""
    return all(
        not word.isalpha()
        or word in source.text.lower()
        or checker.allows(word)
        or not checker.classes(word)
        for word in _TOKEN.findall(wrong.lower())
    )


def form_mistakes(source: Source, checker: Checker, rng: random.Random) -> list[Change]:
    """Wrong forms of the practised words or, if they have none, of the others."""
    practised = range(source.first, source.last + 1)
    for places in (practised, [at for at in range(len(source.words)) if at not in practised]):
        changes = [change for at in places for change in wrong_forms(source, at, checker)]
        if changes := checker.confirmed(source, changes, FORM_MARGIN):
            rng.shuffle(changes)
            # Learners get an ending wrong more often than they add -ing.
            return sorted(
                changes, key=lambda change: change.words.endswith("ing") and not change.forced
            )
    return []


def repair_hint(wrong: str, right: str, source: Source | None = None) -> str:
    """What to do to the wrong sentence, said so that only one repair is left.

    >>> repair_hint("It depends of you.", "It depends on you.")
    'Change "of": o _'
    """
    before = _TOKEN.findall(wrong)
    # "Is cold" lacks one word of "It is cold", and has no word of "It's cold".
    after = max(map(_TOKEN.findall, spellings(right)), key=lambda a: len(_bag(a) & _bag(before)))
    old, new = ([token.lower() for token in tokens] for tokens in (before, after))
    if old == new:
        return "Check the capital letters."
    steps = [
        s for s in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if s[0] != "equal"
    ]
    if sorted(old) == sorted(new):
        first, *_, last = [after[0], *(token for token in after if token[0].isalnum())]
        return f'Change the order of the words. Start with "{first}", and end with "{last}".'
    removed = " ".join(before[steps[0][1] : steps[-1][2]])
    added = after[steps[0][3] : steps[-1][4]]
    if not added:
        return "Take out " + _counted(removed.split()) + "."
    if not removed:
        if len(added) > 1:
            return f"Add: {_masked(added)}"
        # A subject and its "be" can stand either way round.
        inverts = added[0].lower() in _INVERTING and not right.endswith("?")
        return f'Add "{added[0].lower()}".' + " Do not make a question." * inverts
    word = next((w for w in source.words if [w.form] == added), None) if source else None
    paradigm = forms(word.lemma, word.upos).values() if word else ()
    if word and any(removed.lower() in cell for cell in paradigm):
        tense = f" Use the {_TENSES[word.xpos]} simple." if word.xpos in _TENSES else ""
        if word.upos == "AUX":
            tense = " Keep the tense."
        elif word.xpos in ("VBG", "VBN"):
            return f'Change the form of "{removed}": {_masked(added, last=True)}'
        return f'Change the form of "{removed}".{tense}'
    return f'Change "{removed}": {_masked(added)}'


def _bag(tokens: list[str]) -> set[str]:
    return {token.lower() for token in tokens}


def _counted(tokens: list[str]) -> str:
    if len(tokens) > 1:
        return f"{len(tokens)} words"
    return "one word" if tokens[0][0].isalnum() else "a punctuation mark"


def _masked(words: list[str], *, last: bool = False) -> str:
    """The first letter of each word, and the last of a long one."""
    ends = (len(word) - 1 if last or len(word) > 3 else 0 for word in words)
    return " + ".join(mask(word, {0, end}) for word, end in zip(words, ends, strict=True))
