"""What the method's Python and its kernels agree on. It imports no numba."""

from typing import Any, NamedTuple

FREQUENT = 24  # bytes that take one symbol to code; the others take two
MARGIN = 128  # bytes on either side of the column and of the hints, which a kernel may touch and ignores
STATE_BYTES = 1 << 20
IMPOSSIBLE = -1  # a decoder's result for a run that cannot be

INPUTS, UNITS = 32, 32  # of a network
NETWORK_SIZE = (INPUTS + 2) * UNITS  # the units' weights for each input, their biases, and their votes


class Job(NamedTuple):
    """A kernel's arguments: buffers in Python, arrays in the kernel."""

    column: Any  # the sorted block
    payload: Any
    checkpoint: Any
    state: Any
    frequent: Any


class Extras(NamedTuple):
    """What strengths 2 and 3 need beside a Job."""

    hints: Any  # a byte for each row
    counts: Any  # of each byte value in the column
    networks: Any
    rates: Any  # at which they learn: the inputs' weights, the biases, the votes
    guesses: Any  # whether a network is asked about a run's byte, too
