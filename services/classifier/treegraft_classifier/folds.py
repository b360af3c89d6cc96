"""Ways to split texts so that no author is on both sides."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from treegraft_shared.kernels import IntArray

MOST_FOLDS = 20


class Split(NamedTuple):
    name: str
    train: IntArray
    test: IntArray


def assign_folds(labels: IntArray, authors: IntArray, folds: int, seed: int) -> IntArray:
    """Each text's fold. An author's texts stay together, and each class is spread evenly.

    Authors are dealt out, the most prolific first, each to the fold that has least of their class.
    """
    _, firsts, author, sizes = np.unique(
        authors, return_index=True, return_inverse=True, return_counts=True
    )
    generator = np.random.default_rng(seed)
    # The noise lets the seed move prolific authors too, whose sizes seldom tie.
    order = np.argsort(-sizes * generator.uniform(1, 2, len(sizes)))
    filled = np.zeros((labels.max() + 1, folds))
    fold_of_author = np.empty(len(sizes), np.int64)
    for each in order:
        label = labels[firsts[each]]
        fold = np.argmin(filled[label] + filled.sum(axis=0) / (len(labels) + 1))
        filled[label, fold] += sizes[each]
        fold_of_author[each] = fold
    return fold_of_author[author]


def by_author(
    rows: IntArray, labels: IntArray, authors: IntArray, folds: int, seed: int
) -> list[Split]:
    fold = assign_folds(labels[rows], authors[rows], folds, seed)
    return [Split(f"fold {k + 1}", rows[fold != k], rows[fold == k]) for k in np.unique(fold)]


def by_value(
    rows: IntArray, values: Sequence[str], labels: IntArray, authors: IntArray, seed: int
) -> Iterator[Split]:
    """Each value of a column in turn, with all else by the tested writers out of training too.

    Where that would take much of the training set, as when everyone answers every prompt, the
    value's writers are tested a third at a time. Many values are left out in groups.
    """
    value: IntArray
    names, value = np.unique([values[row] for row in rows], return_inverse=True)
    if len(names) > MOST_FOLDS:
        value = assign_folds(np.zeros_like(value), value, MOST_FOLDS // 2, seed)
        names = np.array([f"group {number + 1}" for number in range(MOST_FOLDS // 2)])
    for number, name in enumerate(names.tolist()):
        tested, others = rows[value == number], rows[value != number]
        parts = [tested]
        if 3 * len(apart_from(others, tested, authors)) < 2 * len(others):
            parts = [split.test for split in by_author(tested, labels, authors, 3, seed)]
        yield from (Split(name or "(none)", apart_from(others, p, authors), p) for p in parts)


def by_sampling(
    rows: IntArray,
    labels: IntArray,
    authors: IntArray,
    sizes: tuple[int, int],
    samples: int,
    seed: int,
) -> Iterator[Split]:
    """Random samples with up to these numbers of training and test texts in each class."""
    generator = np.random.default_rng(seed)
    for sample in range(samples):
        shuffled = rows[np.argsort(generator.permutation(authors.max() + 1)[authors[rows]])]
        classes = [shuffled[labels[shuffled] == label] for label in np.unique(labels[rows])]
        # A class that is too small keeps the proportion between the two sides.
        cuts = [min(sizes[1], max(len(each) * sizes[1] // sum(sizes), 1)) for each in classes]
        test = np.concatenate([each[:cut] for each, cut in zip(classes, cuts, strict=True)])
        train = np.concatenate([apart_from(each, test, authors)[: sizes[0]] for each in classes])
        yield Split(f"sample {sample + 1}", np.sort(train), np.sort(test))


def apart_from(rows: IntArray, others: IntArray, authors: IntArray) -> IntArray:
    """The rows whose authors wrote none of the others."""
    return rows[~np.isin(authors[rows], authors[others])]
