"""A word or phrase that sentences must include, in its own contexts or in borrowed ones."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from treegraft_generator.borrowing import borrowing_features, chances
from treegraft_generator.donors import Donors, Kinship, choose_donors, is_countable
from treegraft_generator.entries import OBJECT, POSSESSIVE, REFLEXIVE, Entry, parse_entry
from treegraft_generator.inflection import inflect
from treegraft_generator.judge import Judge
from treegraft_generator.judge.features import Matrix
from treegraft_generator.levels import UNGRADED
from treegraft_generator.lexicon import Lexicon
from treegraft_generator.names import PRONOUN_OF
from treegraft_generator.terms import Term
from treegraft_generator.thesaurus import COMMON_COUNT, Thesaurus
from treegraft_generator.tokens import Token, is_name
from treegraft_generator.wordclasses import OPEN_CLASSES, WORD_CLASSES
from treegraft_shared.errors import InvalidArgument

_OWN_FORMS = {
    "I": ("my", "myself"),
    "you": ("your", "yourself"),
    "he": ("his", "himself"),
    "she": ("her", "herself"),
    "we": ("our", "ourselves"),
    "they": ("their", "themselves"),
}
_LITERAL_WITH_PARTICLE = frozenset("sit stand lie wake grow hurry pick".split())
_TAKING_OBJECT = frozenset("about after at for from into like of to with".split())
_NOMINAL = ("PRON", "NOUN", "PROPN")
# The subjects that nearly any adjective can describe.
_ANYTHING = frozenset({"it", "this", "that"})
_COUNTING = frozenset("a another each every one".split())
_SEPARABLE = frozenset("away back down in off on out over up".split())


class Target:
    """A requested term in its own contexts.

    Attributes:
        text: the term as it was typed.
        similar: the word whose contexts the teacher wants it to borrow, if any.
        seeds: for each of its words, the ids that may stand there. Empty if the model lacks one.
        ids: all of those, to be allowed whatever the vocabulary.
        companions: likewise the ids of each other word that its sentences need.
    """

    def __init__(self, term: Term, judge: Judge, thesaurus: Thesaurus, similar: str = "") -> None:
        self.term, self.text, self.similar = term, term.entry.text, similar
        self._judge, self._thesaurus = judge, thesaurus
        steps = term.word_steps if term.is_known else []
        self.seeds = [np.array(sorted(step.ids), np.int32) for step in steps]
        self.ids = term.ids if term.is_known else []
        self.companions: list[list[int]] = []

    @property
    def least_score(self) -> float:
        """The score below which a sentence is worse than none at all."""
        is_graded = (self.term.lexicon.levels[self.term.ids] < UNGRADED).any()
        return 0.6 if is_graded or self.term.count >= 5 else 0.3

    @property
    def given(self) -> list[str]:
        """Its forms, which the judge must not hold against a sentence."""
        return sorted({self.term.lexicon.tokens[number].form for number in self.ids})

    @property
    def upos(self) -> str:
        """Its universal tag, or "" if that is not known."""
        tags = [tag for name in self.term.classes for tag in WORD_CLASSES[name].tags]
        return tags[0] if tags else ""

    @cached_property
    def borrowed(self) -> "Borrowed | None":
        """The same term in similar words' contexts, for when its own are too few."""
        lexicon, named = self.term.lexicon, self.similar
        if not named:
            donors = choose_donors(self.term, self._judge, self._thesaurus)
        else:
            donor = Term(lexicon, Entry(named, (named,), self.term.entry.classes))
            if not donor.is_known or donor.classes[0] not in OPEN_CLASSES:
                raise InvalidArgument(
                    f'"{self.term.headword}" cannot borrow the sentences of "{named}". Name a'
                    " common noun, verb, adjective or adverb of the same kind.",
                    reason="UNKNOWN_SIMILAR_WORD",
                )
            donors = Donors(donor.classes[0], [donor.headword], Kinship.SAME)
        if not donors:
            return None
        known = [word for word in donors.words if lexicon.find(word, donors.word_class)]
        return Borrowed(self, donors._replace(words=known)) if known else None

    def positions(self, tokens: Sequence[Token]) -> set[int]:
        """Where it stands in a sentence that has not been rewritten. Empty if nowhere."""
        places = self.term.positions(tokens)
        if self.term.is_phrase:
            return places
        return {at for at in places if not _in_larger_unit(self.term.lexicon, tokens, at)}

    def found_in(self, tokens: Sequence[Token]) -> bool:
        return bool(self.positions(tokens))

    def rewrite(self, tokens: Sequence[Token]) -> list[Token]:
        """The sentence as it is printed. It has as many tokens as before."""
        return list(tokens)

    def suits(self, sentences: Sequence[Sequence[Token]]) -> Matrix:
        """The chance that each, having passed the judge, is still right once rewritten."""
        return np.ones(len(sentences))


class Borrowed(Target):
    """A term that takes the place of any of its `donors`."""

    def __init__(self, own: Target, donors: Donors) -> None:
        super().__init__(own.term, own._judge, own._thesaurus)
        self._donors, self.donors, self._class = donors, donors.words, donors.word_class
        lexicon = own.term.lexicon
        self._is_unknown_quality = self._class == "adjective" and donors.kinship == Kinship.GENERAL
        self._countable = self._class == "noun" and is_countable(self.term, self._judge)
        self.ids = [
            number
            for donor in self.donors
            for number in lexicon.find(donor, self._class)
            if self._inflected(lexicon.tokens[number].xpos)
        ]
        self._tokens = {lexicon.tokens[number] for number in self.ids}
        self.seeds = [np.array(self.ids, np.int32)]
        if donors.kinship == Kinship.TOPIC:
            self.companions = [lexicon.written("about")]
        elif self._is_unknown_quality:
            self.companions = [[n for word in _ANYTHING for n in lexicon.written(word)]]

    @property
    def upos(self) -> str:
        return WORD_CLASSES[self._class].tags[0]

    def positions(self, tokens: Sequence[Token]) -> set[int]:
        places = [at for at, token in enumerate(tokens) if token in self._tokens]
        return set(places) if len(places) == 1 and self._has_room(tokens, places[0]) else set()

    def rewrite(self, tokens: Sequence[Token]) -> list[Token]:
        rewritten = list(tokens)
        for at in self.positions(tokens):
            words = [step.word for step in self.term.steps]
            words[self.term.head] = self._inflected(tokens[at].xpos) or ""
            possessive, reflexive = _own_forms(tokens) or ("", "")
            fillers = {POSSESSIVE: possessive, "your": possessive, "my": possessive}
            fillers = fillers | {REFLEXIVE: reflexive} if self._class == "verb" else {}
            form = Entry("", tuple(fillers.get(word, word) for word in words)).headword
            rewritten[at] = tokens[at]._replace(form=form, lemma=self.term.headword)
        return rewritten

    def suits(self, sentences: Sequence[Sequence[Token]]) -> Matrix:
        return chances(self.features(sentences))

    def features(self, sentences: Sequence[Sequence[Token]]) -> Matrix:
        places = [min(self.positions(tokens)) for tokens in sentences]
        rewritten = [self.rewrite(tokens) for tokens in sentences]
        concrete = self._class == "noun" and self._thesaurus.is_concrete(self.term.headword)
        return borrowing_features(
            self._judge, self._donors, sentences, rewritten, places, concrete=concrete
        )

    def _inflected(self, xpos: str) -> str | None:
        """The head word in a donor's form, if it has that form."""
        term = self.term
        word, given = term.steps[term.head].word, term.entry.forms
        if not term.inflected or word[0].isupper():
            return word if inflect(word, xpos) == word else None
        own = [term.lexicon.tokens[number] for number in term.steps[term.head].ids]
        if own and all(t.form == word != t.lemma and len(t.xpos) > 2 for t in own):
            return word if any(t.xpos == xpos for t in own) else None  # filling, teeth
        if self._class == "noun" and re.search(r"(?<![sui])(?<!ic)s$", word):
            return word if xpos == "NNS" else None  # jeans
        if given and xpos in ("VBD", "VBN", "NNS"):
            return given[-1] if xpos == "VBN" else next((f for f in given if f != word), word)
        return inflect(word, xpos)

    def _has_room(self, tokens: Sequence[Token], at: int) -> bool:
        """Whether the term fits where a donor stands: not in a compound, and with its object."""
        before, after = tokens[max(at - 1, 0)], tokens[min(at + 1, len(tokens) - 1)]
        words = [step.word for step in self.term.steps]
        if "-" in (before.form, after.form) or after.xpos == "RP":
            return False
        if self._class == "number":  # a sum or a time of day holds only for its own number
            is_alone = sum(token.upos == "NUM" for token in tokens) == 1
            return is_alone and (after.xpos == "NNS" or after.form == ".") and before.form != "at"
        if self._class == "noun":
            in_compound = after.upos == "NOUN" or (at > 0 and before.upos == "NOUN")
            return not in_compound and self._suits_noun_phrase(tokens, at)
        if self._is_unknown_quality:
            described = [token.form for token in tokens[:at] if token.upos in _NOMINAL][-1:]
            is_plain = before.upos != "ADV" and all(token.xpos != "MD" for token in tokens)
            return is_plain and after.upos == "PUNCT" and not _ANYTHING.isdisjoint(described)
        if self._class != "verb" or len(words) == 1:
            return True
        if not {POSSESSIVE, REFLEXIVE, "your", "my"}.isdisjoint(words) and not _own_forms(tokens):
            return False
        has_object = after.upos in ("DET", "PRON", "NOUN", "PROPN", "NUM", "ADJ")
        if OBJECT not in words:
            complete = words[-1] not in _TAKING_OBJECT and tokens[at].xpos != "VBN"
            return complete and not has_object and after.form not in ("with", "to")
        # Only a pronoun suits any verb. It must not follow a particle, as in "turn off it".
        if words[-1] != OBJECT or (words[1] in _SEPARABLE and len(words) == 3):
            return False
        of_people = re.search(r"\b(sb|smb|s\.?o|somebody|someone)\b", self.text)
        fillers = ("me", "him", "her", "us", "them") if of_people else ("it", "them")
        return after.form in fillers and after.xpos == "PRP" and tokens[at + 2].upos == "PUNCT"

    def _suits_noun_phrase(self, tokens: Sequence[Token], at: int) -> bool:
        """Not so in *two potteries*, *I like baker* and *my footballer*."""
        kinship = self._donors.kinship
        if kinship == Kinship.SAME or self.term.is_phrase:
            return True
        is_plural = tokens[at].xpos == "NNS"
        opener = next(
            (t for t in reversed(tokens[:at]) if t.upos not in ("ADJ", "ADV")), tokens[at]
        )
        if kinship == Kinship.TOPIC:
            lead = ["about"] if self._countable is False else ["about", "the"]
            is_led = [token.form for token in tokens[:at]][-len(lead) :] == lead
            return is_led and not is_plural and tokens[at + 1].upos == "PUNCT"
        if tokens[at + 1].form == "of":
            return False  # the complement is the donor's own
        is_owned = opener.xpos in ("PRP$", "WP$", "POS")
        if is_owned and any(token.lemma == "be" for token in tokens[:at]) and _names_person(tokens):
            return False
        if self._countable is False:
            return not is_plural and opener.form not in _COUNTING
        if is_plural:
            return bool(self._countable) or not self.term.count or self.term.headword[-1] == "s"
        is_bare = not is_owned and (opener.upos != "DET" or opener.form in ("some", "any"))
        return not (self._countable and is_bare)


def _names_person(tokens: Sequence[Token]) -> bool:
    return any(is_name(token) or token.form in _OWN_FORMS for token in tokens)


def _in_larger_unit(lexicon: Lexicon, tokens: Sequence[Token], at: int) -> bool:
    """Whether a word has lost its everyday sense to a phrase: *give* up, hot *dog*, *ice* cream."""
    token, following = tokens[at], tokens[at + 1 : at + 3]
    if token.upos == "VERB":
        # These verbs hardly occur without their particle, which leaves their sense as it is.
        literal = token.lemma in _LITERAL_WITH_PARTICLE
        return not literal and any(later.xpos == "RP" for later in following)
    if token.upos not in ("NOUN", "ADJ"):
        return False
    words = [other.lemma for other in tokens[max(at - 1, 0) : at + 2]]
    return "-" in words or any(pair in lexicon.compounds for pair in pairwise(words))


def _own_forms(tokens: Sequence[Token]) -> tuple[str, str] | None:
    """The possessive and reflexive of a sentence's subject, if that is its only person."""
    people = [token for token in tokens if token.upos in _NOMINAL]
    if len(people) != 1:
        return None
    return _OWN_FORMS.get(PRONOUN_OF[people[0].form] if is_name(people[0]) else people[0].form)


def resolve(
    lexicon: Lexicon,
    request: str | Entry,
    judge: Judge,
    thesaurus: Thesaurus | None = None,
    *,
    exact_forms: bool = False,
) -> Target:
    """What a request to include something means: *umbrella*, *look after sb*, *book (v)*.

    *kayak=boat* names the word whose contexts to borrow. Of several spellings, the commonest in
    the model is taken.
    """
    if isinstance(request, Entry):
        entries, similar = [request], ""
    else:
        text, _, similar = request.partition("=")
        entries = parse_entry(text)
    if not entries:
        raise InvalidArgument(f'"{request}" has no word to include.', reason="EMPTY_WORD")
    if len({entry.text for entry in entries}) > 1:
        raise InvalidArgument(
            f'"{request}" is several words. Give each one by itself.', reason="SEVERAL_WORDS"
        )
    terms = [Term(lexicon, entry, inflected=not exact_forms) for entry in entries]
    term = max(terms, key=lambda term: term.count)
    thesaurus = thesaurus or Thesaurus()
    if not term.entry.classes and len(term.classes) > 1 and term.classes[0] in OPEN_CLASSES:
        entry = term.entry._replace(classes=(_everyday_class(term, thesaurus),))
        term = Term(lexicon, entry, inflected=not exact_forms)
    return Target(term, judge, thesaurus, similar.strip())


def _everyday_class(term: Term, thesaurus: Thesaurus) -> str:
    """The commonest, unless the word is first taught as the name of a thing, as *bear* is."""
    lexicon, commonest = term.lexicon, term.classes[0]
    noun, other = (lexicon.find(term.headword, name) for name in ("noun", commonest))
    is_thing = (
        lexicon.counts[noun].sum() >= max(COMMON_COUNT, lexicon.counts[other].sum() / 10)
        and lexicon.levels[noun].min() < lexicon.levels[other].min(initial=UNGRADED)
        and thesaurus.is_concrete(term.headword)
    )
    return "noun" if is_thing else commonest
