"""Decide where blocks end."""

import io
from collections.abc import Iterator
from typing import Protocol


class Splitter(Protocol):
    """Its blocks depend on the input alone, and not on how that is cut into calls."""

    def feed(self, data: memoryview) -> Iterator[bytes]:
        """Yield the blocks that `data` completes, and that more input follows."""

    def finish(self) -> Iterator[bytes]:
        """Yield the blocks that remain: at least one. Input after this begins a new stream."""


class FixedSplitter:
    """Cuts blocks of equal size."""

    def __init__(self, block_size: int) -> None:
        self._block_size = block_size
        self._block = io.BytesIO()

    def feed(self, data: memoryview) -> Iterator[bytes]:
        while data:
            if self._block.tell() == self._block_size:
                yield from self.finish()
            data = data[self._block.write(data[: self._block_size - self._block.tell()]) :]

    def finish(self) -> Iterator[bytes]:
        block, self._block = self._block.getvalue(), io.BytesIO()
        yield block
