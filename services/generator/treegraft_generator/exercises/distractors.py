"""Wrong choices for a gap. Each is tried in the gap, and the judge must find it wrong."""

import random
from collections.abc import Iterator
from functools import lru_cache
from itertools import zip_longest

from treegraft_generator.exercises.checker import Checker, word_classes
from treegraft_generator.exercises.groups import group
from treegraft_generator.exercises.meanings import meaning_margin, strangers
from treegraft_generator.exercises.sources import Change, Source, capitalised, relation
from treegraft_generator.exercises.spellings import spellings
from treegraft_generator.exercises.wrongforms import wrong_forms
from treegraft_generator.inflection import indefinite_article, inflect, irregular_lemmas
from treegraft_generator.lexicon import Lexicon
from treegraft_generator.names import PRONOUN_OF
from treegraft_shared.function_words import FUNCTION_WORDS
from treegraft_shared.sentences import Word

WANTED, FEWEST = 3, 2
# How much worse than the sentence a wrong form, and a wrong word, must fit. In nats.
FORM_MARGIN, WORD_MARGIN = 2.0, 5.0

_TRIED, _STRANGERS_TRIED = 6, 18
_COMMONEST = 400
_WELL_SEEN = 40  # uses of a word, before the lack of another class among them means anything
_NAMES = {"NOUN": "a noun", "VERB": "a verb", "ADJ": "an adjective", "ADV": "an adverb"}
_PERSONS = frozenset("i you he she we".split())
# Classes whose words can often take each other's place.
_ALIKE = {
    "ADP": {"ADP", "SCONJ"},
    "SCONJ": {"ADP", "SCONJ"},
    "CCONJ": {"SCONJ"},
    "DET": {"DET", "PRON"},
    "PRON": {"DET", "PRON"},
}
# After "the", an adjective can stand for a noun: "the poor".
_BEFORE_NOUNS = frozenset("a an my your our their every another".split())


def distractors(
    source: Source,
    transfer: Change | None,
    checker: Checker,
    rng: random.Random,
    *,
    easy: bool = True,
) -> list[Change]:
    """Up to three changes of one stretch of the sentence, which holds the practised words.

    The options are all forms of the answer or all other words, wherever there are enough: two
    forms of one word among strangers would point to that word. If `easy`, a sentence that rules
    out neither gets words that are absurd there, or of another class.
    """
    if relation(source.words[source.head]) == "compound":
        return []  # nearly any word can open a compound
    taken = [transfer] if transfer else []
    places = range(source.first, source.last + 1)
    own = [change for at in places for change in wrong_forms(source, at, checker)]
    own = checker.confirmed(source, own, FORM_MARGIN) if taken or len(own) >= FEWEST else []
    rng.shuffle(own)
    chosen = taken + own
    if len(chosen) < FEWEST or (not taken and rng.random() < 0.5):
        offered, margin = strangers(source, checker), meaning_margin(source)
        alike = _other_words(source, offered, checker, rng, margin, _STRANGERS_TRIED)
        if len(alike) >= WANTED - len(taken):
            chosen = taken + alike
        elif easy and len(chosen) < FEWEST:
            # A sentence that rules out only two of so many strangers may well allow those too.
            chosen = _other_words(source, _wrong_meanings(source), checker, rng)
            if len(chosen) < FEWEST:
                chosen = _other_words(source, _wrong_classes(source, checker), checker, rng)
    chosen = list({source.changed(change): change for change in chosen[::-1]}.values())[::-1]
    chosen.sort(key=lambda change: not change.pattern)
    return _on_one_gap(source, chosen[:WANTED]) if len(chosen) >= FEWEST else []


def shares_gap(source: Source, change: Change) -> bool:
    """Whether a change touches the practised words, and a short gap could hold both."""
    both = source.text[min(change.start, source.start) : max(change.end, source.end)]
    return change.start < source.end and change.end > source.start and len(both.split()) <= 4


def _on_one_gap(source: Source, changes: list[Change]) -> list[Change]:
    """The changes over one stretch. It takes in *a* or *an*, if that would give the answer away."""
    start = min(source.start, *(change.start for change in changes))
    end = max(source.end, *(change.end for change in changes))
    article = (
        source.words[source.first - 1] if source.form(source.first - 1) in ("a", "an") else None
    )
    widened = []
    for change in changes:
        if article and change.start == source.start:
            fitting = indefinite_article(change.words)
            if fitting != article.form.lower():
                fitting = fitting if article.start else capitalised(fitting)
                change = change._replace(start=article.start, words=f"{fitting} {change.words}")
                start = min(start, article.start)
        widened.append(change)
    text = source.text
    return [
        c._replace(start=start, end=end, words=text[start : c.start] + c.words + text[c.end : end])
        for c in widened
    ]


def _other_words(
    source: Source,
    offered: Iterator[tuple[str, str, str]],
    checker: Checker,
    rng: random.Random,
    margin: float = WORD_MARGIN,
    tried: int = _TRIED,
) -> list[Change]:
    """Of these forms, each with its class and its fault, a few that the judge confirms.

    The classes take turns, so that the answer is not the odd one out.
    """
    used = {word.form.lower() for word in source.words}
    article = source.form(source.first - 1)
    candidates = sorted(set(offered))
    rng.shuffle(candidates)
    # With no other word of this week's list beside it, the answer would be plain without reading.
    candidates.sort(key=lambda candidate: candidate[0] not in checker.practised)
    if article in ("a", "an"):
        candidates.sort(key=lambda candidate: indefinite_article(candidate[0]) != article)
    by_class: dict[str, list[Change]] = {}
    for form, upos, fault in candidates:
        changes = by_class.setdefault(upos, [])
        if len(changes) < tried and form not in used and checker.allows(form, upos):
            used.update(spellings(form))
            shown = capitalised(form) if source.answer[0].isupper() else form
            changes.append(Change(source.start, source.end, shown, f'"{form}" {fault}.'))
    in_turn = [change for row in zip_longest(*by_class.values()) for change in row if change]
    wrong = checker.confirmed(source, in_turn[:tried], margin)
    return sorted(wrong, key=lambda change: change.words.lower() not in checker.practised)


def _wrong_meanings(source: Source) -> Iterator[tuple[str, str, str]]:
    """Words of the answer's own class and form that its neighbours rule out."""
    at = source.head
    word = source.words[at]
    find = {"NOUN": _noun_clash, "VERB": _verb_clash, "ADJ": _adjective_clash}.get(word.upos)
    name, fault = find(source, at) if find else ("", "")
    for lemma in group(name) if name else ():
        if form := inflect(lemma, word.xpos):
            yield form, word.upos, fault


def _noun_clash(source: Source, at: int) -> tuple[str, str]:
    noun = source.words[at]
    verb = source.words[noun.head - 1]
    is_verb = verb.upos == "VERB" and not source.below(noun.head - 1, ["compound:prt", "xcomp"])
    if is_verb and noun.deprel == "obj" and verb.lemma in group("physical"):
        return "abstract", f"is not something that you can {verb.lemma}"
    if is_verb and noun.deprel == "nsubj" and verb.lemma in group("animate"):
        return "things", f"is a thing, and things do not {verb.lemma}"
    if noun.deprel == "nsubj" and verb.lemma in group("feelings"):
        return "things", f"is a thing, and things are not {verb.lemma}"
    names_subject = source.below(at, ["cop"]) and not source.below(at, ["case"])
    if names_subject and any(map(_is_person, source.dependents(at, "nsubj"))):
        return "things", "is a thing, not a person"
    return "", ""


def _verb_clash(source: Source, at: int) -> tuple[str, str]:
    if source.below(at, ["aux:pass", "xcomp", "ccomp"]):
        return "", ""
    objects = [place for place in source.below(at, ["obj"]) if place > source.last]
    if objects and source.phrase(objects[0])[0] == source.last + 1:
        thing = source.words[objects[0]]
        # "I waited an hour" and "I laughed a lot" have no object, whatever the parser says.
        if thing.lemma in (*group("things"), *group("inanimate"), *group("people")) or (
            thing.xpos == "PRP"
            or thing.form in PRONOUN_OF
            or source.below(objects[0], ["nmod:poss"])
        ):
            return "intransitive", "cannot have a thing or a person straight after it"
    has_gap = any(word.xpos[0] == "W" for word in source.words) or source.words[at].head
    if not source.below(at, ["obj", "obl", "compound:prt"]) and not has_gap:
        return "transitive", "needs a thing or a person after it"
    return "", ""


def _adjective_clash(source: Source, at: int) -> tuple[str, str]:
    word = source.words[at]
    described = source.dependents(at, "nsubj")
    if word.deprel == "amod":
        described = [source.words[word.head - 1]]
    if word.xpos == "JJ" and len(described) == 1:
        if _is_person(described[0]):
            return "conditions", "does not describe a person"
        if described[0].lemma in (*group("things"), *group("inanimate")):
            return "feelings", "describes people, not things"
    return "", ""


def _is_person(word: Word) -> bool:
    return word.form.lower() in _PERSONS or word.form in PRONOUN_OF or word.lemma in group("people")


def _wrong_classes(source: Source, checker: Checker) -> Iterator[tuple[str, str, str]]:
    """Words that are never of the class that the gap needs. They share its -s, if it has one."""
    word = source.words[source.head]
    upos = "NOUN" if word.upos == "PROPN" else word.upos
    needed = f"but the gap needs {_NAMES[upos]}" if upos in _NAMES else "and does not fit here"
    if word.xpos in ("VBG", "VBD", "VBN", "JJR", "JJS"):
        return  # the ending alone would show the answer
    if upos not in _NAMES and upos != "NUM":
        for form in group("function"):
            if checker.classes(form).isdisjoint(_ALIKE.get(upos, ())):
                yield form, "", "does not fit here"
        return
    if upos != "VERB" and not _could_take_verb(source):
        tag = "VBZ" if word.xpos in ("NNS", "NNPS") else "VB"
        for lemma in _only(checker, "VERB"):
            form = inflect(lemma, tag) or lemma
            if checker.classes(form) == {"VERB"}:
                yield form, "VERB", f"is a verb, {needed}"
    if upos in ("VERB", "ADV") and (source.first or source.below(source.head, ["obj"])):
        for lemma in (*group("things"), *group("people")):
            form = inflect(lemma, "NNS" if word.xpos == "VBZ" else "NN") or lemma
            is_person = lemma in group("people")
            if checker.classes(form) == {"NOUN"} and (word.xpos in ("VBP", "VBZ") or not is_person):
                yield form, "NOUN", f"is a noun, {needed}"
    if upos == "VERB" and word.xpos != "VBZ" and source.below(source.head, ["obj", "xcomp"]):
        yield from ((f, "ADJ", f"is an adjective, {needed}") for f in _only(checker, "ADJ"))
    if upos == "NOUN" and word.xpos == "NN" and source.form(source.first - 1) in _BEFORE_NOUNS:
        yield from ((f, "ADJ", f"is an adjective, {needed}") for f in _only(checker, "ADJ"))
    if _rules_out_adverbs(source):
        yield from ((f, "ADV", f"is an adverb, {needed}") for f in _only(checker, "ADV"))


def _rules_out_adverbs(source: Source) -> bool:
    """*the quickly* and *a quickly car* are wrong, but *a really good car* is not."""
    word, after = source.words[source.head], source.words[source.last + 1]
    if word.xpos == "NN" and source.form(source.first - 1) in _BEFORE_NOUNS | {"the"}:
        return after.upos in ("PUNCT", "ADP", "AUX", "DET", "PRON")
    if word.deprel == "amod":
        return after.upos == "NOUN" and source.words[source.first - 1].xpos in ("DT", "PRP$")
    return word.xpos == "JJ" and after.upos == "PUNCT" and bool(source.below(source.head, ["cop"]))


def _could_take_verb(source: Source) -> bool:
    """Whether a verb could stand in the gap: *I went to eat*, *I saw her leave*, *We often eat*."""
    before = source.words[source.first - 1] if source.first else None
    if source.form(source.first - 1) in _BEFORE_NOUNS | {"the", "very"}:
        return False
    if any(word.lemma in group("causative") and word.upos == "VERB" for word in source.words):
        return source.form(source.first - 1) not in ("some", "many", "two", "three") and (
            before is None or before.upos != "ADJ"
        )
    if before is None:
        return relation(source.words[source.head]) not in ("nsubj", "amod")
    return before.upos in ("CCONJ", "PUNCT") or before.form in ("to", "than", "but")


def _only(checker: Checker, upos: str) -> list[str]:
    practised = [form for form in checker.practised if _is_only(checker.lexicon, form, upos)]
    return [*practised, *_commonest(checker.lexicon, upos)]


@lru_cache(maxsize=16)
def _commonest(lexicon: Lexicon, upos: str) -> list[str]:
    """The commonest words that have only this class."""
    ranked = (lexicon.tokens[number] for number in (-lexicon.counts).argsort(kind="stable")[:8000])
    lemmas = dict.fromkeys(token.lemma for token in ranked if token.upos == upos)
    return [lemma for lemma in lemmas if _is_only(lexicon, lemma, upos)][:_COMMONEST]


def _is_only(lexicon: Lexicon, word: str, upos: str) -> bool:
    """Whether a word is the basic form of one class, and has no use in another."""
    tokens = [lexicon.tokens[number] for number in lexicon.written(word)]
    basic = any(token.xpos in ("VB", "JJ") and token.lemma == word for token in tokens)
    if upos == "ADV":
        basic = word.endswith("ly") and word not in group("not_manner")
    plural = inflect(word, "NNS") or word
    return (
        basic
        and lexicon.counts[lexicon.written(word)].sum() >= _WELL_SEEN
        and word not in FUNCTION_WORDS
        and word not in group("also_nouns")
        and irregular_lemmas().get(word, word) == word
        and word_classes(lexicon, word) == {upos}
        and "NOUN" not in word_classes(lexicon, plural)
    )
