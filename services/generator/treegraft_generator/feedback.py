"""Teachers' verdicts on sentences, kept for each project.

Each sentence has a record. One more record counts the changes, so a request reads only that one
to learn whether the ids that it has in memory are still current.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from treegraft_generator.judge import Labelled
from treegraft_generator.wording import wording
from treegraft_shared.calls import Call
from treegraft_shared.errors import InvalidArgument, NotFound
from treegraft_shared.loaded import Cache

MAX_CHARACTERS = 1000

_KIND, _CHANGES = "feedback", "feedback-changes"
_ID = re.compile(r"[0-9a-f]{16}")
_WRITTEN_OUT = {
    "n't": "not",
    "ca": "can",
    "wo": "will",
    "'m": "am",
    "'re": "are",
    "'s": "is",
    "'ve": "have",
    "'ll": "will",
    "'d": "would",
}
_judged: Cache[frozenset[str]] = Cache("feedback", 256)


class Feedback(NamedTuple):
    """The latest verdict on a sentence."""

    id: str
    text: str
    approved: bool
    given: tuple[str, ...]  # the words that the sentence was required to hold
    comment: str
    time: str  # RFC 3339


def sentence_id(text: str) -> str:
    """What sentences share if they differ only in names, contractions, case and punctuation.

    >>> sentence_id("Tom can't swim.") == sentence_id("Mei cannot swim!")
    True
    """
    words = " ".join(_WRITTEN_OUT.get(word, word) for word in wording(text).split())
    return hashlib.sha256(words.encode()).hexdigest()[:16]


def save(
    call: Call,
    text: str,
    approved: bool,
    given: Sequence[str] = (),
    *,
    comment: str = "",
) -> Feedback:
    """Keep a verdict in place of any earlier one."""
    if max(len(text), len(comment), sum(map(len, given))) > MAX_CHARACTERS:
        raise InvalidArgument(
            f"Feedback is on one sentence: its text, words and comment may each have"
            f" {MAX_CHARACTERS:,} characters.",
            "FEEDBACK_TOO_LONG",
        )
    if not wording(text):
        raise InvalidArgument("Give the sentence to approve or reject.", "EMPTY_SENTENCE")
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    text = " ".join(text.split())
    item = Feedback(sentence_id(text), text, approved, tuple(given), comment, now)
    call.records(_KIND).change(item.id, lambda _: item._asdict())
    call.records(_CHANGES).change("count", lambda old: {"count": (old or {}).get("count", 0) + 1})
    return item


def delete(call: Call, id_or_text: str) -> None:
    """Withdraw a verdict."""
    name = id_or_text if _ID.fullmatch(id_or_text) else sentence_id(id_or_text)
    if call.records(_KIND).read(name).data is None:
        raise NotFound(f'There is no feedback on "{id_or_text[:80]}".', "FEEDBACK_NOT_FOUND")
    call.records(_KIND).delete(name)


def listed(call: Call, *, after: str = "") -> Iterator[Feedback]:
    """The project's feedback, in the order of its ids."""
    for record in call.records(_KIND).all(after=after):
        item = Feedback(**(record.data or {}))
        yield item._replace(given=tuple(item.given))


def labelled(call: Call) -> list[Labelled]:
    """The project's feedback, as the judge learns from it."""
    return [Labelled(item.text, item.approved, item.given) for item in listed(call)]


class Rejected:
    """The sentences that a project's teachers have rejected: ``text in Rejected(call)``."""

    def __init__(self, call: Call) -> None:
        store, revision = call.store, call.records(_CHANGES).read("count").revision
        self._records = call.records(_KIND)
        self._ids: frozenset[str] = frozenset()
        if revision:
            self._ids = _judged.get(
                (store.project, store.location, revision),
                lambda: frozenset(store.folders(f"records/{_KIND}")),
            )

    def __contains__(self, text: object) -> bool:
        if not self._ids or (name := sentence_id(str(text))) not in self._ids:
            return False
        data = self._records.read(name).data
        return data is not None and not data["approved"]
