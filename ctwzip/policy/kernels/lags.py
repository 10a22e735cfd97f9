"""Look for the length of a block's records."""

import numpy as np

from ctwzip.native.jit import BYTES, INTS, Array, Entry, kernel

NEAR = 8  # bytes further apart than this are simply different
SAMPLES, SAMPLE_LENGTH = 64, 256


@kernel
def measure_lags(data: Array, distances: Array) -> int:
    """Add up, over samples of the data, how far each byte is from the one `lag` before, for every lag.

    Bytes that repeat their neighbour are left out: runs would make every lag look good.
    `data` is at least SAMPLE_LENGTH longer than `distances`.
    """
    room = len(data) - len(distances) - SAMPLE_LENGTH
    samples = min(SAMPLES, 1 + room // SAMPLE_LENGTH)
    for sample in range(samples):
        start = len(distances) + room * sample // samples
        for lag in range(1, len(distances)):
            total = np.uint16(0)
            for index in range(SAMPLE_LENGTH):
                at = np.uint64(start + index)
                byte, earlier = data[at], data[at - np.uint64(lag)]
                gap = min(np.uint8(max(byte, earlier) - min(byte, earlier)), np.uint8(NEAR))
                total = np.uint16(total + (gap if byte != data[at - np.uint64(1)] else np.uint8(0)))
            distances[lag] += total
    return 0


def lags() -> Entry:
    return Entry(measure_lags, (BYTES, INTS))
