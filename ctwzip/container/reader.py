"""Walk through an archive's blocks in order, checking that none is lost, repeated or misplaced."""

from typing import NamedTuple

from ctwzip.container import index
from ctwzip.container.foreign import LONGEST_SIGNATURE, not_an_archive
from ctwzip.container.frame import MAGIC, damaged, shared_with_magic, truncated
from ctwzip.container.records import (
    Block,
    Coding,
    End,
    Payload,
    Record,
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
        self.stream = stream  # the long one that is open
        self._one_stream = one_stream
        self._header: Header | None = None

    def header(self) -> Header | None:
        """Return the next block's header, or None at the end of the archive."""
        while self._header is None:
            if self.stream is not None:
                self._continue_stream(self.stream, peek_record(self.source))
            elif self._find_stream():
                self._begin_stream(peek_record(self.source))
            else:
                return None
        return self._header

    def payload(self, header: Header) -> bytes:
        """Return the block's checked payload."""
        return peek_payload(self.source, header.payload)

    def skip(self, header: Header) -> None:
        """Move on to the next block."""
        if not self.source.skip(header.record.size):
            self.source.fill(header.record.size)  # so that the error can say where the input ends
            raise truncated(self.source)
        self._header = None
        self.offset = header.stop
        if self.stream is None:
            self.streams += 1
        else:
            self.stream.chain = header.record.checksum

    def _find_stream(self) -> bool:
        source = self.source
        first = source.position == 0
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
        else:
            raise damaged(record.position, "the start of a stream is missing")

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
