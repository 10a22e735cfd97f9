"""Two long filters that predict a series' regression error from its earlier errors: tones and echoes.

Errors are in units of the usual error. The filters learn by normalised least mean squares.
"""

import numpy as np

from ctwzip.layers.arrays.kernels.plan import ECHO_TAPS, ECHO_WIDTH
from ctwzip.layers.arrays.kernels.primitives import clamp
from ctwzip.native.jit import Struct, kernel
from ctwzip.native.simd import load, store, to_floats, total, zeros

ROWS = ECHO_TAPS // ECHO_WIDTH
MAX_ERROR = 16.0
LEAST_ENERGY = 16.0


@kernel
def listen(field: Struct, scratch: Struct, tuning: Struct) -> None:
    """Leave each filter's prediction in the scratch, and the energy of what it heard."""
    like, errors = zeros(ECHO_WIDTH), field.errors[-field.count & ECHO_TAPS - 1 :]
    for which in range(2):
        sums = squares = to_floats(like)
        for row in range(int(tuning.echo_taps[which]) // ECHO_WIDTH):
            heard = load(errors, row, like)
            sums, squares = (
                sums + load(field.echo_weights, which * ROWS + row, like) * heard,
                squares + heard * heard,
            )
        scratch.echoes[which], scratch.energies[which] = total(sums), total(squares)


@kernel
def adapt(field: Struct, scratch: Struct, tuning: Struct, error: float) -> None:
    """Learn from the error that came, and remember it."""
    like, errors = zeros(ECHO_WIDTH), field.errors[-field.count & ECHO_TAPS - 1 :]
    error = clamp(error, -MAX_ERROR, MAX_ERROR)
    for which in range(2):
        step = (
            tuning.echo_rates[which]
            * (error - scratch.echoes[which])
            / (scratch.energies[which] + LEAST_ENERGY)
        )
        for row in range(int(tuning.echo_taps[which]) // ECHO_WIDTH):
            weights = load(field.echo_weights, which * ROWS + row, like)
            store(
                field.echo_weights, which * ROWS + row, weights + load(errors, row, like) * np.float32(step)
            )
    place = -field.count - 1 & ECHO_TAPS - 1
    field.errors[place] = field.errors[place + ECHO_TAPS] = error
