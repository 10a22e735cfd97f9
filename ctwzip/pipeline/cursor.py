"""A position in an archive's original bytes."""

import io

from ctwzip.container.reader import Reader
from ctwzip.container.source import Source
from ctwzip.errors import CTWError
from ctwzip.pipeline.decoder import NO_END, Decoder
from ctwzip.runtime.settings import Settings


class Cursor:
    """Keeps one decoded block, and decodes others only as reads touch them.

    Once earlier reads have run through a whole block, reading counts as sequential, and the threads work
    ahead.

    A call that fails does not move the position. The decoder is not trusted after it: it starts afresh if
    the file can seek, and otherwise reading is refused.
    """

    def __init__(self, source: Source, settings: Settings, decoder: Decoder | None = None) -> None:
        """`decoder` is for one that reports its progress. It must read `source`, and be unused."""
        self.position = 0
        self.seekable = source.seekable
        self._decoder = decoder or Decoder(Reader(source), settings)
        self._block = b""
        self._block_start = 0
        self._run_start = 0  # where the reads without a seek between them began
        self._in_step = False  # stays set if an exception cuts the decoder's step short
        self._failure: CTWError | None = None  # on a pipe, which cannot go back to try again

    def read(self, size: int, line: bool = False) -> bytes:
        """Read up to `size` bytes; with `line`, no further than a newline."""
        start = position = self.position
        stop = start + size
        data, output = b"", None
        while position < stop and self._load(position, position + 1 if line else stop):
            first, last = position - self._block_start, min(stop - self._block_start, len(self._block))
            if line and (newline := self._block.find(b"\n", first, last)) >= 0:
                last = newline + 1
                stop = self._block_start + last
            position += last - first
            if output is None and position == stop:
                data = self._block[first:last]
            else:
                output = output or io.BytesIO()
                output.write(memoryview(self._block)[first:last])
        if output is not None:
            data = output.getvalue()
        self.position = position  # last, so that nothing can fail between the move and the return
        return data

    def peek(self, size: int) -> memoryview:
        """View up to `size` of the next bytes, within one block."""
        if not size or not self._load(self.position, self.position + 1):
            return memoryview(b"")
        first = self.position - self._block_start
        return memoryview(self._block)[first : first + size]

    def seek(self, offset: int) -> int:
        if offset != self.position:
            self.position = self._run_start = offset if self._holds(offset) else self.reach(offset)
        return self.position

    def reach(self, offset: int) -> int:
        """Return `offset`, or the original's size if that is less. The position stays."""
        self._begin_step()
        offset = self._decoder.seek(offset)
        self._in_step = False
        return offset

    def close(self) -> None:
        self._decoder.close()
        self._block = b""

    def _holds(self, offset: int) -> bool:
        return 0 <= offset - self._block_start < len(self._block)

    def _begin_step(self) -> None:
        if self._in_step:
            if not self.seekable:
                raise _cannot_go_back()
            self._decoder.restart()
        self._in_step = True

    def _load(self, offset: int, stop: int) -> bool:
        """Make the block that holds `offset` the current one, for a read that ends at `stop`."""
        if self._holds(offset):
            return True
        if not self.seekable and offset < self._decoder.offset:
            raise self._failure or _cannot_go_back()
        sequential = 0 < len(self._block) <= self.position - self._run_start
        self._begin_step()
        self._block = b""
        try:
            self._decoder.seek(offset)
            while not self._holds(offset):
                block = self._decoder.next_block(NO_END if sequential else stop)
                if block is None:
                    break
                self._block_start, self._block = block
        except (CTWError, BlockingIOError) as error:
            if not self.seekable:  # without a seek, these two leave the decoder where it was
                self._failure = error if isinstance(error, CTWError) else None
                self._in_step = False
            raise
        self._in_step = False
        return self._holds(offset)


def _cannot_go_back() -> ValueError:
    return ValueError("reading cannot go on after an error, because the archive's file cannot seek")
