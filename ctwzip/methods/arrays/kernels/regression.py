"""Weighted least squares that forgets: term 0 is predicted from the others."""

from ctwzip.methods.arrays.kernels.plan import FIRST_DIFFERENCE
from ctwzip.methods.arrays.kernels.primitives import (
    clamp,
    inner,
)
from ctwzip.native.jit import Array
from ctwzip.native.simd import Ints, load, store

DIAGONAL_GAIN = 1 + 1 / (1 << 32)  # keeps the pivots positive where terms depend on each other
LEAST_RIDGE = 1 / (1 << 500)
PERIOD, FADING, RIDGE = range(3)  # a regression's pace
MAX_COEFFICIENT = 65536.0


@inner
def solve(
    moments: Array, coefficients: Array, work: Array, ridge: float, keep: float, like: Ints, size: int
) -> None:
    """Solve the normal equations by Gaussian elimination, and let the moments fade."""
    for row in range(1, size):
        sums = load(moments, row, like)
        store(moments, row, sums * keep)
        store(work, row, sums)
        diagonal = row * size + row
        work[diagonal] = work[diagonal] * DIAGONAL_GAIN + (ridge if row >= FIRST_DIFFERENCE else LEAST_RIDGE)
    for pivot in range(size - 1, 0, -1):
        value = work[pivot * size + pivot]
        scaled = load(work, pivot, like) * (1 / value if value > 0 else 0.0)
        store(work, pivot, scaled)
        for row in range(1, pivot):
            store(work, row, load(work, row, like) - scaled * work[row * size + pivot])
    for row in range(1, size):
        rest = work[row * size]
        for known in range(1, row):
            rest -= work[row * size + known] * coefficients[known]
        coefficients[row] = clamp(rest, -MAX_COEFFICIENT, MAX_COEFFICIENT)


@inner
def regress(
    moments: Array,
    coefficients: Array,
    terms: Array,
    weight: float,
    count: int,
    pace: Array,
    work: Array,
    like: Ints,
) -> None:
    """Add observation number `count` to the sums of products, and now and then solve for the coefficients."""
    size, weighted = len(coefficients), load(terms, 0, like) * weight
    for row in range(1, size):
        store(moments, row, load(moments, row, like) + weighted * terms[row])
    if count & int(pace[PERIOD]) - 1 == 0:
        solve(moments, coefficients, work, pace[RIDGE], 1 - pace[FADING], like, size)
