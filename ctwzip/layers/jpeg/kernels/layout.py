"""What the kernels share with their callers. This module imports no numba.

Coefficients are kept in zigzag order, for a few rows of blocks only, in a ring.
An *MCU* is the blocks of all planes that cover one patch of pixels, and a *band* is one row of MCUs.
"""

from typing import NamedTuple

MARGIN = 1  # blocks at each end of a row, which stay empty
MAX_COMPONENTS = 4
LARGEST = 2047  # of a coefficient's magnitude
# Where in a block, row by row, each coefficient of the zigzag order lies.
ZIGZAG = sorted(range(64), key=lambda at: (at // 8 + at % 8, at // 8 if (at // 8 + at % 8) % 2 else at % 8))

TABLE_BYTES = 16 + 256  # of a Huffman table as a file has it: the counts of each length, and the symbols
SCAN_BYTES = 1 << 16
USUAL_RUN, USUAL_PENDING = 32767, 937  # libjpeg's habits
MAX_PENDING = 1 << 14  # correction bits that may wait for the end of a run


class Plane(NamedTuple):
    """A component's blocks."""

    start: int  # of its ring, in blocks
    pitch: int  # blocks from one row to the next, with the margins
    depth: int  # rows in its ring: a power of two, with room for a band and the row above
    across: int  # blocks in an MCU
    down: int
    columns: int  # blocks that hold pixels, and that a scan of this component alone covers
    rows: int


class Header(NamedTuple):
    """The first fields of a scan's state. The numbers of its planes and their tables follow."""

    planes: int  # their number
    first: int  # of the coefficients, in zigzag order
    last: int
    is_refinement: int
    shift: int
    is_progressive: int
    interval: int  # units between restart markers, or 0
    units: int  # to read or write: MCUs, or blocks if there is one plane
    start: int = 0  # of its code, in the file
    end: int = 0
    padding_start: int = 0  # of its list of padding bits
    padding_end: int = 0
    longest_run: int = USUAL_RUN  # of blocks that end early. Reading finds these two; writing keeps to them
    most_pending: int = USUAL_PENDING  # correction bits with which such a run goes on
    done: int = 0  # units
    position: int = 0  # in the file
    has_failed: int = 0
