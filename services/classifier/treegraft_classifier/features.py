"""The features that are read off words and characters, each with the span where it occurs."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from treegraft_classifier.essays import Essays, has_letter
from treegraft_classifier.hashing import Hashes, extend, hash_string, hash_tuples
from treegraft_classifier.spelling import frequency_band, misspelling
from treegraft_shared.function_words import NAME_TAGS, UNK, masked
from treegraft_shared.kernels import BoolArray, IntArray
from treegraft_shared.trees import offsets, ranges


class Occurrences(NamedTuple):
    """Features, and where each stands in the essays' joined texts."""

    hashes: Hashes
    starts: IntArray
    ends: IntArray


class Stream(NamedTuple):
    """Items in runs, such as words in sentences. No n-gram spans two runs."""

    items: Occurrences
    first_items: IntArray
    """Each run's first item, and then the number of items."""


def concatenate(parts: Sequence[Occurrences]) -> Occurrences:
    return Occurrences(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def ngrams(name: str, stream: Stream, shortest: int, longest: int) -> Iterator[Occurrences]:
    """The n-grams of each length, with one mark for both the start and the end of a run."""
    runs = np.diff(stream.first_items)
    runs = runs[runs > 0]
    places = ranges(offsets(runs + 1)[:-1] + 1, runs)
    size = len(places) + len(runs) + 1
    items, inside = np.zeros(size, np.uint64), np.zeros(size, np.bool_)
    starts, ends = np.zeros((2, size), np.int64)
    # A mark has no width: an n-gram starts at the item after it, or ends at the item before it.
    starts[places - 1], ends[places + 1] = stream.items.starts, stream.items.ends
    items[places], starts[places], ends[places] = stream.items
    inside[places] = True
    grams = hash_tuples(name, items)
    whole = inside
    for n in range(1, longest + 1):
        if n > 1:
            grams = extend(grams[:-1], items[n - 1 :])
            whole = np.ones(len(grams), np.bool_) if n == 2 else whole[:-1] & inside[n - 2 : -1]
        if n >= shortest:
            at = np.flatnonzero(whole)
            yield Occurrences(grams[at], starts[at], ends[at + (n - 1)])


def _lower(form: str) -> int:
    return hash_string(form.lower())


def _is_function_word(form: str) -> bool:
    return masked(form) != UNK


def _is_name_tag(tag: str) -> bool:
    return tag in NAME_TAGS


def _over_words(essays: Essays, hashes: Hashes) -> Stream:
    return Stream(Occurrences(hashes, *essays.word_spans), essays.first_words)


def _forms(essays: Essays) -> Hashes:
    return essays.table(_lower)[essays.words.forms]


def _tags(essays: Essays) -> Hashes:
    return essays.table(hash_string)[essays.words.tags]


def _relations(essays: Essays) -> Hashes:
    return essays.table(hash_string)[essays.words.relations]


def _function_words(essays: Essays) -> BoolArray:
    is_name = essays.table(_is_name_tag, np.bool_)[essays.words.tags]
    return np.asarray(essays.table(_is_function_word, np.bool_)[essays.words.forms] & ~is_name)


def _function_words_or(essays: Essays, others: Hashes) -> Hashes:
    return np.where(_function_words(essays), _forms(essays), others)


def _rarity(essays: Essays) -> Stream:
    bands = essays.table(frequency_band)[essays.words.forms]
    return _over_words(essays, _function_words_or(essays, extend(_tags(essays), bands)))


def _code_points(text: str) -> Hashes:
    return np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32).astype(np.uint64)


def _characters(essays: Essays) -> Stream:
    return _without_returns(essays, _code_points(essays.joined), np.arange(len(essays.joined)))


def _without_returns(essays: Essays, hashes: Hashes, at: IntArray) -> Stream:
    """The characters at these places. A line ends in one way, whatever system it was typed on."""
    at = at[hashes[at] != ord("\r")]
    return Stream(Occurrences(hashes[at], at, at + 1), at.searchsorted(essays.first_characters))


def _letters(essays: Essays) -> Stream:
    """Lower-case characters, a word to a run."""
    starts, ends = essays.word_spans
    at = ranges(starts, ends - starts)
    # İ is the one character that grows when it is lowered, which would shift every offset.
    lowered = _code_points(essays.joined.replace("İ", "i").lower())
    return Stream(Occurrences(lowered[at], at, at + 1), offsets(ends - starts))


def _case(form: str) -> int:
    if not has_letter(form):
        return ord("0")
    return ord("U" if form.isupper() and len(form) > 1 else "X" if form[0].isupper() else "x")


def _layout(essays: Essays) -> Stream:
    """Spaces, punctuation and function words as typed, and of other words only their case."""
    hashes = _code_points(essays.joined)
    starts, ends = essays.word_spans
    typed = ends > starts
    starts, ends, forms = starts[typed], ends[typed], essays.words.forms[typed]
    hashes[starts] = np.where(
        _function_words(essays)[typed], essays.table(hash_string)[forms], essays.table(_case)[forms]
    )
    at = np.delete(np.arange(len(hashes)), ranges(starts + 1, ends - starts - 1))
    stream = _without_returns(essays, hashes, at)
    stream.items.ends[stream.items.starts.searchsorted(starts)] = ends
    return stream


STREAMS: dict[str, Callable[[Essays], Stream]] = {
    "word": lambda essays: _over_words(essays, _forms(essays)),
    "pos": lambda essays: _over_words(essays, _tags(essays)),
    "pos-function": lambda essays: _over_words(essays, _function_words_or(essays, _tags(essays))),
    "relation": lambda essays: _over_words(essays, _relations(essays)),
    "rarity": _rarity,
    "char": _characters,
    "letter": _letters,
    "layout": _layout,
}


def _arcs(essays: Essays, kind: str, words: Hashes) -> Iterator[Occurrences]:
    """NAIST's three features of a dependency arc."""
    starts, ends = essays.word_spans
    relations = _relations(essays)
    yield Occurrences(hash_tuples(f"{kind} role", words, relations), starts, ends)
    dependents = np.flatnonzero(essays.words.heads)
    heads = dependents + essays.words.heads[dependents]
    spans = starts[np.minimum(heads, dependents)], ends[np.maximum(heads, dependents)]
    pair = words[heads], words[dependents]
    yield Occurrences(hash_tuples(f"{kind} pair", *pair), *spans)
    yield Occurrences(hash_tuples(f"{kind} arc", *pair, relations[dependents]), *spans)


def _words_with_tags(essays: Essays) -> Iterator[Occurrences]:
    """Each word with its own tag, and with the tag on either side of it."""
    forms, tags, (starts, ends) = _forms(essays), _tags(essays), essays.word_spans
    yield Occurrences(hash_tuples("word and tag", forms, tags), starts, ends)
    left = np.flatnonzero(np.diff(essays.text_of_word) == 0)
    spans = starts[left], ends[left + 1]
    yield Occurrences(hash_tuples("word, tag", forms[left], tags[left + 1]), *spans)
    yield Occurrences(hash_tuples("tag, word", tags[left], forms[left + 1]), *spans)


def _is_misspelt(form: str) -> bool:
    return bool(misspelling(form))


def _misspellings(essays: Essays) -> Iterator[Occurrences]:
    words = np.flatnonzero(essays.table(_is_misspelt, np.bool_)[essays.words.forms])
    errors = [misspelling(essays.symbols[form]) for form in essays.words.forms[words]]
    hashes = np.array([hash_string(grain) for error in errors for grain in error], np.uint64)
    words = np.repeat(words, np.array([len(error) for error in errors], np.int64))
    starts, ends = essays.word_spans
    yield Occurrences(hash_tuples("spelling", hashes), starts[words], ends[words])


OTHERS: dict[str, Callable[[Essays], Iterator[Occurrences]]] = {
    "dependency": lambda essays: _arcs(essays, "word", _forms(essays)),
    "function-dependency": lambda essays: _arcs(
        essays, "function", _function_words_or(essays, _tags(essays))
    ),
    "word-pos": _words_with_tags,
    "spelling": _misspellings,
}


def extract(essays: Essays, feature: str) -> Occurrences:
    """Every occurrence of a kind of feature, such as `word:1-2` or `spelling`."""
    name, _, lengths = feature.partition(":")
    if name in OTHERS:
        return concatenate(list(OTHERS[name](essays)))
    shortest, _, longest = lengths.partition("-")
    stream = STREAMS[name](essays)
    return concatenate(list(ngrams(name, stream, int(shortest), int(longest or shortest))))
