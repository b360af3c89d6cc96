"""The features to consider: the multi-grammar sampler's fragments, and windows with gaps."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, hstack

from treegraft_inducer.transfer.design import Design
from treegraft_inducer.transfer.metrics import Numbers
from treegraft_inducer.transfer.sample import ENGLISH, Sample
from treegraft_inducer.transfer.windows import count_windows
from treegraft_shared.checkpoints import Checkpoints

SENTENCES_PER_TYPE = 5000
"""The sampler's share of each L1 and source, so that a large one does not crowd out the rest."""
_LEAST_SENTENCES, _LEAST_SHARE = 4, 0.0004
_MOST_DATASETS = 8
_MOST_BRACKETS = 40

# Labels for what could not be analysed, and the inner shape of names, which is geography
# (thesis §3.3.1 and §3.4.3). Marks other than , . ; : ? ! differ with the keyboard.
_NOISE = re.compile(r"\((?:dep|flat|goeswith|list|reparandum|X|X-P|SYM|SYM-P)[ )]|\(PUNCT UNK")


class Candidates(NamedTuple):
    fragments: list[str]
    presence: csc_array
    """[sentence, fragment] 1 where a sentence shows it."""


def least_sentences(design: Design) -> int:
    """How often a candidate must occur. It grows with the sample, which bounds their number."""
    return max(_LEAST_SENTENCES, int(_LEAST_SHARE * (design.compared & ~design.held_out).sum()))


def sample_fragments(
    sample: Sample,
    design: Design,
    *,
    sweeps: int,
    seed: int = 0,
    model: str = "m3",
    checkpoints: Checkpoints | None = None,
    progress: Callable[..., None] = lambda *_, **__: None,
) -> list[str]:
    """The fragments that one chain ends with. It never sees a held-out writer.

    The layout is the thesis's `model`, or its 2n+1 grammars if there are treebanks of L1s.
    """
    # The sampler's kernels take a while to load, and a run without sweeps has no use for them.
    from treegraft_inducer.chain import Problem
    from treegraft_inducer.layouts import Layout, preset
    from treegraft_inducer.sampling import merge, run_chain
    from treegraft_inducer.schedule import Schedule

    rng = np.random.default_rng(seed)
    in_classes = np.isin(sample.group, design.classes)
    is_learner = np.isin(sample.group, sample.numbers("learner"))
    usable = np.where(in_classes, design.compared & ~design.held_out, ~is_learner)
    by_group = (np.flatnonzero(usable & (sample.group == g)) for g in range(len(sample.groups)))
    chosen = np.sort(np.concatenate([rng.permutation(n)[:SENTENCES_PER_TYPE] for n in by_group]))
    if has_treebanks(sample):
        layout, types = Layout.of(interlanguage_priors(sample)), sample.group[chosen]
    else:
        codes = sample.factors[design.datasets[0]].codes if design.datasets else 0 * sample.group
        l1s = [sample.groups[group].l1 for group in sample.group[chosen]]
        layout, types = preset(model, l1s, [f"{code % _MOST_DATASETS}" for code in codes[chosen]])
    problem = Problem.of(sample.trees.select(chosen), types, layout.priors)
    run = run_chain(
        problem,
        Schedule(sweeps=sweeps),
        seed=seed,
        checkpoints=checkpoints,
        progress=progress,
    )
    return merge(problem, layout, [run]).fragments.brackets()


def has_treebanks(sample: Sample) -> bool:
    return any(group.language != ENGLISH for group in sample.groups)


def interlanguage_priors(sample: Sample) -> dict[str, dict[str, float]]:
    """The layout of figure 3.10, for each group in order.

    Each language has a grammar of its own, and each L1 one more that it shares with its speakers'
    English.
    """
    return {
        f"{group.source} {group.l1}": {group.language: 1.0}
        | ({} if group.l1 == ENGLISH else {f"interlanguage {group.l1}": 1.0})
        for group in sample.groups
    }


def count_candidates(
    sample: Sample, design: Design, sampled: Iterable[str] = (), *, windows: bool = True
) -> Candidates:
    """Where each candidate occurs. Of those in just the same sentences, the simplest is kept."""
    finding, least = design.compared & ~design.held_out, least_sentences(design)
    fragments: list[str] = []
    blocks = [csc_array((len(sample), 0), dtype=np.int8)]
    if windows:
        for found in count_windows(sample.words, finding, least, tags=not has_treebanks(sample)):
            ones = np.ones(len(found.features), np.int8)
            shape = len(sample), len(found.fragments)
            blocks.append(csc_array((ones, (found.sentences, found.features)), shape))
            fragments += found.fragments
    if listed := [text for text in sorted(set(sampled)) if text.count("(") <= _MOST_BRACKETS]:
        from treegraft_shared.fragments import Fragments
        from treegraft_shared.matching import Matcher

        counts = Matcher(Fragments.from_brackets(listed)).count(sample.trees)
        blocks.append((counts > 0).astype(np.int8).tocsc())
        fragments += listed
    presence = hstack(blocks, format="csc")
    frequent = finding.astype(np.int32) @ presence >= least
    kept = _simplest(fragments, presence, frequent)
    return Candidates([fragments[number] for number in kept], presence[:, kept])


def _simplest(fragments: Sequence[str], presence: csc_array, allowed: Numbers) -> list[int]:
    """In order of simplicity, so that a tie in any later ranking goes to the simpler one."""
    signatures = np.random.default_rng(0).integers(1 << 40, size=presence.shape[0]) @ presence
    best: dict[int, int] = {}
    for number in sorted(np.flatnonzero(allowed).tolist(), key=lambda n: _cost(fragments[n])):
        if not _NOISE.search(fragments[number]):
            best.setdefault(int(signatures[number]), number)
    return list(best.values())


def _cost(fragment: str) -> tuple[int, int, str]:
    return (
        fragment.count("(") + 2 * fragment.count("=") - fragment.count("(ANY)"),
        len(fragment),
        fragment,
    )
