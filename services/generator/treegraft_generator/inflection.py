"""English inflection by spelling rules and a table of exceptions, for seen and unseen words."""

import re
from functools import cache

from treegraft_generator.datafiles import table

Paradigm = dict[str, tuple[str, ...]]  # Penn tag -> spellings, the usual one first

_DATA = table("inflection")


def _rows(key: str) -> dict[str, list[tuple[str, ...]]]:
    rows = (row.split() for row in _DATA[key].split(","))
    return {word: [tuple(form.split("/")) for form in forms] for word, *forms in rows}


_VERBS, _NOUNS, _NOUN_ENDINGS, _ADJECTIVES = map(
    _rows, ("verbs", "nouns", "noun_endings", "adjectives")
)
_PREFIXES = ("", *_DATA["verb_prefixes"].split())
_STRESSED = tuple(_DATA["stressed_endings"].split())
_SHORT_VOWEL = re.compile(r"(?:^|[^aeiou]|qu)[aeiou][^aeiouwxy]$")
_CONSONANT_Y = re.compile(r"[^aeiou]y$")
_CLASS_OF_TAG = {"NN": "NOUN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV"}


def forms(lemma: str, upos: str) -> Paradigm:
    """Every form of a word. A class that does not inflect has none.

    >>> forms("travel", "VERB")["VBD"]
    ('traveled', 'travelled')
    """
    if upos in ("VERB", "AUX"):
        return _verb(lemma)
    if upos in ("NOUN", "PROPN"):
        return {"NN": (lemma,), "NNS": _plural(lemma)}
    if upos in ("ADJ", "ADV"):
        return _degrees(lemma, "JJ" if upos == "ADJ" else "RB")
    return {}


def inflect(lemma: str, xpos: str) -> str | None:
    """The usual spelling of one form, or None if it takes two words, as *more useful* does.

    >>> inflect("rewrite", "VBN"), inflect("kayak", "NNS"), inflect("useful", "JJR")
    ('rewritten', 'kayaks', None)
    """
    if xpos[:2] not in _CLASS_OF_TAG:
        return lemma
    spellings = forms(lemma, _CLASS_OF_TAG[xpos[:2]]).get(xpos.replace("NNP", "NN"))
    return spellings[0] if spellings else None


@cache
def irregular_lemmas() -> dict[str, str]:
    """The lemma of each irregular form of a verb or noun."""
    rows = _NOUNS | _NOUN_ENDINGS | _VERBS
    return {form: lemma for lemma, cells in rows.items() for cell in cells for form in cell}


@cache
def _listed(key: str) -> tuple[str, ...]:
    return tuple(_DATA[key].split())


def indefinite_article(word: str) -> str:
    """*a* or *an*, by the sound that a word begins with."""
    first = word.partition("-")[0]
    lower = word.lower()
    if first[:1].isdigit():
        vowel = re.match(r"8|1[18](?:\d\d)?(?!\d)", first) is not None
    elif re.fullmatch(r"[A-Za-z]|[A-Z][A-Z\d.]{1,2}|[^AEIOUa-z]+", first):
        vowel = lower[0] in "aefhilmnorsx"  # read letter by letter
    elif first.lower() == "one" or lower.startswith(_listed("consonant_sounds")):
        vowel = False
    else:
        vowel = lower.startswith((*"aeiouéè", *_listed("vowel_sounds")))
    return "an" if vowel else "a"


def _syllables(word: str) -> int:
    sounded = re.sub(r"(?<![^aeiou]l)e$", "", word)
    return len(re.findall(r"[aeiou]+|(?<=[^aeiou])y(?![aeiou])", sounded)) or 1


def _stems(word: str) -> tuple[str, ...]:
    """A word as it is spelled before an ending that starts with a vowel."""
    if re.search(r"[aeiou].*ic$", word):
        return (word + "k",)
    doubled = word + word[-1:]
    if _SHORT_VOWEL.search(word):
        roots = (word[len(prefix) :] for prefix in _PREFIXES if word.startswith(prefix))
        stressed = word.endswith(_STRESSED) and word not in _listed("unstressed")
        if stressed or any(len(root) > 1 and _syllables(root) == 1 for root in roots):
            return (doubled,)
    if re.search(r"(?:[^aeiou][aeiou]|ia|u[ae])l$|ship$", word):
        return (word, doubled)  # American, then British
    return (word,)


def _with_e(word: str, ending: str) -> tuple[str, ...]:
    """A word with -ed, -er or -est."""
    if word.endswith("e"):
        return (word[:-1] + ending,)
    if _CONSONANT_Y.search(word):
        return (word[:-1] + "i" + ending,)
    return tuple(stem + ending for stem in _stems(word))


def _with_s(word: str) -> str:
    if _CONSONANT_Y.search(word) and word.islower():
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")


def _with_ing(verb: str) -> tuple[str, ...]:
    if verb.endswith("ie"):
        return (verb[:-2] + "ying",)
    if re.search(r"[^eoy]e$", verb) and verb not in ("be", "singe"):
        return (verb[:-1] + "ing",)
    return tuple(stem + "ing" for stem in _stems(verb))


def _verb(verb: str) -> Paradigm:
    past = participle = _with_e(verb, "ed")
    for prefix in _PREFIXES:
        if verb.startswith(prefix) and (row := _VERBS.get(verb[len(prefix) :])):
            past, participle = (tuple(prefix + form for form in cell) for cell in row)
            break
    if re.search(r"(?:[dg]|ech|vet)o$", verb):
        third = verb + "es"
    else:
        third = {"be": "is", "have": "has", "quiz": "quizzes"}.get(verb) or _with_s(verb)
    return {
        "VB": (verb,),
        "VBP": ("are", "am") if verb == "be" else (verb,),
        "VBZ": (third,),
        "VBD": past,
        "VBN": participle,
        "VBG": _with_ing(verb),
    }


def _plural(noun: str) -> tuple[str, ...]:
    if noun in _NOUNS:
        return _NOUNS[noun][0]
    if noun.lower() not in _listed("regular_nouns"):
        for ending, (plurals,) in _NOUN_ENDINGS.items():
            if noun.endswith(ending):
                return (noun.removesuffix(ending) + plurals[0],)
    return (_with_s(noun),)


def _degrees(word: str, tag: str) -> Paradigm:
    short = _syllables(word) == 1 and not re.search(r"[aeiou].*ed$", word)
    light_ending = tag == "JJ" and _syllables(word.removeprefix("un")) == 2
    if word in _ADJECTIVES:
        comparative, superlative = _ADJECTIVES[word]
    elif word.islower() and (short or (light_ending and re.search(r"(?:y|[^aeiou]le)$", word))):
        comparative, superlative = _with_e(word, "er"), _with_e(word, "est")
    else:
        return {tag: (word,)}
    return {tag: (word,), tag + "R": comparative, tag + "S": superlative}
