"""From tokens to printed text: spacing, capitals, a or an, contractions and names."""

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
_SEVERAL = frozenset("we us you they them and both everyone everybody couple family".split())
_NEEDS_OBJECT = frozenset("about at for from into of to with".split())
_LEAVES_GAP = frozenset("WP WDT WRB NN NNS JJ JJR VBN DT".split())
_NOMINAL = frozenset({"DET", "ADJ", "ADV", "NOUN", "PROPN", "PART"})
_NEVER_SAID_OF = {
    "he": """actress aunt daughter girl girlfriend grandma grandmother housewife lady mom mother
    niece princess queen sister waitress widow wife woman""".split(),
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
    content = [t.lemma for t in tokens if t.upos in ("NOUN", "PROPN", "ADJ") or t.form[-2:] == "ly"]
    if len(set(content)) < len(content) or _dangles(tokens):
        return False
    words = [PRONOUN_OF.get(token.form) or full_form(token) for token in tokens]
    return (
        _pronouns_match(tokens)
        and _refers_rightly(words)
        and _predicate_agrees(tokens, words)
        and _keeps_tense(tokens)
        and _has_partners(tokens, words)
    )


def _keeps_tense(tokens: Sequence[Token]) -> bool:
    """Not so in *I had no idea what is happening*."""
    is_past = False
    for token in tokens:
        if token.upos in ("PUNCT", "CCONJ"):
            is_past = False
        elif is_past and token.xpos in ("VBP", "VBZ"):
            return False
        is_past |= token.xpos == "VBD" and token.form != "did"
    return True


def _has_partners(tokens: Sequence[Token], words: list[str]) -> bool:
    """Not so in *Tom smiled at each other*."""
    for at, pair in enumerate(pairwise(words)):
        if pair in (("each", "other"), ("one", "another")):
            plural = any(token.xpos in ("NNS", "NNPS") for token in tokens[:at])
            return plural or not _SEVERAL.isdisjoint(words[:at])
    return True


def _dangles(tokens: Sequence[Token]) -> bool:
    """Whether a closing preposition has nothing that could be its object: *I want to talk to.*"""
    stranded = tokens[-2].upos == "ADP" and tokens[-2].form in _NEEDS_OBJECT
    return stranded and _LEAVES_GAP.isdisjoint(token.xpos for token in tokens)


def _refers_rightly(words: list[str]) -> bool:
    """Not so in *I lost his own key*, *I told us* and *Let's go with me*."""
    if (words[:2] == ["let", "us"] and "me" in words) or {"my", "ours"} <= {*words}:
        return False
    for at, word in enumerate(words):
        if word not in ("own", "us", "me") or at < 2:
            continue
        owners = {_OWNERS[before] for before in words[:at] if before in _OWNERS}
        if word != "own":
            if len(owners) == 1 and words[at - 2] in ("I", "we"):
                return False
        elif owners and words[at - 1] in set(_OWNERS.values()) - owners:
            return False
    return True


def _predicate_agrees(tokens: Sequence[Token], words: list[str]) -> bool:
    """Not so in *There is no words* and *He is a tall woman*."""
    if "there" in words[:2] and ("is" in words[:2] or "was" in words[:2]):
        first = next((token for token in tokens if token.upos == "NOUN"), tokens[0])
        return first.xpos != "NNS"
    subjects = [word for word in words if word in _OWNERS]
    if len(subjects) != 1 or words[0] not in _NEVER_SAID_OF:
        return True
    unpunctuated = [token for token in tokens if token.form != ","]
    for at, token in enumerate(unpunctuated):
        if token.lemma in ("be", "become"):
            phrase = list(takewhile(_in_noun_phrase, unpunctuated[at + 1 :]))
            if phrase and phrase[-1].lemma in _NEVER_SAID_OF[words[0]]:
                return False
    return True


def _in_noun_phrase(token: Token) -> bool:
    return token.upos in _NOMINAL or token.xpos == "PRP$"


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
