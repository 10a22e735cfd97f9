"""PNG's chunks: find an image's IDAT chunks, join their data, and split it again."""

import itertools
import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from ctwzip.coding.varint import FieldReader, pack_varint
from ctwzip.errors import CorruptError

HEAD = struct.Struct(">I4s")
CHECKSUM_BYTES = 4
IDAT = b"IDAT"
MAX_CHUNKS_BEFORE = 64  # an image with more chunks before its data is not followed


class Joined(NamedTuple):
    end: int
    content: bytes
    record: bytes
    carry: bytes | None  # None if the last chunk has been seen


def find_data(data: bytes, at: int) -> int | None:
    """Return where the first IDAT chunk starts, which may be past the data's end, or None."""
    for _ in range(MAX_CHUNKS_BEFORE):
        if at + HEAD.size > len(data):
            return max(at, len(data))
        length, name = HEAD.unpack_from(data, at)
        if name == IDAT:
            return at
        if not name.isalpha() or name == b"IEND":
            return None
        at += HEAD.size + length + CHECKSUM_BYTES
    return None


def _checksum(body: bytes) -> int:
    return zlib.crc32(body, zlib.crc32(IDAT))


def join(data: bytes, at: int, carried: int, goes_on: bool) -> Joined:
    """Join the chunks from `at` up to the first that is damaged or of another kind.

    If bytes are `carried`, the first chunk may be the end of a longer one, so its checksum is not ours.
    """
    bodies: list[bytes] = []
    lengths, difference, carry = [], 0, None
    while at + HEAD.size <= len(data):
        length, name = HEAD.unpack_from(data, at)
        start, end = at + HEAD.size, at + HEAD.size + length
        if name != IDAT:
            break
        if end + CHECKSUM_BYTES > len(data):
            if goes_on and length:  # a byte stays behind, so that the decoder sees that the chunk is cut
                bodies.append(data[start : end - 1])
                lengths.append(length)
                at = start + len(bodies[-1])
            carry = HEAD.pack(end - at, IDAT) + data[at:] if length else data[at:]
            break
        body = data[start:end]
        if error := _checksum(body) ^ int.from_bytes(data[end : end + CHECKSUM_BYTES]):
            if bodies or not carried:
                break
            difference = error
        bodies.append(body)
        lengths.append(length)
        at = end + CHECKSUM_BYTES
    else:
        carry = data[at:]
    runs = b"".join(
        pack_varint(length) + pack_varint(len(list(run))) for length, run in itertools.groupby(lengths)
    )
    return Joined(
        at,
        b"".join(bodies),
        pack_varint(carried) + pack_varint(difference) + runs,
        carry if goes_on else None,
    )


def split(content: bytes, record: FieldReader) -> Iterator[bytes]:
    """Yield the chunks that `content` was joined from."""
    difference, at = record.varint(), 0
    while record.position < len(record.payload):
        length, count = record.varint(), record.varint()
        for _ in range(count):
            if at > len(content) or max(length, difference) >> 32:
                raise CorruptError("a PNG's chunks do not fit their data")
            body, at = content[at : at + length], at + length
            checksum = (_checksum(body) ^ difference).to_bytes(CHECKSUM_BYTES) if at <= len(content) else b""
            yield HEAD.pack(length, IDAT) + body + checksum
            difference = 0
