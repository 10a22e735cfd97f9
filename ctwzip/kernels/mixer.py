"""Online logistic regression over what the trees and matches predict. Logits are in bits.

The weight vector is a sum of rows, one chosen by each selector, and every chosen row takes the same
gradient. So what one situation teaches is shared with all those that have a row in common with it.
"""

import numpy as np

from ctwzip.kernels.jit import Array, kernel
from ctwzip.kernels.lanes import Floats, bits_of, join, load, store, to_floats, total, where
from ctwzip.kernels.layout import LOGIT_LIMIT, LOGIT_STEPS, Constants, Rates, State
from ctwzip.kernels.nodes import Nodes

OCTAVE = 1 << 23  # what doubling adds to a float32's bit pattern
LAST_STEP = LOGIT_LIMIT * LOGIT_STEPS
import os
NEGLIGIBLE_ERROR = 1 / int(os.environ.get("NE", 1024))


@kernel
def stretch(probability: Floats) -> Floats:
    """The logit, read off the floats' bit patterns: libm's logarithm differs between machines."""
    return to_floats(bits_of(probability) - bits_of(1.0 - probability)) * (1 / OCTAVE)


@kernel
def squash(logit: float, logistic: Array) -> float:
    step = min(max(logit * np.float32(LOGIT_STEPS), np.float32(-LAST_STEP)), np.float32(LAST_STEP))
    return logistic[np.uint64(np.int64(step) + LAST_STEP)]


@kernel
def lane_inputs(nodes: Nodes, weighted: Floats, recalled: Floats, rates: Rates) -> Floats:
    """Four opinions a lane: P_w, the estimate as far as its count bears it out, and its history's twice."""
    own = stretch(where(nodes.seen, nodes.estimate, 0.5)) * (nodes.count / (nodes.count + rates.trust))
    return join(join(stretch(weighted), own), join(stretch(recalled), (recalled - 0.5) * 4.0))


@kernel
def mix(constants: Constants, state: State, rows: Array, selectors: int, inputs: Floats) -> float:
    weights = load(state.weights, rows[0], inputs)
    for selector in range(1, selectors):
        weights = weights + load(state.weights, rows[selector], inputs)
    return squash(total(weights * inputs), constants.logistic)


@kernel
def descend(constants: Constants, state: State, rows: Array, selectors: int, inputs: Floats, error: float) -> None:
    """Take a gradient step. A row learns fast at first, and slows as its squared errors add up."""
    if abs(error) < np.float32(NEGLIGIBLE_ERROR):
        return
    gradient, rates = inputs * load(constants.input_rates, 0, inputs), constants.selector_rates
    for selector in range(selectors):
        row = np.uint32(rows[selector])
        rate, boost, wear = rates[3 * selector], rates[3 * selector + 1], rates[3 * selector + 2]
        state.wear[row] += error * error
        step = error * (rate + boost / (np.float32(1) + state.wear[row] * wear))
        store(state.weights, row, load(state.weights, row, inputs) + gradient * step)
