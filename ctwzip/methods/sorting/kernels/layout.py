"""What the method's Python and its kernels agree on. It imports no numba."""

from typing import Any, NamedTuple

FREQUENT = 24  # bytes that take one symbol to code; the others take two
VALUES = 257  # the bytes, and one that stands for none
MARGIN = 128  # bytes on either side of the column and of the hints, which a kernel may touch and ignores
STATE_BYTES = 1 << 20
IMPOSSIBLE = -1  # a decoder's result for a run that cannot be

INPUTS = 32  # of a network
ROWS = INPUTS + 2  # its units' weights for each input, their biases, and their votes
SURE = 1024  # as the chance of a guess
NEVER = SURE + 1  # as its least chance
WIDE, NARROW = 32, 8  # units, at strengths 2 and 3, and at 4 and 5


class Job(NamedTuple):
    """A kernel's arguments: buffers in Python, arrays in the kernel."""

    column: Any  # the sorted block
    payload: Any
    checkpoint: Any
    state: Any
    frequent: Any


class Extras(NamedTuple):
    """What the strengths above 1 need beside a Job."""

    hints: Any  # a byte for each row
    followers: Any  # the byte that last came after each pair of recent ones
    counts: Any  # of each byte value in the column
    networks: Any
    rates: Any  # at which they learn: the inputs' weights, the biases, the votes
    least_chance: Any  # that the byte before last needs for a network to be asked about it
