"""The annotations of Klein and Manning (2003), "Accurate Unlexicalized Parsing".

A label is followed by ``^`` and its parent's, and then by marks:

======  ==================================================================================
-U      a phrase with one child; a determiner or an adverb with no sister
-BE     a form of *be*; likewise -HAVE, -BUT (*but* and *&*) and -PCT (*%*)
-SC     IN as a subordinating conjunction; -C as a complementizer
-TMP    a temporal NP, and its head
-P -B   a possessive NP; a base NP, whose children are all tags
-R      an NP that ends in another NP
-G      a clause with no subject
-VBF    a VP with a finite head; any other VP has its head's tag
-v      a phrase that holds a verb
======  ==================================================================================

Rules are binarized from the head outwards, and each new node names the last two sisters it took.
"""

from treegraft_parser.representations.phrases import Phrase

_BE = frozenset("be am is are was were been being 'm 're 's".split())
_HAVE = frozenset("have has had having 've 'd".split())
_FINITE = frozenset({"VBD", "VBP", "VBZ", "MD"})
_SISTERS_NAMED = 2

# The side to search from, and what the head's label starts with, best first.
_HEADS = {
    "NP": (-1, ("POS", "NN", "NML", "PRP", "CD", "JJ")),
    "NML": (-1, ("NN", "NML")),
    "WHNP": (-1, ("NN", "W")),
    "QP": (-1, ("CD",)),
    "ADJP": (1, ("JJ", "VBN", "ADJP")),
    "ADVP": (-1, ("RB", "ADVP")),
    "PP": (1, ("IN", "TO", "VB", "PP")),
    "VP": (1, ("TO", "MD", "VB", "VP")),
    "S": (1, ("VP", "S")),
    "SQ": (1, ("MD", "VB", "VP", "SQ")),
    "SINV": (1, ("MD", "VB", "VP")),
    "SBAR": (1, ("WH", "IN", "S")),
    "SBARQ": (1, ("SQ", "S")),
}


def annotate(tree: Phrase) -> None:
    """Annotate and binarize a tree that has neither function tags nor binarization nodes."""
    order = tree.top_down()
    heads = {phrase: _head(phrase) for phrase in order if phrase.children}
    for phrase in order:
        if phrase.is_temporal and phrase.label == "NP":
            phrase.children[heads[phrase]].is_temporal = True
    head_tags: dict[Phrase, str] = {}
    verbal: set[Phrase] = set()
    labels: dict[Phrase, str] = {}
    for phrase in reversed(order):
        children = phrase.children
        head_tags[phrase] = head_tags[children[heads[phrase]]] if children else phrase.label
        if phrase.label.startswith(("VB", "MD")) or not verbal.isdisjoint(children):
            verbal.add(phrase)
        for child in children:
            marks = _tag_marks(child, phrase) if child.word else _marks(child, head_tags[child])
            marks += ["v"] * (child in verbal and not child.word)
            labels[child] = "-".join([f"{child.label}^{phrase.label}", *marks])
    plain = {phrase: phrase.label for phrase in order}
    for phrase in order:
        phrase.label = labels.get(phrase, phrase.label)
        if len(phrase.children) > 2:
            _binarize(phrase, heads[phrase], [plain[child] for child in phrase.children])


def _head(phrase: Phrase) -> int:
    labels = [child.label for child in phrase.children]
    if phrase.label == "NP" and labels[0] == "NP" and not labels[-1].startswith(("NN", "POS")):
        return 0
    side, preferred = _HEADS.get(phrase.label, (1, ()))
    places = range(len(labels))[::side]
    found = (place for start in preferred for place in places if labels[place].startswith(start))
    return next(found, places[0])


def _tag_marks(tag: Phrase, parent: Phrase) -> list[str]:
    word = tag.word.form.lower() if tag.word else ""
    tests = {
        "U": tag.label in ("DT", "RB") and len(parent.children) == 1,
        "BE": tag.label[:2] == "VB" and word in _BE,
        "HAVE": tag.label[:2] == "VB" and word in _HAVE,
        "BUT": tag.label == "CC" and word in ("but", "&"),
        "PCT": word == "%",
        "C": tag.label == "IN" and parent.label == "SBAR" and word in ("that", "for", "whether"),
        "TMP": tag.is_temporal,
    }
    tests["SC"] = tag.label == "IN" and parent.label == "SBAR" and not tests["C"]
    return [mark for mark, holds in tests.items() if holds]


def _marks(phrase: Phrase, head_tag: str) -> list[str]:
    labels = [child.label for child in phrase.children]
    is_noun = phrase.label == "NP"
    before_verb = labels[: labels.index("VP")] if "VP" in labels else None
    tests = {
        "U": len(labels) == 1,
        "TMP": is_noun and phrase.is_temporal,
        "P": is_noun and labels[-1] == "POS",
        "B": is_noun and all(child.word for child in phrase.children),
        "R": is_noun and _ends_in_noun_phrase(phrase),
        "G": phrase.label == "S"
        and before_verb is not None
        and not {"NP", "S", "SBAR"} & {*before_verb},
        "VBF" if head_tag in _FINITE else head_tag: phrase.label == "VP",
    }
    return [mark for mark, holds in tests.items() if holds]


def _ends_in_noun_phrase(phrase: Phrase) -> bool:
    while phrase.children:
        phrase = phrase.children[-1]
        if phrase.label == "NP":
            return True
    return False


def _binarize(phrase: Phrase, head: int, labels: list[str]) -> None:
    children, inner, taken = phrase.children, phrase.children[head], [labels[head]]
    for place in [*range(head + 1, len(children)), *range(head - 1, -1, -1)]:
        taken.append(labels[place])
        pair = [inner, children[place]] if place > head else [children[place], inner]
        side = ">" if place > head else "<"
        inner = Phrase(f"@{phrase.label}{side}{'_'.join(taken[-_SISTERS_NAMED:])}", pair)
    phrase.children = inner.children
