"""Decode an archive's blocks in the pool, in order. Every way to decompress uses it."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from ctwzip.container.reader import Header, Reader
from ctwzip.container.records import Whole
from ctwzip.errors import CorruptError, CTWError, LimitError
from ctwzip.methods import Progress, Recipe
from ctwzip.streams.blocks import admit_block, decode_block, recipe_of
from ctwzip.streams.options import Settings
from ctwzip.streams.pool import Cost, Pool
from ctwzip.streams.sizes import format_size

if TYPE_CHECKING:
    from ctwzip.container.seek import SeekTable

NO_END = sys.maxsize


class _BlockIsDue(Exception):
    """Ends the wait for a pipe's input, because there is a block to hand out."""


class Decoder:
    """`progress` hears of archive bytes, and `announce` of each block's recipe before it runs.

    `next_block` can be repeated after a CTWError or a BlockingIOError. After any other exception, and after
    a failed `seek`, only `restart` and `close` are safe.
    """

    def __init__(
        self,
        reader: Reader,
        settings: Settings,
        *,
        progress: Progress | None = None,
        announce: Callable[[Recipe], None] | None = None,
    ) -> None:
        self._reader = reader
        self._settings = settings
        self._announce = announce
        # A label is the block's original offsets.
        self._pool: Pool[range, bytes] = Pool(settings, progress, reads_ahead=True)
        self._allowed = range(NO_END)  # the offsets that max_output covers
        self._seek_table: SeekTable | None = None

    @property
    def offset(self) -> int:
        """Where the bytes that `next_block` will return begin in the original."""
        return self._pool.oldest.start if self._pool else self._reader.offset

    def next_block(self, stop: int = NO_END) -> bytes | None:
        """Return the next block's checked bytes, or None at the end. Blocks before `stop` start early."""
        source = self._reader.source
        try:
            source.tend = self._tend
            while not self._pool or (self._reader.offset < stop and not self._pool.is_full):
                if not self._submit_block(stop):
                    break
        except (CTWError, BlockingIOError, _BlockIsDue):
            if not self._pool:  # otherwise the blocks before it come first, and the reader will fail again
                raise
        finally:
            source.tend = None
        return self._pool.pop() if self._pool else None

    def seek(self, offset: int) -> int:
        """Make the block that holds `offset` the next one. Return `offset`, or the size if that is less."""
        while self._pool and self._pool.oldest.stop <= offset:
            self._pool.discard()
        if self._pool and offset in self._pool.oldest:
            return offset
        if self._pool:
            self._pool.close()
        source = self._reader.source
        if offset < self._reader.offset or (offset > self._reader.offset and source.seekable):
            from ctwzip.container.seek import SeekTable

            self._seek_table = self._seek_table or SeekTable(source)
            self._reader = self._seek_table.reader_at(offset)
        while self._reader.offset < offset:
            header = self._reader.header()
            if header is None:
                return self._reader.offset
            if header.stop > offset:
                break
            self._reader.skip(header)
        return offset

    def restart(self) -> None:
        """Go back to the start of a seekable archive, trusting nothing that an earlier call left."""
        self._pool.close()
        self._reader.source.jump(0)
        self._reader = Reader(self._reader.source)

    def read(self, start: int = 0, stop: int = NO_END, max_output: int | None = None) -> Iterator[bytes]:
        """Yield the original's bytes from `start` to `stop`, decoding only the blocks that hold them."""
        try:
            if not stop:  # nothing below would notice that this is no archive
                self._reader.header()
            if max_output is not None and start + max_output < stop:
                self._allow_only(range(start, start + max_output))
            self.seek(start)
            while max(start, offset := self.offset) < stop and (block := self.next_block(stop)) is not None:
                yield block[max(start - offset, 0) : stop - offset]
                del block  # or it would stay in memory while the next is decoded
        finally:
            self.close()

    def close(self) -> None:
        self._pool.close()

    def _allow_only(self, offsets: range) -> None:
        """A file's headers are checked now. A pipe's are checked as they come, each before its block runs."""
        self._allowed = offsets
        if self._reader.source.seekable:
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
        header = self._reader.header()
        if header is None:
            return False
        if header.stop > self._allowed.stop:
            raise too_much_output(len(self._allowed))
        coding, record = header.coding, header.record
        cost = Cost(admit_block(coding, self._settings), coding.size, coding.size, record.size)
        if not self._pool.has_room(cost):
            return False
        if self._announce is not None:
            self._announce(recipe_of(coding))
        arguments = (coding, self._reader.payload(header), self._settings.dictionary, record.position)
        label = range(header.start, header.stop)
        self._pool.submit(label, cost, decode_block, *arguments, alone=_is_likely_last(header, stop))
        self._reader.skip(header)
        return True


def too_much_output(max_output: int) -> LimitError:
    return LimitError(f"the output would be larger than its limit of {format_size(max_output)}")


def _is_likely_last(header: Header, stop: int) -> bool:
    return header.stop >= stop or isinstance(header.record.content, Whole)
