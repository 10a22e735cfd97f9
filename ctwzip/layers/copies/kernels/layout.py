"""What the kernels share with their callers. This module imports no numba."""

from typing import Any, NamedTuple

COPY_BYTES, PARSE_BYTES = 24, 128
COPIED, BORROWS_FROM, NEXT_STRIPE = range(3)  # the first words of the finder's state

# The sources that every block has. Earlier blocks take the numbers after them.
THIS_BLOCK, DICTIONARY, FIRST_EARLIER = range(3)
CONTENTS = 0  # of the dictionary's streams, for the finder, which gives this block a later number
SOURCE_BITS = 15  # so many sources may be in the window

STRIPE = 64  # bytes, with one anchor at most
LOOK_AHEAD = STRIPE + 16  # bytes from a stripe's start that its anchor may read
BATCH = 64  # stripes whose anchors are fetched from the tables together
LENGTH_BITS = 6  # code the length of a number, in bits
NUMBER_CONTEXTS = 4 << LENGTH_BITS + 1
LIST_NUMBERS = 7  # kinds of number in a list, each with its own contexts
OUTSIDE_BLOCK, OUTSIDE_SOURCE = -1, -2  # why a list is refused


class Tables(NamedTuple):
    """Hash tables of anchors."""

    window: Any  # in the own bytes of this block and earlier ones
    borrowed: Any  # in this block, from its first borrowed byte on
    dictionary: Any


class Search(NamedTuple):
    """All that the finder works on."""

    data: Any  # the block so far
    is_borrowed: Any  # for each of its bytes
    number: Any  # that the block will have as a source
    sources: Any  # the address and the length of each; a length of 0 where there is none
    tables: Any
    shortest_seen: Any  # the shortest copy of bytes that the model could repeat by itself
    parse: Any
    anchors: Any
    seen_values: Any
    copies: Any
