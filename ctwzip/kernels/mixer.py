"""Online logistic regression over what the trees and matches predict. Logits are in bits.

The weight vector is a sum of rows, one chosen by each selector, and every chosen row takes the same
gradient. So what one situation teaches is shared with all those that have a row in common with it.
"""

import numpy as np

from ctwzip.kernels.jit import Array, kernel
from ctwzip.kernels.job import Job
from ctwzip.kernels.lanes import Floats, bits_of, load, store, to_floats, total
from ctwzip.kernels.layout import LOGIT_LIMIT, LOGIT_STEPS

OCTAVE = 1 << 23  # what doubling adds to a float32's bit pattern
LAST_STEP = LOGIT_LIMIT * LOGIT_STEPS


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
def mix(job: Job, rows: Array, inputs: Floats) -> Floats:
    weights = load(job.state.weights, rows[0], inputs)
    for selector in range(1, job.shape.selectors):
        weights = weights + load(job.state.weights, rows[selector], inputs)
    return squash(total(weights * inputs), job.constants.logistic)


@kernel
def descend(job: Job, rows: Array, inputs: Floats, error: Floats) -> None:
    """Take a gradient step. A row learns fast at first, and slows as its squared errors add up."""
    weights, wear, rates = job.state.weights, job.state.wear, job.constants.selector_rates
    gradient = inputs * load(job.constants.input_rates, 0, inputs)
    for selector in range(job.shape.selectors):
        row = np.uint32(rows[selector])
        rate, boost, fading = rates[3 * selector], rates[3 * selector + 1], rates[3 * selector + 2]
        wear[row] += error * error
        step = error * (rate + boost / (np.float32(1) + wear[row] * fading))
        store(weights, row, load(weights, row, inputs) + gradient * step)
