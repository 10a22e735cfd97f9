"""The tables of a model that are designed, and the weights from which training starts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctwzip.layers.jpeg.kernels.layout import ZIGZAG
from ctwzip.layers.jpeg.kernels.model import layout
from ctwzip.layers.jpeg.kernels.model.layout import (
    ABOVE,
    ABOVE_LEFT,
    ABOVE_RIGHT,
    EDGES,
    FIRST_PLANE,
    LAST_PLANE,
    LEFT,
    OWN,
    REACH_ABOVE,
    REACH_LEFT,
    USUAL,
    Model,
    Shape,
)  # fmt: skip

Numbers = NDArray[np.float64]
UPPER_JUMP, UPPER_KINK, LEFT_JUMP, LEFT_KINK = range(-4, 0)  # they stand for sheets, in a tap
# The orthonormal DCT, by frequency and pixel.
BASIS = np.cos(np.outer(range(8), np.arange(8) + 0.5) * np.pi / 8) * np.sqrt([1 / 8, *[1 / 4] * 7])[:, None]
DOWN, ACROSS = np.divmod(ZIGZAG, 8)  # the frequencies of each coefficient


class Tap(NamedTuple):
    sheet: int
    down: int = 0  # from the coefficient's own frequencies
    across: int = 0
    share: float = 0.0  # in the spread


def both(sheet: int, down: int, across: int, share: float = 0.0) -> list[Tap]:
    """A tap and its mirror image about the diagonal."""
    mirrored = {ABOVE: LEFT, UPPER_JUMP: LEFT_JUMP, UPPER_KINK: LEFT_KINK}.get(sheet, sheet)
    return [Tap(sheet, down, across, share), Tap(mirrored, across, down, share)]


# In order of worth: a model takes as many as it has room for.
MAGNITUDES = [
    *both(ABOVE, 0, 0, 2), Tap(USUAL, share=4), *both(OWN, -1, 0, 3), Tap(FIRST_PLANE), Tap(LAST_PLANE),
    Tap(REACH_ABOVE), Tap(REACH_LEFT), Tap(OWN, -1, -1, 2), *both(OWN, -2, 0, 1), *both(UPPER_JUMP, 0, 0),
    Tap(ABOVE_RIGHT), *both(OWN, -2, 1), Tap(ABOVE_LEFT), *both(USUAL, 1, 0), *both(UPPER_KINK, 0, 0),
    *both(ABOVE, 1, 0), *both(OWN, -2, -1), *both(OWN, -3, 0), *both(USUAL, -1, 0), *both(ABOVE, 0, 1),
    *both(ABOVE, -1, 0),
]  # fmt: skip
SIGNED = [
    *both(UPPER_JUMP, 0, 0), *both(UPPER_KINK, 0, 0), *both(ABOVE, 0, 0), Tap(FIRST_PLANE), Tap(LAST_PLANE),
    *both(OWN, -2, 0), *both(OWN, -1, 0), *both(ABOVE, -1, 0), *both(ABOVE, 1, 0), Tap(ABOVE_LEFT),
    Tap(ABOVE_RIGHT), *both(UPPER_JUMP, 0, 1), *both(UPPER_JUMP, 0, -1), *both(OWN, -4, 0), *both(OWN, -3, 0),
    *both(ABOVE, 2, 0), *both(ABOVE, -2, 0), Tap(OWN, -1, -1), Tap(OWN, -2, -2), *both(UPPER_JUMP, 0, 2),
]  # fmt: skip
# The DC comes first, when nothing of its block is known.
DC_TAPS = [
    Tap(UPPER_JUMP, share=2), *both(UPPER_KINK, 0, 0, 1), *both(ABOVE, 0, 0, 1), Tap(FIRST_PLANE),
    Tap(LAST_PLANE), *both(UPPER_JUMP, 0, 1, 1), Tap(USUAL, share=4), *both(ABOVE, 1, 0), Tap(ABOVE_RIGHT),
    Tap(ABOVE_LEFT),
    *both(ABOVE, 2, 0), *both(UPPER_JUMP, 0, 2), *both(UPPER_KINK, 0, 1), *both(ABOVE, 0, 1),
    Tap(ABOVE_RIGHT, 1, 0), Tap(ABOVE_RIGHT, 0, 1), *both(ABOVE_LEFT, 1, 0), *both(FIRST_PLANE, 1, 0),
    *both(ABOVE, 3, 0), *both(ABOVE, 1, 1), *both(UPPER_JUMP, 0, 3), Tap(REACH_ABOVE), Tap(REACH_LEFT),
]  # fmt: skip


def position(tap: Tap, k: int) -> int:
    """Return where on the sheets the tap reads for coefficient `k`."""
    down, across = DOWN[k] + tap.down, ACROSS[k] + tap.across
    if tap.sheet == OWN and min(down, across) < 0:  # at the rim, look along it instead
        down, across = DOWN[k] + tap.across, ACROSS[k] + tap.down
    if not (0 <= down < 8 and 0 <= across < 8):
        return layout.ZERO
    if tap.sheet < 0:
        return int(64 * EDGES + 8 * (tap.sheet - UPPER_JUMP) + (across if tap.sheet < LEFT_JUMP else down))
    return 64 * tap.sheet + ZIGZAG.index(8 * down + across)


def rows_of_taps(count: int) -> Iterator[tuple[list[int], Numbers]]:
    """Yield the positions to read and their shares: for the first plane's coefficients, then the others'."""
    for lacking in ({FIRST_PLANE, LAST_PLANE}, set[int]()):
        for k in range(64):
            magnitudes, signed = (
                [tap for tap in taps if tap.sheet not in lacking][:count]
                for taps in ((MAGNITUDES, SIGNED) if k else (DC_TAPS, DC_TAPS))
            )
            shares = np.array([tap.share for tap in magnitudes])
            yield [position(tap, k) for tap in magnitudes + signed], shares / shares.sum()


def edges() -> Numbers:
    """What each coefficient adds to its block's upper and left edges, and to its lower and right ones."""
    wave, table = BASIS / BASIS[0, 0], np.zeros((64, 2, 4, 8))
    heights = 1.5 * wave[:, [0, 7]] - 0.5 * wave[:, [1, 6]]  # half a pixel beyond the rim
    slopes = wave[:, [1, 7]] - wave[:, [0, 6]]
    for k, (down, across) in enumerate(zip(DOWN, ACROSS, strict=True)):
        table[k, :, 0, across], table[k, :, 1, across] = heights[down], slopes[down]
        table[k, :, 2, down], table[k, :, 3, down] = heights[across], slopes[across]
    return table


def projections() -> Numbers:
    """What each frequency of one of several blocks in a row adds to the block that they shrink to."""
    table = []
    for count in range(1, 5):
        shrunk = np.repeat(BASIS, count, axis=1) / count
        for part in range(count):
            shares = BASIS @ shrunk[:, 8 * part : 8 * part + 8].T
            table.append([shares[:, ACROSS], shares[:, DOWN]])
    return np.array(table)


def untrained(shape: Shape) -> Model:
    generator, lengths = np.random.default_rng(0), layout.lengths(shape)
    taps, pooling = zip(*rows_of_taps(shape.taps), strict=True)
    floats = Model(*map(np.zeros, lengths))._replace(
        pooling=np.array(pooling),
        edges=edges().round(7),
        projections=projections().round(7),
        hidden=generator.normal(0, 0.5 / np.sqrt(2 * shape.taps), lengths.hidden),
        biases=np.full(lengths.biases, 0.5),
        outputs=generator.normal(0, 0.1, lengths.outputs),
    )
    return Model(*(array.astype("<f4").ravel() for array in floats))._replace(
        taps=np.array(taps, "<i4").ravel()
    )
