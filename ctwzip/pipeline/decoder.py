"""Decode an archive's blocks in the pool, in order. Every way to decompress uses it."""

import contextlib
import functools
import sys
from collections.abc import Iterator
from typing import NamedTuple

from ctwzip.container.reader import Header, Reader
from ctwzip.container.records import Block, Whole
from ctwzip.container.seek import SeekTable
from ctwzip.errors import CorruptError, CTWError, LimitError
from ctwzip.native.chunked import Progress
from ctwzip.pipeline.admission import admit_block, hidden_work, new_size_of
from ctwzip.pipeline.block_decoder import Decoded, Undecoded, decode_block
from ctwzip.pipeline.borrowing import Borrower
from ctwzip.pipeline.window import Window
from ctwzip.runtime.pool import Cost, Pool
from ctwzip.runtime.settings import Settings
from ctwzip.sizes import format_size

NO_END = sys.maxsize


class _BlockIsDue(Exception):
    """Ends the wait for a pipe's input, because there is a block to hand out."""


class _Task(NamedTuple):
    offsets: range  # in the original
    block: Undecoded
    need: int  # of memory
    stream_offset: int  # where its stream begins in the original


class Decoder:
    """`progress` hears of archive bytes.

    `next_block` can be repeated after a CTWError or a BlockingIOError. After any other exception, and after
    a failed `seek`, only `restart` and `close` are safe.
    """

    def __init__(
        self,
        reader: Reader,
        settings: Settings,
        *,
        progress: Progress | None = None,
    ) -> None:
        self.reader = reader
        self.progress = progress
        self._settings = settings
        self._pool: Pool[_Task, Decoded] = Pool(settings, progress, reads_ahead=True)
        self._allowed = range(NO_END)  # the offsets that max_output covers
        self._hidden = 0  # the work of the blocks so far that their sizes do not show
        self._seek_table: SeekTable | None = None
        self.window = Window(settings)
        self._borrower: Borrower | None = None  # the block in hand, while it has only been read in part
        self._wanted = 0  # the bytes before this offset have been read or passed over

    @property
    def offset(self) -> int:
        """The first offset that `next_block` can still return."""
        if self._borrower is not None:
            return self._borrower.offsets.start
        return self._pool.oldest.offsets.start if self._pool else self.reader.offset

    def next_block(self, stop: int = NO_END) -> tuple[int, bytes] | None:
        """Return the offset and the checked bytes of the next block, or None at the end.

        Blocks before `stop` start early. Of a block that would need other blocks decoded, only a part may
        be returned: at least that from the last seek, or the last part's end, to `stop`.
        """
        if self._borrower is not None and self._wanted >= self._borrower.offsets.stop:
            self._borrower = None
        if self._borrower is None:
            if not self._fill_pool(stop):
                return None
            task = self._pool.oldest
            if (data := self._take(task, self._pool.pop())) is not None:
                self._wanted = task.offsets.stop
                return task.offsets.start, data
        assert self._borrower is not None
        offsets = self._borrower.offsets
        start = max(self._wanted, offsets.start)
        start, data = self._borrower.read(
            range(start, min(max(stop, start + 1), offsets.stop)), self._pool.memory
        )
        self._wanted, self._pool.reserved = start + len(data), self.window.size
        if len(data) == len(offsets):
            self._borrower = None
        return start, data

    def _take(self, task: _Task, decoded: Decoded) -> bytes | None:
        """Return the block's bytes, or make it the borrower in hand."""
        if task.offsets.start == task.stream_offset:
            self.window.clear()
        if decoded.data is None:
            fetch = functools.partial(self._fetch, task.stream_offset)
            self._borrower = Borrower(
                task.block, task.offsets.start, decoded.new, self.window, self._settings, fetch
            )
        elif sharing := task.block.coding.sharing:
            self.window.keep(task.offsets.start, sharing, decoded.own, task.need)
            self._pool.reserved = self.window.size
        return decoded.data

    def _fetch(self, stream_offset: int, offset: int) -> Undecoded | None:
        """Read the block that begins at an earlier `offset` of a stream, and come back."""
        source = self.reader.source
        if not source.seekable or offset < stream_offset:
            return None
        position = source.position
        try:
            reader = self._reader_at(offset)
            header = reader.header()
            return self._undecoded(reader, header) if header and header.start == offset else None
        finally:
            source.jump(position)

    def _reader_at(self, offset: int) -> Reader:
        self._seek_table = self._seek_table or SeekTable(self.reader.source)
        return self._seek_table.reader_at(offset)

    def _undecoded(self, reader: Reader, header: Header) -> Undecoded:
        return Undecoded(
            header.coding,
            reader.payload(header),
            self._settings.dictionary,
            header.record.position,
            self._settings.memlimit,
        )

    def _fill_pool(self, stop: int) -> bool:
        source = self.reader.source
        try:
            source.tend = self._tend
            while not self._pool or (self.reader.offset < stop and not self._pool.is_full):
                if not self._submit_block(stop):
                    break
        except (CTWError, BlockingIOError, _BlockIsDue):
            if not self._pool:  # otherwise the blocks before it come first, and the reader will fail again
                raise
        finally:
            source.tend = None
        return bool(self._pool)

    def seek(self, offset: int) -> int:
        """Make the block that holds `offset` the next one. Return `offset`, or the size if that is less."""
        self._wanted = offset
        if self._borrower is not None and offset in self._borrower.offsets:
            return offset
        self._borrower = None
        while self._pool and self._pool.oldest.offsets.stop <= offset:
            self._pool.discard()
        if self._pool and offset in self._pool.oldest.offsets:
            return offset
        if self._pool:
            self._pool.close()
        source = self.reader.source
        if offset < self.reader.offset or (offset > self.reader.offset and source.seekable):
            self.reader = self._reader_at(offset)
        while self.reader.offset < offset:
            header = self.reader.header()
            if header is None:
                return self.reader.offset
            if header.stop > offset:
                break
            if not source.seekable and (sharing := header.coding.sharing):  # there is no coming back for it
                with contextlib.suppress(CorruptError):  # which matters only if the block is needed
                    self.window.keep(header.start, sharing, self._undecoded(self.reader, header), 0)
            self.reader.skip(header)
        return offset

    def restart(self) -> None:
        """Go back to the start of a seekable archive, trusting nothing that an earlier call left."""
        self.close()
        self._wanted = 0
        self.reader.source.jump(0)
        self.reader = Reader(self.reader.source)

    def read(self, start: int = 0, stop: int = NO_END, max_output: int | None = None) -> Iterator[bytes]:
        """Yield the original's bytes from `start` to `stop`, decoding only the blocks that hold them."""
        with contextlib.closing(self):
            yield from self.pieces(start, stop, max_output)

    def pieces(self, start: int = 0, stop: int = NO_END, max_output: int | None = None) -> Iterator[bytes]:
        """As `read`, but the reader and the window are left as they stand, for a rescue to go on with."""
        if not stop:  # nothing below would notice that this is no archive
            self.reader.header()
        if max_output is not None and start + max_output < stop:
            self._allow_only(range(start, start + max_output))
        self.seek(start)
        while start < stop and (block := self.next_block(stop)) is not None:
            offset, data = block
            yield data[max(start - offset, 0) : stop - offset]
            start = max(start, offset + len(data))
            del block, data  # or they would stay in memory while the next is decoded

    def close(self) -> None:
        self._pool.close()
        self.window.clear()
        self._borrower, self._pool.reserved = None, 0

    def _allow_only(self, offsets: range) -> None:
        """A file's headers are checked now. A pipe's are checked as they come, each before its block runs."""
        self._allowed = offsets
        if self.reader.source.seekable:
            size = 0
            with contextlib.suppress(CorruptError):  # the blocks before the damage come first
                size = self.seek(offsets.stop + 1)
            if size > offsets.stop:
                raise too_much_output(len(offsets))
            self.restart()

    def _tend(self) -> bool:
        if self._pool and not self._pool.is_working():
            raise _BlockIsDue
        return bool(self._pool)

    def _submit_block(self, stop: int) -> bool:
        header = self.reader.header()
        if header is None:
            return False
        hidden = self._hidden + hidden_work(header.coding)
        if header.stop > self._allowed.stop or hidden > len(self._allowed):
            raise too_much_output(len(self._allowed))
        coding, record = header.coding, header.record
        cost = Cost(admit_block(coding, self._settings), coding.size, new_size_of(coding), record.size)
        if not self._pool.has_room(cost):
            return False
        block, content = self._undecoded(self.reader, header), record.content
        stream_offset = header.start - (content.offset if isinstance(content, Block) else 0)
        task = _Task(range(header.start, header.stop), block, cost.memory, stream_offset)
        self._pool.submit(task, cost, decode_block, block, alone=_is_likely_last(header, stop))
        self.reader.skip(header)
        self._hidden = hidden
        return True


def too_much_output(max_output: int) -> LimitError:
    return LimitError(f"the output would be larger than its limit of {format_size(max_output)}")


def _is_likely_last(header: Header, stop: int) -> bool:
    return header.stop >= stop or isinstance(header.record.content, Whole)
