"""Weighted least squares that forgets: term 0 is predicted from the others.

A fit is a square: its first row holds the coefficients, and the others the sums of the terms' products.
"""

from ctwzip.layers.arrays.kernels.plan import FIRST_DIFFERENCE
from ctwzip.layers.arrays.kernels.primitives import clamp
from ctwzip.native.jit import Array, kernel
from ctwzip.native.simd import Floats, Ints, load, store, total

DIAGONAL_GAIN = 1 + 1 / (1 << 32)  # keeps the pivots positive where terms depend on each other
LEAST_RIDGE = 1 / (1 << 500)
PERIOD, FADING, RIDGE = range(3)  # a regression's pace
MAX_COEFFICIENT = 65536.0


@kernel
def predict(fit: Array, terms: Floats) -> float:
    return float(total(terms * load(fit, 0, terms)))


@kernel
def observe(fit: Array, terms: Array, weight: float, like: Ints, size: int) -> None:
    weighted = load(terms, 0, like) * weight
    for row in range(1, size):
        store(fit, row, load(fit, row, like) + weighted * terms[row])


@kernel
def solve(fit: Array, work: Array, pace: Array, like: Ints, size: int) -> None:
    """Solve the normal equations by Gaussian elimination, and let the moments fade."""
    for row in range(1, size):
        sums = load(fit, row, like)
        store(fit, row, sums * (1 - pace[FADING]))
        store(work, row, sums)
        ridge = pace[RIDGE] if row >= FIRST_DIFFERENCE else LEAST_RIDGE
        work[row * size + row] = work[row * size + row] * DIAGONAL_GAIN + ridge
    for pivot in range(size - 1, 0, -1):
        value = work[pivot * size + pivot]
        scaled = load(work, pivot, like) * (1 / value if value > 0 else 0.0)
        store(work, pivot, scaled)
        for row in range(1, pivot):
            store(work, row, load(work, row, like) - scaled * work[row * size + pivot])
    for row in range(1, size):
        rest = work[row * size]
        for known in range(1, row):
            rest -= work[row * size + known] * fit[known]
        fit[row] = clamp(rest, -MAX_COEFFICIENT, MAX_COEFFICIENT)


@kernel
def regress(
    fit: Array, pace: Array, terms: Array, lesson: tuple[float, int, Array], like: Ints, size: int
) -> None:
    """Learn from `terms`. The lesson is their weight, their number in order, and room to work in."""
    weight, count, work = lesson
    if pace[PERIOD]:
        observe(fit, terms, weight, like, size)
        if count & int(pace[PERIOD]) - 1 == 0:
            solve(fit, work, pace, like, size)
