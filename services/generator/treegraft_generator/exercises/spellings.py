"""The ways to write one answer: contracted or not, British or American."""

import re
from functools import cache
from itertools import islice, product

from treegraft_generator.datafiles import table
from treegraft_generator.exercises.sources import capitalised
from treegraft_generator.inflection import forms

MAX_SPELLINGS = 64

_NEGATED = "do does did is are was were have has had could would should must need".split()
_PERSONS = {"I": "am", "you": "are", "we": "are", "they": "are"}
_THIRD = "he she it that there what who where how here".split()
_WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*")


def spellings(text: str, verbs: tuple[tuple[str, str], ...] = ()) -> list[str]:
    """A text, then each other way to write it. `verbs` has the lemma and tag of its verbs.

    >>> spellings("I'll paint it grey.")
    ["I'll paint it grey.", "I'll paint it gray.", 'I will paint it grey.', 'I will paint it gray.']
    """
    text = text.replace("’", "'")
    words = list(_WORD.finditer(text))
    known = _verb_spellings(verbs)
    pieces: list[list[str]] = []
    at = done = 0
    while at < len(words):
        length, others = _contractions(text, words, at, verbs)
        start, end = words[at].start(), words[at + length - 1].end()
        own = text[start:end]
        others = others or known.get(own.lower()) or _pairs().get(own.lower(), [])
        cased = [
            capitalised(other) if own[0].isupper() and own != "OK" else other for other in others
        ]
        pieces += [[text[done:start]], list(dict.fromkeys([own, *cased]))]
        at, done = at + length, end
    return ["".join(p) + text[done:] for p in islice(product(*pieces), MAX_SPELLINGS)]


def _contractions(
    text: str, words: list[re.Match[str]], at: int, verbs: tuple[tuple[str, str], ...]
) -> tuple[int, list[str]]:
    """How many words from `at` on have other spellings together, and those spellings."""
    for length in (3, 2, 1):
        if at + length > len(words):
            continue
        start, end = words[at].start(), words[at + length - 1].end()
        phrase = text[start:end].lower()
        groups = [group for group in _groups().get(phrase, ()) if _suits(group, verbs)]
        if len(groups) != 1:
            continue
        negative = "not" in groups[0][0]
        # "Don't you swim?" is not "Do not you swim?", and "I know who he is" has no "he's".
        inverted = negative and text.endswith("?") and groups[0][0].split()[0] not in _SUBJECTS
        stranded = not negative and not re.match(r" \w", text[end:])
        after = words[at - 1][0].lower() if at else ""
        # In "Where are you" and "One of you is", the pronoun is not this verb's subject.
        if not (inverted or stranded or (phrase.split()[0] in _SUBJECTS and after in _GOVERNORS)):
            return length, groups[0]
    return 1, []


_SUBJECTS = frozenset(word.lower() for word in (*_PERSONS, *_THIRD))
_GOVERNORS = frozenset("of to for with about like do does did and".split())


def _suits(group: list[str], verbs: tuple[tuple[str, str], ...]) -> bool:
    """Whether *'s*, *'d* and *'ve* can stand for this group's verb in this sentence."""
    verb = (*group[0].split(), "")[group[0].split()[0].lower() in _SUBJECTS]
    perfect = ("have", "AUX") in verbs
    if verb in ("has", "have", "had"):
        return perfect
    return not (perfect and verb in ("is", "would"))


@cache
def _groups() -> dict[str, list[list[str]]]:
    """For each spelling in lower case, the groups of spellings that it may belong to."""
    short = {"am": "'m", "are": "'re", "is": "'s", "has": "'s", "have": "'ve", "will": "'ll"}
    short |= {"would": "'d", "had": "'d"}
    negative = {verb: f"{verb}n't" for verb in _NEGATED} | {"will": "won't"}
    groups = [[f"{verb} not", contracted] for verb, contracted in negative.items()]
    groups += [["cannot", "can't", "can not"]]
    hosts: dict[str, tuple[str, ...]] = {
        person: (be, "have", "will", "would", "had") for person, be in _PERSONS.items()
    }
    hosts |= dict.fromkeys(_THIRD, ("is", "has"))
    hosts |= dict.fromkeys(("he", "she"), ("is", "has", "will", "would", "had"))
    hosts |= dict.fromkeys(("it", "that", "there"), ("is", "has", "will"))
    for host, verbs in hosts.items():
        for verb in verbs:
            both = [f"{host} {verb}", host + short[verb]]
            denied = [f"{host} {negative[verb]}"] if verb in negative else []
            groups += [both, [*(f"{spelling} not" for spelling in both), *denied]]
    found: dict[str, list[list[str]]] = {}
    for group in groups:
        for spelling in group:
            found.setdefault(spelling.lower(), []).append(group)
    return found


@cache
def _pairs() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for pair in table("exercises")["spellings"]["pairs"].split():
        british, american = pair.split("/")
        for upos in ("NOUN",) if british == "tyre" else ("NOUN", "VERB"):
            for one, other in zip(
                forms(british, upos).values(), forms(american, upos).values(), strict=True
            ):
                found[one[0].lower()] = found[other[0].lower()] = [one[0], other[0]]
    return found


def _verb_spellings(verbs: tuple[tuple[str, str], ...]) -> dict[str, list[str]]:
    """*travelled* and *traveled*, *learnt* and *learned*, *practise* and *practice*."""
    pairs = [pair.split("/") for pair in table("exercises")["spellings"]["verbs"].split()]
    found: dict[str, list[str]] = {}
    for lemma, tag in verbs:
        lemmas = next((pair for pair in pairs if lemma in pair), [lemma])
        cell = [form for each in lemmas for form in forms(each, "VERB").get(tag, ())]
        # The forms of "be" differ in person, and "got" and "gotten" in meaning.
        if len(cell) > 1 and lemma not in ("be", "get", "lie", "hang"):
            found |= dict.fromkeys(cell, cell)
    return found
