"""How far a sentence points to the word in its gap, and which words of that class it rules out."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from treegraft_generator.exercises.checker import Checker, word_classes
from treegraft_generator.exercises.groups import group
from treegraft_generator.exercises.sources import Change, Source
from treegraft_generator.inflection import inflect
from treegraft_generator.lexicon import Lexicon
from treegraft_shared.function_words import FUNCTION_WORDS

# No rule speaks against these words, so the judge must: by this many nats, and by more for each
# further word of a phrase, which gains that much from the word before it.
_MARGIN, _PHRASE_MARGIN = 17.0, 8.0
_RELATED = 0.25  # the cosine above which two words may stand in the same places
_WELL_SEEN = 40
_COMMONEST = 400
# Stand-ins that have little to do with each other.
_PROBES = {"NOUN": ("window", "reason"), "VERB": ("wear", "arrive"), "ADJ": ("hungry", "wide")}


def meaning_margin(source: Source) -> float:
    return _MARGIN + _PHRASE_MARGIN * (source.last - source.first)


def strangers(source: Source, checker: Checker) -> Iterator[tuple[str, str, str]]:
    """Words of the answer's class and form that are unrelated to it, each with class and fault."""
    word = source.words[source.head]
    if word.upos not in _PROBES or _takes_anything(source):
        return
    ids, directions = checker.judge.table.ids, checker.judge.directions
    own = ids.get(word.form.lower())
    for place, form in enumerate(_forms(checker.lexicon, word.upos, word.xpos)):
        offered = (
            own is not None and form in ids and (place < _COMMONEST or form in checker.practised)
        )
        if offered and directions[own] @ directions[ids[form]] < _RELATED:
            yield form, word.upos, "does not fit the meaning of this sentence"


def clues(sources: Sequence[Source], checker: Checker) -> list[float]:
    """For each sentence, how much better its own word fits than an unrelated one, in nats."""
    texts = [[source.text, *map(source.changed, _probes(source))] for source in sources]
    fits = iter(checker.fits([text for group in texts for text in group]) if texts else ())
    groups = [[float(next(fits)) for _ in group] for group in texts]
    return [own - max(others, default=own) for own, *others in groups]


def _takes_anything(source: Source) -> bool:
    """In *I have a cat and a dog* any noun will do, though the judge expects only one."""
    word = source.words[source.head]
    is_plain = word.deprel in ("obj", "conj") and not source.below(source.head, ["compound"])
    governor = source.words[word.head - 1]
    if word.deprel == "conj":
        governor = source.words[governor.head - 1]
    return word.upos == "NOUN" and is_plain and governor.lemma in ("have", *group("versatile"))


def _probes(source: Source) -> Iterator[Change]:
    word = source.words[source.head]
    for lemma in _PROBES.get(word.upos, ()):
        if lemma != word.lemma:
            yield Change(source.start, source.end, inflect(lemma, word.xpos) or lemma, "")


@lru_cache(maxsize=64)
def _forms(lexicon: Lexicon, upos: str, xpos: str) -> list[str]:
    """The well-seen forms with this tag that have no other class, the commonest first."""
    ranked = (-lexicon.counts).argsort(kind="stable")[: (lexicon.counts >= _WELL_SEEN).sum()]
    tokens = (lexicon.tokens[number] for number in ranked)
    return [
        token.form
        for token in tokens
        if token.xpos == xpos
        and token.form.isalpha()
        and token.form == inflect(token.lemma.lower(), xpos)
        and token.lemma not in FUNCTION_WORDS
        and token.lemma not in group("versatile")
        and word_classes(lexicon, token.form) == {upos}
    ]
