"""Lay out a stream of several blocks."""

import struct
import zlib

from ctwzip.container import index
from ctwzip.container.frame import CHECKSUM_SIZE
from ctwzip.container.records import (
    MAX_FIELDS_SIZE,
    Block,
    Coding,
    End,
    Record,
    Start,
    pack_block,
    pack_end,
    pack_skippable,
    pack_start,
)

MAX_ENDING_SIZE = index.MAX_SIZE + 2 * MAX_FIELDS_SIZE


class StreamWriter:
    """Turns coded blocks, given in order, into the pieces of a stream."""

    def __init__(self) -> None:
        self._stream = self._chain = self._offset = self._position = 0
        self._index = index.IndexBuilder()

    def block(self, coding: Coding, payload: bytes) -> tuple[bytes, bytes]:
        start = b""
        if self._position == 0:
            # Derived rather than drawn, because equal inputs must give equal archives.
            self._stream = zlib.crc32(struct.pack("<BBII", *coding[:4]))
            start = self._chained(pack_start(self._stream))
        self._index.add(self._offset, self._position)
        record, payload = pack_block(self._stream, self._chain, self._offset, coding, payload)
        self._position += len(payload)
        self._offset += coding.size
        return start + self._chained(record), payload

    def skippable(self, purpose: int, payload: bytes) -> bytes:
        record = pack_skippable(purpose, payload)
        self._position += len(record)
        return record

    def pass_over(self, size: int) -> None:
        """Count bytes that another has put into the stream."""
        self._position += size if self._position else 0

    def adopt(self, record: Record) -> None:
        """Count a record that is copied as it stands."""
        content = record.content
        if isinstance(content, Block):
            self._index.add(self._offset, self._position)
            self._offset += content.coding.size
        if isinstance(content, Start | Block):
            self._stream, self._chain = content.stream, record.checksum
        self._position += record.size

    def end(self) -> bytes:
        entries = self._index.pack()
        record = pack_skippable(index.PURPOSE, entries) if entries else b""
        position, index_position = self._position + len(record), self._position if record else 0
        return record + pack_end(End(self._stream, self._chain, self._offset, position, index_position))

    def _chained(self, record: bytes) -> bytes:
        self._chain = int.from_bytes(record[-CHECKSUM_SIZE:], "little")
        self._position += len(record)
        return record
