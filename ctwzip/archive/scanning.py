"""Read the members of a tar from an archive's decoded bytes."""

import contextlib
import io
from collections.abc import Callable, Iterator
from typing import Protocol, TypeAlias

from ctwzip.archive.headers import DamagedTarError, HeaderParser, PaxRecords, TarEntry, TarError
from ctwzip.archive.member import SECTOR, sectors
from ctwzip.archive.remains import LostError
from ctwzip.errors import TruncatedError

Pieces: TypeAlias = Iterator[tuple[int, bytes]]  # of a file, each after its place in the file
# Reads a member's headers, and gives its data. Damage to either is raised by it or by the pieces.
Load: TypeAlias = Callable[[], tuple[TarEntry, Pieces]]


class TarBytes(Protocol):
    """The decoded bytes. Each call falls short only at their end."""

    def read(self, size: int, /) -> bytes: ...


class SeekableTarBytes(TarBytes, Protocol):
    def seek(self, offset: int, /) -> int: ...


class StreamedTar:
    """The content of blocks that come one after another."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self._unread = memoryview(b"")
        self._position = 0

    def read(self, size: int, /) -> bytes:
        return b"".join(self._take(size))

    def seek(self, offset: int, /) -> int:
        for _ in self._take(offset - self._position):
            pass
        return self._position

    def tell(self) -> int:
        return self._position

    def _take(self, size: int) -> Iterator[memoryview]:
        while size > 0:
            if not self._unread:
                if (block := next(self._blocks, None)) is None:
                    return
                self._unread = memoryview(block)
            part, self._unread = self._unread[:size], self._unread[size:]
            self._position += len(part)
            size -= len(part)
            yield part


class PrefetchedTar:
    """Content of which a stretch is read in one call, so that the blocks in it are decoded side by side."""

    def __init__(self, content: SeekableTarBytes, offset: int, size: int) -> None:
        self._content = content
        content.seek(offset)
        self._stretch = io.BytesIO(content.read(size))

    def read(self, size: int, /) -> bytes:
        data = self._stretch.read(size)
        return data + self._content.read(size - len(data))


def entries(content: StreamedTar, skip_lost_headers: bool) -> Iterator[TarEntry]:
    """Yield every member, also of tars that were joined. Its data may be read before the next comes.

    With `skip_lost_headers`, a sector that begins no member is passed over, and is an error only at the end.
    """
    previous: TarEntry | None = None
    defaults: PaxRecords = {}
    stop, lost = 0, None  # where the last member ended, and where the first loss began
    while header := content.read(SECTOR):
        offset = content.tell() - len(header)
        if offset and len(header) < SECTOR and not any(header):
            break
        try:
            previous = _parse(content, offset, header, defaults)
        except DamagedTarError as error:
            if not skip_lost_headers:
                raise _explained(error, offset, previous, content.tell()) from None
            if lost is None:
                lost = stop
            continue
        if previous is None:
            defaults.clear()
            continue
        yield previous
        stop = previous.next_offset
        if content.seek(stop) != stop:
            raise _cut_short()
    if not content.tell() or (lost is not None and not stop):
        raise _not_a_tar()
    if lost is not None:
        raise TarError(f"members are lost: what follows offset {lost} of the tar has no header")


def _explained(error: DamagedTarError, offset: int, previous: TarEntry | None, position: int) -> TarError:
    if position <= SECTOR:
        return _not_a_tar()
    if offset and previous is None:
        return TarError(f"data that is no tar follows the tar inside, at offset {offset}")
    return error


def next_entry(content: TarBytes, offset: int) -> TarEntry | None:
    """Read the member at which the content stands."""
    return _parse(content, offset, content.read(SECTOR), {})


def pieces(content: TarBytes, entry: TarEntry, piece_size: int) -> Pieces:
    """Yield the data of the entry just read."""
    for extent in entry.extents:
        for start in extent[::piece_size]:
            yield start, read_exactly(content, min(extent.stop - start, piece_size))
    # A seek past the padding would hide from the decoder that reading goes straight on.
    with contextlib.suppress(LostError):
        read_exactly(content, SECTOR * sectors(entry.data_size) - entry.data_size)


def read_exactly(content: TarBytes, size: int) -> bytes:
    data = content.read(size)
    if len(data) < size:
        raise _cut_short()
    return data


def _parse(content: TarBytes, offset: int, header: bytes, defaults: PaxRecords) -> TarEntry | None:
    """Return what begins with this sector: a member, or None for an empty one."""
    if len(header) < SECTOR:
        raise DamagedTarError(offset, "it ends inside a header")
    parser = HeaderParser(offset, defaults).parse()
    next(parser)
    try:
        while True:
            header = read_exactly(content, parser.send(header))
    except StopIteration as done:
        entry: TarEntry | None = done.value
        return entry


def _not_a_tar() -> TarError:
    return TarError("it holds no tar, and so no members; 'ctwzip decompress' restores it")


def _cut_short() -> TruncatedError:
    return TruncatedError("the tar inside is cut short")
