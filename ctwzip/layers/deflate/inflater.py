"""Find and inflate deflate streams, and make up the carry with which a cut one is resumed."""

import struct
import zlib

from ctwzip.kernels import INFLATE
from ctwzip.layers.deflate.kernels import layout
from ctwzip.layers.deflate.kernels.layout import Report
from ctwzip.native import Buffer

REPORT = struct.Struct(f"{len(Report._fields)}q")


class Inflater:
    """Inflates up to `room` bytes at a time. Each call overwrites what the one before it left."""

    def __init__(self, room: int) -> None:
        self._plain = Buffer(room + layout.MAX_MATCH + layout.SLACK)
        self._script = Buffer(4 * (room + 2 * layout.LONGEST_HEAD))
        self._state = Buffer(layout.TABLE_BYTES)

    def search(self, data: bytes, start: int) -> tuple[int, Report]:
        """Inflate the first stream whose wrapper starts at `start` or later."""
        return self._read(data, start, -1)

    def resume(self, data: bytes, bit: int, history: bytes) -> tuple[int, Report]:
        self._plain.view[: len(history)] = history
        return self._read(data, bit, len(history))

    def bytes_for(self, data: bytes, bit: int, history: bytes, plain_size: int) -> int:
        """Return how many bytes of `data` inflate to just under `plain_size`, the history included."""
        self._plain.view[: len(history)] = history
        INFLATE(data, bit, len(history), self._plain.part(0, plain_size), self._script, self._state)
        return self._report().stop_bit // 8

    def _read(self, data: bytes, at: int, history: int) -> tuple[int, Report]:
        return INFLATE(data, at, history, self._plain, self._script, self._state), self._report()

    def _report(self) -> Report:
        return Report(*REPORT.unpack_from(self._state.view))

    def plain(self, report: Report) -> bytes:
        return bytes(self._plain.view[: report.plain_size])

    def script(self, report: Report) -> bytes:
        return bytes(self._script.view[: 4 * report.script_size])


def carry_after(data: bytes, report: Report) -> tuple[bytes, int]:
    """Return the head of the block that `data` ends in, then the bits not yet read; and their first bit."""
    head, head_bits = _bits(data, report.head_bit, report.body_bit), report.body_bit - report.head_bit
    if left := report.stored_left:
        head, head_bits = head & 1 | left << 8 | (left ^ 0xFFFF) << 24, 40
    bits = head_bits + 8 * len(data) - report.stop_bit
    first_bit = -bits % 8
    value = head | _bits(data, report.stop_bit, 8 * len(data)) << head_bits
    return (value << first_bit).to_bytes((first_bit + bits) // 8, "little"), first_bit


def _bits(data: bytes, start: int, end: int) -> int:
    return int.from_bytes(data[start // 8 : end // 8 + 1], "little") >> start % 8 & (1 << (end - start)) - 1


def trailer_of(wrapper: int, plain: bytes) -> bytes:
    """Return what a wrapper puts after its stream, where that follows from the plain bytes."""
    if wrapper == layout.GZIP:
        return struct.pack("<II", zlib.crc32(plain), len(plain))
    return struct.pack(">I", zlib.adler32(plain)) if wrapper == layout.ZLIB else b""
