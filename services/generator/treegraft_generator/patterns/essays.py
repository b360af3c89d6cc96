"""The patterns in a learner's own text."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from treegraft_generator.patterns.rewriting import change
from treegraft_shared.patterns import Pattern, find_patterns
from treegraft_shared.sentences import Sentence


class Found(NamedTuple):
    """`suggestion` replaces ``text[start:end]``, and is empty without a correction."""

    pattern: Pattern
    start: int
    end: int
    spans: tuple[tuple[int, int], ...]
    suggestion: str


def find_in_essay(
    text: str, sentences: Iterable[Sentence], patterns: Sequence[Pattern]
) -> Iterator[Found]:
    """From left to right. The words' offsets are into `text`."""
    for sentence in sentences:
        for pattern, occurrence, start, end, spans in find_patterns(patterns, sentence):
            suggestion = ""
            if pattern.correction and (made := change(sentence, occurrence, pattern.correction)):
                start, end = min(start, made.start), max(end, made.end)
                suggestion = text[start : made.start] + made.replacement + text[made.end : end]
            yield Found(pattern, start, end, spans, suggestion)
