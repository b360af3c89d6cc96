"""UD's parts of speech, features and lemmas, from Penn tags and a converted tree."""

from collections.abc import Container, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from treegraft_parser.english.nodes import Node
from treegraft_parser.english.relations import BE, FINITE_TAGS

_BY_TAG = {
    "$": ("SYM", ""),
    "ADD": ("PROPN", ""),
    "AFX": ("ADJ", "Degree=Pos"),
    "CC": ("CCONJ", ""),
    "CD": ("NUM", "NumType=Card"),
    "DT": ("DET", ""),
    "EX": ("PRON", ""),
    "FW": ("X", "Foreign=Yes"),
    "IN": ("ADP", ""),
    "JJ": ("ADJ", "Degree=Pos"),
    "JJR": ("ADJ", "Degree=Cmp"),
    "JJS": ("ADJ", "Degree=Sup"),
    "LS": ("NUM", ""),
    "MD": ("AUX", "VerbForm=Fin"),
    "NN": ("NOUN", "Number=Sing"),
    "NNP": ("PROPN", "Number=Sing"),
    "NNPS": ("PROPN", "Number=Plur"),
    "NNS": ("NOUN", "Number=Plur"),
    "PDT": ("DET", ""),
    "POS": ("PART", ""),
    "PRP": ("PRON", "PronType=Prs"),
    "PRP$": ("PRON", "Poss=Yes|PronType=Prs"),
    "RB": ("ADV", ""),
    "RBR": ("ADV", "Degree=Cmp"),
    "RBS": ("ADV", "Degree=Sup"),
    "RP": ("ADP", ""),
    "SYM": ("SYM", ""),
    "TO": ("PART", ""),
    "UH": ("INTJ", ""),
    "WDT": ("DET", "PronType=Int"),
    "WP": ("PRON", "PronType=Int"),
    "WP$": ("PRON", "Poss=Yes|PronType=Int"),
    "WRB": ("ADV", "PronType=Int"),
    "XX": ("X", ""),
    "_SP": ("X", ""),
}

# Nominative, accusative, dependent and independent possessive, reflexive; and what they share.
_PERSONAL = {
    "i me my mine myself": "Number=Sing|Person=1",
    "we us our ours ourselves": "Number=Plur|Person=1",
    "you you your yours yourself": "Person=2",
    "you you your yours yourselves": "Person=2",
    "he him his his himself": "Gender=Masc|Number=Sing|Person=3",
    "she her her hers herself": "Gender=Fem|Number=Sing|Person=3",
    "it it its its itself": "Gender=Neut|Number=Sing|Person=3",
    "they them their theirs themselves": "Number=Plur|Person=3",
}


def _personal_pronouns() -> dict[tuple[str, str], tuple[str, str]]:
    """The lemma and features of each pronoun, by its form and its use."""
    table = {}
    for forms, shared in _PERSONAL.items():
        subject, other, dependent, independent, reflexive = forms.split()
        lemma = "I" if subject == "i" else subject
        number = {"yourself": "Number=Sing|", "yourselves": "Number=Plur|"}.get(reflexive, "")
        for use in ("subject", "other", "possessor"):
            table[reflexive, use] = reflexive, f"Case=Acc|{number}{shared}|PronType=Prs|Reflex=Yes"
            table[independent, use] = dependent, f"{shared}|Poss=Yes|PronType=Prs"
            if dependent != independent or use == "possessor":
                table[dependent, use] = dependent, f"Case=Gen|{shared}|Poss=Yes|PronType=Prs"
            if other != dependent or use != "possessor":
                table[other, use] = lemma, f"Case=Acc|{shared}|PronType=Prs"
            if subject != other or use == "subject":
                table[subject, use] = lemma, f"Case=Nom|{shared}|PronType=Prs"
    table["'s", "other"] = table["'s", "subject"] = table["us", "other"]
    table["'em", "other"] = table["them", "other"]
    return table


_PRONOUNS = _personal_pronouns()
_INDEFINITES = {
    start + end: f"Number=Sing|PronType={kind}"
    for start, kind in (("some", "Ind"), ("any", "Ind"), ("every", "Tot"), ("no", "Neg"))
    for end in ("one", "body", "thing")
} | {"none": "PronType=Neg"}
_DETERMINERS = {
    "a": "Definite=Ind|PronType=Art",
    "an": "Definite=Ind|PronType=Art",
    "the": "Definite=Def|PronType=Art",
    "this": "Number=Sing|PronType=Dem",
    "that": "Number=Sing|PronType=Dem",
    "these": "Number=Plur|PronType=Dem",
    "those": "Number=Plur|PronType=Dem",
    **dict.fromkeys(("some", "any", "another", "either", "such", "quite"), "PronType=Ind"),
    **dict.fromkeys(("all", "both", "each", "every"), "PronType=Tot"),
    **dict.fromkeys(("no", "neither"), "PronType=Neg"),
}
_ADVERBS = {
    **dict.fromkeys(("here", "there", "now", "then"), "PronType=Dem"),
    **dict.fromkeys(("never", "nowhere"), "PronType=Neg"),
    **dict.fromkeys(("ever", "somewhere", "anywhere", "sometimes"), "PronType=Ind"),
    **dict.fromkeys(("always", "everywhere"), "PronType=Tot"),
}
_ORDINALS = frozenset("first second third fourth fifth sixth seventh eighth ninth tenth".split())
_BESIDE_BARE_AUXILIARY = frozenset({"nsubj", "punct", "discourse", "cc", "mark"})
_NOT = frozenset({"not", "n't", "nt"})
_CLIPPED_VERBS = {
    **dict.fromkeys(BE, "be"),
    **dict.fromkeys(("'ve", "ve", "has", "had", "having"), "have"),
    **dict.fromkeys(("'ll", "ll", "wo"), "will"),
    **dict.fromkeys(("does", "did", "done"), "do"),
    "ca": "can",
    "sha": "shall",
    "gon": "go",
    "wan": "want",
}
_LEMMAS = {"an": "a", "these": "this", "those": "that", "na": "to", "ta": "to"}
_ALWAYS_PLURAL = """people clothes jeans trousers pants shorts pajamas pyjamas scissors sunglasses
    species series means goods thanks news police media data headquarters physics politics
    mathematics economics""".split()
_IRREGULAR = {
    **{("noun", plural): plural for plural in _ALWAYS_PLURAL},
    ("verb", "installed"): "install",
    ("verb", "installing"): "install",
    ("verb", "feed"): "feed",
    ("noun", "leaves"): "leaf",
    ("noun", "lives"): "life",
    ("noun", "bases"): "base",
    ("noun", "men"): "man",
    ("adj", "better"): "good",
    ("adj", "best"): "good",
    ("adj", "worse"): "bad",
    ("adj", "worst"): "bad",
    ("adv", "better"): "well",
    ("adv", "best"): "well",
    **{(part, w): w for part in ("adj", "adv") for w in ("more", "most", "less", "least")},
}
_INFLECTED = {
    **dict.fromkeys(("NNS",), "noun"),
    **dict.fromkeys(("VBD", "VBG", "VBN", "VBZ"), "verb"),
    **dict.fromkeys(("JJR", "JJS"), "adj"),
    **dict.fromkeys(("RBR", "RBS"), "adv"),
}


class Inflections(NamedTuple):
    """For noun, verb, adj and adv: the known lemmas, the irregular forms and the suffix rules."""

    lemmas: Mapping[str, Container[str]]
    irregular: Mapping[str, Mapping[str, Sequence[str]]]
    suffixes: Mapping[str, Sequence[Sequence[str]]]


class Morphology:
    """Gives a word of a UD tree its lemma, part of speech and features."""

    def __init__(self, inflections: Inflections) -> None:
        self._inflections = inflections
        self._uninflect = lru_cache(maxsize=50_000)(self._find_lemma)

    def analyse(self, node: Node, form: str) -> tuple[str, str, str]:
        word, tag, label = node.word, node.tag, node.label
        if label == "punct":
            return form, "PUNCT", ""
        if tag[:2] == "VB" or tag == "MD":
            return self._verb(node)
        if word in _NOT:
            return "not", "PART", "Polarity=Neg"
        upos, feats = _BY_TAG.get(tag, ("PUNCT" if label == "root" else "SYM", ""))
        if tag == "POS":
            return "'s", upos, feats
        if tag == "NNPS" and word.endswith("s") and not word.endswith("es"):
            return form[:-1], upos, feats
        if upos == "PROPN":
            return form, upos, feats
        if tag[:3] == "PRP":
            use = "subject" if label.startswith(("nsubj", "expl")) else "other"
            lemma, feats = _PRONOUNS.get(
                (word, "possessor" if tag == "PRP$" else use), (word, feats)
            )
            return lemma, upos, feats
        if word in _INDEFINITES and upos == "NOUN":
            return word, "PRON", _INDEFINITES[word]
        if tag in _INFLECTED:
            return self._uninflect(_INFLECTED[tag], word), upos, feats
        if tag[0] == "W":
            if _is_relative(node):
                feats = feats.replace("Int", "Rel")
            if tag == "WDT" and not label.startswith("det"):
                upos = "PRON"
        elif upos == "DET":
            feats = _DETERMINERS.get(word, "")
            if "Dem" in feats and not label.startswith("det"):
                upos = "PRON"
        elif tag == "IN" and (label == "mark" or (label == "fixed" and word in ("that", "if"))):
            upos = "SCONJ"
        elif tag == "TO" and label == "case":
            upos = "ADP"
        elif tag == "RB":
            feats = _ADVERBS.get(word, "")
        elif tag == "JJ" and word in _ORDINALS:
            feats += "|NumType=Ord"
        return _LEMMAS.get(word, word), upos, feats

    def _verb(self, node: Node) -> tuple[str, str, str]:
        word, tag = node.word, node.tag
        is_auxiliary = node.label in ("aux", "aux:pass", "cop")
        if word in ("'d", "d"):
            lemma = "would" if tag == "MD" or node.head.tag == "VB" else "have"
        elif word in ("'s", "s") and node.label == "aux" and node.head.tag != "VBG":
            lemma = "do" if node.head.tag == "VB" and not node.head.child("cop") else "have"
            if any(c.tag == "VBG" for c in node.head.children if c.label in ("cop", "aux:pass")):
                lemma = "be"
        elif word in _CLIPPED_VERBS:
            lemma = _CLIPPED_VERBS[word]
        else:
            lemma = self._uninflect("verb", word) if tag in _INFLECTED else word
        if tag == "MD":
            return lemma, "AUX", "VerbForm=Fin"
        stands_in = lemma == "be" and not node.child("expl")
        if lemma in ("do", "have") and tag in FINITE_TAGS and node.child("nsubj"):
            stands_in = all(
                child.label in _BESIDE_BARE_AUXILIARY or child.word in _NOT
                for child in node.children
            )
            stands_in = stands_in and not node.label.endswith("relcl")
        upos = "AUX" if is_auxiliary or stands_in else "VERB"
        return lemma, upos, _verb_features(node, node.head if is_auxiliary else node)

    def _find_lemma(self, part: str, word: str) -> str:
        if (part, word) in _IRREGULAR:
            return _IRREGULAR[part, word]
        lemmas, irregular, suffixes = self._inflections
        if listed := irregular[part].get(word):
            return listed[0]
        if part == "adv":
            return self._find_lemma("adj", word)
        stems = [
            word.removesuffix(ending) + replacement
            for ending, replacement in suffixes[part]
            if word.endswith(ending) and len(word) > len(ending)
        ]
        known = [stem for stem in stems if stem in lemmas[part]]
        if known:
            # A short stem would have doubled its consonant, so *hoping* is *hope*; any other stem
            # that exists without the e is the commoner word (*singing*, *bathed*).
            bare = min(known, key=len)
            has_e = bare + "e" in known
            if has_e and (part == "noun" or word.endswith("es") or _would_double(bare)):
                return bare if word.endswith(("sses", "ches", "shes", "xes")) else bare + "e"
            return known[0] if not has_e or bare.endswith(("th", "s", "u")) else bare
        return word if word in lemmas[part] or not stems else _likeliest_stem(word, stems)


def _would_double(stem: str) -> bool:
    return len(stem) < 3 or (
        stem[-1] not in "aeiouwxy" and stem[-2] in "aeiou" and stem[-3] not in "aeio"
    )


def _likeliest_stem(word: str, stems: list[str]) -> str:
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-1] if word.endswith("s") else min(stems, key=len)


def _is_relative(node: Node) -> bool:
    for _ in range(3):
        node = node.head
        if node.label.endswith(":relcl"):
            return True
    return False


def _verb_features(verb: Node, predicate: Node) -> str:
    """The features of a verb, given the head of its clause (itself, unless it is an auxiliary)."""
    tag = verb.tag
    if tag == "VBZ":
        return "Mood=Ind|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin"
    if tag == "VBG":
        is_gerund = verb.label.startswith(("csubj", "nsubj", "obj", "compound"))
        return "VerbForm=Ger" if is_gerund else "Tense=Pres|VerbForm=Part"
    if tag == "VBN":
        is_active = verb is not predicate or (verb.child("aux") and not verb.child("aux:pass"))
        if not is_active and verb.label == "conj" and not verb.child("aux:pass"):
            is_active = verb.head.child("aux") and not verb.head.child("aux:pass")
        return "Tense=Past|VerbForm=Part" + ("" if is_active else "|Voice=Pass")
    clause = predicate
    while clause.label == "conj" and _subject(clause) is None:
        if clause.child("aux", "mark") and clause is not predicate:
            break
        clause = clause.head
    subject = _subject(clause)
    if subject is None and tag in ("VB", "VBP") and _is_imperative(verb, clause):
        return "Mood=Imp|VerbForm=Fin"
    if tag == "VB":
        return "VerbForm=Inf"
    tense = "Past" if tag == "VBD" else "Pres"
    return f"Mood=Ind|{_agreement(verb, subject)}|Tense={tense}|VerbForm=Fin"


def _subject(clause: Node) -> Node | None:
    return clause.child("nsubj", "nsubj:pass", "nsubj:outer", "csubj", "expl")


def _is_imperative(verb: Node, clause: Node) -> bool:
    if clause.label not in ("root", "parataxis", "ccomp", "conj") or clause.child("mark"):
        return False
    if verb.tag == "VBP":
        return verb.word == "do" and verb.label == "aux"
    return not any(
        child.label == "aux" and child.tag in FINITE_TAGS and child.word != "do"
        for child in clause.children
    )


def _agreement(verb: Node, subject: Node | None) -> str:
    if subject is not None and subject.word == "there":
        subject = subject.head.child("nsubj")
    word = subject.word if subject else ""
    is_joined = subject is not None and subject.child("conj") is not None
    if word in ("i", "we", "you") and not is_joined:
        return f"Number={'Plur' if word == 'we' else 'Sing'}|Person={2 if word == 'you' else 1}"
    if verb.word in ("am", "'m"):
        return "Number=Sing|Person=1"
    is_plural = verb.word != "was" and (
        is_joined
        or verb.word == "were"
        or verb.tag == "VBP"
        or word in ("they", "these", "those")
        or (subject is not None and subject.tag in ("NNS", "NNPS"))
    )
    return f"Number={'Plur' if is_plural else 'Sing'}|Person=3"
