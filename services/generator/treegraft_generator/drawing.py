"""Distinct sentences from a sampler, in growing batches, until it has little more to give."""

from collections.abc import Iterator

import numpy as np

from treegraft_generator.grammar.inclusion import Sampler
from treegraft_generator.grammar.sampling import Draws

LARGEST_BATCH = 4096
ATTEMPTS = 16_000  # for one batch: about a tenth of a second
MOST_ATTEMPTS = 12 * ATTEMPTS
_DRY = 0.02  # a sampler has run dry when fewer of a full batch's sentences are new


def distinct_draws(
    sampler: Sampler, rng: np.random.Generator, *, first: int, most: int
) -> Iterator[Draws]:
    """At most `most` sentences. Budgets count draws, so that a seed fixes the result."""
    seen: set[bytes] = set()
    size, wasted = min(first, LARGEST_BATCH), 0
    while len(seen) < most and wasted < MOST_ATTEMPTS and sampler.possible:
        draws = sampler.draw(size, attempts=ATTEMPTS, seed=int(rng.integers(2**63)))
        rows = []
        for row, symbols in enumerate(draws.symbols):
            if (key := symbols.tobytes()) not in seen:
                seen.add(key)
                rows.append(row)
            if len(seen) == most:
                break
        if rows:
            yield Draws(draws.symbols[rows], draws.heads[rows], draws.marks[rows], draws.attempts)
        made = len(draws.marks)
        if made < size:
            wasted += ATTEMPTS
            if made < first and sampler.tighten():
                continue
        if made >= LARGEST_BATCH // 4 and len(rows) < _DRY * made:
            return
        size = min(size * 5 // 4 if 2 * len(rows) > made else size * 3, LARGEST_BATCH)
