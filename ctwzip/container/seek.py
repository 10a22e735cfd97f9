"""Find the way to an offset of the original in a few reads, from the archive's end records and indexes."""

import bisect
import copy
from collections.abc import Iterator
from typing import NamedTuple

from ctwzip.container import index
from ctwzip.container.frame import MAGIC, damaged
from ctwzip.container.reader import OpenStream, Reader
from ctwzip.container.records import (
    End,
    Mark,
    Record,
    Recovery,
    Skippable,
    Start,
    Whole,
    peek_payload,
    peek_record,
)
from ctwzip.container.source import Source
from ctwzip.errors import CTWError

_FIRST_WINDOW = 1 << 12
_LARGEST_WINDOW = 1 << 20
_LANDMARK_SPACING = 1 << 10  # archive bytes; it bounds the memory for tiny blocks


class _Stream(NamedTuple):
    position: int
    size: int  # of its original bytes
    end: End | None  # None for a stream of one block


class _Landmark(NamedTuple):
    """All that a reader needs to go on from a block's start."""

    offset: int
    position: int
    stream: OpenStream | None


class SeekTable:
    """The streams of a seekable archive.

    It is only a short cut. Where damage hides a stream's end or index, the reader starts further back, and
    reports the damage if it lies on the way. It leaves landmarks as it goes, so no stretch is scanned twice.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self._index = (0, b"")  # the last one used, after its position
        self._landmarks: list[_Landmark] = []
        try:
            self._streams = source.mending(lambda: list(streams_from_the_end(source)))[::-1]
        except CTWError:
            self._streams = [_Stream(0, 0, None)]
        self._offsets = [0]
        for stream in self._streams[:-1]:
            self._offsets.append(self._offsets[-1] + stream.size)

    def reader_at(self, offset: int) -> Reader:
        """Return a reader that stands at the block holding `offset`, or at the end."""
        start = self._listed_before(offset)
        number = bisect.bisect_right(self._landmarks, offset, key=lambda landmark: landmark.offset)
        if number and self._landmarks[number - 1].position > start.position:
            start = self._landmarks[number - 1]
        source, marked = self._source, start.position
        source.jump(start.position)
        reader = Reader(source, offset=start.offset, stream=copy.copy(start.stream))
        while reader.offset < offset and (header := reader.header()) is not None and header.stop <= offset:
            reader.skip(header)
            if source.position - marked >= _LANDMARK_SPACING:
                marked = source.position
                self._landmarks.insert(number, _Landmark(reader.offset, marked, copy.copy(reader.stream)))
                number += 1
        return reader

    def _listed_before(self, offset: int) -> _Landmark:
        """The nearest start of a stream or entry of an index."""
        number = bisect.bisect_right(self._offsets, offset) - 1
        (position, _, end), base = self._streams[number], self._offsets[number]
        if end is not None and end.index_position:
            entry = index.look_up(self._read_index(position + end.index_position), offset - base)
            if entry is not None and entry[1] < end.index_position:
                stream = OpenStream(end.stream, position, base, None)
                return _Landmark(base + entry[0], position + entry[1], stream)
        return _Landmark(base, position, None)

    def _read_index(self, position: int) -> bytes:
        if self._index[0] != position:
            self._source.jump(position)
            try:
                content = peek_record(self._source).content
                if not isinstance(content, Skippable) or content.purpose != index.PURPOSE:
                    return b""
                self._index = (position, peek_payload(self._source, content.payload))
            except CTWError:
                return b""
        return self._index[1]


def streams_from_the_end(source: Source) -> Iterator[_Stream]:
    source.jump_to_end()
    return streams_before(source, source.position)


def streams_before(source: Source, position: int) -> Iterator[_Stream]:
    """Yield the streams from the one that ends at `position` back to the first."""
    record = record_before(source, position)
    while True:
        stream = _stream_that_ends_in(source, record)
        yield stream
        position = stream.position
        if position and isinstance((record := record_before(source, position)).content, Mark):
            position = record.position
            record = record_before(source, position) if position else record
        if not position:
            return


def _stream_that_ends_in(source: Source, record: Record) -> _Stream:
    last = record.content
    if isinstance(last, Whole):
        return _Stream(record.position, last.coding.size, None)
    if isinstance(last, End) and last.index_position < last.position <= record.position:
        position = record.position - last.position
        source.jump(position)
        if peek_record(source).content == Start(last.stream):
            return _Stream(position, last.size, last)
    raise damaged(record.position + record.size, "no stream ends there")


def record_before(source: Source, limit: int) -> Record:
    """Return the last that is neither padding nor for recovery, and stand at it."""
    while True:
        _jump_to_last_magic(source, limit)
        record = peek_record(source)
        content = record.content
        source.jump(record.position + record.size)
        if source.position < limit:
            source.skip_zeros()
        is_cut = isinstance(content, Recovery) and content.number + 1 < content.group.shape.records
        if source.position != limit or is_cut:
            raise damaged(limit, "no record ends there")
        if not isinstance(content, Recovery):
            source.jump(record.position)
            return record
        limit = content.set_start(record.position)


def _jump_to_last_magic(source: Source, limit: int) -> None:
    window = _FIRST_WINDOW
    while limit >= len(MAGIC):
        start = max(limit - window, 0)
        source.jump(start)
        source.fill(limit - start)
        found = source.buffer.rfind(MAGIC, 0, limit - start)
        if found >= 0:
            source.drop(found)
            return
        limit = start + len(MAGIC) - 1
        window = min(4 * window, _LARGEST_WINDOW)
    raise damaged(0, "no stream begins there")
