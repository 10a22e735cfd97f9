"""Search for any of a few signatures of four bytes, at many places at once."""

from ctwzip.native.bits import trailing_zeros
from ctwzip.native.jit import BYTES, INTS, NUMBER, Array, Entry, kernel
from ctwzip.native.memory import item
from ctwzip.native.simd import ints_at, lane_bits

STRIPE = 64


@kernel
def find_signature(data: Array, at: int, signatures: Array) -> int:
    """`signatures` holds pairs: a word, and the mask of its bits that count."""
    while at + STRIPE + 3 <= len(data):
        first = 4 * STRIPE
        for number in range(0, len(signatures), 2):
            word, mask = item(signatures, number), item(signatures, number + 1)
            for shift in range(4):
                first = min(
                    first, 4 * trailing_zeros(~lane_bits((ints_at(data, at + shift) & mask) ^ word)) + shift
                )
        if first < STRIPE:
            return at + first
        at += STRIPE
    return len(data)


def finder() -> Entry:
    return Entry(find_signature, (BYTES, NUMBER, INTS))
