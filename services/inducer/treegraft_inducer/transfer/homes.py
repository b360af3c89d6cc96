"""What the treebanks say: each candidate's rate in the languages that the writers come from."""

from functools import cached_property

import numpy as np

from treegraft_inducer.transfer.candidates import Candidates, has_treebanks
from treegraft_inducer.transfer.design import Design, english_reference
from treegraft_inducer.transfer.metrics import Numbers, chi_square
from treegraft_inducer.transfer.redundancy import families
from treegraft_inducer.transfer.sample import ENGLISH, Sample
from treegraft_inducer.transfer.tallies import Tallies, summing
from treegraft_shared.languages import l1_name

_LEAST_RATIO, _LEAST_CHI_SQUARE = 1.5, 3.84
_FEATURES, _FEATURE_POOL = 400, 6000


class Homes:
    """A class's home is its L1's treebank. Native English stands in where there is none."""

    def __init__(self, sample: Sample, design: Design, candidates: Candidates) -> None:
        self.sample, self.design, self.candidates = sample, design, candidates
        english = english_reference(sample, prefer="l1")
        self._own = {g: sample.number("l1", sample.groups[g].l1) for g in design.classes}
        homes = [english if home is None else home for home in self._own.values()]
        self._homes = [home for home in homes if home is not None]
        self.known = (
            bool(sample.numbers("learner"))
            and len(self._homes) == len(homes)
            and any(sample.groups[home].language != ENGLISH for home in self._homes)
        )
        """Whether there are learners, and a home for each class of them."""

    @cached_property
    def counts(self) -> Numbers:
        """[candidate, group] NaN where a language has no word for one of the candidate's."""
        sample, (fragments, presence) = self.sample, self.candidates
        counts: Numbers = (summing(sample.group, np.ones(len(sample))) @ presence).toarray().T
        for number, group in enumerate(sample.groups):
            if group.language != ENGLISH:
                possible = np.array(sample.lexicon.translatable(fragments, group.language), bool)
                counts[~possible, number] = np.nan
        return counts

    def rates(self, candidates: Numbers) -> Numbers:
        """[candidate, class] The rate at home, smoothed by one sentence shared among the homes."""
        sizes = np.bincount(self.sample.group)[self._homes]
        rates: Numbers = self.counts[candidates][:, self._homes] / sizes + 1 / sizes.sum()
        return rates

    def mirrored(self, candidates: Numbers, groups: Numbers, signs: Numbers) -> Numbers:
        """1 where the group's home differs from the other homes as its English does, 0 or NaN."""
        if not self.known:
            return np.full(len(candidates), np.nan)
        counts = self.counts[candidates][:, self._homes]
        sizes = np.bincount(self.sample.group)[self._homes]
        column = np.searchsorted(self.design.classes, groups)
        own, own_size = counts[np.arange(len(counts)), column], sizes[column]
        rest, rest_size = counts.sum(1) - own, sizes.sum() - own_size
        prior = 1 / sizes.sum()
        ratio = (own / own_size + prior) / (rest / rest_size + prior)
        sure = chi_square(np.column_stack([own, rest]), np.column_stack([own_size, rest_size]))
        leans = (np.log(ratio) * signs >= np.log(_LEAST_RATIO)) & (sure >= _LEAST_CHI_SQUARE)
        return np.where(np.isnan(ratio), np.nan, leans)

    def notes(self) -> list[str]:
        sample = self.sample
        if not has_treebanks(sample):
            return []
        notes = [
            f"There are no function-word clusters for {l1_name(group.l1)}, so only patterns "
            "without words are counted in its treebank. `treegraft transfer align` makes some."
            for group in sample.groups
            if not sample.lexicon.has(group.language)
        ]
        lacking = [
            l1_name(sample.groups[group].l1)
            for group, home in self._own.items()
            if home is None and sample.groups[group].source == "learner"
        ]
        if lacking:
            effect = "native English stands in" if self.known else "none is used for ranking"
            notes.append(f"There is no treebank for {', '.join(lacking)}, so {effect}.")
        if self.known:
            notes.append("Treebanks differ in genre and annotation, and not only in language.")
        return notes

    def features(self) -> tuple[list[str], dict[str, Numbers]] | None:
        """The L1s and arrays for cross-language NLI (figure 3.12), if two L1s have treebanks.

        The features are the distinct candidates on which the first half of the learners differ
        most, whichever way the treebanks lean. The test sentences are the other half's. So a
        classifier that learns from the treebanks beats chance only if the learners follow them.
        """
        sample, design = self.sample, self.design
        pairs = [
            (home, group)
            for group, home in self._own.items()
            if home is not None and sample.groups[group].source == "learner"
        ]
        if len(pairs) < 2:
            return None
        homes, learners = map(list, zip(*pairs, strict=True))
        finding = design.compared & ~design.held_out
        scores = chi_square(
            *Tallies(sample, design).like_for_like(self.candidates.presence, finding)
        )
        scores *= self.counts[:, homes].sum(1) > 0
        pool = np.argsort(-scores, kind="stable")[: min(_FEATURE_POOL, (scores > 0).sum())]
        at_home = np.isin(sample.group, homes)
        presence = self.candidates.presence[:, pool].tocsr()
        kept = list(families(presence[finding].tocsc(), [], most=_FEATURES))
        rows = at_home | (np.isin(sample.group, learners) & design.compared & design.held_out)
        matrix = presence[rows][:, kept]
        matrix.sort_indices()
        l1 = np.zeros(len(sample.groups), np.int32)
        l1[homes] = l1[learners] = np.arange(len(pairs))
        return [sample.groups[home].l1 for home in homes], {
            "indptr": matrix.indptr.astype(np.int64),
            "indices": matrix.indices.astype(np.int32),
            "n_features": np.array([len(kept)]),
            "l1": l1[sample.group[rows]],
            "learner": (~at_home[rows]).astype(np.int8),
            "writer": sample.writer[rows],
        }
