"""What every reader gives: texts, and a report on all that was not one."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import IO, TypeAlias

from treegraft.v1.parser_pb2 import IntakeSummary
from treegraft_parser.passages import Layout
from treegraft_shared.sentences import Sentence

Files: TypeAlias = Callable[[], Iterable[tuple[str, IO[bytes]]]]
"""Opens each file in turn, with its name. It may be called more than once."""

MAX_TEXT_CHARACTERS = 1_000_000
_LISTED_SKIPS = 10_000
_LISTED_NOTES = 100


@dataclass(slots=True)
class Entry:
    """One text. A treebank gives its sentences; any other text is still to be parsed."""

    place: str
    columns: dict[str, str]
    sentences: list[Sentence] | None = None
    layout: Layout | None = None

    @property
    def text(self) -> str:
        return self.columns["text"]


class Report:
    def __init__(self) -> None:
        self.summary = IntakeSummary()

    def skip(self, place: str, reason: str) -> None:
        self.summary.skipped_count += 1
        if len(self.summary.skipped) < _LISTED_SKIPS:
            self.summary.skipped.add(place=place[:200], reason=reason)

    def note(self, note: str) -> None:
        """Say something once, however many texts it is true of."""
        if note not in self.summary.notes and len(self.summary.notes) < _LISTED_NOTES:
            self.summary.notes.append(note)
