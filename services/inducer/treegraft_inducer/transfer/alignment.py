"""Function-word clusters from sentence pairs: IBM Model 1 in both directions (thesis §3.4.2)."""

import random
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from treegraft_inducer.transfer.clusters import Cluster
from treegraft_inducer.transfer.metrics import Numbers
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.function_words import FUNCTION_WORDS
from treegraft_shared.shapes import plain
from treegraft_shared.trees import offsets, ranges

THRESHOLD = 0.25
MIN_PAIRS, MAX_PAIRS = 200, 100_000
"""Function words are frequent, so a larger file is sampled."""
_MAX_WORDS, _ROUNDS = 30, 8
_LEAST_BACK, _LEAST_LINKS = 0.01, 5

_ENGLISH = re.compile(r"\w+(?=n't)|n't|'\w+|\w+")
# \w leaves out combining marks, which are the vowels of Hindi, Thai and others.
_MARKS = "".join(c for c in map(chr, range(0x10000)) if unicodedata.category(c)[0] == "M")
_OTHER = re.compile(rf"[\w{_MARKS}]+(?:'(?=\w))?")

Pair = tuple[list[str], list[str]]


class Translations(NamedTuple):
    """For each two words seen together, P(target | source), and their expected alignments."""

    source: Numbers
    target: Numbers
    probability: Numbers
    links: Numbers


def read_pairs(lines: Iterable[str], name: str, vocabulary: Collection[str] = ()) -> list[Pair]:
    """Tokenised pairs from lines of English, a tab and a translation, or the other way round.

    With a `vocabulary`, a run of letters is split into its longest known words.
    """
    rng, seen = random.Random(0), 0
    kept: list[list[str]] = []
    for line in lines:
        cells = plain(unicodedata.normalize("NFC", line)).split("\t")
        if len(cells) >= 2:
            seen += 1
            if len(kept) < MAX_PAIRS:
                kept.append(cells[:2])
            elif (place := rng.randrange(seen)) < MAX_PAIRS:
                kept[place] = cells[:2]
    left, right = (
        sum(word in FUNCTION_WORDS for cells in kept[:5000] for word in cells[side].split())
        for side in (0, 1)
    )
    pairs = []
    for cells in kept:
        english, other = cells[::-1] if right > left else cells
        words = [word for run in _OTHER.findall(other) for word in _split(run, vocabulary)]
        pair = _ENGLISH.findall(english), words
        if all(0 < len(side) <= _MAX_WORDS for side in pair):
            pairs.append(pair)
    if len(pairs) < MIN_PAIRS:
        raise InvalidArgument(
            f"{name} has {len(pairs)} usable pairs, and alignment needs {MIN_PAIRS}. Each line is "
            f"an English sentence, a tab and its translation, of up to {_MAX_WORDS} words each.",
            "BAD_PAIRS",
        )
    return pairs


def _split(run: str, vocabulary: Collection[str]) -> Iterator[str]:
    if not vocabulary or run.isascii():
        yield run
        return
    start = 0
    while start < len(run):
        ends = range(min(len(run), start + 12), start, -1)
        end = next((end for end in ends if run[start:end] in vocabulary), start + 1)
        yield run[start:end]
        start = end


def model_one(sources: Sequence[Sequence[int]], targets: Sequence[Sequence[int]]) -> Translations:
    """IBM Model 1 (Brown et al. 1993), by EM. Words are positive, and 0 is the empty word."""
    source_words = np.concatenate([[0, *sentence] for sentence in sources])
    source_lengths = np.array([len(sentence) + 1 for sentence in sources])
    target_words = np.concatenate(targets)
    sentence = np.repeat(np.arange(len(targets)), [len(words) for words in targets])
    # A cell is one target token with one source token of its sentence.
    widths = source_lengths[sentence]
    cell_sources = source_words[ranges(offsets(source_lengths)[sentence], widths)]
    size = int(target_words.max()) + 1
    keys, cells = np.unique(
        cell_sources * size + np.repeat(target_words, widths), return_inverse=True
    )
    source, target = np.divmod(keys, size)
    probability: Numbers = np.ones(len(keys))
    firsts = offsets(widths)[:-1]
    for _ in range(_ROUNDS):
        weights = probability[cells]
        weights /= np.repeat(np.add.reduceat(weights, firsts), widths)
        links = np.bincount(cells, weights, len(keys))
        probability = links / np.bincount(source, links)[source]
    return Translations(source, target, probability, links)


def align(
    pairs: Sequence[Pair],
    l1: str,
    threshold: float = THRESHOLD,
    progress: Callable[[str, int, int], None] = lambda stage, done, total: None,
) -> list[Cluster]:
    """The connected components of the links at or above `threshold` in either direction.

    The strongest links are made first, and a later one may add a word to a cluster but not join two
    clusters: chains of such links make the thesis's one huge cluster. A link also needs some
    probability in the other direction, since Model 1 gives a rare word's probability to whatever
    frequent words stand near it.
    """
    counts = [Counter(word for pair in pairs for word in pair[side]) for side in (0, 1)]
    english, other = (["", *side] for side in counts)
    numbers = [{word: n for n, word in enumerate(words)} for words in (english, other)]
    left, right = ([[numbers[s][word] for word in pair[s]] for pair in pairs] for s in (0, 1))
    progress("Aligning", 0, 2)
    forward = _likely(model_one(left, right))
    progress("Aligning", 1, 2)
    backward = _likely(model_one(right, left))
    links = [
        (probability * backward[f, e], english[e], other[f])
        for (e, f), probability in forward.items()
        if english[e] in FUNCTION_WORDS
        and (f, e) in backward
        and max(probability, backward[f, e]) >= threshold
    ]
    clusters: dict[tuple[int, str], frozenset[tuple[int, str]]] = {}
    for _, *words in sorted(links, reverse=True):
        if not all(node in clusters for node in enumerate(words)):
            members = frozenset().union(*(clusters.get(node, {node}) for node in enumerate(words)))
            clusters |= dict.fromkeys(members, members)

    def by_frequency(members: Iterable[tuple[int, str]], side: int) -> tuple[str, ...]:
        words = (word for each, word in members if each == side)
        return tuple(sorted(words, key=lambda word: (-counts[side][word], word)))

    found = set(clusters.values())
    return sorted(Cluster(l1, by_frequency(each, 0), by_frequency(each, 1)) for each in found)


def _likely(table: Translations) -> dict[tuple[int, int], float]:
    kept = (table.probability >= _LEAST_BACK) & (table.links >= _LEAST_LINKS) & (table.source > 0)
    words = zip(table.source[kept].tolist(), table.target[kept].tolist(), strict=True)
    return dict(zip(words, table.probability[kept].tolist(), strict=True))
