"""Things that change. Each change is a create-only put of the next revision."""

import json
import random
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from treegraft_shared.errors import Aborted, DataLoss, FailedPrecondition
from treegraft_shared.names import check_name
from treegraft_shared.store import Store

FORMAT_VERSION = 1

Data = dict[str, Any]

_ATTEMPTS = 100
_HINTS = 10_000

# The last revision seen of each record, so that a read need not list all its revisions.
_hints: dict[tuple[str, str, str], int] = {}


class Record(NamedTuple):
    """One revision of a record. `data` is None for one that is deleted or was never made."""

    name: str
    revision: int
    data: Data | None

    @property
    def etag(self) -> str:
        return str(self.revision)


class Records:
    """The records of one kind, such as "operations" or "feedback", in one project."""

    def __init__(self, store: Store, kind: str) -> None:
        self._store = store
        self._prefix = f"records/{kind}"

    def read(self, name: str) -> Record:
        """The latest revision."""
        folder = self._folder(name)
        hint = (self._store.location, self._store.project, folder)
        record = self._revision(name, _hints[hint]) if _hints.get(hint) else None
        if record is None:
            revisions = self._store.keys(folder)
            last = self._revision(name, int(revisions[-1])) if revisions else None
            if last is None:
                return Record(name, 0, None)
            record = last
        while following := self._revision(name, record.revision + 1):
            record = following
        if len(_hints) >= _HINTS:
            _hints.clear()
        _hints[hint] = record.revision
        return record

    def change(self, name: str, edit: Callable[[Any], Data | None], *, etag: str = "") -> Record:
        """Store `edit(data)` as the next revision; None, in or out, means that there is no record.

        When another writer comes first, `edit` is called again on what that one wrote. With an
        `etag`, the change is refused instead. A change that alters nothing writes nothing.
        """
        for attempt in range(_ATTEMPTS):
            old = self.read(name)
            if etag and etag != old.etag:
                raise Aborted(
                    f'"{name}" was changed by someone else. Read it again, and redo your change.',
                    "ETAG_MISMATCH",
                )
            before = json.dumps(old.data)
            new = Record(name, old.revision + 1, edit(old.data))
            if json.dumps(new.data) == before:
                return old
            # The token tells our own put from another's when the store's answer to it was lost.
            token = random.SystemRandom().getrandbits(48)
            body = json.dumps({"format_version": FORMAT_VERSION, "token": token, "data": new.data})
            key = self._key(name, new.revision)
            if self._store.create(key, body.encode()) or self._store.get(key) == body.encode():
                return new
            time.sleep(random.SystemRandom().uniform(0, 0.002 * min(attempt + 1, 25)))
        raise Aborted(f'Too many writers are changing "{name}". Try again.', "CONTENTION")

    def delete(self, name: str, *, etag: str = "") -> None:
        """Mark a record deleted. Its revisions go on counting, so no etag is ever used twice."""
        self.change(name, lambda _: None, etag=etag)

    def erase(self, name: str) -> None:
        """Remove every revision. This is for records that nobody will write again."""
        self._store.delete_below(self._folder(name))

    def all(self, *, after: str = "") -> Iterator[Record]:
        """The records that exist, in the order of their names."""
        for name in self._store.folders(self._prefix):
            if name > after and (record := self.read(name)).data is not None:
                yield record

    def _folder(self, name: str) -> str:
        return f"{self._prefix}/{check_name(name)}"

    def _key(self, name: str, revision: int) -> str:
        return f"{self._folder(name)}/{revision:010d}"

    def _revision(self, name: str, revision: int) -> Record | None:
        key = self._key(name, revision)
        body = self._store.get(key)
        return None if body is None else Record(name, revision, stored_json(body, key)["data"])


def stored_json(body: bytes, what: str) -> Data:
    """A record or a manifest, checked to be in a format that this release reads."""
    try:
        content: Data = json.loads(body)
        newer = content["format_version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError):
        raise DataLoss(f"{what} is damaged. Restore it from a backup.", "DAMAGED") from None
    if newer:
        raise FailedPrecondition(
            f"{what} was written by a newer Treegraft. Upgrade to open it.", "NEWER_FORMAT"
        )
    return content
