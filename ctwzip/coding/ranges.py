"""Code one of many symbols in one step, on the binary coder's interval: the two kinds of step may be mixed.

A distribution is whole masses that total less than 2^16. The interval is cut into `total` equal units, and
the symbol takes as many as its mass. What the units leave over is lost: less than 2^-14 bits a symbol.
"""

import numpy as np

from ctwzip.coding.binary import MAX_SPARE, Coder, normalise, refill, write_byte
from ctwzip.native.jit import Array, kernel


@kernel
def divide(dividend: int, divisor: int) -> int:
    """Divide in 32 bits, which many CPUs do three times as fast as in 64."""
    return int(np.int64(np.uint32(dividend) // np.uint32(divisor)))


@kernel
def unit_of(coder: Coder, total: int) -> int:
    return divide(coder.width, total)


@kernel
def locate(coder: Coder, unit: int, total: int) -> int:
    """Return which unit a decoder's code lies in. It is below `total` even if the code is bad."""
    return min(divide(coder.low >> coder.spare, unit), total - 1)


@kernel
def code_range(decoding: bool, coder: Coder, payload: Array, start: int, size: int) -> Coder:
    """Narrow the interval to the part of `size` at `start`."""
    skipped = start << coder.spare
    coder = normalise(coder.low - skipped if decoding else coder.low + skipped, size, coder)
    if coder.spare < 0:
        if decoding:
            return refill(coder, payload)
        while coder.spare + 8 <= MAX_SPARE:
            coder = write_byte(coder, payload)
    return coder
