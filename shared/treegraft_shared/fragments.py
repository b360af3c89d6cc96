"""Lists of tree fragments."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import ArrayLike, NDArray

from treegraft_shared.brackets import read_brackets, write_brackets
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.kernels import kernel
from treegraft_shared.productions import Productions
from treegraft_shared.trees import Int32Array, Int64Array, Treebank, offsets, ranges
from treegraft_shared.tries import build_trie

SITE = -1
"""The step that leaves a node unexpanded, as a substitution site."""

_FRAGMENTS_PER_BATCH = 1 << 15


@dataclass(frozen=True, eq=False)
class Fragments:
    """A list of fragments, each spelled as its nodes in preorder: a production, or SITE.

    >>> fragments = Fragments.from_brackets(["(NP (DT the) (NN ))", "(NN rain)"])
    >>> fragments.select([1]).brackets()
    ['(NN rain)']
    """

    productions: Productions
    steps: Int32Array
    starts: Int64Array

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def roots(self) -> Int32Array:
        """Each fragment's top symbol, as an index into ``productions.symbols``."""
        return self.productions.roots[self.steps[self.starts[:-1]]]

    @property
    def sizes(self) -> Int32Array:
        """How many productions each fragment has."""
        return np.add.reduceat(self.steps != SITE, self.starts[:-1], dtype=np.int32)

    @classmethod
    def from_treebank(cls, treebank: Treebank) -> Fragments:
        productions, skeleton = Productions.of(treebank)
        bare = np.flatnonzero(skeleton.steps[skeleton.starts[:-1]] < 0)
        if len(bare):
            symbol = treebank.symbol(treebank.starts[bare[0]])
            raise InvalidArgument(f'"({symbol} )" is no fragment: its top node needs a child.')
        return cls(productions, np.maximum(skeleton.steps, SITE), skeleton.starts)

    @classmethod
    def from_brackets(
        cls, fragments: Iterable[str], *, source: str = "The fragments", blanks: bool = False
    ) -> Fragments:
        """Read one fragment from each string, or with ``blanks`` from each that is not empty.

        An error gives the string's number as its line.
        """
        lines = [" ".join(fragment.split()) for fragment in fragments]
        for number, line in enumerate(lines, 1):
            if not (line or blanks) or line.count("(") != line.count(")"):
                problem = "unbalanced brackets" if line else "no fragment"
                raise InvalidArgument(
                    f"{source}, line {number}: {problem}. Write one as (NP (DT the) (NN ))."
                )
        treebank = read_brackets("\n".join(lines), source=source, sites=True)
        if len(treebank) != sum(map(bool, lines)):
            number = next(
                i for i, x in enumerate(lines, 1) if len(read_brackets(x, sites=True)) > 1
            )
            raise InvalidArgument(f"{source}, line {number}: more than one fragment.")
        return cls.from_treebank(treebank)

    @classmethod
    def of_productions(cls, productions: Productions) -> Fragments:
        """Each production as a fragment of depth one."""
        starts = offsets(productions.arities + 1)
        steps = np.full(starts[-1], SITE, np.int32)
        steps[starts[:-1]] = np.arange(len(productions))
        return cls(productions, steps, starts)

    @classmethod
    def concatenate(cls, lists: Sequence[Fragments]) -> Fragments:
        """All the fragments in order, repeats included."""
        if lists and all(part.productions is lists[0].productions for part in lists):
            steps = np.concatenate([part.steps for part in lists])
            lengths = np.concatenate([np.diff(part.starts) for part in lists])
            return cls(lists[0].productions, steps, offsets(lengths))
        return cls.from_treebank(Treebank.concatenate([part.treebank() for part in lists]))

    def first_equal(self) -> Int32Array:
        """For each fragment, the position of the first that equals it."""
        return build_trie(self.steps, self.starts)[1]

    def take(self, chosen: ArrayLike) -> Fragments:
        """The fragments with these indices, over the same productions."""
        index = np.asarray(chosen, np.int64)
        starts = offsets(self.starts[index + 1] - self.starts[index])
        steps = np.empty(starts[-1], np.int32)
        for first in range(0, len(index), _FRAGMENTS_PER_BATCH):
            part = starts[first : first + _FRAGMENTS_PER_BATCH + 1]
            origins = self.starts[index[first : first + _FRAGMENTS_PER_BATCH]]
            steps[part[0] : part[-1]] = self.steps[ranges(origins, np.diff(part))]
        return Fragments(self.productions, steps, starts)

    def select(self, chosen: ArrayLike) -> Fragments:
        """The fragments with these indices, or under this mask, keeping no word of the others."""
        index = np.asarray(chosen)
        taken = self.take(np.flatnonzero(index) if index.dtype == np.bool_ else index)
        used = np.zeros(len(self.productions) + 1, bool)
        used[taken.steps] = True
        new = (np.cumsum(used) - 1).astype(np.int32)
        new[SITE] = SITE
        productions, _ = self.productions.subset(np.flatnonzero(used[:SITE]))
        return Fragments(productions, new[taken.steps], taken.starts)

    def treebank(self) -> Treebank:
        """The fragments as trees with substitution sites."""
        productions = self.productions
        children = np.append(np.diff(productions.starts) - 1, 0)
        starts = offsets(children[self.steps])[self.starts] + np.arange(len(self) + 1)
        labels, sizes = _unfold(self.steps, productions.labels, productions.starts, starts[-1])
        return Treebank(productions.symbols, labels, sizes, starts)

    def lines(self) -> Iterator[str]:
        """Each fragment in brackets, made a batch at a time."""
        for first in range(0, len(self), _FRAGMENTS_PER_BATCH):
            starts = self.starts[first : first + _FRAGMENTS_PER_BATCH + 1]
            part = Fragments(
                self.productions, self.steps[starts[0] : starts[-1]], starts - starts[0]
            )
            yield from write_brackets(part.treebank())

    def brackets(self) -> list[str]:
        return list(self.lines())

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "symbols": np.frombuffer("\n".join(self.productions.symbols).encode(), np.uint8),
            "production_labels": self.productions.labels,
            "production_starts": self.productions.starts,
            "steps": self.steps,
            "starts": self.starts,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Fragments:
        symbols = tuple(arrays["symbols"].tobytes().decode().split())
        labels, places, steps, starts = (
            np.require(arrays[name], requirements="W")
            for name in ("production_labels", "production_starts", "steps", "starts")
        )
        return cls(Productions(symbols, labels, places), steps, starts)

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save(self.to_arrays())

    @classmethod
    def from_bytes(cls, data: bytes) -> Fragments:
        return cls.from_arrays(safetensors.numpy.load(data))


@kernel
def _unfold(
    steps: Int32Array, production_labels: Int32Array, production_starts: Int64Array, nodes: int
) -> tuple[Int32Array, Int32Array]:
    """The labels and sizes of the trees that these steps spell."""
    labels, sizes = np.empty(nodes, np.int32), np.empty(nodes, np.int32)
    # For each open node: where it was written, its next child, and the end of its children.
    parent, cursor, end = np.empty((3, len(steps)), np.int64)
    depth = node = 0
    for step in steps:
        if step == SITE:
            labels[node], sizes[node] = production_labels[cursor[depth - 1] - 1], 1
        else:
            labels[node] = production_labels[production_starts[step]]
            parent[depth], cursor[depth] = node, production_starts[step] + 1
            end[depth] = production_starts[step + 1]
            depth += 1
        node += 1
        while depth:
            top = depth - 1
            if cursor[top] == end[top]:
                sizes[parent[top]] = node - parent[top]
                depth = top
                continue
            label = production_labels[cursor[top]]
            cursor[top] += 1
            if label < 0:
                break
            labels[node], sizes[node] = label, 1
            node += 1
    return labels, sizes
