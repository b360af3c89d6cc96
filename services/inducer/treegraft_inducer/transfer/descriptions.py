"""A shape in plain words."""

from itertools import groupby

from treegraft_shared.function_words import UNK
from treegraft_shared.shapes import GAP, HEAD, Shape

_CLASSES = {
    "ADJ": "adjective",
    "ADP": "preposition",
    "ADV": "adverb",
    "AUX": "helping verb",
    "CCONJ": "conjunction",
    "DET": "determiner",
    "INTJ": "interjection",
    "NOUN": "noun",
    "NUM": "number",
    "PART": "particle",
    "PRON": "pronoun",
    "PROPN": "name",
    "PUNCT": "punctuation mark",
    "SCONJ": "linking word",
    "VERB": "verb",
}
_TAGS = {
    "JJR": "comparative",
    "JJS": "superlative",
    "MD": "modal",
    "NN": "singular",
    "NNS": "plural",
    "VB": "plain-form",
    "VBD": "past-tense",
    "VBG": "-ing",
    "VBN": "past-participle",
    "VBP": "present-tense (no -s)",
    "VBZ": "present-tense (-s)",
}
_ROLES = {
    "acl": "clause that describes a noun",
    "advcl": "adverbial clause",
    "advmod": "adverb",
    "amod": "adjective",
    "appos": "restatement of a noun",
    "aux": "helping verb",
    "case": "preposition",
    "cc": "conjunction",
    "ccomp": "complement clause",
    "compound": "first part of a compound",
    "conj": "coordinated part",
    "cop": "linking verb",
    "csubj": "subject clause",
    "det": "determiner",
    "discourse": "filler",
    "expl": "dummy subject",
    "fixed": "part of a set phrase",
    "iobj": "indirect object",
    "mark": "linking word",
    "nmod": "noun modifier",
    "nsubj": "subject",
    "nummod": "number",
    "obj": "object",
    "obl": "adverbial phrase",
    "parataxis": "loosely joined clause",
    "punct": "punctuation mark",
    "root": "main clause",
    "xcomp": "verb or adjective complement",
}
_MARKS = {
    ",": "a comma",
    ".": "a full stop",
    ";": "a semicolon",
    ":": "a colon",
    "?": "a question mark",
    "!": "an exclamation mark",
}
_WANTED = ("nsubj", "det")
_OF_CLAUSES = frozenset("nsubj csubj expl aux cop mark obj iobj ccomp xcomp advcl".split())


def describe(shape: Shape) -> str:
    """One sentence.

    >>> describe(Shape.parse("(ccomp (ANY-P (punct ,) (mark that) ... (ANY) ...))"))
    'A complement clause that starts with a comma, then the linking word “that”.'
    """
    text = _phrase(shape, outermost=True)
    return f"{text[0].upper()}{text[1:]}."


def _values(shape: Shape, field: str) -> list[str]:
    listed = (test.values for test in shape.tests if test.field == field and not test.negated)
    return sorted(next(listed, frozenset()) - {UNK})


def _with_article(noun: str) -> str:
    return f"{'an' if noun.lstrip('-')[0] in 'aeiou' else 'a'} {noun}"


def _quoted(words: list[str]) -> str:
    return " or ".join(_MARKS.get(word, f"“{word}”") for word in words)


def _class(shape: Shape) -> str:
    tags = [_TAGS[tag] for tag in _values(shape, "xpos") if tag in _TAGS]
    return " ".join([*tags, *(_CLASSES.get(upos, "word") for upos in _values(shape, "upos"))])


def _word(shape: Shape, kind: str) -> str:
    words = _values(shape, "form")
    if not words:
        return _with_article(kind or "word")
    return f"the {kind} {_quoted(words)}" if kind and words[0] not in _MARKS else _quoted(words)


def _phrase(shape: Shape, *, outermost: bool = False) -> str:
    role = " or ".join(_ROLES.get(name, name) for name in _values(shape, "deprel"))
    kind, head = _class(shape), _word(shape, _class(shape))
    if not shape.dependents:
        if _values(shape, "deprel") == ["compound"] and kind:
            text = _word(shape, "particle" if kind == "preposition" else f"compounded {kind}")
        elif role and kind and kind != role and not _values(shape, "form"):
            text = f"{head} as {role}"
        else:
            text = _word(shape, role or kind)
        for side, field in (("after", "previous"), ("before", "next")):
            if beside := _values(shape, field):
                text += f" straight {side} {_quoted(beside)}"
        if outermost and any(test.values == {UNK} for test in shape.tests):
            text += " (not a function word)"
        if outermost and shape.parts == (HEAD,):
            text += " with nothing attached"
        return text + _lacking(shape, "with")
    runs = [
        list(run) for is_gap, run in groupby(shape.parts, lambda part: part == GAP) if not is_gap
    ]
    alone = [HEAD] in runs
    subject = _with_article(role or ("clause" if _is_clause(shape) else "phrase"))
    if alone and (kind or _values(shape, "form")):
        subject = f"{subject} built on {head}" if role else head
    clauses = []
    for run in runs:
        if run == [HEAD]:
            continue
        parts = ", then ".join(_phrase(part) if isinstance(part, Shape) else head for part in run)
        starts, ends = run[0] is shape.parts[0], run[-1] is shape.parts[-1]
        if starts:
            verb = "made of" if ends else "whose phrase starts with" if subject == head else ""
            clauses.append(f"{verb or 'that starts with'} {parts}")
        elif alone:
            side = "before" if runs.index(run) < runs.index([HEAD]) else "after"
            clauses.append(f"with {parts} {side} {'it' if subject == head else 'its main word'}")
        else:
            clauses.append(f"with {parts}")
    described = f"{' and '.join(clauses)}{_lacking(shape)}"
    return f"{subject} {described}" if outermost else f"{subject} ({described})"


def _is_clause(shape: Shape) -> bool:
    relations = (_values(dependent, "deprel") for dependent in shape.dependents)
    return _values(shape, "upos") == ["VERB"] or not all(map(_OF_CLAUSES.isdisjoint, relations))


def _lacking(shape: Shape, link: str = "and") -> str:
    names = (_values(absent, "deprel") for absent in shape.absent)
    chief = (next((name for name in _WANTED if name in each), each[0]) for each in names if each)
    return "".join(f", {link} no {_ROLES.get(name, name)}" for name in chief)
