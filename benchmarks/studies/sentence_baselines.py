"""The generators that the thesis compares SpineDep with. Both keep to a vocabulary by rejection."""

import random
from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable, Sequence

from treegraft_generator.spinedep.tree import Tree

LONGEST = 20
EDGE = None


class KneserNey:
    """An interpolated Kneser-Ney model, with Ney's discount n1 / (n1 + 2 n2) for each order."""

    def __init__(self, sentences: Iterable[Sequence[Hashable]], order: int = 5) -> None:
        self.order = order
        padded = ((EDGE,) * (order - 1) + (*words, EDGE) for words in sentences)
        counts = Counter(
            words[at : at + order] for words in padded for at in range(len(words) - order + 1)
        )
        self.counts: Counter[tuple] = Counter()
        self.following: dict[tuple, list] = defaultdict(list)  # a word for each count
        self.discounts = {}
        for size in range(order, 0, -1):
            self.counts.update(counts)
            rare = Counter(counts.values())
            self.discounts[size] = rare[1] / max(rare[1] + 2 * rare[2], 1) if size > 1 else 0
            lower: Counter[tuple] = Counter()
            for ngram, count in counts.items():
                self.following[ngram[:-1]] += [ngram[-1]] * count
                # Nothing but the edge precedes a sentence's start, so that keeps its real count.
                lower[ngram[1:]] += count if size > 2 and ngram[1] is EDGE else 1
            counts = lower

    def next_word(self, history: tuple, rng: random.Random) -> Hashable:
        """Draw one count. The share of it that is discounted goes to the shorter history."""
        while True:
            if seen := self.following.get(history):
                word = rng.choice(seen)
                if rng.random() * self.counts[*history, word] >= self.discounts[len(history) + 1]:
                    return word
            history = history[1:]

    def attempt(self, allowed: Container[Hashable], rng: random.Random) -> list | None:
        words: list = [EDGE] * (self.order - 1)
        while (word := self.next_word(tuple(words[1 - self.order :]), rng)) is not EDGE:
            if word not in allowed or len(words) > LONGEST + self.order:
                return None
            words.append(word)
        return words[self.order - 1 :] or None


class ValenceModel:
    """Klein and Manning's dependency model with valence, over words, counted from trees."""

    def __init__(self, trees: Iterable[Tree]) -> None:
        self.roots = []
        self.stops = defaultdict(list)  # by head, side, and whether it has a dependent there yet
        self.dependents = defaultdict(list)  # by head and side
        for tree in trees:
            *dependents, (root,) = tree.dependents()
            self.roots.append(tree.tokens[root])
            for at, head in enumerate(tree.tokens):
                for right in (False, True):
                    side = [tree.tokens[other] for other in dependents[at] if (other > at) == right]
                    self.dependents[head, right] += side
                    for number in range(len(side) + 1):
                        self.stops[head, right, number > 0].append(number == len(side))

    def attempt(self, allowed: Container[Hashable], rng: random.Random) -> list | None:
        words, stack = [], [(rng.choice(self.roots), False)]
        while stack:
            head, expanded = stack.pop()
            if head not in allowed or len(words) + len(stack) > LONGEST:
                return None
            if expanded:
                words.append(head)
                continue
            left, right = (self._side(head, side, rng) for side in (False, True))
            stack += [*reversed(right), (head, True), *left]
        return words

    def _side(self, head: Hashable, right: bool, rng: random.Random) -> list:
        side: list = []
        while not rng.choice(self.stops[head, right, bool(side)]):
            side.append((rng.choice(self.dependents[head, right]), False))
        return side
