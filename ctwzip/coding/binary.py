"""A 32-bit binary arithmetic coder with carry propagation (Witten, Neal and Cleary, 1987; Martin, 1979).

It knows only (probability, bit). A probability is the chance of a one, as an integer from 1 to
CERTAIN - 1. The interval keeps more than 2^31 units, and each bit gets its full share of all but one
of them. So however extreme its probability, a bit costs less than 2^-30 bits above its log loss.
"""

from typing import NamedTuple

import numpy as np

from ctwzip.native.bits import leading_zeros
from ctwzip.native.jit import Array, kernel

PRECISION = 32
CERTAIN = 1 << PRECISION
HALF = CERTAIN // 2
WINDOW = 56  # bits of the code held in `Coder.low`; more than PRECISION, so bytes move in batches
MAX_SPARE = WINDOW - PRECISION


class Coder(NamedTuple):
    """The state of either direction. It is a value, so that it can live in registers."""

    low: int  # encoding: the interval's lower end; decoding: the code's distance above that end
    width: int  # the interval's width, less one
    spare: int  # bits of `low` below the interval's unit
    position: int  # bytes written or read; may pass the payload's end, which is never touched


@kernel
def split(width: int, probability: int) -> int:
    """Return the size of the interval's lower part, which stands for a one: from 1 to `width`."""
    return int(np.int64(np.uint64(width) * np.uint64(probability) >> np.uint64(PRECISION))) + 1


@kernel
def normalise(low: int, size: int, coder: Coder) -> Coder:
    """Double an interval of `size` units until it has more than 2^31."""
    shift = leading_zeros(2 * size - 1) - (63 - PRECISION)
    return Coder(low, (size << shift) - 1, coder.spare - shift, coder.position)


@kernel
def start_encoder() -> Coder:
    return Coder(0, CERTAIN - 1, MAX_SPARE, 0)


@kernel
def write_byte(coder: Coder, payload: Array) -> Coder:
    """Move the window's top byte to the payload, after adding any carry to the bytes before it."""
    low, width, spare, position = coder
    if position < len(payload):
        carry, at = low >> WINDOW, position
        while carry and at > 0:
            at -= 1
            carry = (payload[at] + 1) >> 8
            payload[at] = (payload[at] + 1) & 255
        payload[position] = low >> (WINDOW - 8) & 255
    return Coder((low & (1 << (WINDOW - 8)) - 1) << 8, width, spare + 8, position + 1)


@kernel
def encode_bit(coder: Coder, payload: Array, probability: int, bit: int) -> Coder:
    ones = split(coder.width, probability)
    low = coder.low if bit else coder.low + (ones << coder.spare)
    coder = normalise(low, ones if bit else coder.width + 1 - ones, coder)
    if coder.spare < 0:
        while coder.spare + 8 <= MAX_SPARE:
            coder = write_byte(coder, payload)
    return coder


@kernel
def finish_encoder(coder: Coder, payload: Array) -> int:
    """Write the shortest ending and return the payload's length. Past `len(payload)`, it did not fit."""
    unit = HALF << coder.spare  # the interval is wider, so it holds a multiple
    coder = Coder((coder.low + unit - 1) & -unit, coder.width, coder.spare, coder.position)
    coder = write_byte(coder, payload)
    while coder.low:
        coder = write_byte(coder, payload)
    return coder.position


@kernel
def refill(coder: Coder, payload: Array) -> Coder:
    """Fill the window. Bytes past the payload's end are zeros."""
    low, width, spare, position = coder
    while spare + 8 <= MAX_SPARE:
        low = low << 8 | (payload[position] if position < len(payload) else 0)
        spare, position = spare + 8, position + 1
    return Coder(low, width, spare, position)


@kernel
def start_decoder(payload: Array) -> Coder:
    return refill(Coder(0, CERTAIN - 1, -PRECISION, 0), payload)


@kernel
def decode_bit(coder: Coder, payload: Array, probability: int) -> tuple[Coder, int]:
    ones = split(coder.width, probability)
    bit = 1 if coder.low < ones << coder.spare else 0
    low = coder.low if bit else coder.low - (ones << coder.spare)
    coder = normalise(low, ones if bit else coder.width + 1 - ones, coder)
    if coder.spare < 0:
        coder = refill(coder, payload)
    return coder, bit


@kernel
def code_bit(decoding: bool, coder: Coder, payload: Array, probability: int, bit: int) -> tuple[Coder, int]:
    """Encode `bit`, or ignore it and decode one: this lets both directions share a model's loop."""
    if decoding:
        return decode_bit(coder, payload, probability)
    return encode_bit(coder, payload, probability, bit), bit
