"""Sentences that the judge passes, but that a teacher would not print."""

from treegraft_generator.exercises.sources import Source, relation
from treegraft_generator.levels import UNGRADED
from treegraft_generator.lexicon import Lexicon


def is_flawed(source: Source, lexicon: Lexicon) -> bool:
    return _echoes(source) or any(
        _splits_word(source, at, lexicon) or _is_antique(source, at) or _miscounts(source, at)
        for at in range(len(source.words) - 1)
    )


def _echoes(source: Source) -> bool:
    """*I feel a sad feel*: the practised word stands again, as another part of speech."""
    word = source.words[source.head]
    twins = {other.upos for other in source.words if other.lemma == word.lemma}
    return word.upos in ("NOUN", "VERB") and {"NOUN", "VERB"} <= twins


def _splits_word(source: Source, at: int, lexicon: Lexicon) -> bool:
    """*tooth brush*, where the graded list has one word and not two."""
    word, after = source.words[at : at + 2]
    pair = word.form.lower(), after.lemma.lower()
    if word.deprel != "compound" or word.head != at + 2 or pair in lexicon.compounds:
        return False
    joined = "".join(pair)
    is_graded = joined in lexicon.unseen or any(
        lexicon.levels[number] < UNGRADED for number in lexicon.written(joined)
    )
    return is_graded and " ".join(pair) not in source.word.lower()


def _is_antique(source: Source, at: int) -> bool:
    """*I know not if*, but not *I hope not* or *I try not to*."""
    verb = source.words[at]
    if verb.upos != "VERB" or verb.lemma in ("be", "do", "have") or source.form(at + 1) != "not":
        return False
    after = source.words[min(at + 2, len(source.words) - 1)]
    return after.xpos not in ("TO", "VBG", ".", ",") and after.form not in ("only", "just")


def _miscounts(source: Source, at: int) -> bool:
    """*These are a chest of drawers.*"""
    word = source.words[at]
    if source.form(at) not in ("these", "those") or relation(word) != "nsubj":
        return False
    named = word.head - 1
    is_one = source.words[named].xpos == "NN" and not source.below(named, ["case"])
    articles = {article.form for article in source.dependents(named, "det")}
    return is_one and not articles.isdisjoint(("a", "an"))
