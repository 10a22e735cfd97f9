"""PNG's row filters (ISO/IEC 15948, 9), in both directions."""

import numpy as np

from ctwzip.native.jit import BYTES, NUMBER, Array, Entry, kernel
from ctwzip.native.memory import item

NONE, SUB, UP, AVERAGE, PAETH = range(5)


@kernel
def predict(kind: int, left: int, above: int, corner: int) -> int:
    if kind == PAETH:
        to_left, to_above, to_corner = abs(above - corner), abs(left - corner), abs(left + above - 2 * corner)
        other = above if to_above <= to_corner else corner
        return left if to_left <= min(to_above, to_corner) else other
    return left if kind == SUB else above if kind == UP else (left + above) >> 1 if kind == AVERAGE else 0


@kernel
def convert(filtering: bool, width: int, step: int, kinds: Array, pixels: Array, rows: Array) -> int:
    """Fill `rows` from `kinds` and `pixels`, or `pixels` from the other two. A pixel has `step` bytes."""
    for row in range(len(kinds)):
        kind, line, filtered = item(kinds, row), row * width, row * (width + 1) + 1
        if filtering:
            rows[filtered - 1] = kind
        for column in range(width):
            at = line + column
            left = item(pixels, at - step) if column >= step else 0
            above = item(pixels, at - width) if row else 0
            corner = item(pixels, at - width - step) if row and column >= step else 0
            prediction = predict(kind, left, above, corner)
            if filtering:
                rows[np.uint64(filtered + column)] = (item(pixels, at) - prediction) & 255
            else:
                pixels[np.uint64(at)] = (item(rows, filtered + column) + prediction) & 255
    return 0


def converter() -> Entry:
    return Entry(convert, (NUMBER, NUMBER, NUMBER, BYTES, BYTES, BYTES))
