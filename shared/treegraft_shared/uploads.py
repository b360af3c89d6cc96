"""Files as streams of FileChunk messages."""

from collections.abc import Iterable, Iterator

from treegraft.v1.common_pb2 import FileChunk
from treegraft_shared.errors import InvalidArgument

MAX_FILES = 200_000


def to_chunks(files: Iterable[tuple[str, Iterable[bytes]]]) -> Iterator[FileChunk]:
    """The chunks of some files, each given as its name and its pieces."""
    for name, pieces in files:
        pieces = iter(pieces)
        yield FileChunk(name=name, data=next(pieces, b""))
        yield from (FileChunk(data=piece) for piece in pieces)
    yield FileChunk(last=True)


def from_chunks(chunks: Iterable[FileChunk], max_mb: int) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Each file's name and pieces. Use up a file's pieces before asking for the next file."""
    stream = _checked(chunks, max_mb)
    opening = next(stream, None)

    def pieces(first: FileChunk) -> Iterator[bytes]:
        nonlocal opening
        opening = None
        yield first.data
        for chunk in stream:
            if chunk.name:
                opening = chunk
                return
            yield chunk.data

    if opening is None or not opening.name:
        raise InvalidArgument("The upload must begin with a chunk that names a file.", "NO_FILES")
    while opening is not None:
        yield opening.name, pieces(opening)


def _checked(chunks: Iterable[FileChunk], max_mb: int) -> Iterator[FileChunk]:
    size = files = 0
    for chunk in chunks:
        size += len(chunk.data)
        files += bool(chunk.name)
        if size > max_mb << 20 or files > MAX_FILES:
            raise InvalidArgument(
                f"The upload is past the limit of {max_mb} MiB or {MAX_FILES:,} files. Send it in "
                "parts, or raise TREEGRAFT_MAX_UPLOAD_MB.",
                "UPLOAD_TOO_LARGE",
            )
        yield chunk
        if chunk.last:
            return
    raise InvalidArgument(
        "The upload broke off: no chunk was marked as the last.", "UPLOAD_INCOMPLETE"
    )
