"""What a block's header says of each of its layers."""

from typing import NamedTuple

# Layer ids, in the order in which a block passes them. They are written into archives: never reuse one.
UNWRAPPING, COPIES, PHOTOGRAPHS, ARRAYS = range(1, 5)
ROOM_UNIT = 1 << 16


class Step(NamedTuple):
    layer: int
    size: int  # of the bytes that the layer is given
    rest_size: int  # of those that it passes on
    extent: int  # whatever else its memory depends on


class Sharing(NamedTuple):
    """A block's place among the own bytes of its stream, from which later blocks may copy."""

    window: int  # so many of them are worth keeping
    reach: int  # how far back its own copies go
    offset: int
    size: int
    checksum: int
