"""The mixer: three stages of online logistic regression. Logits are in bits.

The base weighs all inputs. Each expert, a row of weights chosen by a context and a cue, corrects the base,
so a new row may start from zero. The final stage learns which corrections to believe.
"""

from typing import NamedTuple

import numpy as np

from ctwzip.methods.forest.kernels.layout import (
    BASE_LOGIT,
    BASE_ROWS,
    CUES,
    GROUP,
    INPUTS_PER_LANE,
    Mixer,
    Shape,
)
from ctwzip.modelling.layout import LOGIT_LIMIT
from ctwzip.modelling.mixer import squash
from ctwzip.native.jit import Array, Struct, kernel, prefetch
from ctwzip.native.simd import Floats, load, replaced, store, to_floats, total, with_lane, zeros

NO_CUE, NODE, DEPTH, SEEN, VOTES, NETWORK, BASE = range(len(CUES))
LIMIT, NONE, HALF, QUARTER = np.float32(LOGIT_LIMIT), np.float32(0), np.float32(0.5), np.float32(0.25)


class Inputs(NamedTuple):
    stored: Array
    vectors: int  # how many of those there are
    last: Floats  # in a register: reading a vector whose lanes were just written stalls the CPU


@kernel
def limited(logit: Floats) -> Floats:
    logit = logit if logit > -LIMIT else -LIMIT  # in this order, even a NaN ends up within the limits
    return logit if logit < LIMIT else LIMIT


@kernel
def as_cue(logit: Floats) -> int:
    return int((logit + LIMIT) * HALF)


@kernel
def inputs_of(scratch: Struct, shape: Shape, last: Floats, base: Floats) -> Inputs:
    """Only the experts see the base's logit."""
    return Inputs(scratch.inputs, INPUTS_PER_LANE * shape.groups, with_lane(last, BASE_LOGIT, base * HALF))


@kernel
def dot(weights: Array, row: int, inputs: Inputs) -> Floats:
    sums, first = to_floats(zeros(GROUP)), row * (inputs.vectors + 1)
    for vector in range(inputs.vectors):
        sums = sums + load(weights, first + vector, sums) * load(inputs.stored, vector, sums)
    return total(sums + load(weights, first + inputs.vectors, sums) * inputs.last)


@kernel
def descend(weights: Array, row: int, inputs: Inputs, step: Floats) -> None:
    first, last = row * (inputs.vectors + 1), inputs.last
    for vector in range(inputs.vectors):
        change = load(inputs.stored, vector, last) * step
        store(weights, first + vector, load(weights, first + vector, last) + change)
    store(weights, first + inputs.vectors, load(weights, first + inputs.vectors, last) + last * step)


@kernel
def step_for(errors: Array, row: int, error: Floats, rate: Floats, boost: Floats, fading: Floats) -> Floats:
    """A row learns fast at first, and slows as its squared errors add up."""
    errors[np.uint64(row)] += error * error
    return error * (rate + boost / (np.float32(1) + errors[np.uint64(row)] * fading))


@kernel
def row_of(mixer: Mixer, key: int) -> int:
    return int((key * 0x2F0B4A87 & 0xFFFFFFFF) * len(mixer.expert_errors) >> 32)


@kernel
def prefetch_rows(mixer: Mixer, scratch: Struct, shape: Shape, cues: Array, first_context: int) -> None:
    """An expert without a cue has one row for the whole byte, which is known early."""
    width = GROUP * (INPUTS_PER_LANE * shape.groups + 1)
    for expert in range(shape.experts):
        if cues[expert] == NO_CUE:
            row = row_of(mixer, scratch.hashes[np.uint64(first_context + expert)])
            prefetch(mixer.expert_errors, row)
            for place in range(0, width, GROUP):
                prefetch(mixer.experts, row * width + place)


@kernel
def choose(mixer: Mixer, scratch: Struct, shape: Shape, cues: Array, first_context: int) -> None:
    for expert in range(shape.experts):
        key = scratch.hashes[np.uint64(first_context + expert)] + scratch.cues[np.uint32(cues[expert])]
        scratch.expert_rows[expert] = row_of(mixer, key)


@kernel
def mix(
    mixer: Mixer, scratch: Struct, shape: Shape, cues: Array, first_context: int, last: Floats
) -> tuple[Floats, Floats]:
    """Return the base's logit and the final one."""
    base = limited(dot(mixer.base, scratch.cues[SEEN], inputs_of(scratch, shape, last, NONE)))
    inputs, scratch.cues[BASE] = inputs_of(scratch, shape, last, base), as_cue(base)
    choose(mixer, scratch, shape, cues, first_context)

    opinions = with_lane(to_floats(zeros(GROUP)), 0, base * QUARTER)
    for expert in range(shape.experts):
        opinion = limited(dot(mixer.experts, scratch.expert_rows[expert], inputs))
        opinions = replaced(opinions, expert + 1, opinion)
    store(scratch.opinions, 0, opinions)
    by_node = load(mixer.final, BASE_ROWS + scratch.cues[NODE], opinions)
    return base, base + total((load(mixer.final, scratch.cues[SEEN], opinions) + by_node) * opinions)


@kernel
def update(
    mixer: Mixer, scratch: Struct, shape: Shape, rates: Struct, logistic: Array, outcome: tuple[Floats, ...]
) -> None:
    """An expert learns from the mean of its own error and the final one."""
    (last, bit, base, base_error, error), seen, fading = outcome, scratch.cues[SEEN], rates.fading
    opinions = Inputs(scratch.opinions, 0, load(scratch.opinions, 0, last))
    for row in (int(np.int64(seen)), BASE_ROWS + scratch.cues[NODE]):
        step = step_for(mixer.final_errors, row, error, rates.final_rate, rates.final_boost, fading)
        descend(mixer.final, row, opinions, step)
    for expert in range(shape.experts):
        row = scratch.expert_rows[expert]
        mean = (error + (bit - squash(base + scratch.opinions[expert + 1], logistic))) * HALF
        step = step_for(mixer.expert_errors, row, mean, rates.expert_rate, rates.expert_boost, fading)
        descend(mixer.experts, row, inputs_of(scratch, shape, last, base), step)
    step = step_for(mixer.base_errors, seen, base_error, rates.base_rate, rates.base_boost, fading)
    descend(mixer.base, seen, inputs_of(scratch, shape, last, NONE), step)
