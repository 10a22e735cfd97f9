"""Find the way to an offset of the original in a few reads, from the archive's end records and indexes."""

import bisect
from typing import NamedTuple

from ctwzip.container import index
from ctwzip.container.frame import MAGIC, damaged
from ctwzip.container.reader import OpenStream, Reader
from ctwzip.container.records import End, Skippable, Start, Whole, peek_payload, peek_record
from ctwzip.container.source import Source
from ctwzip.errors import CTWError

_FIRST_WINDOW = 1 << 12
_LARGEST_WINDOW = 1 << 20


class _Stream(NamedTuple):
    position: int
    size: int  # of its original bytes
    end: End | None  # None for a stream of one block


class SeekTable:
    """The streams of a seekable archive.

    It is only a short cut. Where damage hides a stream's end or index, the reader starts further back, and
    reports the damage if it lies on the way.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self._index = (0, b"")  # the last one used, after its position
        try:
            self._streams = self._walk_backwards()
        except CTWError:
            self._streams = [_Stream(0, 0, None)]
        self._offsets = [0]
        for stream in self._streams[:-1]:
            self._offsets.append(self._offsets[-1] + stream.size)

    def reader_before(self, offset: int) -> Reader:
        """Return a reader that stands at the block holding `offset`, or at an earlier one."""
        number = bisect.bisect_right(self._offsets, offset) - 1
        (position, _, end), base = self._streams[number], self._offsets[number]
        if end is not None and end.index_position:
            entry = index.look_up(self._read_index(position + end.index_position), offset - base)
            if entry is not None and entry[1] < end.index_position:
                self._source.jump(position + entry[1])
                stream = OpenStream(end.stream, position, base, None)
                return Reader(self._source, offset=base + entry[0], stream=stream)
        self._source.jump(position)
        return Reader(self._source, offset=base)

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

    def _walk_backwards(self) -> list[_Stream]:
        self._source.jump_to_end()
        streams = [self._stream_before(self._source.position)]
        while streams[-1].position > 0:
            streams.append(self._stream_before(streams[-1].position))
        return streams[::-1]

    def _stream_before(self, limit: int) -> _Stream:
        source = self._source
        self._jump_to_last_magic(limit)
        record = peek_record(source)
        last = record.content
        if isinstance(last, Whole | End):
            source.drop(record.size)
            source.skip_zeros()
        if source.position == limit:
            if isinstance(last, Whole):
                return _Stream(record.position, last.coding.size, None)
            if isinstance(last, End) and last.index_position < last.position <= record.position:
                position = record.position - last.position
                source.jump(position)
                if peek_record(source).content == Start(last.stream):
                    return _Stream(position, last.size, last)
        raise damaged(limit, "no stream ends there")

    def _jump_to_last_magic(self, limit: int) -> None:
        source, window = self._source, _FIRST_WINDOW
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
