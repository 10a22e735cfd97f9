"""Look for the length of a block's records."""

from ctwzip.native.jit import BYTES, INTS, Array, Entry, kernel
from ctwzip.native.simd import ints_at, least, most, to_floats, total, where, zeros

NEAR = 8  # bytes further apart than this are simply different
SAMPLES, SAMPLE_LENGTH = 64, 256
LANES = 16  # of four bytes each


@kernel
def distance(data: Array, start: int, lag: int) -> int:
    sums = zeros(LANES)
    for at in range(start, start + SAMPLE_LENGTH, 4 * LANES):
        words, earlier = ints_at(data, at), ints_at(data, at - lag)
        changes = words ^ ints_at(data, at - 1)
        for shift in range(0, 32, 8):
            byte, other = words >> shift & 255, earlier >> shift & 255
            gap = least(most(byte, other) - least(byte, other), NEAR)
            sums = sums + where(changes >> shift & 255, gap, 0)
    return int(total(to_floats(sums)))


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
            distances[lag] += distance(data, start, lag)
    return 0


def lags() -> Entry:
    return Entry(measure_lags, (BYTES, INTS))
