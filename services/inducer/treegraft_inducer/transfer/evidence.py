"""What a reviewer needs beside each hypothesis: its description, its rates and where it occurs."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from treegraft.v1 import transfer_pb2 as pb
from treegraft_inducer.transfer.descriptions import describe
from treegraft_inducer.transfer.discovery import Discovery, Hypothesis, Outcome
from treegraft_inducer.transfer.findings import Place
from treegraft_inducer.transfer.metrics import Numbers
from treegraft_inducer.transfer.significance import rate_interval
from treegraft_shared.corpora import Corpus
from treegraft_shared.languages import l1_name
from treegraft_shared.patterns import Pattern
from treegraft_shared.shapes import Shape

_OWN_EXAMPLES, _OTHER_EXAMPLES, _VARIANTS = 8, 3, 6
_READABLE_LENGTH = 11
_SOURCES = ("l1", "learner", "native")


def summary(discovery: Discovery, outcome: Outcome) -> pb.Transfer:
    sample, design = discovery.sample, discovery.design
    groups = [
        pb.TransferGroup(
            source=sample.groups[number].source,
            l1=sample.groups[number].l1,
            l1_name=l1_name(sample.groups[number].l1),
            label=sample.groups[number].label,
            sentences=int(own.sum()),
            writers=len(np.unique(sample.writer[own])) * (sample.groups[number].source != "l1"),
            compared=int((own & design.compared).sum()),
        )
        for number in _in_order(discovery)
        for own in [sample.group == number]
    ]
    return pb.Transfer(
        pattern_count=len(outcome.hypotheses),
        notes=[*outcome.notes, *design.notes]
        if not outcome.hypotheses
        else design.notes + outcome.notes,
        groups=groups,
        candidates=len(discovery.candidates.fragments),
        tested=outcome.tested,
        ranking=discovery.choices.ranking,
        chance_loss=1 - 1 / len(design.classes),
    )


def pattern_id(l1: str, sign: int, fragment: str) -> str:
    digest = hashlib.sha256(f"{l1} {sign} {fragment}".encode()).hexdigest()[:8]
    return f"{re.sub('[^a-z0-9]', '', l1.lower())[:12] or 'l1'}-{digest}"


def pattern_message(discovery: Discovery, found: Hypothesis, rank: int) -> pb.TransferPattern:
    fragments, l1 = discovery.candidates.fragments, discovery.sample.groups[found.group].l1
    fragment = fragments[found.candidate]
    return pb.TransferPattern(
        id=pattern_id(l1, found.sign, fragment),
        fragment=fragment,
        l1=l1,
        l1_name=l1_name(l1),
        rank=rank,
        description=describe(Shape.parse(fragment)),
        direction="overuse" if found.sign > 0 else "underuse",
        confirmed=discovery.design.confirming,
        own_rate=1000 * found.rates[0],
        others_rate=1000 * found.rates[1],
        ratio=found.ratio[0],
        ratio_low=found.ratio[1],
        ratio_high=found.ratio[2],
        contrast=_contrast(discovery, found),
        p_value=found.p_value,
        q_value=found.q_value,
        score=found.score,
        expected_loss=None if np.isnan(found.loss) else found.loss,
        mirrored=found.mirrored,
        rates=_rates(discovery, found.candidate),
        variants=[fragments[number] for number in found.variants[:_VARIANTS]],
    )


def _contrast(discovery: Discovery, found: Hypothesis) -> str:
    groups, (rival, *more) = discovery.sample.groups, discovery.design.rivals[found.group]
    own, others = (_rounded(1000 * rate, digits=3) for rate in found.rates)
    value, low, high = found.ratio
    if not found.rates[1]:
        ratio = f"at least {_rounded(low)} times as often, with 95% confidence"
    elif not found.rates[0]:
        ratio = f"at most {_rounded(high)} times as often, with 95% confidence"
    else:
        ratio = (
            f"{_rounded(value)} times as often (95% interval {_rounded(low)} to {_rounded(high)})"
        )
    against = "the other learners' English" if more else groups[rival].in_prose
    return (
        f"In the test, {own} in every 1,000 sentences of {groups[found.group].in_prose} have it, "
        f"against {others} in {against}: {ratio}."
    )


def _rounded(value: float, *, digits: int = 2) -> str:
    """To so many significant digits, or to a whole number if it is longer."""
    return f"{value:,.0f}" if value >= 10 ** (digits - 1) else f"{value:.{digits}g}"


def _in_order(discovery: Discovery) -> list[int]:
    groups = discovery.sample.groups
    return sorted(
        range(len(groups)), key=lambda n: (_SOURCES.index(groups[n].source), groups[n].l1)
    )


def _shown(discovery: Discovery, candidate: int) -> dict[int, Numbers]:
    """For each group that could show a candidate, the sentences that its rate is taken over."""
    sample, design = discovery.sample, discovery.design
    return {
        number: (sample.group == number) & (design.compared | (number not in design.classes))
        for number in _in_order(discovery)
        if (number in design.classes or sample.groups[number].source != "learner")
        and not np.isnan(discovery.homes.counts[candidate, number])
    }


def _present(discovery: Discovery, candidate: int) -> Numbers:
    present: Numbers = discovery.candidates.presence[:, [candidate]].toarray()[:, 0] > 0
    return present


def _rates(discovery: Discovery, candidate: int) -> list[pb.TransferRate]:
    sample, present, rates = discovery.sample, _present(discovery, candidate), []
    for number, own in _shown(discovery, candidate).items():
        group = sample.groups[number]
        uses, sizes = np.bincount(sample.writer[own], present[own]), np.bincount(sample.writer[own])
        low, high = rate_interval(uses, sizes)
        rates.append(
            pb.TransferRate(
                source=group.source,
                l1=group.l1,
                label=group.label,
                matches=int(uses.sum()),
                writers=int(np.count_nonzero(uses)) * (group.source != "l1"),
                sentences=int(sizes.sum()),
                per_thousand=1000 * uses.sum() / sizes.sum(),
                low=1000 * low,
                high=1000 * high,
            )
        )
    return rates


def example_places(
    discovery: Discovery, hypotheses: Sequence[Hypothesis], corpora: Sequence[Corpus]
) -> list[list[Place]]:
    """For each hypothesis, sentences of a readable length from each group, by different writers."""
    sample = discovery.sample
    chosen = [_examples(discovery, found) for found in hypotheses]
    rows: dict[int, set[int]] = defaultdict(set)
    for number in (number for numbers in chosen for number in numbers):
        rows[int(sample.origins[number, 0])].add(int(sample.origins[number, 1]))
    wanted = {tuple(sample.origins[number].tolist()) for numbers in chosen for number in numbers}
    sentences = {
        (corpus, row, place): sentence
        for corpus, each in rows.items()
        for row, text in zip(sorted(each), corpora[corpus].documents(sorted(each)), strict=True)
        for place, sentence in enumerate(text)
        if (corpus, row, place) in wanted
    }
    places: list[list[Place]] = []
    for found, numbers in zip(hypotheses, chosen, strict=True):
        pattern = Pattern(
            "", shapes=(Shape.parse(discovery.candidates.fragments[found.candidate]),)
        )
        places.append([])
        for number in numbers:
            corpus, row, place = sample.origins[number].tolist()
            group, sentence = sample.groups[sample.group[number]], sentences[corpus, row, place]
            if matches := pattern.find(sample.lexicon.in_english(sentence, group.language)):
                start, end = sentence.words[0].start, sentence.words[-1].end
                spans = [(first - start, last - start) for first, last in matches[0].spans]
                where = corpus, row, start, end
                places[-1].append(Place(group.source, group.l1, group.label, *where, spans))
    return places


def _examples(discovery: Discovery, found: Hypothesis) -> list[int]:
    sample, present = discovery.sample, _present(discovery, found.candidate)
    chosen: list[int] = []
    shown = _shown(discovery, found.candidate)
    for number in sorted(shown, key=lambda number: number != found.group):
        rows = np.flatnonzero(shown[number] & present)
        rows = rows[np.argsort(np.abs(sample.lengths[rows] - _READABLE_LENGTH), kind="stable")]
        first = np.sort(np.unique(sample.writer[rows], return_index=True)[1])
        chosen += rows[
            first[: _OWN_EXAMPLES if number == found.group else _OTHER_EXAMPLES]
        ].tolist()
    return chosen
