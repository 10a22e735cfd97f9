"""The frame around every record: magic, tag, length, body, checksum. It is the same in all versions."""

import zlib
from typing import NamedTuple

from ctwzip.coding.varint import pack_varint, unpack_varint
from ctwzip.container.source import Source
from ctwzip.errors import CorruptError, TruncatedError

MAGIC = b"\xc3\xd4\xd7\xda"  # "CTWZ" with the top bits set: no text begins so, and no link holds such a byte
CHECKSUM_SIZE = 4
CRC_OF_A_RECORD = 0x2144DF1C  # as of any bytes that end in their own CRC
MAX_BODY_SIZE = (1 << 27) + 64
_MAX_LENGTH_SIZE = 4
_LENGTH_START = len(MAGIC) + 1


class Frame(NamedTuple):
    tag: int
    body: slice  # within the record
    size: int  # of the whole record


def shared_with_magic(head: bytes | bytearray) -> int:
    """Count the bytes of the magic that stand in their place."""
    return sum(ours == theirs for ours, theirs in zip(MAGIC, head, strict=False))


def pack_checksum(checksum: int) -> bytes:
    return checksum.to_bytes(CHECKSUM_SIZE, "little")


def pack_frame(tag: int, *body: bytes) -> bytes:
    parts = [MAGIC, bytes([tag]), pack_varint(sum(map(len, body))), *body]
    checksum = 0
    for part in parts:
        checksum = zlib.crc32(part, checksum)
    return b"".join([*parts, pack_checksum(checksum)])


def peek_frame(source: Source) -> Frame:
    """Measure the record that the source stands at. Nothing in it is checked but the magic."""
    complete = source.fill(_LENGTH_START + _MAX_LENGTH_SIZE)  # no record is shorter
    if not MAGIC.startswith(source.buffer[: len(MAGIC)]):
        raise damaged(source.position, "no record begins there")
    if not complete:
        raise truncated(source)
    length = unpack_varint(source.buffer, _LENGTH_START, _MAX_LENGTH_SIZE)
    if length is None or length[0] > MAX_BODY_SIZE:
        raise damaged(source.position, "a record's length is impossible")
    size, start = length
    return Frame(source.buffer[len(MAGIC)], slice(start, start + size), start + size + CHECKSUM_SIZE)


def verify_frame(source: Source, frame: Frame) -> int:
    """Bring the whole record into the source's buffer, check it, and return its checksum."""
    if not source.fill(frame.size):
        raise truncated(source)
    with memoryview(source.buffer) as view:
        checksum = zlib.crc32(view[: frame.body.stop])
    if source.buffer[frame.body.stop : frame.size] != pack_checksum(checksum):
        raise damaged(source.position, "a record fails its checksum")
    return checksum


def damaged(position: int, cause: str) -> CorruptError:
    return CorruptError(f"damaged at offset {position}: {cause}")


def truncated(source: Source) -> TruncatedError:
    end = source.position + len(source.buffer)
    return TruncatedError(f"truncated at offset {end}: the input ends inside a stream")
