"""One project's objects, in a local folder or in S3, GCS or Azure."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

import obstore
from obstore import exceptions
from obstore.store import LocalStore, from_url

from treegraft_shared.errors import (
    FailedPrecondition,
    InvalidArgument,
    ResourceExhausted,
    TreegraftError,
    Unavailable,
)

DEFAULT_PROJECT = "default"
CHUNK_BYTES = 1 << 20

_UNFINISHED = ".unfinished-"


class Store:
    """Objects under keys such as "records/operations/…". Every put is atomic."""

    def __init__(self, location: str, project: str = DEFAULT_PROJECT) -> None:
        self.location = location
        self.project = project
        self._objects, self._folder = _connect(location)

    def get(self, key: str) -> bytes | None:
        """An object's contents, or None if there is no such object."""
        with self._errors(), suppress(FileNotFoundError, exceptions.NotFoundError):
            return bytes(obstore.get(self._objects, self._path(key)).bytes())
        return None

    def chunks(self, key: str) -> Iterator[bytes]:
        """An object's contents in pieces. Raises FileNotFoundError if there is no such object."""
        with self._errors(FileNotFoundError):
            # One request for it all would time out after 30 s, however slowly the caller reads.
            file = obstore.open_reader(self._objects, self._path(key), buffer_size=8 * CHUNK_BYTES)
            while chunk := bytes(file.read(CHUNK_BYTES)):
                yield chunk

    def put(self, key: str, data: bytes | Iterable[bytes], *, durable: bool = True) -> None:
        """Write an object, over any that is there."""
        with self._errors():
            self._write(self._path(key), data, overwrite=True, durable=durable)

    def create(self, key: str, data: bytes) -> bool:
        """Write an object unless the key is taken. Of racing writers, one alone gets True."""
        with self._errors():
            try:
                self._write(self._path(key), data, overwrite=False, durable=True)
            except exceptions.AlreadyExistsError:
                return False
        return True

    def keys(self, prefix: str) -> list[str]:
        """The keys below a prefix, sorted, and without the prefix."""
        path = self._path(prefix)
        with self._errors():
            found = [item["path"] for page in obstore.list(self._objects, path) for item in page]
        return sorted(key[len(path) + 1 :] for key in found if _UNFINISHED not in key)

    def folders(self, prefix: str) -> list[str]:
        """The next parts of the keys below a prefix, sorted."""
        return self._folders(self._path(prefix))

    def projects(self) -> list[str]:
        """Every project at this location."""
        return self._folders(None)

    def delete(self, key: str) -> None:
        """Remove an object if it exists."""
        with self._errors(), suppress(FileNotFoundError, exceptions.NotFoundError):
            obstore.delete(self._objects, self._path(key))

    def delete_below(self, prefix: str) -> None:
        """Remove everything below a prefix."""
        with self._errors():
            if self._folder is None:
                for page in obstore.list(self._objects, self._path(prefix)):
                    obstore.delete(self._objects, [item["path"] for item in page])
                return
            # Killed puts leave files that obstore neither lists nor deletes.
            folder = self._folder / self._path(prefix)
            shutil.rmtree(folder, ignore_errors=True)
            if folder.exists():
                with suppress(FileNotFoundError):
                    shutil.rmtree(folder)

    def local_path(self, key: str) -> Path | None:
        """The object's file, when the store is a local folder."""
        return self._folder / self._path(key) if self._folder else None

    def _path(self, key: str) -> str:
        if {"", ".", ".."} & set(key.split("/")):
            raise ValueError(f"{key!r} is not a key")
        return f"{self.project}/{key}"

    def _folders(self, path: str | None) -> list[str]:
        with self._errors():
            found = obstore.list_with_delimiter(self._objects, path)["common_prefixes"]
        return sorted(folder.rsplit("/", 1)[-1] for folder in found)

    def _write(
        self, path: str, data: bytes | Iterable[bytes], *, overwrite: bool, durable: bool
    ) -> None:
        if self._folder is None or not durable:
            _put(self._objects, path, data, overwrite=overwrite)
            return
        # obstore never calls fsync, so a power cut could leave a name on an empty file.
        draft = f"{path}{_UNFINISHED}{secrets.token_hex(4)}"
        try:
            _put(self._objects, draft, data, overwrite=True)
            _flush(self._folder / draft, os.O_RDWR)
            obstore.rename(self._objects, draft, path, overwrite=overwrite)
        finally:
            (self._folder / draft).unlink(missing_ok=True)
        if os.name == "posix":
            for parent in Path(path).parents:
                _flush(self._folder / parent, os.O_RDONLY)

    @contextmanager
    def _errors(self, *passed: type[Exception]) -> Iterator[None]:
        try:
            yield
        except passed:
            raise
        except (exceptions.BaseError, OSError) as error:
            raise _explain(self.location, error) from error


def _put(objects: Any, path: str, data: bytes | Iterable[bytes], *, overwrite: bool) -> None:
    if isinstance(data, bytes):
        obstore.put(objects, path, data, mode="overwrite" if overwrite else "create")
        return
    # obstore would report an error of the iterator's as one of its own.
    failures: list[BaseException] = []

    def pieces() -> Iterator[bytes]:
        try:
            yield from data
        except BaseException as failure:
            failures.append(failure)
            raise

    try:
        obstore.put(objects, path, pieces(), max_concurrency=2)
    finally:
        if failures:
            raise failures[0]


def _flush(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _explain(location: str, error: Exception) -> TreegraftError:
    text = str(error)
    if "No space left" in text or "quota exceeded" in text or "StorageFull" in text:
        return ResourceExhausted(f"The store {location} is full. Free some space.", "STORE_FULL")
    refusals = (exceptions.PermissionDeniedError, exceptions.UnauthenticatedError, PermissionError)
    if isinstance(error, refusals) or "Permission denied" in text or "Read-only" in text:
        return FailedPrecondition(
            f"The store {location} refuses access. Check its permissions and credentials.",
            "STORE_REFUSED",
        )
    if "NoSuchBucket" in text:
        return FailedPrecondition(f"The bucket of {location} does not exist.", "STORE_MISSING")
    cause = text.splitlines()[0] if text else type(error).__name__
    return Unavailable(f"The store {location} cannot be reached: {cause}", "STORE_UNAVAILABLE")


@cache
def _connect(location: str) -> tuple[Any, Path | None]:
    """obstore's client for a location, and the folder if it is a local one."""
    try:
        if "://" in location and not location.startswith("file://"):
            # obstore's own default keeps a caller waiting for three minutes.
            retries: Any = {"max_retries": 5, "retry_timeout": timedelta(seconds=15)}
            return from_url(location, retry_config=retries), None
        folder = Path(location.removeprefix("file://")).expanduser().resolve()
        # Learners' writing is personal data.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return LocalStore(folder), folder
    except (exceptions.BaseError, OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error).splitlines()[0]
        raise InvalidArgument(
            f"{location} cannot be the store: {cause}. Give a folder, or an s3://, gs:// or "
            "az:// address.",
            "BAD_STORE",
        ) from error
