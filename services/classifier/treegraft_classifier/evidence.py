"""The stretches of a text that most favour its likeliest class over the next."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from treegraft_classifier.counts import columns_of, count, keys_of
from treegraft_classifier.finders import FragmentFinder, spans
from treegraft_classifier.model import Model
from treegraft_classifier.scorers import GenerativeScorer, Reading, Space, row_shares
from treegraft_shared.kernels import FloatArray, IntArray


class Clue(NamedTuple):
    start: int
    end: int
    weight: float
    feature: str
    fragment: str


class _Shares(NamedTuple):
    """What each occurrence of one kind of feature adds to its text's log-odds."""

    starts: IntArray
    ends: IntArray
    weights: FloatArray
    columns: IntArray


def strongest_clues(
    model: Model, reading: Reading, probabilities: FloatArray, most: int
) -> list[list[Clue]]:
    """For each text, runs of whole words that do not overlap or repeat each other.

    A run's weight is the sum over the features that start in its first word and end in its last.
    """
    essays = reading.essays
    clues: list[list[Clue]] = [[] for _ in range(len(essays))]
    rivals = np.argsort(-probabilities, axis=1, kind="stable")[:, :2]
    found = list(_shares(model, reading, rivals))
    if not found:
        return clues
    spaces, parts = zip(*found, strict=True)
    starts, ends, weights, columns = map(np.concatenate, zip(*parts, strict=True))
    kinds = np.arange(len(parts)).repeat([len(part.starts) for part in parts])
    word_starts, word_ends = essays.word_spans
    firsts, lasts = word_ends.searchsorted(starts, "right"), word_starts.searchsorted(ends) - 1
    on_words = np.flatnonzero(firsts <= lasts)
    runs, run_of = np.unique((firsts * len(word_starts) + lasts)[on_words], return_inverse=True)
    members = sparse.csr_array(
        (np.ones(len(on_words)), (run_of, on_words)), (len(runs), len(starts))
    )
    totals = members @ weights
    taken = np.zeros(len(word_starts), np.bool_)
    wordings = set()
    for run in np.argsort(-totals, kind="stable")[: np.count_nonzero(totals > 0)].tolist():
        first, last = divmod(int(runs[run]), len(word_starts))
        text = essays.text_of_word[first]
        if len(clues[text]) == most or taken[first : last + 1].any():
            continue
        start, end = int(word_starts[first]), int(word_ends[last])
        if (wording := (text, essays.joined[start:end].lower())) in wordings:
            continue
        wordings.add(wording)
        taken[first : last + 1] = True
        own = members.indices[members.indptr[run] : members.indptr[run + 1]]
        kind = np.bincount(kinds[own], weights[own]).argmax()
        own = own[kinds[own] == kind]
        described = _describe(spaces[kind], columns[own[weights[own].argmax()]])
        shift = int(essays.first_characters[text])
        clues[text].append(Clue(start - shift, end - shift, float(totals[run]), *described))
    return clues


def _describe(space: Space | None, column: int) -> tuple[str, str]:
    if space is None:
        return "sentence", ""
    if isinstance(space.finder, FragmentFinder):
        fragment = space.finder.fragments.take([space.keys[column]])
        return space.finder.feature, fragment.brackets()[0]
    return space.finder.feature, ""


def _shares(
    model: Model, reading: Reading, rivals: IntArray
) -> Iterator[tuple[Space | None, _Shares]]:
    """Exact for a stack or one member. A mixture is taken as the weighted sum of its members."""
    essays = reading.essays
    mixing = model.combiner.mixing.T
    for share, scorer in zip(model.combiner.weights, model.scorers, strict=True):
        # For each text, what each of this member's margins adds to its log-odds.
        slopes = share * (mixing[rivals[:, 0]] - mixing[rivals[:, 1]])
        if isinstance(scorer, GenerativeScorer):
            view = essays.view(scorer.view)
            odds = np.vecdot(scorer.by_tree(essays), slopes[view.rows])
            places = spans(essays, view, view.trees.starts[:-1])
            yield None, _Shares(*places, odds, view.rows)
            continue
        for space, weights in scorer.weights.items():
            hashes, starts, ends = reading.occurrences(space.finder)
            columns = columns_of(keys_of(hashes), space.keys)
            starts, ends, columns = (each[columns >= 0] for each in (starts, ends, columns))
            if not len(columns):
                continue
            rows = essays.units_at(starts, space.unit)
            counts = count([reading.cells(space.finder, space.unit)], space.keys)
            each = space.weighting.apply(counts)
            each.data /= counts.matrix.data
            odds = np.vecdot(weights[columns], slopes[essays.units_at(starts, "text")])
            values = each[rows, columns] * row_shares(essays, space.unit)[rows]
            yield space, _Shares(starts, ends, values * odds, columns)
