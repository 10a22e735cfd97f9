"""Walk through an archive's blocks in order, checking that none is lost, repeated or misplaced."""

import zlib
from typing import NamedTuple

from ctwzip.container import index
from ctwzip.container.foreign import LONGEST_SIGNATURE, not_an_archive
from ctwzip.container.frame import CRC_OF_A_RECORD, MAGIC, damaged, shared_with_magic, truncated
from ctwzip.container.records import (
    OPENING_TAGS,
    Block,
    Coding,
    End,
    Mark,
    Payload,
    Record,
    Recovery,
    Skippable,
    Start,
    Whole,
    peek_payload,
    peek_record,
)
from ctwzip.container.source import Source


class Header(NamedTuple):
    """A block whose payload is still unread."""

    coding: Coding
    payload: Payload
    record: Record
    start: int  # of its original bytes, counted through all streams

    @property
    def stop(self) -> int:
        return self.start + self.coding.size


class OpenStream:
    """What the next record of a long stream must agree with."""

    def __init__(self, name: int, position: int, offset: int, chain: int | None) -> None:
        self.name = name
        self.position = position  # of its start record
        self.offset = offset  # of its first original byte
        self.chain = chain  # None after a jump into the stream
        self.index_position = 0


class Reader:
    """For each block, call `header`, then `payload` if it is wanted, then `skip`.

    A call that fails changes nothing, so it can be repeated: after a TruncatedError, with more input.
    """

    def __init__(
        self, source: Source, *, offset: int = 0, stream: OpenStream | None = None, one_stream: bool = False
    ) -> None:
        self.source = source
        self.offset = offset  # of the next block's original bytes
        self.streams = 0  # read to their end
        self.shares: set[int] = set()  # of recovery records
        self.stream = stream  # the long one that is open
        self._one_stream = one_stream
        self._header: Header | None = None
        self._group_start: int | None = None  # of the bytes whose recovery records are still to come
        self._sees_marks = source.position == 0 and not one_stream  # or it may have begun after one
        self._checks_records = False  # those for recovery, as it does payloads

    def header(self) -> Header | None:
        """Return the next block's header, or None at the end of the archive."""
        while self._header is None and self.source.mending(self._take_record):
            pass
        return self._header

    def payload(self, header: Header) -> bytes:
        """Return the block's checked payload."""
        self._checks_records = True
        return self.source.mending(lambda: peek_payload(self.source, header.payload))

    def skip(self, header: Header) -> None:
        """Move on to the next block."""
        self.source.mending(lambda: self._skip(header.record.size))
        self._header = None
        self.offset = header.stop
        if self.stream is None:
            self.streams += 1
        else:
            self.stream.chain = header.record.checksum

    def _skip(self, size: int) -> None:
        if not self.source.skip(size):
            self.source.fill(size)  # so that the error can say where the input ends
            raise truncated(self.source)

    def _take_record(self) -> bool:
        """Return whether there was one."""
        if self.stream is None and not self._find_stream():
            return False
        record = peek_record(self.source)
        if isinstance(record.content, Recovery):
            self._pass_records(record, record.content)
        elif self.stream is None:
            self._begin_stream(record)
        else:
            self._continue_stream(self.stream, record)
        return True

    def _pass_records(self, record: Record, first: Recovery) -> None:
        """Move past a whole set of recovery records. This is too quick to slow the reading of stored data."""
        source, group, shape = self.source, first.group, first.group.shape
        knows_start = self._sees_marks or self._group_start is not None
        if first.number or (knows_start and self._group_start != record.position - group.size):
            raise damaged(record.position, "recovery records do not belong to the bytes before them")
        if self._checks_records and source.fill(shape.set_size):
            for at in range(0, shape.set_size, record.size):
                if zlib.crc32(source.buffer[at : at + record.size]) != CRC_OF_A_RECORD:
                    raise damaged(record.position + at, "a recovery record fails its checksum")
        self._skip(shape.set_size)
        self._group_start = None if group.is_last else source.position

    def _find_stream(self) -> bool:
        source = self.source
        first = source.position == 0
        if self._group_start is not None:  # so more must follow, and no padding
            if not source.fill(len(MAGIC) + 1):
                raise truncated(source)
            return not (self._one_stream and self.streams and source.buffer[len(MAGIC)] in OPENING_TAGS)
        if not first:
            if self._one_stream:
                return False
            source.skip_zeros()
        source.fill(LONGEST_SIGNATURE)
        if not source.buffer:
            if first:
                raise not_an_archive(b"")
            return False
        if MAGIC.startswith(source.buffer[: len(MAGIC)]):
            return True
        if shared_with_magic(source.buffer) == len(MAGIC) - 1:
            raise damaged(source.position, "a stream's magic is wrong")
        if first:
            raise not_an_archive(source.buffer)
        raise damaged(source.position, "what follows the end of a stream is neither a stream nor padding")

    def _begin_stream(self, record: Record) -> None:
        content = record.content
        if isinstance(content, Whole):
            self._header = Header(content.coding, content.payload, record, self.offset)
        elif isinstance(content, Start):
            self.stream = OpenStream(content.stream, record.position, self.offset, record.checksum)
            self.source.drop(record.size)
        elif not isinstance(content, Mark):
            raise damaged(record.position, "the start of a stream is missing")
        elif self._group_start is not None:
            raise damaged(record.position, "the recovery records of what came before are missing")
        else:
            self._group_start, self.source.has_records = record.position, True
            self.shares.add(content.share)
            self.source.drop(record.size)

    def _continue_stream(self, stream: OpenStream, record: Record) -> None:
        content = record.content
        position = record.position - stream.position
        if isinstance(content, Block):
            self._check_place(stream, record, content, content.offset)
            self._header = Header(content.coding, content.payload, record, self.offset)
            return
        if isinstance(content, Skippable):
            if content.purpose == index.PURPOSE:
                stream.index_position = position
        elif isinstance(content, End):
            self._check_place(stream, record, content, content.size)
            if (content.position, content.index_position) != (position, stream.index_position):
                raise damaged(record.position, "a record of the stream is lost, repeated or out of order")
            self.stream = None
            self.streams += 1
        else:
            raise damaged(record.position, "a stream begins before the last one has ended")
        self.source.drop(record.size)

    def _check_place(self, stream: OpenStream, record: Record, content: Block | End, offset: int) -> None:
        if content.stream != stream.name:
            raise damaged(record.position, "a record belongs to another stream")
        if stream.offset + offset != self.offset:
            raise damaged(record.position, "a block is lost, repeated or out of order")
        if stream.chain not in (None, content.chain):
            raise damaged(record.position, "this record or the block before it belongs to another stream")
