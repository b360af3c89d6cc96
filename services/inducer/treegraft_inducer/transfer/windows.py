"""Candidates with gaps: every small window on a phrase that the sample shows often enough.

A grammar's fragment spells out all of a word's dependents, so one construction is spread over as
many fragments as it has surroundings. A window holds one to three neighbouring parts of a phrase
and leaves the rest open. Each is written as a shape, and all are counted at once with arrays.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from treegraft_inducer.transfer.metrics import Numbers
from treegraft_inducer.transfer.sample import Words

_NONE = -1
_BARE, _WORD, _CLASS, _OPENING, _FULLEST = range(5)
"""How a part is described: by its label alone, with its word, with its class (a head: its tag),
with the word that opens it, or with its word if it has one."""

_ONES = [(_BARE,), (_WORD,), (_CLASS,), (_OPENING,)]
_TWOS = [
    *((left, right) for left in (_BARE, _WORD, _CLASS) for right in (_BARE, _WORD, _CLASS)),
    *((_BARE, _OPENING), (_WORD, _OPENING), (_OPENING, _BARE)),
]
_THREES = [(_BARE,) * 3, (_FULLEST,) * 3]
_AT_THE_START = [*_ONES, (_BARE,) * 2, (_FULLEST,) * 2]
_SUBJECTS, _DETERMINERS = "nsubj|csubj|expl", "det|nmod|nummod"
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Counted(NamedTuple):
    """Some features, and pairs of a sentence and a feature (its place in the list) in it."""

    fragments: list[str]
    sentences: Numbers
    features: Numbers


class _Template(NamedTuple):
    words: Numbers
    """For each occurrence, a word of it."""
    columns: Sequence[Numbers]
    spell: Callable[..., str]


def count_windows(words: Words, chosen: Numbers, least: int, *, tags: bool) -> Iterator[Counted]:
    """The windows in at least `least` of the `chosen` sentences, counted in all sentences.

    With `tags`, a head may be described by its Penn tag, which only English has.
    """
    for template in chain(_neighbours(words), _Phrases(words, tags).templates()):
        yield _count(template, words, chosen, least)


def _hashed(columns: Sequence[Numbers]) -> Numbers:
    key = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        key = (key ^ (key >> np.uint64(29)) ^ (column + 2).astype(np.uint64)) * _MIX
    return key


def _count(template: _Template, words: Words, chosen: Numbers, least: int) -> Counted:
    sentences, keys = words.sentence[template.words], _hashed(template.columns)
    # Occurrences come in the order of their sentences, and a stable sort keeps that.
    order = np.argsort(keys, kind="stable")
    keys, sentences = keys[order], sentences[order]
    starts = np.ones(len(keys), bool)
    starts[1:] = keys[1:] != keys[:-1]
    distinct = starts.copy()
    distinct[1:] |= sentences[1:] != sentences[:-1]
    features = np.cumsum(starts) - 1
    frequent = np.bincount(features, distinct & chosen[sentences]) >= least
    examples = order[starts][frequent]
    spelled = map(template.spell, *(column[examples].tolist() for column in template.columns))
    kept = distinct & frequent[features]
    numbers = (np.cumsum(frequent) - 1).astype(np.int32)
    return Counted(list(spelled), sentences[kept], numbers[features[kept]])


def _neighbours(words: Words) -> Iterator[_Template]:
    """A word beside a function word. These are found however the sentence was parsed."""
    name = words.symbols
    inner = np.flatnonzero(words.sentence[1:] == words.sentence[:-1])
    for side, at, beside in (("previous", inner + 1, inner), ("next", inner, inner + 1)):
        known = words.leaf[beside] > 0
        yield _Template(
            at[known],
            [words.upos[at[known]], words.leaf[beside[known]]],
            lambda upos, leaf, side=side: f"({name[upos]} {side}={name[leaf]})",
        )
    both = inner[(words.leaf[inner] > 0) & (words.leaf[inner + 1] > 0)]
    yield _Template(
        both,
        [words.leaf[both], words.leaf[both + 1]],
        lambda first, second: f"(ANY {name[first]} next={name[second]})",
    )


class _Phrases:
    """The parts of all phrases in order: each word's dependents, and the word itself among them."""

    def __init__(self, words: Words, tags: bool) -> None:
        self.words = words
        self.texts: list[str] = []
        everyone, dependents = np.arange(len(words.head)), np.flatnonzero(words.head >= 0)
        word = np.concatenate([everyone, dependents])
        phrase = np.concatenate([everyone, words.head[dependents]])
        order = np.lexsort((word, phrase))
        self.word, self.phrase = word, phrase = word[order], phrase[order]
        self.is_head = word == phrase
        self.is_first = np.diff(phrase, prepend=-1) != 0
        self.descriptions = self._descriptions(tags)

    def _descriptions(self, tags: bool) -> list[Numbers]:
        words, word, is_head = self.words, self.word, self.is_head
        label = np.where(is_head, words.upos[word], words.relation[word])
        leaf, opener = words.leaf[word], self.word[self.is_first][word]
        bare = self._described("({})", np.ones(len(word), bool), label)
        lexical = self._described("({} {})", leaf > 0, label, leaf)
        has_tag = np.array([symbol.isalpha() for symbol in words.symbols])[words.xpos[word]]
        classed = np.maximum(
            self._described("({} ({}-P))", ~is_head, label, words.upos[word]),
            self._described("({} xpos={})", is_head & has_tag & tags, label, words.xpos[word]),
        )
        opening = self._described(
            "({} (ANY-P ({} {}) ... (ANY) ...))",
            ~is_head & (opener != word) & (words.leaf[opener] > 0),
            *(label, words.relation[opener], words.leaf[opener]),
        )
        return [bare, lexical, classed, opening, np.where(leaf > 0, lexical, bare)]

    def _described(self, form: str, where: Numbers, *columns: Numbers) -> Numbers:
        """For each part, the number of its text in `texts`."""
        chosen = [column[where] for column in columns]
        _, first, inverse = np.unique(_hashed(chosen), return_index=True, return_inverse=True)
        numbers = np.full(len(where), _NONE, np.int32)
        numbers[where] = inverse + len(self.texts)
        for row in zip(*(column[first].tolist() for column in chosen), strict=True):
            self.texts.append(form.format(*(self.words.symbols[symbol] for symbol in row)))
        return numbers

    def templates(self) -> Iterator[_Template]:
        everywhere = np.ones(len(self.word), bool)
        for kinds in (*_ONES, *_TWOS, *_THREES):
            yield from self._windows(kinds, everywhere)
        for kinds in _AT_THE_START:
            yield from self._windows(kinds, self.is_first, opens=True)
        clause = self._is("VERB") | self._has("cop")
        for kinds in _ONES[:3]:
            for lacking, heads in ((_SUBJECTS, clause), (_DETERMINERS, self._is("NOUN"))):
                where = (heads & ~self._has(lacking))[self.phrase]
                yield from self._windows(kinds, where, lacking=f" (!{lacking})")
            for head in (_WORD, _CLASS):
                yield from self._windows(kinds, ~self.is_head, head=head)

    def _among(self, column: Numbers, labels: str) -> Numbers:
        among: Numbers = np.isin(self.words.symbols, labels.split("|"))[column]
        return among

    def _is(self, upos: str) -> Numbers:
        return self._among(self.words.upos, upos)

    def _has(self, relations: str) -> Numbers:
        heads = self.words.head[self._among(self.words.relation, relations)]
        return np.bincount(heads[heads >= 0], minlength=len(self.words.head)) > 0

    def _windows(
        self,
        kinds: Sequence[int],
        where: Numbers,
        *,
        opens: bool = False,
        lacking: str = "",
        head: int | None = None,
    ) -> Iterator[_Template]:
        """Runs of parts that start `where`: under a class, any head, and a relation."""
        width = len(kinds)
        at = np.flatnonzero(where[: len(where) - width + 1])
        at = at[self.phrase[at] == self.phrase[at + width - 1]]
        for place, kind in enumerate(kinds):
            at = at[self.descriptions[kind][at + place] != _NONE]
        heads = self.descriptions[_BARE if head is None else head][self.is_head]
        at = at[heads[self.phrase[at]] != _NONE]
        phrase = self.phrase[at]
        side = (self.word[at] > phrase).astype(np.int32) - (self.word[at + width - 1] < phrase)
        parts = [self.descriptions[kind][at + place] for place, kind in enumerate(kinds)]
        upos, relation = self.words.upos[phrase], self.words.relation[phrase]
        none, outside = np.full(len(at), _NONE), side != 0
        name, texts = self.words.symbols, self.texts

        def spell(relation: int, upos: int, head: int, side: int, *parts: int) -> str:
            run = " ".join(texts[part] for part in parts)
            own = "(ANY)" if head == _NONE else texts[head]
            inside = (f"{run} ... {own}", run, f"{own} ... {run}")[side + 1]
            label = "ANY" if upos == _NONE else name[upos]
            tree = f"({label}-P {'' if opens else '... '}{inside} ...{lacking})"
            return tree if relation == _NONE else f"({name[relation]} {tree})"

        yield _Template(phrase, [none, upos, heads[phrase], side, *parts], spell)
        if head is None:
            columns = [none, none, none, side, *parts]
            yield _Template(phrase[outside], [column[outside] for column in columns], spell)
            label = np.where(outside, _NONE, upos)
            yield _Template(phrase, [relation, label, none, side, *parts], spell)
