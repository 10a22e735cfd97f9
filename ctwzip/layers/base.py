"""The interface of a layer, and what one stage tells the next about its bytes."""

import bisect
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from ctwzip.container.steps import Step
from ctwzip.dictionary import Dictionary
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress


class Items(NamedTuple):
    """The bytes are part of an array."""

    item_type: str  # as NumPy's `dtype.str`
    shape: tuple[int, ...]  # of the whole array
    offset: int = 0  # of the first of these bytes within it


class Scans(NamedTuple):
    """The bytes are a JPEG file from its tables on, or a piece of that."""

    resumes: bool  # the last such hint
    goes_on: bool  # in the next


class Hint(NamedTuple):
    """What is known about some bytes. Without `content`, only that they are a file of their own."""

    start: int
    stop: int
    content: Items | Scans | None

    def moved(self, distance: int) -> "Hint":
        return Hint(self.start + distance, self.stop + distance, self.content)


class Split(NamedTuple):
    side: bytes  # all that the decoder needs beside the rest
    rest: bytes
    extent: int = 0  # see Step
    taken: Sequence[tuple[int, int]] = ()  # the start and the length of each stretch that is gone, in order
    log_loss: float = 0.0  # bits


class Layer(Protocol):
    """Takes something out of a block's bytes, and puts it back.

    An instance is a side that has been checked.
    """

    step: Step  # as the side has it

    @staticmethod
    def split(data: bytes, choice: Any, progress: Progress | None) -> Split | None:
        """Do what the policy has chosen. `progress` hears of the bytes that leave."""

    @staticmethod
    def memory(step: Step) -> int:
        """Bound what either direction takes, beside the bytes that it is given."""

    def __init__(self, step: Step, side: bytes, dictionary: Dictionary | None) -> None: ...

    def join(self, rest: bytes, sources: Mapping[int, bytes], progress: Progress | None) -> bytes:
        """Undo `split`. `sources` are the bytes of earlier blocks, which only copies need."""


def hints_after(hints: Sequence[Hint], taken: Sequence[tuple[int, int]]) -> list[Hint]:
    """Move the hints to their places in what a layer has left."""
    if not (hints and taken):
        return list(hints)
    starts, before = [start for start, _ in taken], [0, *itertools.accumulate(length for _, length in taken)]

    def place(position: int) -> int:
        number = bisect.bisect_right(starts, position)
        return position - before[number] + (max(sum(taken[number - 1]) - position, 0) if number else 0)

    moved = (Hint(place(start), place(stop), content) for start, stop, content in hints)
    return [hint for hint in moved if hint.start < hint.stop]


def gaps(taken: Iterable[tuple[int, int]], size: int) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of what lies between, before and after the stretches that are taken."""
    free = 0
    for start, length in taken:
        yield free, start
        free = start + length
    yield free, size


def without(data: bytes, taken: Iterable[tuple[int, int]]) -> bytes:
    return b"".join(memoryview(data)[start:end] for start, end in gaps(taken, len(data)))


def fill_gaps(rest: bytes | memoryview, taken: Iterable[tuple[int, int]], size: int) -> Buffer:
    """Undo `without`, with zeros for what was taken."""
    block, left = Buffer(size), memoryview(rest)
    for start, end in gaps(taken, size):
        block.view[start:end], left = left[: end - start], left[end - start :]
    return block
