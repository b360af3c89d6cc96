"""From tokens to printed text: spacing, capitals, a or an, contractions and names."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, takewhile

import numpy as np

from treegraft_generator.inflection import indefinite_article
from treegraft_generator.names import DEFAULT_NAMES, PRONOUN_OF, Names
from treegraft_generator.tokens import Token, full_form, is_name, is_possessive_ending

_CLOSING = frozenset(".,?!;:)%") | {"...", "-"}
_SENTENCE_ENDS = frozenset(".?!")
_BEFORE_NT = {"can": "ca", "will": "wo", "shall": "sha"}
_TAKES_NT = frozenset(
    "are is was were do does did have has had can could will would shall should must need".split()
)
_PERSONAL = frozenset({"I", "you", "we", "they"})
_SINGULAR = frozenset({"he", "she", "it", "that", "there", "who"})
_HOSTS = {
    "'m": {"I"},
    "'re": _PERSONAL - {"I"},
    "'ve": _PERSONAL | {"should", "would", "could"},
    "'ll": _PERSONAL | _SINGULAR,
    "'d": _PERSONAL | {"he", "she"},
    "'s": _SINGULAR | {"what", "where", "how", "here", "let"},
}


def render(tokens: Sequence[Token]) -> str:
    return spans(tokens)[0]


def spans(tokens: Sequence[Token]) -> tuple[str, list[tuple[int, int]]]:
    """The printed sentence, and where each token starts and ends in it."""
    text, places = "", []
    capital, quoting, joined = True, False, True
    for at in range(len(tokens)):
        form = _printed(tokens, at)
        closes = form in _CLOSING or (form == '"' and quoting)
        clitic = form[0] == "'" or form == "n't" or (form == "not" and _is_cannot(tokens, at))
        if not (joined or closes or clitic):
            text += " "
        if capital and form[0].isalnum():
            form, capital = form[0].upper() + form[1:], False
        places.append((len(text), len(text) + len(form)))
        text += form
        if form == '"':
            quoting = not quoting
            capital = quoting and (at == 0 or tokens[at - 1].form in ',:."')
        capital |= form in _SENTENCE_ENDS
        joined = form in ("(", "-", "$") or (form == '"' and quoting)
    return text, places


def _printed(tokens: Sequence[Token], at: int) -> str:
    """A token's spelling beside its neighbours. A contraction that cannot stand is written out."""
    token = tokens[at]
    before = tokens[at - 1] if at else None
    after = tokens[at + 1] if at + 1 < len(tokens) else None
    if token.form == "a" and after:
        return indefinite_article(next((t.form for t in tokens[at + 1 :] if t.form != '"'), "b"))
    if is_possessive_ending(token):
        return "'" if before and before.xpos.endswith("S") and before.form[-1] == "s" else "'s"
    if token.form == "n't":
        return "n't" if before and full_form(before) in _TAKES_NT else "not"
    whole = full_form(token)
    if after and after.form == "n't" and whole in _TAKES_NT:
        return _BEFORE_NT.get(whole, whole)
    # A stranded verb is stressed, and so cannot be contracted: "I know who he is."
    stranded = after is None or after.upos in ("PUNCT", "CCONJ")
    if before and before.form in _HOSTS.get(token.form, ()) and not stranded:
        return token.form
    return whole


def _is_cannot(tokens: Sequence[Token], at: int) -> bool:
    return at > 0 and tokens[at - 1].xpos == "MD" and full_form(tokens[at - 1]) == "can"


def vary_names(
    tokens: Sequence[Token], rng: np.random.Generator, names: Names = DEFAULT_NAMES
) -> list[Token]:
    """Give each person a name of the list that takes the same pronouns."""
    varied = list(tokens)
    unused = {pronoun: list(names.taking(pronoun)) for pronoun in Names._fields}
    for at, token in enumerate(tokens):
        if is_name(token):
            pronoun = PRONOUN_OF[token.form]
            choices = unused[pronoun] or list(names.taking(pronoun)) or [token.form]
            name = choices.pop(rng.integers(len(choices)))
            varied[at] = token._replace(form=name, lemma=name)
    return varied


_PRONOUNS = {
    "he": frozenset({"he", "him", "his", "himself"}),
    "she": frozenset({"she", "her", "hers", "herself"}),
}
_OWNERS = {"I": "my", "you": "your", "he": "his", "she": "her", "we": "our", "they": "their"}
_NEEDS_OBJECT = frozenset("about at for from into of to with".split())
_NOMINAL = frozenset({"DET", "ADJ", "ADV", "NOUN", "PART"})
_NEVER_SAID_OF = {
    "he": """actress aunt daughter girl girlfriend grandma grandmother housewife lady mom mother niece
    princess queen sister waitress widow wife woman""".split(),
    "she": """boy boyfriend brother dad father gentleman grandfather grandpa guy husband king man
    nephew policeman prince son uncle""".split(),
}


def well_formed(tokens: Sequence[Token]) -> bool:
    """Whether a sentence is free of the faults that a glance at the whole of it shows."""
    words = [token.form for token in tokens]
    if len(words) < 3 or words.count('"') % 2 or words.count("(") != words.count(")"):
        return False
    if words[-2 if words[-1] == '"' else -1] not in _SENTENCE_ENDS:
        return False
    content = Counter(
        t.lemma for t in tokens if t.upos in ("NOUN", "PROPN", "ADJ") or t.form.endswith("ly")
    )
    if max(content.values(), default=0) > 1:
        return False
    return _pronouns_match(tokens) and _people_agree(tokens) and not _dangles(tokens)


def _dangles(tokens: Sequence[Token]) -> bool:
    """Whether a closing preposition has nothing that could be its object: *I want to talk to.*"""
    last = tokens[-2]
    if last.upos != "ADP" or last.form not in _NEEDS_OBJECT:
        return False
    return not any(
        token.xpos[:1] == "W"
        or token.xpos in ("NN", "NNS", "JJ", "JJR", "VBN")
        or token.form in ("all", "that")
        for token in tokens[:-2]
    )


def _people_agree(tokens: Sequence[Token]) -> bool:
    """Whether the subject suits what is said of it.

    It does not in *He is a tall woman*, *I lost his own key* and *I told us*.
    """
    words = [PRONOUN_OF.get(token.form) or full_form(token) for token in tokens]
    subjects = [at for at, word in enumerate(words) if word in _OWNERS]
    for at, word in enumerate(words[1:], 1):
        before = {words[subject] for subject in subjects if subject < at}
        if word == "own" and before and words[at - 1] in _OWNERS.values():
            if all(_OWNERS[person] != words[at - 1] for person in before) and len(before) == 1:
                return False
        elif word in ("us", "me") and len(before) == 1 and at > 1 and words[at - 2] in ("I", "we"):
            return False
    if {("there", "is"), ("there", "was"), ("is", "there"), ("was", "there")} & {*pairwise(words)}:
        nominals = (token for token in tokens if token.upos in ("NOUN", "NUM"))
        first = next(nominals, tokens[0])
        return first.xpos != "NNS" or "there" not in words[:2]
    if len(subjects) != 1 or "and" in words or "there" in words:
        return True
    person, rest = words[subjects[0]], tokens[subjects[0] + 1 :]
    for at, token in enumerate(rest[:-1]):
        if token.lemma in ("be", "become"):
            nouns = list(
                takewhile(lambda t: t.upos in _NOMINAL or t.xpos == "PRP$", rest[at + 1 :])
            )
            if (
                nouns
                and nouns[-1].upos == "NOUN"
                and nouns[-1].lemma in _NEVER_SAID_OF.get(person, ())
            ):
                return False
    return True


def _pronouns_match(tokens: Sequence[Token]) -> bool:
    """After one person's name, *his* or *herself* of the other sex reads as a mistake."""
    present: set[str] = set()
    for token in tokens:
        if is_name(token):
            present.add(PRONOUN_OF[token.form])
        for pronoun, cases in _PRONOUNS.items():
            if token.form in cases:
                refers_back = token.xpos == "PRP$" or token.form not in ("him", "her")
                if refers_back and present and pronoun not in present:
                    return False
                present.add(pronoun)
    return True


class Variety:
    """Admits a sentence only if it differs from each earlier one in more than a word.

    Names, personal pronouns and contractions do not count as differences.
    """

    def __init__(self) -> None:
        self._seen: set[tuple[str, ...]] = set()

    def admits(self, tokens: Sequence[Token]) -> bool:
        return self._seen.isdisjoint(self._shortened(tokens))

    def admit(self, tokens: Sequence[Token]) -> bool:
        """As `admits`, but an admitted sentence is remembered."""
        if admitted := self.admits(tokens):
            self._seen |= self._shortened(tokens)
        return admitted

    @staticmethod
    def _shortened(tokens: Sequence[Token]) -> set[tuple[str, ...]]:
        """Sentences one edit apart are equal once each has lost at most one word."""
        words = tuple(
            "<person>" if is_name(t) or (t.xpos[:3] == "PRP" and t.lemma != "it") else t.lemma
            for t in tokens
            if t.upos != "PUNCT"
        )
        return {words, *(words[:at] + words[at + 1 :] for at in range(len(words)))}
