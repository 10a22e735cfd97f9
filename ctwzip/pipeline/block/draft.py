"""A block on its way to being coded."""

from __future__ import annotations

import io
import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ctwzip.container.records import HAS_SEGMENTS, Layers, Sharing
from ctwzip.pipeline.block.payload import Link, Segment

if TYPE_CHECKING:
    from ctwzip.layers.copies.listing import CopyList
    from ctwzip.layers.deflate import Opened

_LARGEST_CODED_BOTH_WAYS = 1 << 19  # in more, the few bytes that opening may lose are nothing


class Draft(NamedTuple):
    plain: bytes
    size: int  # of the original bytes
    checksum: int  # of those
    segments: Sequence[Segment] = ()
    streams: int = 0  # of deflate, that were opened
    copies: CopyList | None = None  # None until they have been looked for
    links: Sequence[Link] = ()
    sharing: Sharing | None = None
    sources: Sequence[bytes] = ()  # the own bytes that the links name, to verify the block
    closed: bytes | None = None  # the original bytes of a small block with segments

    @classmethod
    def of(cls, data: bytes) -> Draft:
        return cls(data, len(data), zlib.crc32(data))

    def layers(self, parts: int = 0) -> Layers | None:
        """Describe its layers, with `parts` added, unless it has none."""
        parts |= HAS_SEGMENTS * bool(self.segments)
        if not (parts or self.copies or self.sharing):
            return None
        copied = sum(self.copies.lengths) if self.copies else 0
        return Layers(parts, len(self.plain), len(self.plain) - copied, len(self.copies or ()), self.sharing)


class Drafter:
    """Gathers a block from ordinary bytes and opened segments."""

    def __init__(self) -> None:
        self.size = 0  # of the original bytes
        self.bulk = 0  # at least that, and at least the size of the plain bytes
        self.segments: list[Segment] = []
        self._plain, self._original = io.BytesIO(), io.BytesIO()
        self._checksum = self._streams = self._gap = 0

    @property
    def plain(self) -> bytes:
        """The bytes so far. They are not copied, if they are let go before more are added."""
        return self._plain.getvalue()

    def add(self, original: bytes | memoryview, opened: Opened | None = None) -> None:
        written = self._plain.write(original if opened is None else opened.plain)
        self._checksum = zlib.crc32(original, self._checksum)
        self.size += len(original)
        if self.size <= _LARGEST_CODED_BOTH_WAYS:
            self._original.write(original)
        self.bulk += max(len(original), written)
        if opened is None:
            self._gap += written
        else:
            self.segments.append(Segment(self._gap, len(original), written))
            self._gap, self._streams = 0, self._streams + opened.streams

    def draft(self) -> Draft:
        closed = (
            self._original.getvalue() if self.segments and self.size <= _LARGEST_CODED_BOTH_WAYS else None
        )
        return Draft(self.plain, self.size, self._checksum, self.segments, self._streams, closed=closed)
