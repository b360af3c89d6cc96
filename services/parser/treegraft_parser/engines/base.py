"""What all engines share: passages, batches, and one caller at a time."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from treegraft_parser.passages import Layout, Passage, split_passages
from treegraft_shared.sentences import Sentence

_BATCH_CHARACTERS = 12_000


class Parsed(NamedTuple):
    """A text's sentences, and how often a limit split one of them."""

    sentences: list[Sentence]
    cuts: int


def first_line(error: Exception) -> str:
    """What a library's error says, short enough to stand inside a message."""
    return str(error).strip().partition("\n")[0][:300].rstrip(".") or type(error).__name__


class Engine(ABC):
    """Parses texts into Universal Dependencies."""

    identity: str
    """The engine, its model and their version, such as ``spacy:en_core_web_sm@3.8.0-1``."""

    limits_words = True
    """Whether to cut very long runs without a space. Some languages are written so."""

    def __init__(self) -> None:
        # Neither spaCy's memory zones nor Stanza's pipelines are thread-safe.
        self._lock = threading.Lock()

    @abstractmethod
    def _parse_passages(self, passages: Sequence[Passage], layout: Layout) -> list[list[Sentence]]:
        """The sentences of each passage, with offsets into the text that it came from."""

    def parse(self, texts: Iterable[str], layout: Layout = "prose") -> Iterator[list[Sentence]]:
        """The sentences of each text, in order. Memory does not grow with the number of texts."""
        return (parsed.sentences for parsed in self.parse_counting_cuts(texts, layout))

    def parse_counting_cuts(self, texts: Iterable[str], layout: Layout) -> Iterator[Parsed]:
        waiting: list[list[Passage]] = []
        size = 0
        for text in texts:
            waiting.append(split_passages(text, layout, limit_words=self.limits_words))
            size += len(text) + 1
            if size >= _BATCH_CHARACTERS:
                yield from self._parse_together(waiting, layout)
                waiting, size = [], 0
        yield from self._parse_together(waiting, layout)

    def _parse_together(self, texts: list[list[Passage]], layout: Layout) -> Iterator[Parsed]:
        results = self._in_batches((passage for text in texts for passage in text), layout)
        for passages in texts:
            sentences = [s for result in islice(results, len(passages)) for s in result]
            yield Parsed(sentences, sum(passage.is_cut for passage in passages))

    def _in_batches(self, passages: Iterator[Passage], layout: Layout) -> Iterator[list[Sentence]]:
        while True:
            batch, size = [], 0
            for passage in passages:
                batch.append(passage)
                size += len(passage.text)
                if size >= 2 * _BATCH_CHARACTERS:
                    break
            if not batch:
                return
            with self._lock:
                results = self._parse_passages(batch, layout)
            yield from results
