"""Which sentences are counted (thesis §4.5), and in what shape."""

from collections import Counter
from collections.abc import Container, Sequence
from itertools import pairwise

from treegraft_generator.spinedep.labels import AUXILIARIES
from treegraft_generator.spinedep.tree import SUBJECTS, Tree, projective, with_stand_ins
from treegraft_generator.tokens import Token, is_name, normalise
from treegraft_shared.sentences import Sentence

_ENDINGS = frozenset(".?!")
_INNER_PUNCTUATION = frozenset(",-")
# A parser's shrug, and parts of a sentence that belong to the text around it.
_STRAY = frozenset({"dep", "list", "orphan", "reparandum", "goeswith"})
_TITLES = frozenset("mr. mrs. ms. dr. mr mrs ms dr miss sir st. saint king queen".split())
_OPENERS = frozenset({"cc", "mark"})


def tree_of(sentence: Sentence) -> Tree:
    words = sentence.words
    return Tree(normalise(words), [word.head - 1 for word in words], [w.deprel for w in words])


def is_usable(tree: Tree, *, min_words: int, max_words: int, clauses_only: bool) -> bool:
    """Whether a sentence is of the right length, plainly punctuated, and can stand alone."""
    tokens, heads, deprels = tree
    marks = [token.form for token in tokens[:-1] if token.upos in ("PUNCT", "SYM", "X")]
    if not min_words <= len(tokens) - len(marks) - 1 <= max_words or heads.count(-1) != 1:
        return False
    root = heads.index(-1)
    if tokens[-1].form not in _ENDINGS or heads[-1] != root or not {*marks} <= _INNER_PUNCTUATION:
        return False
    if any(title.lemma.lower() in _TITLES and is_name(name) for title, name in pairwise(tokens)):
        return False  # a surname that is also a first name, and would be printed as any other
    if not clauses_only:
        return True
    around = {deprel for deprel, head in zip(deprels, heads, strict=True) if head == root}
    is_clause = around & SUBJECTS and (tokens[root].upos in ("VERB", "AUX") or around & AUXILIARIES)
    is_command = tokens[root].xpos == "VB" or "cop" in around or "expl" in around
    return bool(is_clause or is_command) and not around & _OPENERS and _STRAY.isdisjoint(deprels)


def for_counting(tree: Tree) -> Tree:
    return with_stand_ins(projective(tree))


def without_rare_words(trees: Sequence[Tree], min_count: int, known: Container[str]) -> list[Tree]:
    """The trees whose words are all known or seen ``min_count`` times. Others are often typos."""
    seen = Counter[Token](token for tree in trees for token in tree.tokens)
    lemmas = Counter[str]()
    for token, count in seen.items():
        lemmas[token.lemma] += count
    rare = {token for token in seen if lemmas[token.lemma] < min_count and token.lemma not in known}
    return [tree for tree in trees if rare.isdisjoint(tree.tokens)]
