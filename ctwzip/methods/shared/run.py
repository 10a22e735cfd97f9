"""One pass of a model with a table of nodes over a residue, after it has read any dictionary."""

import abc
import contextlib
from collections.abc import Iterator
from typing import Any, Generic, TypeVar

from ctwzip.dictionary import Dictionary, is_kept
from ctwzip.methods.shared.payload import Code
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress

TABLE_BITS = range(16, 31)
TABLE_BYTES_PER_LANE = 16  # for each byte of input; a larger table gains under 0.1%
TABLE_BYTES_PER_POSITION = 128
LARGEST_KEPT_TABLE_BITS = 26  # unless the caller keeps the dictionary, and so bears its memory
COPIES_OF_A_BLOCK = 5

Buffers = TypeVar("Buffers", bound=tuple[Any, ...])  # a named tuple


def table_bits_for(lanes: int, size: int, most: int = TABLE_BITS[-1]) -> int:
    """Return the size of table beyond which `size` bytes gain little."""
    return min(max((size * lanes * TABLE_BYTES_PER_LANE).bit_length(), TABLE_BITS[0]), most)


def describe(family: str, table_bits: int) -> str:
    return f"{family}/{1 << table_bits - 20}M" if table_bits >= 20 else f"{family}/{1 << table_bits - 10}K"


class Run(abc.ABC):
    """It holds all that encoder and decoder must agree on."""

    def __init__(self, table_bits: int, dictionary: Dictionary | None, progress: Progress | None) -> None:
        self.table_bits, self.dictionary, self.progress = table_bits, dictionary, progress

    @property
    def remembering(self) -> Dictionary | None:
        """The dictionary, if it should remember the state that it has primed."""
        is_worth = self.dictionary and (
            self.table_bits <= LARGEST_KEPT_TABLE_BITS or is_kept(self.dictionary)
        )
        return self.dictionary if is_worth else None

    def encode(self, residue: Buffer) -> Code | None:
        """Return None unless the code is shorter than the residue."""
        if not len(residue):
            return None
        code = Buffer(len(residue))
        _, length, loss = self.code(False, len(residue), residue, code)
        return Code(code.view[:length], loss) if length < len(residue) else None

    def decode(self, code: memoryview, size: int) -> Buffer:
        return self.code(True, size, Buffer(0), Buffer.holding(code))[0]

    @abc.abstractmethod
    def code(self, decoding: bool, size: int, source: Buffer, code: Buffer) -> tuple[Buffer, int, float]:
        """Return the residue, the length of its code, and the log loss."""


class Primed(Generic[Buffers]):
    """A state that has read a dictionary. Each block works on a copy."""

    def __init__(self, state: Buffers) -> None:
        self._state = state
        self._spare: list[Buffers] = []  # copying into used memory is far quicker than into new

    @contextlib.contextmanager
    def copy(self) -> Iterator[Buffers]:
        try:
            state = self._spare.pop()
        except IndexError:
            members: list[Any] = [Buffer(len(buffer)) for buffer in self._state]
            state = type(self._state)(*members)
        for source, target in zip(self._state, state, strict=True):
            target.view[:] = source.view
        yield state
        self._spare.append(state)
