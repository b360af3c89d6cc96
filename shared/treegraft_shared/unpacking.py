"""From the bytes of a user's file to its text, within limits on how far it may expand."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Generator
from typing import IO, TYPE_CHECKING

from treegraft_shared.errors import InvalidArgument

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

MAX_EXPANSION = 200
"""Prose compresses about threefold and spreadsheets twentyfold."""
MAX_LINE_CHARACTERS = 16_000_000
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)

_ALWAYS_ALLOWED_BYTES = 2 << 20
_SAMPLE_BYTES = 1 << 20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def starts_with(stream: IO[bytes], magic: bytes) -> bool:
    start = stream.read(len(magic))
    stream.seek(0)
    return start == magic


def gunzip(stream: IO[bytes], name: str) -> tuple[IO[bytes], str]:
    """The file's contents, decompressed as they are read if need be, and its name without .gz."""
    plain_name = name[:-3] if name.lower().endswith(".gz") else name
    if starts_with(stream, b"\x1f\x8b"):
        return io.BufferedReader(_Gunzipped(stream, name)), plain_name
    return stream, plain_name


def open_zip(stream: IO[bytes], name: str) -> zipfile.ZipFile:
    """A zip, xlsx or docx file. ``zipfile`` reads no more than the sizes that are checked here."""
    try:
        archive = zipfile.ZipFile(stream)
    except ZIP_ERRORS as error:
        raise damaged(name, error) from None
    expanded = sum(member.file_size for member in archive.infolist())
    _check_expansion(name, stream.seek(0, io.SEEK_END), expanded)
    return archive


def damaged(name: str, error: Exception) -> InvalidArgument:
    return InvalidArgument(
        f"{name} is damaged, locked or not what its name says ({error}). Save it again.",
        "UNREADABLE_FILE",
    )


def read_lines(stream: IO[bytes], name: str) -> Generator[str, None, None]:
    """Each line, ending in a plain newline. Bytes that spell nothing become U+FFFD."""
    from charset_normalizer import from_bytes

    sample = stream.read(_SAMPLE_BYTES)
    stream.seek(0)
    if len(sample) == _SAMPLE_BYTES:
        # The sample must not end inside a character, which in UTF-16 takes an even length.
        space = max(sample.rfind(b"\n"), sample.rfind(b" "), 1)
        sample = sample[: space + space % 2]
    match = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1).best()
    text = io.TextIOWrapper(stream, match.encoding if match else "utf_8", errors="replace")
    number = 0
    try:
        while line := text.readline(MAX_LINE_CHARACTERS + 1):
            number += 1
            if len(line) > MAX_LINE_CHARACTERS:
                raise InvalidArgument(
                    f"{name}, line {number} is longer than {MAX_LINE_CHARACTERS:,} characters. "
                    "Split it into several texts.",
                    "LINE_TOO_LONG",
                )
            yield line.removeprefix("\ufeff") if number == 1 else line
    finally:
        # Otherwise the wrapper would close its caller's stream.
        if not stream.closed:
            text.detach()


def decode(data: bytes, name: str = "The file") -> str:
    """The text of a file, which may be gzipped."""
    return "".join(read_lines(*gunzip(io.BytesIO(data), name)))


def _check_expansion(name: str, packed: int, expanded: int) -> None:
    if expanded > max(_ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * packed):
        raise InvalidArgument(
            f"{name} expands to more than {MAX_EXPANSION} times its size. Unpack it first.",
            "EXPANDS_TOO_FAR",
        )


class _Gunzipped(io.RawIOBase):
    def __init__(self, packed: IO[bytes], name: str) -> None:
        self._size = packed.seek(0, io.SEEK_END)
        packed.seek(0)
        self._file = gzip.GzipFile(fileobj=packed)
        self._name = name

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._file.tell()

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def readinto(self, buffer: "WriteableBuffer") -> int:
        try:
            count = self._file.readinto(buffer)
        except (gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise damaged(self._name, error) from None
        _check_expansion(self._name, self._size, self._file.tell())
        return count
