"""From counted candidates to tested, distinct, ranked transfer hypotheses.

Half of the writers choose the hypotheses and their order. The other half test them, so the choice
costs no false discoveries. What passes must then hold across datasets.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array
from scipy.special import chdtrc

from treegraft_inducer.transfer import metrics
from treegraft_inducer.transfer.candidates import Candidates
from treegraft_inducer.transfer.design import Design, english_reference
from treegraft_inducer.transfer.homes import Homes
from treegraft_inducer.transfer.metrics import Numbers, divided
from treegraft_inducer.transfer.redundancy import MEASURES, families
from treegraft_inducer.transfer.sample import Sample
from treegraft_inducer.transfer.significance import Comparison, q_values
from treegraft_inducer.transfer.tallies import Tallies
from treegraft_shared.errors import InvalidArgument

RANKINGS = (*metrics.RELEVANCE, "loss")
MOST_TESTED = 400
LEAST_RATIO = 1.2
"""A difference smaller than this is not worth a lesson, however sure it is."""

_SCREEN, _SCREEN_MIRRORED, _SCREEN_Z = 0.01, 0.05, 1.6
_MOST_SCREENED = 8000
_LEAST_WRITERS = 3
_ELSEWHERE, _ELSEWHERE_IF_UNEVEN = 0.05, 0.001
_DEPENDENT, _LOPSIDED, _WEAKER = 0.01, 0.25, 0.8
_LEAST_ELSEWHERE = 0.1
"""With a smaller share of the information outside one dataset, nothing can be checked there."""
_LEAST_NATIVE_EVIDENCE = 10


@dataclass(frozen=True)
class Choices:
    ranking: str = "chi2"
    redundancy: str = "su"
    false_discovery_rate: float = 0.05

    def __post_init__(self) -> None:
        for name, known in (("ranking", RANKINGS), ("redundancy", MEASURES)):
            if (value := getattr(self, name)) not in known:
                raise InvalidArgument(f'The {name} "{value}" is none of: {", ".join(known)}.')
        if not 0 < self.false_discovery_rate <= 0.5:
            raise InvalidArgument("The false discovery rate must be above 0, and at most 0.5.")


class Hypothesis(NamedTuple):
    """That one group uses a candidate more (sign 1) or less (−1) than those it is compared with."""

    candidate: int
    group: int
    sign: int
    rates: tuple[float, float]
    """The group's and the others', like for like, among the writers kept for the test."""
    ratio: tuple[float, float, float]
    p_value: float
    q_value: float
    score: float
    loss: float
    mirrored: bool | None
    variants: list[int]


class Outcome(NamedTuple):
    hypotheses: list[Hypothesis]
    tested: int
    notes: list[str]


class _Claims(NamedTuple):
    candidates: Numbers
    groups: Numbers
    signs: Numbers

    def take(self, chosen: Numbers) -> "_Claims":
        return _Claims(*(column[chosen] for column in self))


def _log_ratio(observed: Numbers, expected: Numbers) -> Numbers:
    """Of the target's rate to the others', from counts [feature, side]."""
    logs: Numbers = np.log((observed + 0.5) / (expected + 0.5))
    return logs[:, 0] - logs[:, 1]


class Discovery:
    def __init__(
        self, sample: Sample, design: Design, candidates: Candidates, choices: Choices
    ) -> None:
        self.sample, self.design = sample, design
        self.candidates, self.choices = candidates, choices
        self.tallies = Tallies(sample, design)
        self.homes = Homes(sample, design, candidates)

    def run(self, progress: Callable[[str], None] = lambda stage: None) -> Outcome:
        design = self.design
        progress("Choosing hypotheses")
        claims, variants = self._choose(design.compared & ~design.held_out)
        tested = len(claims.candidates)

        progress("Testing them on the other writers")
        p_values, rates, ratios = self._test(claims, design.compared & design.held_out)
        # Half of the error rate is spread evenly, and half goes to the likeliest hypotheses.
        harmonic = 1 / np.arange(1, tested + 1)
        q = q_values(p_values, metrics.shares(harmonic) + 1 / max(tested, 1))
        large = np.log(ratios[:, 0]) * claims.signs >= np.log(LEAST_RATIO)
        passed = np.flatnonzero((q <= self.choices.false_discovery_rate) & large)

        passed = passed[self._best_first(claims.take(passed), design.compared)]
        # A pattern of one prompt is dropped only now, so that it takes its companions with it.
        found = self._families(claims.take(passed), design.compared)
        distinct = passed[list(found)]
        for best, others in found.items():
            variants[passed[best]] += claims.candidates[passed[others]].tolist()
        kept = distinct[self.holds_elsewhere(*claims.take(distinct))]

        final = claims.take(kept)
        scores, losses = self._scores(final), self._losses(final)
        mirrored = self.homes.mirrored(*final)
        hypotheses = [
            self._attributed(
                Hypothesis(
                    candidate=int(final.candidates[n]),
                    group=int(final.groups[n]),
                    sign=int(final.signs[n]),
                    rates=tuple(rates[claim].tolist()),
                    ratio=tuple(ratios[claim].tolist()),
                    p_value=float(p_values[claim]),
                    q_value=float(q[claim]),
                    score=float(scores[n]),
                    loss=float(losses[n]),
                    mirrored=None if np.isnan(mirrored[n]) else bool(mirrored[n]),
                    variants=variants[claim],
                )
            )
            for n, claim in enumerate(kept)
        ]
        order = np.argsort(scores if self.choices.ranking == "loss" else -scores, kind="stable")
        notes = self._notes(tested, len(distinct), len(kept))
        return Outcome([hypotheses[n] for n in order], tested, notes)

    def comparison(self, group: int, chosen: Numbers) -> Comparison:
        sample, design = self.sample, self.design
        members = chosen & np.isin(sample.group, [group, *design.rivals[group]])
        return Comparison(
            sample.group == group, members, sample.writer, design.strata, design.weights
        )

    def _columns(self, candidates: Numbers) -> csc_array:
        return self.candidates.presence[:, candidates].astype(float)

    def _choose(self, finding: Numbers) -> tuple[_Claims, list[list[int]]]:
        """The hypotheses to test, likeliest first, each with the variants that it stands for."""
        presence, groups = self.candidates.presence, np.array(list(self.design.rivals))
        size = presence.shape[1]
        p_values, signs = np.ones((len(groups), size)), np.ones((len(groups), size), int)
        for row, group in enumerate(groups):
            comparison = self.comparison(group, finding)
            signs[row] = np.where(comparison.excess(presence) < 0, -1, 1)
            common = np.flatnonzero(comparison.users(presence, signs[row]) >= _LEAST_WRITERS)
            p_values[row, common] = comparison.p_values(
                presence[:, common], signs[row, common], above=_SCREEN_Z
            )
        # Of two groups, each one's overuse is the other's underuse. The overuse is tested.
        best = np.argmin(p_values * np.where(signs < 0, 1.01, 1), axis=0)
        everything = np.arange(size)
        claims, p = _Claims(everything, groups[best], signs[best, everything]), p_values.min(0)
        mirrored = self.homes.mirrored(*claims) == 1
        screened = np.flatnonzero(p < np.where(mirrored, _SCREEN_MIRRORED, _SCREEN))
        screened = screened[self._best_first(claims.take(screened), finding)[:_MOST_SCREENED]]
        found = self._families(claims.take(screened), finding)
        kept = screened[list(found)]
        order = np.argsort(np.log(p[kept] + 1e-300) * (1 + mirrored[kept]), kind="stable")
        order = order[:MOST_TESTED]
        variants = [screened[others].tolist() for others in found.values()]
        return claims.take(kept[order]), [variants[n] for n in order]

    def _best_first(self, claims: _Claims, chosen: Numbers) -> Numbers:
        """The order in which claims stand for their variants. The L1's own grammar breaks ties."""
        relevance = self._relevance(claims, chosen) * (1 + (self.homes.mirrored(*claims) == 1))
        return np.argsort(-relevance, kind="stable")

    def _relevance(self, claims: _Claims, chosen: Numbers) -> Numbers:
        measure = metrics.RELEVANCE.get(self.choices.ranking, metrics.chi_square)
        return measure(*self.tallies.like_for_like(self._columns(claims.candidates), chosen))

    def _families(self, claims: _Claims, chosen: Numbers) -> dict[int, list[int]]:
        columns, groups = self._columns(claims.candidates), list(self.design.rivals)
        return families(
            columns.tocsr()[chosen].tocsc(),
            [self.candidates.fragments[number] for number in claims.candidates],
            self.choices.redundancy,
            excess=np.array([self.comparison(group, chosen).excess(columns) for group in groups]),
            targets=np.array([groups.index(group) for group in claims.groups], int),
            most=2 * MOST_TESTED,
        )

    def _test(self, claims: _Claims, chosen: Numbers) -> tuple[Numbers, Numbers, Numbers]:
        """Each claim's p-value, its two rates, and their ratio with its interval."""
        p_values, figures = np.ones(len(claims.groups)), np.ones((len(claims.groups), 5))
        for group in np.unique(claims.groups):
            own = claims.groups == group
            comparison = self.comparison(group, chosen)
            columns = self._columns(claims.candidates[own])
            p_values[own] = comparison.p_values(columns, claims.signs[own])
            figures[own] = np.column_stack(comparison.ratios(columns))
        return p_values, figures[:, :2], figures[:, 2:]

    def holds_elsewhere(self, candidates: Numbers, groups: Numbers, signs: Numbers) -> Numbers:
        """The dataset-independence filter: whether each claim holds without its best dataset."""
        holds = np.ones(len(candidates), bool)
        for name in self.design.datasets:
            for group in np.unique(groups):
                own = groups == group
                codes, columns = self.sample.factors[name].codes, self._columns(candidates[own])
                holds[own] &= self._holds_across(codes, group, columns, signs[own])
        return holds

    def _holds_across(
        self, codes: Numbers, group: int, columns: csc_array, signs: Numbers
    ) -> Numbers:
        """The thesis drops a feature whose L1s and datasets are dependent, at a fixed χ². That also
        drops one that is strong in one dataset and stronger in another, and passes any in a small
        sample. Here dependence, or an excess that lies mostly in one dataset, only raises the bar
        that the other datasets must clear.
        """
        compared = self.design.compared
        whole = self.comparison(group, compared)
        observed, expected = self.tallies.by_dataset(columns, whole, codes)
        freedom = np.maximum((observed.sum(-1) > 0).sum(-1) - 1, 1)
        dependent = chdtrc(freedom, metrics.dataset_dependence(observed, expected)) < _DEPENDENT
        excess = (observed - expected)[..., 0] * signs[:, None]
        information = np.bincount(codes, whole.information)
        best, most = excess.argmax(1), excess.max(1)
        elsewhere = information.sum() - information[best]
        lopsided = (excess.sum(1) - most) * information[best] < _LOPSIDED * most * elsewhere
        # Where the others hardly use a feature, χ² cannot see that the ratios differ.
        inside = [table[np.arange(len(best)), best] for table in (observed, expected)]
        outside = observed.sum(1) - inside[0], expected.sum(1) - inside[1]
        lopsided &= _log_ratio(*outside) * signs < _WEAKER * _log_ratio(*inside) * signs
        bar = np.where(dependent | lopsided, _ELSEWHERE_IF_UNEVEN, _ELSEWHERE)
        holds = elsewhere <= _LEAST_ELSEWHERE * information.sum()
        for dataset in np.unique(best[~holds]):
            these = np.flatnonzero(best == dataset)
            rest = self.comparison(group, compared & (codes != dataset))
            holds[these] = rest.p_values(columns[:, these], signs[these]) <= bar[these]
        passed: Numbers = holds
        return passed

    def _scores(self, claims: _Claims) -> Numbers:
        if self.choices.ranking == "loss":
            return np.nan_to_num(self._losses(claims), nan=1.0)
        return self._relevance(claims, self.design.compared)

    def _losses(self, claims: _Claims) -> Numbers:
        columns = self._columns(claims.candidates)
        if not self.homes.known:
            return metrics.cross_validated_loss(*self.tallies.by_fold(columns))
        counts, sizes = self.tallies.like_for_like(columns, self.design.compared)
        return metrics.expected_loss(self.homes.rates(claims.candidates), divided(counts, sizes))

    def _attributed(self, hypothesis: Hypothesis) -> Hypothesis:
        """Of just two L1s, the one further from native English is the one that stands out."""
        native = english_reference(self.sample, prefer="native")
        (rival, *more) = self.design.rivals[hypothesis.group]
        if more or native is None or rival not in self.design.rivals:
            return hypothesis
        column = self._columns(np.array([hypothesis.candidate]))
        natives = self.sample.group == native
        counts, sizes = self.tallies.like_for_like(column, self.design.compared)
        rates = dict(zip(self.design.classes, (counts[0] + 0.5) / sizes, strict=True))
        seen, between = (natives @ column)[0], np.sqrt(rates[hypothesis.group] * rates[rival])
        if seen < _LEAST_NATIVE_EVIDENCE or (seen / natives.sum() - between) * hypothesis.sign < 0:
            return hypothesis
        value, low, high = hypothesis.ratio
        return hypothesis._replace(
            group=rival,
            sign=-hypothesis.sign,
            rates=hypothesis.rates[::-1],
            ratio=(1 / value, 1 / high, 1 / low),
        )

    def _notes(self, tested: int, distinct: int, kept: int) -> list[str]:
        design, notes = self.design, self.homes.notes()
        for name in design.datasets:
            values, codes = self.sample.factors[name]
            for group in design.rivals:
                weight = np.bincount(codes, self.comparison(group, design.compared).information)
                if weight.max() >= (1 - _LEAST_ELSEWHERE) * weight.sum():
                    notes.append(
                        f"Nearly all that is compared of the {self.sample.groups[group].label} has "
                        f"the {name} {values[weight.argmax()][:40]}, so its patterns may belong "
                        "to that."
                    )
        if distinct > kept:
            notes.append(
                f"Differences dropped because they rest on one {' or '.join(design.datasets)}: "
                f"{distinct - kept}."
            )
        if not kept:
            notes.append(
                f"No pattern is reported: of {len(self.candidates.fragments):,} candidates, "
                f"{tested} stood out among half of the writers, and none held up. That does "
                f"not show that there is no transfer. {self._reach()}"
            )
        return notes

    def _reach(self) -> str:
        """The least rate at which a construction that only one group uses could pass the test."""
        reaches = []
        testing = self.design.compared & self.design.held_out
        for group in self.design.rivals:
            own = (testing & (self.sample.group == group)).sum()
            share = np.clip(own / max(testing.sum(), 1), 0.01, 0.99)
            needed = max(
                _LEAST_WRITERS, np.log(self.choices.false_discovery_rate / 10) / np.log(share)
            )
            reaches.append(
                f"{min(needed / max(own, 1), 1):.1%} of {self.sample.groups[group].label}"
            )
        return (
            "With this many sentences, even a construction that no other group uses is missed if "
            f"it is in less than about {', '.join(reaches)}. More writers would lower that."
        )
