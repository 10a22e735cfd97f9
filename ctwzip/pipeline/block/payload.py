"""The sections of the payload of a block with layers, to bytes and back."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ctwzip.coding.varint import FieldReader, pack_varint
from ctwzip.container.records import HAS_ARRAYS, HAS_EXCERPT, HAS_SEGMENTS, Layers
from ctwzip.errors import CorruptError

MAX_ROWS = 1 << 15  # of each table
_LONGEST_VARINT = 9


class Segment(NamedTuple):
    """A stretch of the original whose deflate streams are opened."""

    gap: int  # ordinary bytes since the last one
    size: int
    plain_size: int


class Excerpt(NamedTuple):
    """The part of the dictionary that primes the model."""

    tail: int  # so many of its last bytes
    longest_gap: int  # and then what lies between the copies from it, in runs of up to so many


class Link(NamedTuple):
    """Names an earlier block that this one copies from."""

    distance: int  # between their offsets in the original
    size: int  # of its own bytes
    checksum: int  # of those


class Sections(NamedTuple):
    segments: Sequence[Segment] = ()
    excerpt: Excerpt | None = None
    links: Sequence[Link] = ()
    copies: bytes = b""
    arrays: bytes = b""
    code: bytes = b""

    @property
    def parts(self) -> int:
        present = zip(
            (HAS_SEGMENTS, HAS_EXCERPT, HAS_ARRAYS), (self.segments, self.excerpt, self.arrays), strict=True
        )
        return sum(flag for flag, section in present if section)


def pack(sections: Sections) -> bytes:
    head = [_pack_table(sections.segments)] if sections.segments else []
    head += map(pack_varint, sections.excerpt or ())
    if sections.copies:
        head += [_pack_table(sections.links), pack_varint(len(sections.copies)), sections.copies]
    if sections.arrays:
        head += [pack_varint(len(sections.arrays)), sections.arrays]
    return b"".join([*head, sections.code])


def unpack(payload: bytes, layers: Layers) -> Sections:
    fields = FieldReader(payload)
    segments = [Segment(*row) for row in _table(fields)] if layers.parts & HAS_SEGMENTS else []
    excerpt = Excerpt(*_row(fields, 2)) if layers.parts & HAS_EXCERPT else None
    links = [Link(*row) for row in _table(fields)] if layers.copies else []
    copies = bytes(fields.take(fields.varint())) if layers.copies else b""
    arrays = bytes(fields.take(fields.varint())) if layers.parts & HAS_ARRAYS else b""
    sections = Sections(segments, excerpt, links, copies, arrays, payload[fields.position :])
    if sections.parts != layers.parts:
        raise CorruptError("a layer of a block is empty")
    return sections


def _pack_table(rows: Sequence[Iterable[int]]) -> bytes:
    return pack_varint(len(rows)) + b"".join(pack_varint(number) for row in rows for number in row)


def _row(fields: FieldReader, width: int) -> list[int]:
    return [fields.varint(_LONGEST_VARINT) for _ in range(width)]


def _table(fields: FieldReader) -> list[list[int]]:
    if (count := fields.varint()) > MAX_ROWS:
        raise CorruptError("a table of a block is too long")
    return [_row(fields, 3) for _ in range(count)]
