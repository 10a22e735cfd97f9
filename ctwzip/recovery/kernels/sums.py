"""The sums of row[i] / (x[i] + y) for all y below a power of two, in logarithmic time for each symbol.

Take as many rows as there are y. Their points are then a coset of the y, and their sum is a constant times
the polynomial through them. So each such stripe is interpolated, the polynomials are added up, and the total
is evaluated once. Both steps are the additive Fourier transform of Lin, Chung and Han (FOCS 2014).
"""

from ctwzip.native.branchless import pointer
from ctwzip.native.jit import BYTES, NUMBER, Array, Entry, kernel
from ctwzip.native.simd import load, store, zeros
from ctwzip.recovery.kernels.field import FIELD, SYMBOLS, WIDTH, Field, add_multiple, inverse, product


@kernel
def vanishing(field: Field, scales: Array, level: int, point: int) -> int:
    """The polynomial that is 0 below 2^level and 1 there, at a point."""
    for lower in range(level):
        point = product(field, product(field, point, point ^ 1), scales[lower])
    return point


@kernel
def transform(field: Field, scales: Array, rows: Array, levels: int, origin: int, interpolates: bool) -> None:
    """Between coefficients, and the values at `origin` plus each row's number."""
    for level in range(levels):
        value = vanishing(field, scales, level, 2 << level)
        scales[level] = inverse(field, product(field, value, value ^ 1))
    width, like = len(rows) // WIDTH >> levels, zeros(WIDTH)
    for step in range(levels):
        level = step if interpolates else levels - 1 - step
        half = width << level
        for pair in range(1 << levels - level - 1):
            low, factor = 2 * pair * half, vanishing(field, scales, level, origin ^ pair << level + 1)
            if not interpolates:
                add_multiple(field, rows, low, rows, low + half, half, factor)
            for at in range(low, low + half):
                store(rows, at + half, load(rows, at + half, like) ^ load(rows, at, like))
            if interpolates:
                add_multiple(field, rows, low, rows, low + half, half, factor)


@kernel
def absorb(
    field: Field, scales: Array, total: Array, rows: Array, row_bytes: Array, levels: int, origin: int,
    data: Array, start: int, stop: int, stride: int, shard: int,
) -> int:  # fmt: skip
    """Add the polynomials of the shards at `start`, `start + stride` and so on. `row_bytes` is `rows`."""
    width = len(row_bytes) >> levels
    while start < stop:
        constant = 0
        for row in range(1 << levels):
            size = max(min(shard, stop - start), 0)
            for byte in range(size):
                pointer(row_bytes)[row * width + byte] = pointer(data)[start + byte]
            for byte in range(size, width):
                pointer(row_bytes)[row * width + byte] = 0
            constant ^= inverse(field, origin ^ row)
            start += stride
        transform(field, scales, rows, levels, origin, True)
        add_multiple(field, total, 0, rows, 0, len(rows) // WIDTH, constant)
        origin -= 1 << levels
    return 0


@kernel
def evaluate(field: Field, scales: Array, total: Array, levels: int) -> int:
    transform(field, scales, total, levels, 0, False)
    return 0


def absorber() -> Entry:
    return Entry(absorb, (FIELD, *[SYMBOLS] * 3, BYTES, NUMBER, NUMBER, BYTES, *[NUMBER] * 4))


def evaluator() -> Entry:
    return Entry(evaluate, (FIELD, SYMBOLS, SYMBOLS, NUMBER))
