"""Forms of a word that its place in a sentence rules out."""

from collections.abc import Iterator
from typing import NamedTuple

from treegraft_generator.exercises.checker import Checker
from treegraft_generator.exercises.groups import group
from treegraft_generator.exercises.sources import Change, Source, relation
from treegraft_generator.inflection import forms, inflect
from treegraft_generator.names import PRONOUN_OF
from treegraft_generator.tokens import Token, full_form
from treegraft_shared.sentences import Word

_OTHER_PERSON = {"is": "are", "are": "is", "am": "is", "was": "were", "were": "was"}
_OTHER_PERSON |= {"has": "have", "have": "has", "does": "do", "do": "does"}
_ONE = frozenset("a an every each another".split())
_SEVERAL = frozenset("these those many several few both".split())


class Rule(NamedTuple):
    """The Penn tags that a word cannot have where it stands, and why."""

    tags: tuple[str, ...]
    reason: str
    forced: bool = False


def wrong_forms(source: Source, at: int, checker: Checker) -> list[Change]:
    """The forms that cannot stand in for the word at `at`, as far as the learner knows them."""
    word = source.words[at]
    if not word.form.isalpha() or source.text[word.end : word.end + 1] in ("'", "-"):
        return []
    return [
        source.replacing(at, form, reason, forced=forced)
        for form, reason, forced in _candidates(source, at, checker)
        if form != word.form.lower() and checker.allows(form)
    ]


def _candidates(source: Source, at: int, checker: Checker) -> Iterator[tuple[str, str, bool]]:
    word = source.words[at]
    if word.upos == "AUX" or word.lemma == "be":
        yield from _other_person(source, at)
        return
    find = {"VERB": _verb_rule, "NOUN": _noun_rule, "ADJ": _adjective_rule}.get(word.upos)
    paradigm = forms(word.lemma, word.upos)
    rule = find(source, at) if find and word.form.lower() in paradigm.get(word.xpos, ()) else None
    if rule:
        # "put" is also the past, and "fish" the plural.
        right = {form for tag in paradigm if tag not in rule.tags for form in paradigm[tag]}
        tags = [tag for tag in rule.tags if tag in paradigm and tag not in checker.untaught]
        for form in dict.fromkeys(paradigm[tag][0] for tag in tags):
            real = checker.classes(form) or not checker.classes(word.form)
            if form not in right and real and not _reads_as_complement(source, at, form, checker):
                yield form, rule.reason, rule.forced
    if word.xpos == "JJ" and (relation(word) == "amod" or source.below(at, ["cop"])):
        adverb = word.lemma[:-1] + "ily" if word.lemma.endswith("y") else word.lemma + "ly"
        if checker.classes(adverb) == {"ADV"} and adverb not in group("not_manner"):
            yield adverb, f'"{adverb}" describes an action. Here the word is "{word.lemma}".', True


def _reads_as_complement(source: Source, at: int, form: str, checker: Checker) -> bool:
    """*It is rain* and *I have work* are English, though their verbs have the wrong form."""
    follows = {aux.lemma for aux in source.dependents(at, "aux")} & {"be", "have"}
    before_pronoun = source.words[at + 1].xpos in ("PRP", "PRP$", "DT")
    is_verb = source.words[at].upos == "VERB"
    return is_verb and bool(follows) and checker.classes(form) != {"VERB"} and not before_pronoun


def _verb_rule(source: Source, at: int) -> Rule | None:
    verb = source.words[at]
    helpers = [place for place in source.below(at, ["aux"]) if place < at]
    governor = source.words[verb.head - 1]
    if helpers:
        return _after_helper(source, at, helpers[-1])
    if verb.xpos == "VB" and source.form(at - 1) == "to":
        if governor.lemma in group("infinitival") or source.below(at, ["obj"]):
            return Rule(("VBZ", "VBD", "VBN", "VBG"), _basic("to", verb), forced=True)
        return None
    if verb.xpos == "VB" and source.form(0) == "let" and relation(verb) in ("xcomp", "ccomp"):
        return Rule(("VBZ", "VBD", "VBN", "VBG"), _basic("let", verb), forced=True)
    subject, singular = _subject(source, at)
    if not subject or verb.head or verb.xpos not in ("VBZ", "VBP", "VBD"):
        return None
    agreeing = ("VB", "VBP") if singular else ("VBZ",)
    if verb.xpos == "VBD":
        return Rule((*agreeing, "VBN", "VBG"), f'The past of "{verb.lemma}" is "{verb.form}".')
    if (verb.xpos == "VBZ") != singular:
        return None
    return Rule((*agreeing, "VBN", "VBG"), _agreement(subject, verb))


def _after_helper(source: Source, at: int, place: int) -> Rule | None:
    verb, helper = source.words[at], source.words[place]
    name = full_form(Token(helper.form.lower(), helper.lemma, helper.upos, helper.xpos))
    if verb.xpos == "VB" and (helper.xpos == "MD" or (helper.lemma == "do" and place < at - 1)):
        return Rule(("VBZ", "VBD", "VBN", "VBG"), _basic(name, verb), forced=True)
    # "He's gone" and "He's going" are both right.
    if verb.xpos == "VBG" and helper.lemma == "be":
        return Rule(("VB", "VBP", "VBZ", "VBD"), f'After "{name}", use "{verb.form}".')
    if verb.xpos == "VBN" and helper.lemma in ("be", "have"):
        ongoing = ("VBG",) if helper.lemma == "have" and helper.form != "'s" else ()
        return Rule(("VB", "VBP", "VBZ", "VBD", *ongoing), f'After "{name}", use "{verb.form}".')
    return None


def _noun_rule(source: Source, at: int) -> Rule | None:
    noun = source.words[at]
    if relation(noun) == "compound" or source.below(at, ["conj"]):
        return None
    for word in source.dependents(at, "det", "nummod", "amod"):
        form = word.form.lower()
        if noun.xpos == "NN" and (form in _ONE or form == "one"):
            return Rule(("NNS",), f'"{form}" goes with one thing: "{noun.form}".', forced=True)
        if noun.xpos == "NNS" and (form in _SEVERAL or (word.upos == "NUM" and form != "one")):
            reason = f'"{form}" goes with more than one: "{noun.form}".'
            return Rule(("NN",), reason, forced=word.upos == "NUM")
    if relation(noun) != "nsubj" or _subject(source, noun.head - 1)[0] != noun:
        return None
    helpers = source.dependents(noun.head - 1, "aux", "cop")
    verb = helpers[0] if helpers else source.words[noun.head - 1]
    if verb.form.isalpha() and (noun.xpos, verb.xpos) in (("NN", "VBZ"), ("NNS", "VBP")):
        return Rule(("NNS",) if noun.xpos == "NN" else ("NN",), _agreement(noun, verb))
    return None


def _adjective_rule(source: Source, at: int) -> Rule | None:
    word, before = source.words[at], source.form(at - 1)
    if word.xpos == "JJR" and source.form(at + 1) == "than":
        return Rule(("JJ", "JJS"), f'Before "than", use "{word.form}".', forced=True)
    if word.xpos == "JJ" and before in ("very", "so", "too", "as") and source.form(at - 2) != "the":
        return Rule(("JJR", "JJS"), _basic(before, word), forced=True)
    return None


def _other_person(source: Source, at: int) -> Iterator[tuple[str, str, bool]]:
    """*is* for *are*. Only in a main clause, since *if he were* is right."""
    verb = source.words[at]
    clause = verb.head - 1 if relation(verb) in ("aux", "cop") else at
    subject, singular = _subject(source, clause)
    other = _OTHER_PERSON.get(verb.form.lower())
    if subject and other and verb.xpos in ("VBZ", "VBP", "VBD") and not source.words[clause].head:
        takes = ("is", "was", "has", "does") if singular else ("are", "am", "were", "have", "do")
        # "There's two" and "What are this" depend on more than the subject.
        if verb.form.lower() in takes and not source.below(clause, ["expl"]):
            yield other, _agreement(subject, verb), False


def _subject(source: Source, at: int) -> tuple[Word | None, bool]:
    """A clause's subject, if its number is beyond doubt, and whether its verb takes -s."""
    places = source.below(at, ["nsubj"])
    if len(places) != 1 or source.below(places[0], ["conj", "nummod", "nmod:of"]):
        return None, False
    subject = source.words[places[0]]
    form = subject.form.lower()
    if form in ("he", "she", "it", "this", "that") or subject.form in PRONOUN_OF:
        return subject, True
    if form in ("i", "you", "we", "they", "these", "those"):
        return subject, False
    if subject.upos != "NOUN" or subject.lemma in group("collective"):
        return None, False
    if inflect(subject.lemma, "NNS") == subject.lemma:
        return None, False
    return subject, subject.xpos == "NN"


def _basic(before: str, word: Word) -> str:
    return f'After "{before}", use the basic form: "{word.lemma}".'


def _agreement(subject: Word, verb: Word) -> str:
    own = subject.form if subject.upos == "PROPN" or subject.form == "I" else subject.form.lower()
    return f'"{own}" goes with "{verb.form.lower()}".'
