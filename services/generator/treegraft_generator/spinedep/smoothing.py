"""SpineDep's rules, with context and outcome smoothing (thesis §4.2).

A word's dependents come from one of five kinds of context:

    true     (word, label, its head's lemma)    → dependents as seen | the smooth context
    smooth   (word, label, its head's class)    → a frame and a core | an opening and the rest
                                                  | dependents as seen, one of them by its class
    core     (lemma, link)                      → the core as seen | one of it by its class
    opening  (class, what it must agree with)   → a subject pronoun and auxiliaries as seen
    class    (class, tag, label)                → the smooth context of one of its words

A smooth outcome is one that leaves part of itself to a core, opening or class context. So the
result is a plain weighted grammar, and the constraints need to know nothing of smoothing.
"""

from enum import IntFlag
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treegraft_generator.grammar.rules import Rules, build_rules, index_by, owners_of_items
from treegraft_generator.spinedep.counts import Counts, parent_name
from treegraft_generator.spinedep.labels import deprel_of, is_leaf
from treegraft_generator.spinedep.mixing import Route, fit_mixture, totals
from treegraft_generator.spinedep.sequences import Sequences, join, number, one_of_each
from treegraft_generator.tokens import Token
from treegraft_shared.kernels import BoolArray, FloatArray, IntArray
from treegraft_shared.trees import offsets, ranges

# A verb this common has many senses, which its tense helps to tell apart, and the data for it.
COMMON_SHARE = 0.002
_REPLACEABLE = frozenset({"nsubj", "nsubj:pass", "obj", "obl", "nmod", "amod"})


class Step(IntFlag):
    """The kinds of smoothing that a derivation may use."""

    NONE = 0
    OTHER_HEAD = 1
    OTHER_CORE = 2
    OTHER_OPENING = 4
    OTHER_WORD = 8


class Grammar(NamedTuple):
    """Rules, and what their symbols stand for: a token in one relation to its head."""

    rules: Rules
    deprels: NDArray[np.str_]
    symbol_tokens: IntArray
    symbol_deprels: IntArray
    first_mention: IntArray  # by symbol, and one more
    mentions: IntArray  # the rules that hold each symbol


class _Batch(NamedTuple):
    contexts: IntArray
    weights: FloatArray
    marks: IntArray
    sizes: IntArray
    items: IntArray


class _Alternative(NamedTuple):
    """A route, with the items of each event's rule and the events for which it smooths at all."""

    items: Sequences
    step: Step = Step.NONE
    smooths: BoolArray | bool = False
    below: FloatArray | float = 1.0
    counted: bool = True


def build_grammar(counts: Counts, *, smooth: bool = True) -> Grammar:
    """The rules that the counts imply, with weights fitted on held-out counts."""
    return _Builder(counts).build(smooth=smooth)


class _Builder:
    def __init__(self, counts: Counts) -> None:
        self.counts, self.events = counts, counts.events
        self.batches: list[_Batch] = []
        self.size = 0  # how many contexts there are so far
        self._read_strings()
        self._number_words()

    def build(self, *, smooth: bool) -> Grammar:
        events = self.events
        seen = _Alternative(self.outcomes)
        if smooth:
            contexts = self._contexts(events.word, events.label, self.string_classes[events.parent])
            held_out = self._add_smooth_contexts(contexts)
            onward = _Alternative(Sequences.singles(contexts), counted=False, below=held_out)
            other_head = totals(contexts, events.times) > totals(self.true, events.times)
            self._add(self.true, [seen, onward._replace(step=Step.OTHER_HEAD, smooths=other_head)])
        else:
            self._add(self.true, [seen])
        is_root = events.parent == 0
        root = self._contexts(np.zeros_like(events.word))
        self._add(root, [_Alternative(Sequences.singles(self.true))], among=is_root)

        batch = _Batch(*(np.concatenate(column) for column in zip(*self.batches, strict=True)))
        self.batches.clear()
        is_word = [token.upos != "PUNCT" and not _is_clitic(token) for token in self.counts.tokens]
        rules, _ = build_rules(
            *(batch.contexts, batch.weights, batch.marks, offsets(batch.sizes), batch.items),
            root=int(root[0]),
            heads=self.symbol_heads,
            lengths=np.array(is_word)[self.symbol_tokens],
        )
        del batch
        words = rules.items < 0
        index = index_by(~rules.items[words], owners_of_items(rules)[words], len(rules.heads))
        return Grammar(rules, self.deprels, self.symbol_tokens, self.symbol_deprels, *index)

    def _read_strings(self) -> None:
        """Tables from tokens and strings to the numbers of their lemmas, classes and relations."""
        strings, tokens = self.counts.strings, self.counts.tokens
        numbers = {string: index for index, string in enumerate(strings)}
        self.lemmas = np.array([numbers.setdefault(parent_name(t), len(numbers)) for t in tokens])
        names = [self.counts.classes.get(token[1:3], parent_name(token)) for token in tokens]
        self.classes = 1 + np.unique(names, return_inverse=True)[1].astype(np.int32)
        self.string_classes = np.zeros(len(numbers), np.int32)
        self.string_classes[self.lemmas] = self.classes
        self.tags = np.unique([token.xpos for token in tokens], return_inverse=True)[1]
        self.is_nominal = np.array([token.upos in ("NOUN", "ADJ") for token in tokens])

        labels = np.union1d(self.events.label, self.events.dependent_labels)
        relations = [deprel_of(strings[label]) for label in labels]
        self.deprels, found = np.unique(relations, return_inverse=True)
        self.label_deprels = np.zeros(len(strings), np.int32)
        self.label_deprels[labels] = found
        self.leaves = np.array([is_leaf(string) for string in strings])

    def _number_words(self) -> None:
        """Number the symbols and true contexts, and spell out each event's true outcome."""
        events, size = self.events, len(self.events.word)
        words = np.concatenate([events.word, events.dependent_words])
        labels = np.concatenate([events.label, events.dependent_labels])
        symbols = number(words, self.label_deprels[labels], self.leaves[labels])
        first = one_of_each(symbols)
        self.symbol_tokens, self.symbol_heads = words[first], ~self.leaves[labels[first]]
        self.symbol_deprels = self.label_deprels[labels[first]]
        self.symbols = symbols[:size]

        parents = np.concatenate([events.parent, np.repeat(self.lemmas[events.word], events.size)])
        inner = ~self.leaves[labels]
        items = ~symbols
        items[inner] = self._contexts(words[inner], labels[inner], parents[inner])
        self.true = items[:size]
        dependents = Sequences.packed(items[size:], events.size)
        left, right = dependents.cut(0, events.left_size), dependents.cut(events.left_size)
        self.outcomes = join([left, Sequences.singles(~self.symbols), right])

    def _add_smooth_contexts(self, contexts: IntArray) -> FloatArray:
        """Add their rules, and all that those imply. Returns each event's held-out probability."""
        events, outcomes = self.events, self.outcomes
        self._add_classes(contexts)
        lemmas = self.lemmas[events.word]
        is_predicate = events.link > 0
        uses = totals(lemmas, events.times * is_predicate)
        is_common = uses > COMMON_SHARE * events.times[is_predicate].sum()
        tense = events.tense * is_common

        core_start, core_stop = events.left_size + 1, outcomes.sizes - self._closing_sizes()
        has_core = is_predicate & (core_stop > core_start)
        cores = self._contexts(lemmas, events.link, tense)
        core = outcomes.cut(core_start, core_stop)
        by_class = self._with_class(core, core.sizes)
        core_chances = self._add(cores, [_Alternative(core), by_class], among=has_core)
        frame = [
            outcomes.cut(0, np.where(has_core, core_start, core_stop)),
            Sequences.singles(cores, has_core),
            outcomes.cut(core_stop),
        ]
        framed = _Alternative(
            join(frame), Step.OTHER_CORE, has_core, np.where(has_core, core_chances, 1)
        )

        has_opening = events.opening > 0
        kinds = np.where(is_common, -lemmas, self.classes[events.word])
        openings = self._contexts(kinds, events.opening, tense)
        opening = _Alternative(outcomes.cut(0, events.opening_size))
        opening_chances = self._add(openings, [opening], among=has_opening)
        rest = join([Sequences.singles(openings, has_opening), outcomes.cut(events.opening_size)])
        opened = _Alternative(
            rest, Step.OTHER_OPENING, has_opening, np.where(has_opening, opening_chances, 1)
        )

        outside_core = np.where(is_predicate, events.left_size, outcomes.sizes)
        return self._add(contexts, [framed, opened, self._with_class(outcomes, outside_core)])

    def _add_classes(self, smooth: IntArray) -> None:
        """Add the class contexts, and note for each true context the class that may replace it."""
        events = self.events
        named = np.isin(self.deprels, list(_REPLACEABLE))[self.label_deprels[events.label]]
        classes = self._contexts(self.classes[events.word], self.tags[events.word], events.label)
        in_class = totals(classes, events.times)
        as_word = totals(number(events.word, events.label), events.times)
        usable = named & self.is_nominal[events.word] & (in_class > as_word)
        self._add(classes, [_Alternative(Sequences.singles(smooth))], among=usable)
        self.class_of_true = np.full(self.size, -1, np.int32)
        self.share_of_class = np.ones(self.size, np.float32)
        self.class_of_true[self.true[usable]] = classes[usable]
        self.share_of_class[self.true] = (as_word - 1) / np.maximum(in_class - 1, 1)

    def _with_class(self, sequences: Sequences, stops: IntArray) -> _Alternative:
        """The sequences, each with a class for the last noun or adjective before its stop."""
        positions = ranges(sequences.starts, stops)
        items = sequences.items[positions]
        usable = (items >= 0) & (self.class_of_true[np.maximum(items, 0)] >= 0)
        chosen = np.full(len(stops), -1)
        chosen[np.repeat(np.arange(len(stops)), stops)[usable]] = positions[usable]
        found = chosen >= 0
        replaced = sequences.items[chosen[found]]
        changed = sequences.items.copy()
        changed[chosen[found]] = self.class_of_true[replaced]
        below = np.ones(len(stops))
        below[found] = self.share_of_class[replaced]
        return _Alternative(sequences._replace(items=changed), Step.OTHER_WORD, found, below)

    def _closing_sizes(self) -> IntArray:
        """How many punctuation marks end each outcome."""
        is_mark = np.isin(self.deprels, ["punct"])[self.symbol_deprels] & ~self.symbol_heads
        items, starts, sizes = self.outcomes
        closing, going = np.zeros_like(sizes), np.arange(len(sizes))
        while len(going):
            last = items[starts[going] + sizes[going] - 1 - closing[going]]
            going = going[(last < 0) & is_mark[np.maximum(~last, 0)]]
            closing[going] += 1
        return closing

    def _contexts(self, *columns: IntArray) -> IntArray:
        """New contexts, one for each distinct row."""
        found = number(*columns) + np.int32(self.size)
        self.size = int(found.max()) + 1
        return found

    def _add(
        self, contexts: IntArray, alternatives: list[_Alternative], among: BoolArray | None = None
    ) -> FloatArray:
        """Add the contexts' rules, mixed by EM. Returns each event's held-out probability."""
        rows = np.arange(len(contexts)) if among is None else np.flatnonzero(among)
        held_out = np.zeros(len(contexts), np.float32)
        if not len(rows):
            return held_out

        def picked(values: object) -> np.ndarray:
            return np.broadcast_to(np.asarray(values), len(held_out))[rows]

        contexts, times = contexts[rows], self.events.times[rows]
        # An alternative that leaves an event as it is shares that event's rule with the others.
        hashes = np.concatenate([way.items.select(rows).hashes() for way in alternatives])
        rules = number(np.tile(contexts, len(alternatives)), hashes)
        outcomes = rules.reshape(len(alternatives), -1)
        routes = [
            Route(found, picked(way.below), way.counted)
            for found, way in zip(outcomes, alternatives, strict=True)
        ]
        mixture = fit_mixture(contexts, times, routes)
        held_out[rows] = mixture.held_out
        shares = mixture.weights * (times / totals(contexts, times))
        weights = np.bincount(rules, shares.ravel()).astype(np.float32)
        route_of, event_of = np.divmod(one_of_each(rules), len(rows))
        for index, way in enumerate(alternatives):
            own = route_of == index
            events = event_of[own]
            items = way.items.select(rows[events])
            marks = picked(way.smooths)[events] * np.uint8(way.step)
            batch = _Batch(contexts[events], weights[own], marks, items.sizes, items.flat())
            self.batches.append(batch)
        return held_out


def _is_clitic(token: Token) -> bool:
    return token.form == "n't" or token.form.startswith("'")
