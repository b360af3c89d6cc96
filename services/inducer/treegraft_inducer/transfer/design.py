"""Who is compared with whom, within which strata, and which writers are kept for the test."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from treegraft_inducer.transfer.metrics import Numbers
from treegraft_inducer.transfer.sample import ENGLISH, MAX_WORDS, MIN_WORDS, Sample
from treegraft_shared.errors import FailedPrecondition
from treegraft_shared.languages import l1_name

MIN_WRITERS, MIN_SENTENCES = 6, 40
"""Of one L1. With fewer, half of the writers could not reach any usual level of significance."""
LEVEL = "level"
_LENGTH_BANDS = (7, 12, 20)


@dataclass(frozen=True, eq=False)
class Design:
    """The arrays have an element for each sentence of the sample."""

    classes: list[int]
    """The groups that are compared."""
    rivals: dict[int, list[int]]
    """For each group whose patterns are sought, those that it is compared with."""
    compared: Numbers
    strata: Numbers
    """Sentences of like length, from one corpus, prompt and level, share a number."""
    held_out: Numbers
    weights: Numbers
    """Below 1 for a prolific writer's sentences."""
    datasets: list[str]
    """The factors across whose values a pattern must hold."""
    confirming: bool
    """Whether passing the test shows a difference between L1s, and not something else."""
    notes: list[str]


def plan(sample: Sample, datasets: Sequence[str] = (), ignored: Collection[str] = ()) -> Design:
    """The design that the sample allows, or an error that says why nothing can be concluded."""
    notes: list[str] = []
    rivals, confirming = _rivals(sample, notes)
    classes = sorted({*rivals, *(group for others in rivals.values() for group in others)})
    members = np.isin(sample.group, classes)
    varied = [
        name
        for name, factor in sample.factors.items()
        if sample.numbers("learner") and len(np.unique(factor.codes[members])) > 1
    ]
    factors, compared = _shared_factors(sample, members, [n for n in varied if n not in ignored])
    if dropped := [name for name in varied if name not in factors]:
        confirming = False
        reason = "As asked" if set(dropped) <= set(ignored) else "The groups share too few, so"
        notes.append(
            f"{reason} the comparison is not made within each {_listed(dropped)}. A pattern may "
            f"belong to the {_listed(dropped, 'or')} and not to the L1, so all are unconfirmed."
        )
    notes += _left_out(sample, members, compared, factors)
    for group in [group for group in rivals if not _is_enough(sample, compared, group)]:
        del rivals[group]
        notes.append(
            f"Too little of the {sample.groups[group].label} shares a {_listed(factors)} with the "
            "others, so no pattern is sought in it."
        )
    if sample.skipped:
        notes.append(
            f"Sentences left out for having under {MIN_WORDS} or over {MAX_WORDS} words: "
            f"{sample.skipped:,}."
        )
    checked = [
        name
        for name in dict.fromkeys([*datasets, *factors])
        if (name != LEVEL or name in datasets)
        and name in factors
        and len(np.unique(sample.factors[name].codes[compared])) > 1
    ]
    if confirming:
        notes += _what_is_checked(factors, checked, datasets)
    codes = [sample.factors[name].codes for name in factors]
    return Design(
        classes=[group for group in classes if compared[sample.group == group].any()],
        rivals=rivals,
        compared=compared,
        strata=_cells([*codes, np.digitize(sample.lengths, _LENGTH_BANDS)], len(sample)),
        held_out=_held_out(sample, compared, _cells(codes, len(sample))),
        weights=_weights(sample, compared),
        datasets=checked,
        confirming=confirming,
        notes=notes,
    )


def english_reference(sample: Sample, *, prefer: str) -> int | None:
    """The group of native English: the corpus's own writers ("native"), or a treebank ("l1")."""
    found = (sample.number(source, ENGLISH) for source in (prefer, "native", "l1"))
    return next((number for number in found if number is not None), None)


def _rivals(sample: Sample, notes: list[str]) -> tuple[dict[int, list[int]], bool]:
    everyone = np.ones(len(sample), bool)
    all_learners = sample.numbers("learner")
    learners = [group for group in all_learners if _is_enough(sample, everyone, group)]
    small = [_size(sample, group) for group in all_learners if group not in learners]
    too_small = (
        f"A test needs {MIN_WRITERS} writers and {MIN_SENTENCES} sentences of an L1, which leaves "
        f"out {_listed(small)}."
    )
    notes += [too_small] * bool(small)
    english = english_reference(sample, prefer="native" if learners else "l1")
    if len(learners) > 1:
        if english is None:
            notes.append(
                "There is no native English, so a pattern shows that the L1s differ from each "
                "other, but not which of them differs from native writers."
            )
        return {group: [g for g in learners if g != group] for group in learners}, True
    treebanks = [g for g in sample.numbers("l1") if sample.groups[g].l1 != ENGLISH]
    targets = learners or ([] if all_learners else treebanks)
    if targets and english is not None:
        notes.append(
            "With one L1, its speakers are compared with native writers. That cannot tell transfer "
            "from what all learners do, so every pattern is unconfirmed. Add another L1 to confirm."
            if learners
            else "There is no learner text, so each treebank is compared with English. These are "
            "unconfirmed candidates: learners may not carry them over, and genres differ too."
        )
        return {group: [english] for group in targets}, False
    if learners:
        problem = (
            f"Only one L1 can be tested, {l1_name(sample.groups[learners[0]].l1)}, and there is no "
            "native English, so nothing can be called typical of it. Add another L1 to find "
            "transfer, or native texts (L1 en, or --native en=CORPUS) for unconfirmed candidates."
        )
    elif targets:
        problem = "A treebank alone has nothing to be compared with. Add --native en=CORPUS."
    elif small:
        problem = "Nothing can be concluded from so little. Add texts by more writers."
    else:
        problem = (
            "No learner's text has an L1, so there is nothing to compare. Give the corpus an L1 "
            "column (--l1-column) or one L1 (--l1), and check --where."
        )
    raise FailedPrecondition(" ".join([*notes, problem]), "NOTHING_TO_COMPARE")


def _size(sample: Sample, group: int) -> str:
    own = sample.group == group
    writers = len(np.unique(sample.writer[own]))
    return f"{l1_name(sample.groups[group].l1)} (writers: {writers}, sentences: {own.sum():,})"


def _is_enough(sample: Sample, chosen: Numbers, group: int) -> bool:
    writers = sample.writer[chosen & (sample.group == group)]
    return len(writers) >= MIN_SENTENCES and len(np.unique(writers)) >= MIN_WRITERS


def _cells(codes: Sequence[Numbers], size: int) -> Numbers:
    cells = np.zeros(size, np.int64)
    for column in codes:
        cells = np.unique(cells * (int(column.max()) + 1) + column, return_inverse=True)[1]
    return cells


def _shared_factors(
    sample: Sample, members: Numbers, names: Sequence[str]
) -> tuple[list[str], Numbers]:
    """The most factors within which two groups can be compared, and the sentences that are."""
    for size in range(len(names), 0, -1):
        for factors in combinations(names, size):
            cells = _cells([sample.factors[name].codes for name in factors], len(sample))
            present = np.zeros((cells.max() + 1, len(sample.groups)), bool)
            present[cells[members], sample.group[members]] = True
            compared = members & (present.sum(1) > 1)[cells]
            if sum(_is_enough(sample, compared, g) for g in range(len(sample.groups))) > 1:
                return list(factors), compared
    return [], members


def _left_out(
    sample: Sample, members: Numbers, compared: Numbers, factors: Sequence[str]
) -> Iterable[str]:
    for group in np.unique(sample.group[members & ~compared]):
        own = sample.group == group
        lost = own & ~compared
        named = []
        for name in factors:
            values, codes = sample.factors[name]
            if whole := sorted(set(codes[lost].tolist()) - set(codes[own & compared].tolist())):
                named.append(f"{name} {_listed([values[c][:40] or '(none)' for c in whole])}")
        yield (
            f"Left out: {lost.sum():,} of {own.sum():,} sentences of {sample.groups[group].label}, "
            f"whose {_listed(factors)} no other group shares"
            + (f" ({'; '.join(named)})." if named else ".")
        )


def _what_is_checked(
    factors: Sequence[str], checked: Sequence[str], asked: Sequence[str]
) -> Iterable[str]:
    if factors:
        yield f"L1s are compared within the same {_listed(factors)}, at like sentence lengths."
    if LEVEL not in factors:
        yield (
            "The texts do not name different levels. If one L1's writers are weaker, their "
            "beginners' errors can pass as transfer."
        )
    if checked:
        yield f"A pattern must hold without the {_listed(checked, 'or')} that shows it most."
    else:
        yield "The L1s share no second prompt or corpus, so a pattern may belong to the one task."
    if unusable := [name for name in asked if name not in checked]:
        yield f"The L1s do not share two values of {_listed(unusable, 'or')}, so it is no dataset."


def _held_out(sample: Sample, compared: Numbers, cells: Numbers) -> Numbers:
    """Every second writer of each group and stratum, in an order that only their names decide."""
    _, first = np.unique(sample.writer, return_index=True)
    digests = [hashlib.blake2b(name.encode(), digest_size=7).hexdigest() for name in sample.writers]
    takes_part = np.bincount(sample.writer, compared) > 0
    order = np.lexsort((np.array(digests), cells[first], takes_part, sample.group[first]))
    held_out = np.zeros(len(order), bool)
    held_out[order[::2]] = True
    chosen: Numbers = held_out[sample.writer]
    return chosen


def _weights(sample: Sample, compared: Numbers) -> Numbers:
    """No writer weighs more than twice as much as the median one."""
    sizes = np.bincount(sample.writer, compared)
    most = 2 * np.median(sizes[sizes > 0])
    weights: Numbers = np.minimum(1, most / np.maximum(sizes, 1))[sample.writer]
    return weights


def _listed(items: Sequence[str], word: str = "and") -> str:
    shown = [*items[:8], f"{len(items) - 8} more"] if len(items) > 9 else list(items)
    return f" {word} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
