"""A sentence as SpineDep sees it, and the pronouns that refer to its subject."""

from collections.abc import Sequence
from typing import NamedTuple

from treegraft_generator.names import PRONOUN_OF
from treegraft_generator.tokens import Token, is_name
from treegraft_shared.dependency_form import projective_heads

SUBJECTS = frozenset({"nsubj", "nsubj:pass", "nsubj:outer", "csubj", "csubj:pass"})

# "I hurt my leg" and "She hurt her leg" are counted as one, with these in the pronouns' place.
OWN = Token("one's", "one's", "PRON", "PRP$")
SELF = Token("oneself", "oneself", "PRON", "PRP")
BOUND_FORMS = {
    OWN: {"I": "my", "you": "your", "he": "his", "she": "her", "we": "our", "they": "their"},
    SELF: {
        "I": "myself",
        "you": "yourself",
        "he": "himself",
        "she": "herself",
        "we": "ourselves",
        "they": "themselves",
    },
}
_PERSON_OF = {
    form: person
    for person, forms in {
        "I": "I me my mine myself",
        "you": "you your yours yourself yourselves",
        "he": "he him his himself",
        "she": "she her hers herself",
        "we": "we us our ours ourselves",
        "they": "they them their theirs themselves",
    }.items()
    for form in forms.split()
}
_STAND_IN = {
    (form, stand_in.xpos): stand_in
    for stand_in, forms in BOUND_FORMS.items()
    for form in forms.values()
}


class Tree(NamedTuple):
    """Words with their Universal Dependencies arcs. A head is an index, and -1 for the root."""

    tokens: Sequence[Token]
    heads: Sequence[int]
    deprels: Sequence[str]

    def dependents(self) -> list[list[int]]:
        """Each word's dependents, left to right, and last of all the root alone."""
        dependents: list[list[int]] = [[] for _ in range(len(self.tokens) + 1)]
        for word, head in enumerate(self.heads):
            dependents[head].append(word)
        return dependents


def person_of(token: Token) -> str:
    """The subject pronoun that stands for a pronoun or a name, or the empty string."""
    if token.upos == "PRON":
        return "we" if token.form == "'s" else _PERSON_OF.get(token.form, "")
    return PRONOUN_OF[token.form] if is_name(token) else ""


def pronoun(stand_in: Token, form: str) -> Token:
    return stand_in._replace(form=form, lemma=form)


def subject_of(tree: Tree, dependents: list[list[int]], word: int) -> int:
    """The subject that a word's clause has or inherits, or -1."""
    below = -1
    while word >= 0:
        for dependent in dependents[word]:
            if tree.deprels[dependent] in SUBJECTS:
                return -1 if dependent == below else dependent
        below, word = word, tree.heads[word]
        if word >= 0 and tree.deprels[below] == "xcomp":
            for dependent in dependents[word]:
                if dependent < below and tree.deprels[dependent] in ("obj", "iobj"):
                    return dependent
    return -1


def with_stand_ins(tree: Tree) -> Tree:
    """Replace each possessive or reflexive that `with_pronouns` would put back."""
    tokens, dependents = list(tree.tokens), None
    for word, token in enumerate(tokens):
        stand_in = _STAND_IN.get((token.form, token.xpos))
        if stand_in:
            dependents = dependents or tree.dependents()
            if _bound_form(tree, dependents, word, stand_in) == token.form:
                tokens[word] = stand_in
    return tree._replace(tokens=tokens)


def with_pronouns(tree: Tree) -> Tree | None:
    """Give each stand-in the person of its subject. None if a subject has no known person."""
    if OWN not in tree.tokens and SELF not in tree.tokens:
        return tree
    tokens, dependents = list(tree.tokens), tree.dependents()
    for word, token in enumerate(tokens):
        if token in BOUND_FORMS:
            form = _bound_form(tree, dependents, word, token)
            if not form:
                return None
            tokens[word] = pronoun(token, form)
    return tree._replace(tokens=tokens)


def projective(tree: Tree) -> Tree:
    """Lift each arc that crosses another, since a rule's words must be next to each other."""
    heads = [head - 1 for head in projective_heads([head + 1 for head in tree.heads])]
    # UD labels a preposition that is left on its own "obl".
    deprels = [
        "obl" if deprel == "case" and old != new else deprel
        for deprel, old, new in zip(tree.deprels, tree.heads, heads, strict=True)
    ]
    return Tree(tree.tokens, heads, deprels)


def _bound_form(tree: Tree, dependents: list[list[int]], word: int, stand_in: Token) -> str:
    subject = subject_of(tree, dependents, word)
    if subject >= 0:
        person = "" if dependents[subject] else person_of(tree.tokens[subject])
    else:
        root = dependents[-1][0]
        addressed = all(tree.deprels[other] not in SUBJECTS for other in dependents[root])
        person = "you" if addressed and tree.tokens[root].xpos == "VB" else ""
    return BOUND_FORMS[stand_in].get(person, "")
