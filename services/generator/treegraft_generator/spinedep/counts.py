"""What training keeps of its sentences: how often each word had each list of dependents."""

import json
import lzma
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load, save

from treegraft_generator.spinedep.classes import Classes
from treegraft_generator.spinedep.labels import describe, is_leaf
from treegraft_generator.spinedep.tree import BOUND_FORMS, Tree, pronoun
from treegraft_generator.tokens import Token
from treegraft_shared.kernels import IntArray
from treegraft_shared.trees import offsets


class Events(NamedTuple):
    """Distinct pairs of a context and an outcome, a row each, in no sentence's order.

    Words are numbers of tokens. Labels, links, tenses and openings are numbers of strings.
    """

    word: IntArray
    label: IntArray
    parent: IntArray  # the string of its head's lemma and part of speech; empty for a root
    link: IntArray
    tense: IntArray
    opening: IntArray
    opening_size: IntArray
    left_size: IntArray
    size: IntArray
    times: IntArray
    dependent_words: IntArray  # of all the events, one after another
    dependent_labels: IntArray


_FIXED = Events._fields.index("size")  # the columns that come before an event's dependents


@dataclass(frozen=True, eq=False)
class Counts:
    """All that smoothing needs. Counts from two sets of texts add up."""

    tokens: list[Token]
    strings: list[str]
    classes: Classes
    events: Events

    def token_counts(self) -> IntArray:
        """How often each token was seen."""
        events = self.events
        leaves = np.array([is_leaf(string) for string in self.strings])[events.dependent_labels]
        times = np.repeat(events.times, events.size)[leaves]
        size = len(self.tokens)
        as_leaf = np.bincount(events.dependent_words[leaves], times, size)
        return (as_leaf + np.bincount(events.word, events.times, size)).astype(np.int64)

    def to_bytes(self) -> bytes:
        """xz over safetensors. Sorted columns are stored as differences, which are mostly 0."""
        text = {
            "tokens": self.tokens,
            "strings": self.strings,
            "classes": [[*lemma, name] for lemma, name in sorted(self.classes.items())],
        }
        arrays = self.events._asdict() | {"word": np.diff(self.events.word, prepend=0)}
        arrays = {
            name: a.astype(np.min_scalar_type(a.max(initial=0))) for name, a in arrays.items()
        }
        arrays["text"] = np.frombuffer(json.dumps(text).encode(), np.uint8)
        return lzma.compress(save(arrays), preset=4)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Counts":
        arrays = load(lzma.decompress(data))
        text = json.loads(arrays.pop("text").tobytes())
        arrays["word"] = np.cumsum(arrays["word"])
        return cls(
            [Token(*token) for token in text["tokens"]],
            text["strings"],
            {(lemma, upos): name for lemma, upos, name in text["classes"]},
            Events(**{name: array.astype(np.int32) for name, array in arrays.items()}),
        )


def parent_name(token: Token) -> str:
    return f"{token.lemma} {token.upos}"


def count_events(
    trees: Iterable[Tree],
    classes: Classes,
    *,
    base: Counts | None = None,
    weight: int = 1,
    min_count: int = 1,
) -> Counts:
    """Count each tree ``weight`` times on top of ``base``, and drop events below ``min_count``."""
    tokens = _Numbering(base.tokens if base else [])
    strings = _Numbering(base.strings if base else [""])
    seen: Counter[tuple[int, ...]] = Counter()
    for tree in trees:
        nodes, dependents = describe(tree, classes), tree.dependents()
        words = [tokens[token] for token in tree.tokens]
        labels = [strings[node.label] for node in nodes]
        for word, (node, head) in enumerate(zip(nodes, tree.heads, strict=True)):
            if not is_leaf(node.label):
                parent = strings[parent_name(tree.tokens[head]) if head >= 0 else ""]
                event = [words[word], labels[word], parent, strings[node.link], strings[node.tense]]
                event += [strings[node.opening], node.opening_size]
                event.append(sum(dependent < word for dependent in dependents[word]))
                for dependent in dependents[word]:
                    event += words[dependent], labels[dependent]
                seen[tuple(event)] += 1
    for stand_in in [token for token in BOUND_FORMS if token in tokens]:
        for form in BOUND_FORMS[stand_in].values():
            tokens.setdefault(pronoun(stand_in, form), len(tokens))
    kept = Counter({event: times * weight for event, times in seen.items() if times >= min_count})
    if base:
        kept.update(_unpacked(base.events))
    return Counts(list(tokens), list(strings), classes, _packed(kept))


class _Numbering(dict):  # type: ignore[type-arg]
    """Numbers things in the order in which they are first asked for."""

    def __init__(self, known: Iterable[object]) -> None:
        super().__init__((thing, number) for number, thing in enumerate(known))

    def __missing__(self, thing: object) -> int:
        self[thing] = len(self)
        return len(self) - 1


def _packed(seen: Counter[tuple[int, ...]]) -> Events:
    events = sorted(seen)
    fixed = np.array([event[:_FIXED] for event in events], np.int32).reshape(-1, _FIXED)
    pairs = np.array([n for event in events for n in event[_FIXED:]], np.int32).reshape(-1, 2)
    sizes = np.array([(len(event) - _FIXED) // 2 for event in events], np.int32)
    times = np.array([seen[event] for event in events], np.int32)
    return Events._make([*fixed.T.copy(), sizes, times, *pairs.T.copy()])


def _unpacked(events: Events) -> dict[tuple[int, ...], int]:
    fixed = np.column_stack(events[:_FIXED]).tolist()
    pairs = np.column_stack([events.dependent_words, events.dependent_labels]).ravel().tolist()
    bounds = (2 * offsets(events.size)).tolist()
    return {
        (*row, *pairs[bounds[index] : bounds[index + 1]]): times
        for index, (row, times) in enumerate(zip(fixed, events.times.tolist(), strict=True))
    }
