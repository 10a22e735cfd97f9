"""The index of a long stream: where some of its blocks begin."""

import bisect
import struct

PURPOSE = 1  # of the skippable record that holds it
MAX_ENTRIES = 1 << 16
_FEWEST_BLOCKS = 9  # a shorter stream is hopped through in as few reads

_ENTRY = struct.Struct("<QQ")  # a block's offset in the original, and its record's position in the stream

MAX_SIZE = MAX_ENTRIES * _ENTRY.size


class IndexBuilder:
    """Lists every block until it is full, then every second one, and so on: its size is bounded."""

    def __init__(self) -> None:
        self._entries: list[bytes] = []
        self._blocks = 0
        self._stride = 1

    def add(self, offset: int, position: int) -> None:
        if self._blocks % self._stride == 0:
            self._entries.append(_ENTRY.pack(offset, position))
        self._blocks += 1
        if len(self._entries) > MAX_ENTRIES:
            del self._entries[1::2]
            self._stride *= 2

    def pack(self) -> bytes:
        """Return the index, or nothing where the stream is too short to need one."""
        return b"".join(self._entries) if self._blocks >= _FEWEST_BLOCKS else b""


def look_up(index: bytes, offset: int) -> tuple[int, int] | None:
    """Return the offset and position of the last listed block that begins at or before `offset`."""

    def entry(number: int) -> tuple[int, int]:
        return _ENTRY.unpack_from(index, number * _ENTRY.size)

    count = bisect.bisect_right(range(len(index) // _ENTRY.size), offset, key=lambda number: entry(number)[0])
    return entry(count - 1) if count else None
