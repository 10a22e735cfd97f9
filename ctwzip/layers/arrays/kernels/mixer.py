"""Online logistic regression over the trees and the experts. Logits are in bits.

The weights are a tuned vector plus three learnt rows, which the situation selects.
"""

import numpy as np

from ctwzip.layers.arrays.kernels.primitives import clamp, single_of
from ctwzip.native.jit import Array, Struct, kernel
from ctwzip.native.simd import Floats, bits_of, least, load, most, store, to_floats, total

MANTISSA = 23
OCTAVE = 1 << MANTISSA  # what doubling adds to a float32's bit pattern
ONE = 127 * OCTAVE
BOW = 0.3466  # log2(1 + f) is close to f + BOW * f * (1 - f)
MAX_INPUT, MAX_LOGIT = 16.0, np.float32(22)
SELECTORS = 3


@kernel
def log2(ratio: Floats) -> Floats:
    """Read a logarithm off the bit pattern, since libm's differs between machines."""
    bits = bits_of(ratio)
    fraction = to_floats(bits & (OCTAVE - 1)) * (1 / OCTAVE)
    logarithm = to_floats(bits - ONE) * (1 / OCTAVE) + fraction * (1.0 - fraction) * BOW
    return least(most(logarithm, -MAX_INPUT), MAX_INPUT)


@kernel
def squash(logit: Floats) -> Floats:
    bits = ONE - int(clamp(logit, -MAX_LOGIT, MAX_LOGIT) * np.float32(OCTAVE))
    fraction = np.float32(bits & OCTAVE - 1) * np.float32(1 / OCTAVE)
    bent = fraction - fraction * (np.float32(1) - fraction) * np.float32(BOW)
    return np.float32(1) / (np.float32(1) + single_of(bits & -OCTAVE) * (np.float32(1) + bent))


@kernel
def mix(field: Struct, first_weights: Floats, rows: Array, inputs: Floats) -> Floats:
    weights = first_weights
    for selector in range(SELECTORS):
        weights = weights + load(field.weights, rows[selector], inputs)
    return squash(total(weights * inputs))


@kernel
def descend(field: Struct, tuning: Struct, rows: Array, inputs: Floats, error: Floats) -> None:
    """Take a gradient step. A row learns fast at first, and slows as its squared errors add up."""
    gradient = inputs * load(tuning.input_rates, 0, inputs)
    for selector in range(SELECTORS):
        row = np.uint32(rows[selector])
        field.squared_errors[row] += error * error
        rate = tuning.step + tuning.first_step / (1 + field.squared_errors[row] * tuning.step_fading)
        store(field.weights, row, load(field.weights, row, inputs) + gradient * (error * rate))
