"""Online logistic regression over what the trees and matches predict. Logits are in bits.

The weight vector is a sum of rows, one chosen by each selector, and every chosen row takes the same
gradient. So what one situation teaches is shared with all those that have a row in common with it.
"""

from typing import NamedTuple

import numpy as np

from ctwzip.modelling.layout import LOGIT_LIMIT, LOGIT_STEPS
from ctwzip.native.jit import Array, kernel
from ctwzip.native.simd import Floats, bits_of, load, store, to_floats, total

OCTAVE = 1 << 23  # what doubling adds to a float32's bit pattern
LAST_STEP = LOGIT_LIMIT * LOGIT_STEPS


class Mixer(NamedTuple):
    selectors: int
    weights: Array  # a row is as wide as the inputs
    squared_errors: Array  # so far, of each row
    selector_rates: Array  # three numbers a selector: rate, boost, fading
    input_rates: Array
    logistic: Array  # the table of `squash`


@kernel
def stretch(probability: Floats) -> Floats:
    """The logit, read off the floats' bit patterns: libm's logarithm differs between machines."""
    return to_floats(bits_of(probability) - bits_of(1.0 - probability)) * (1 / OCTAVE)


@kernel
def squash(logit: Floats, logistic: Array) -> Floats:
    # In this order the comparisons would turn even a NaN into a step inside the table.
    step = logit * np.float32(LOGIT_STEPS)
    step = step if step > np.float32(-LAST_STEP) else np.float32(-LAST_STEP)
    step = step if step < np.float32(LAST_STEP) else np.float32(LAST_STEP)
    return logistic[np.uint64(np.int64(step) + LAST_STEP)]


@kernel
def mix(mixer: Mixer, rows: Array, inputs: Floats) -> Floats:
    weights = load(mixer.weights, rows[0], inputs)
    for selector in range(1, mixer.selectors):
        weights = weights + load(mixer.weights, rows[selector], inputs)
    return squash(total(weights * inputs), mixer.logistic)


@kernel
def descend(mixer: Mixer, rows: Array, inputs: Floats, error: Floats) -> None:
    """Take a gradient step. A row learns fast at first, and slows as its squared errors add up."""
    weights, squared_errors, rates = mixer.weights, mixer.squared_errors, mixer.selector_rates
    gradient = inputs * load(mixer.input_rates, 0, inputs)
    for selector in range(mixer.selectors):
        row = np.uint32(rows[selector])
        rate, boost, fading = rates[3 * selector], rates[3 * selector + 1], rates[3 * selector + 2]
        squared_errors[row] += error * error
        step = error * (rate + boost / (np.float32(1) + squared_errors[row] * fading))
        store(weights, row, load(weights, row, inputs) + gradient * step)
