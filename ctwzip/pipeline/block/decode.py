"""Decode a block. One that borrows from earlier blocks is finished by whoever holds those."""

import contextlib
import zlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ctwzip import methods
from ctwzip.container.frame import damaged
from ctwzip.container.records import Coding
from ctwzip.errors import CorruptError
from ctwzip.methods import MAX_PRIMER_SIZE, Context, Dictionary, Progress
from ctwzip.pipeline.block.memory import recipe_of


class Undecoded(NamedTuple):
    coding: Coding
    payload: bytes
    dictionary: Dictionary | None  # that the user gave, whether or not the block names one
    position: int  # in the archive, for errors


class Decoded(NamedTuple):
    data: bytes | None  # None if the block borrows
    own: bytes = b""  # if the block shares them, and does not borrow
    new: bytes = b""  # if it borrows


@contextlib.contextmanager
def blaming(block: Undecoded) -> Iterator[None]:
    """Have damage name the block's place in the archive."""
    try:
        yield
    except CorruptError as error:
        raise damaged(block.position, str(error)) from None


def checked(data: bytes, checksum: int) -> bytes:
    if zlib.crc32(data) != checksum:
        raise CorruptError("a block's decoded bytes fail their checksum")
    return data


def steps_of(coding: Coding) -> int:
    """What `decode_block` reports as its progress."""
    return coding.layers.new_size if coding.layers else coding.size


def decode_block(block: Undecoded, progress: Progress | None = None) -> Decoded:
    coding = block.coding
    with blaming(block):
        if coding.layers is None:
            primer = None if coding.dictionary is None else block.dictionary
            if primer and len(primer.data) > MAX_PRIMER_SIZE:
                raise CorruptError("a block's model reads too much of its dictionary")
            data = methods.decode(recipe_of(coding), block.payload, coding.size, Context(primer), progress)
            return Decoded(checked(data, coding.checksum))
        from ctwzip.pipeline.block.layered import Layered

        layered = Layered(block)
        new = layered.decode_new(progress)
        return Decoded(None, new=new) if layered.links else Decoded(*layered.finish(new, {}, progress))


def decode_own(block: Undecoded, progress: Progress | None = None) -> bytes:
    """Return the bytes that later blocks may copy. They never depend on another block."""
    from ctwzip.pipeline.block.layered import Layered

    with blaming(block):
        layered = Layered(block)
        return layered.own(layered.expand(layered.decode_new(progress), {}))


def decode_with(block: Undecoded, sources: Mapping[int, bytes], progress: Progress | None = None) -> bytes:
    """Return the original bytes, given the own bytes of the block that each link names."""
    from ctwzip.pipeline.block.layered import Layered

    data, _, new = decode_block(block, progress)
    return Layered(block).finish(new, sources, progress)[0] if data is None else data
