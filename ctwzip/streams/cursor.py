"""A position in an archive's original bytes."""

import io

from ctwzip.container.reader import Reader
from ctwzip.container.source import Source
from ctwzip.errors import CTWError
from ctwzip.streams.decoder import NO_END, Decoder
from ctwzip.streams.options import Settings


class Cursor:
    """Keeps one decoded block, and decodes others only as reads touch them.

    Once earlier reads have run through a whole block, reading counts as sequential, and the threads work
    ahead.
    """

    def __init__(self, source: Source, settings: Settings) -> None:
        self.position = 0
        self.seekable = source.seekable
        self._decoder = Decoder(Reader(source), settings)
        self._block = b""
        self._block_start = 0
        self._run_start = 0  # where the reads without a seek between them began
        self._failure: CTWError | None = None  # on a pipe, which cannot go back to try again

    def read(self, size: int, line: bool = False) -> bytes:
        """Read up to `size` bytes; with `line`, no further than a newline. An error moves nothing."""
        start = position = self.position
        stop = start + size
        output = None
        while position < stop and self._load(position, position + 1 if line else stop):
            first, last = position - self._block_start, min(stop - self._block_start, len(self._block))
            if line and (newline := self._block.find(b"\n", first, last)) >= 0:
                last = newline + 1
                stop = self._block_start + last
            position += last - first
            if output is None and position == stop:
                self.position = position
                return self._block[first:last]
            output = output or io.BytesIO()
            output.write(memoryview(self._block)[first:last])
        self.position = position
        return b"" if output is None else output.getvalue()

    def peek(self, size: int) -> memoryview:
        """View up to `size` of the next bytes, within one block."""
        if not size or not self._load(self.position, self.position + 1):
            return memoryview(b"")
        first = self.position - self._block_start
        return memoryview(self._block)[first : first + size]

    def seek(self, offset: int) -> int:
        if offset != self.position:
            self.position = offset if self._holds(offset) else self._decoder.seek(offset)
            self._run_start = self.position
        return self.position

    def close(self) -> None:
        self._decoder.close()
        self._block = b""

    def _holds(self, offset: int) -> bool:
        return 0 <= offset - self._block_start < len(self._block)

    def _load(self, offset: int, stop: int) -> bool:
        """Make the block that holds `offset` the current one, for a read that ends at `stop`."""
        if self._holds(offset):
            return True
        sequential = 0 < len(self._block) <= self.position - self._run_start
        self._block = b""
        if self._failure is not None and offset < self._decoder.offset:
            raise self._failure
        self._decoder.seek(offset)
        while not self._holds(offset):
            start = self._decoder.offset
            try:
                block = self._decoder.next_block(NO_END if sequential else stop)
            except CTWError as error:
                self._failure = None if self.seekable else error
                raise
            if block is None:
                return False
            self._block, self._block_start = block, start
        return True
