"""Decode a block, as a pure function.

One that borrows from earlier blocks is finished by whoever holds those.
"""

import contextlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ctwzip.container.frame import damaged
from ctwzip.container.records import Coding
from ctwzip.dictionary import Dictionary
from ctwzip.errors import CorruptError
from ctwzip.native.chunked import Progress
from ctwzip.pipeline.layered import Layered


class Undecoded(NamedTuple):
    coding: Coding
    payload: bytes
    dictionary: Dictionary | None  # that the user gave, whether or not the block names one
    position: int  # in the archive, for errors
    memlimit: int | None = None

    def layered(self) -> Layered:
        dictionary = None if self.coding.dictionary is None else self.dictionary
        with self.blaming():
            return Layered(self.coding, self.payload, dictionary, self.memlimit)

    @contextlib.contextmanager
    def blaming(self) -> Iterator[None]:
        """Have damage name the block's place in the archive."""
        try:
            yield
        except CorruptError as error:
            raise damaged(self.position, str(error)) from None


class Decoded(NamedTuple):
    data: bytes | None  # None if the block borrows
    own: bytes = b""  # if the block shares them, and does not borrow
    new: bytes = b""  # if it borrows


def decode_block(block: Undecoded, progress: Progress | None = None) -> Decoded:
    """Progress is counted in new bytes."""
    layered = block.layered()
    with block.blaming():
        new = layered.decode_new(progress)
        return Decoded(None, new=new) if layered.links else Decoded(*layered.finish(new, {}, progress))


def decode_own(block: Undecoded, progress: Progress | None = None) -> bytes:
    """Return the bytes that later blocks may copy. They never depend on another block."""
    layered = block.layered()
    with block.blaming():
        return layered.own(layered.expand(layered.decode_new(progress), {}))


def decode_with(block: Undecoded, sources: Mapping[int, bytes], progress: Progress | None = None) -> bytes:
    """Return the original bytes, given the own bytes of the block that each link names."""
    layered = block.layered()
    return layered.finish(layered.decode_new(progress), sources, progress)[0]
