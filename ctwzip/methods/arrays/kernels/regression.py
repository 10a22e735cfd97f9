"""Linear prediction: weighted least squares on the neighbours, then a long filter on what that missed."""

import numpy as np

from ctwzip.methods.arrays.kernels.plan import ECHO_TAPS, FIRST_DIFFERENCE, TERMS
from ctwzip.methods.arrays.kernels.primitives import (
    clamp,
    inner,
)
from ctwzip.native.jit import Array, Struct
from ctwzip.native.simd import Floats, Ints, load, store, total, zeros

DIAGONAL_GAIN = 1 + 1 / (1 << 32)  # keeps the pivots positive where terms depend on each other
LEAST_RIDGE = 1 / (1 << 500)
MAX_COEFFICIENT = 65536.0
ECHO_ROWS = ECHO_TAPS // TERMS
MAX_ECHO = 16.0


@inner
def accumulate(moments: Array, terms: Array, weight: float, like: Ints, size: int) -> None:
    """Add one weighted observation to the sums of products. Term 0 is the target."""
    weighted = load(terms, 0, like) * weight
    for row in range(1, size):
        store(moments, row, load(moments, row, like) + weighted * terms[row])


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
def latest_echo(field: Struct) -> int:
    return int(-field.count & ECHO_TAPS - 1)


@inner
def hear_echo(field: Struct) -> Floats:
    """Predict the regression's error from its last ECHO_TAPS errors, all in units of the usual error."""
    like, echoes = zeros(TERMS), field.echoes[latest_echo(field) :]
    sums = load(field.echo_weights, 0, like) * load(echoes, 0, like)
    for row in range(1, ECHO_ROWS):
        sums = sums + load(field.echo_weights, row, like) * load(echoes, row, like)
    return total(sums)


@inner
def learn_echo(field: Struct, heard: float, actual: float, rate: float) -> None:
    """Take a step of normalised least mean squares, and remember `actual`."""
    like, echoes = zeros(TERMS), field.echoes[latest_echo(field) :]
    actual = clamp(actual, -MAX_ECHO, MAX_ECHO)
    step = np.float32(rate * (actual - heard) / (field.echo_energy + ECHO_TAPS / 16))
    for row in range(ECHO_ROWS):
        store(field.echo_weights, row, load(field.echo_weights, row, like) + load(echoes, row, like) * step)
    place = -field.count - 1 & ECHO_TAPS - 1
    oldest, newest = np.float64(field.echoes[place]), np.float64(np.float32(actual))
    field.echo_energy += newest * newest - oldest * oldest
    field.echoes[place] = field.echoes[place + ECHO_TAPS] = newest
