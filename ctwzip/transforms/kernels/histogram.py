"""Count the bytes of each value."""

from ctwzip.native.branchless import pointer
from ctwzip.native.jit import BYTES, INTS, NUMBER, Array, Entry, kernel


@kernel
def count_bytes(data: Array, step: int, counts: Array) -> int:
    at = 0
    while at < len(data):
        pointer(counts)[pointer(data)[at]] += 1
        at += step
    return 0


def counter() -> Entry:
    return Entry(count_bytes, (BYTES, NUMBER, INTS))
