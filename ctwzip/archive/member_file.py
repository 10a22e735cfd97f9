"""One member as a file object."""

from __future__ import annotations

import bisect
import io
import itertools
from typing import TYPE_CHECKING

from ctwzip.archive.headers import TarEntry
from ctwzip.archive.scanning import SeekableTarBytes, read_exactly

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


class MemberFile(io.RawIOBase):
    """Several may share one content, since each read seeks first. Holes read as zeros."""

    def __init__(self, content: SeekableTarBytes, entry: TarEntry) -> None:
        self.name = entry.member.name
        self._content = content
        self._size = entry.member.size
        self._extents = [*entry.extents, range(self._size, self._size + 1)]  # the last ends the final hole
        self._offsets = list(itertools.accumulate(map(len, entry.extents), initial=entry.data_offset))
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise ValueError(f"negative seek position {position}")
        self._position = position
        return position

    def readinto(self, buffer: WriteableBuffer, /) -> int:
        view = memoryview(buffer).cast("B")
        data = self._read_some(len(view))
        view[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self._read_some(self._size), b""))

    def _read_some(self, size: int) -> bytes:
        """Read within one extent or one hole."""
        if self._position >= self._size:
            return b""
        number = bisect.bisect_right(self._extents, self._position, key=lambda extent: extent.stop)
        extent = self._extents[number]
        if self._position < extent.start:
            data = bytes(min(size, extent.start - self._position))
        else:
            self._content.seek(self._offsets[number] + self._position - extent.start)
            data = read_exactly(self._content, min(size, extent.stop - self._position))
        self._position += len(data)
        return data
