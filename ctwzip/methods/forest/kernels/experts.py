"""The mixer: three stages of online logistic regression. Logits are in bits.

The base weighs all inputs. Each expert, a row of weights chosen by a context and a cue, corrects the base,
so a new row may start from zero. The final stage learns which corrections to believe.
"""

import numpy as np

from ctwzip.methods.forest.kernels.layout import BASE_LOGIT, BASE_ROWS, CUES, GROUP, INPUTS_PER_LANE, Mixer
from ctwzip.modelling.layout import LOGIT_LIMIT
from ctwzip.modelling.mixer import squash
from ctwzip.native.jit import Array, Struct, kernel, prefetch
from ctwzip.native.simd import Floats, load, store, to_floats, total, zeros

NO_CUE, NODE, DEPTH, SEEN, VOTES, NETWORK, BASE = range(len(CUES))
LIMIT, HALF, QUARTER = np.float32(LOGIT_LIMIT), np.float32(0.5), np.float32(0.25)


@kernel
def limited(logit: Floats) -> Floats:
    logit = logit if logit > -LIMIT else -LIMIT  # in this order, even a NaN ends up within the limits
    return logit if logit < LIMIT else LIMIT


@kernel
def as_cue(logit: Floats) -> int:
    return int((logit + LIMIT) * HALF)


@kernel
def vectors_of(shape: Struct) -> int:
    return int(INPUTS_PER_LANE * shape.groups + 1)


@kernel
def dot(weights: Array, row: int, inputs: Array, vectors: int) -> Floats:
    sums = to_floats(zeros(GROUP))
    for vector in range(vectors):
        sums = sums + load(weights, row * vectors + vector, sums) * load(inputs, vector, sums)
    return total(sums)


@kernel
def descend(weights: Array, row: int, inputs: Array, vectors: int, step: Floats) -> None:
    like = zeros(GROUP)
    for vector in range(vectors):
        at = row * vectors + vector
        store(weights, at, load(weights, at, like) + load(inputs, vector, like) * step)


@kernel
def step_for(errors: Array, row: int, error: Floats, rate: Floats, boost: Floats, fading: Floats) -> Floats:
    """A row learns fast at first, and slows as its squared errors add up."""
    errors[np.uint64(row)] += error * error
    return error * (rate + boost / (np.float32(1) + errors[np.uint64(row)] * fading))


@kernel
def row_of(mixer: Mixer, key: int) -> int:
    return int((key * 0x2F0B4A87 & 0xFFFFFFFF) * len(mixer.expert_errors) >> 32)


@kernel
def prefetch_rows(mixer: Mixer, scratch: Struct, shape: Struct, cues: Array, first_context: int) -> None:
    """An expert without a cue has one row for the whole byte, which is known early."""
    width = GROUP * vectors_of(shape)
    for expert in range(shape.experts):
        if cues[expert] == NO_CUE:
            row = row_of(mixer, scratch.hashes[np.uint64(first_context + expert)])
            prefetch(mixer.expert_errors, row)
            for place in range(0, width, GROUP):
                prefetch(mixer.experts, row * width + place)


@kernel
def choose(mixer: Mixer, scratch: Struct, shape: Struct, cues: Array, first_context: int) -> None:
    for expert in range(shape.experts):
        key = scratch.hashes[np.uint64(first_context + expert)] + scratch.cues[np.uint32(cues[expert])]
        scratch.expert_rows[expert] = row_of(mixer, key)


@kernel
def mix(
    mixer: Mixer, scratch: Struct, shape: Struct, cues: Array, first_context: int
) -> tuple[Floats, Floats]:
    """Return the base's logit and the final one."""
    vectors, inputs = vectors_of(shape), scratch.inputs
    base_input = np.uint64(GROUP * (vectors - 1) + BASE_LOGIT)
    inputs[base_input] = 0  # only the experts see it
    base = limited(dot(mixer.base, scratch.cues[SEEN], inputs, vectors))
    inputs[base_input], scratch.cues[BASE] = base * HALF, as_cue(base)
    choose(mixer, scratch, shape, cues, first_context)

    store(scratch.opinions, 0, to_floats(zeros(GROUP)))
    scratch.opinions[0] = base * QUARTER
    for expert in range(shape.experts):
        scratch.opinions[expert + 1] = limited(
            dot(mixer.experts, scratch.expert_rows[expert], inputs, vectors)
        )
    opinions = load(scratch.opinions, 0, zeros(GROUP))
    by_node = load(mixer.final, BASE_ROWS + scratch.cues[NODE], opinions)
    return base, base + total((load(mixer.final, scratch.cues[SEEN], opinions) + by_node) * opinions)


@kernel
def update(
    mixer: Mixer, scratch: Struct, shape: Struct, rates: Struct, logistic: Array, outcome: tuple[Floats, ...]
) -> None:
    """An expert learns from the mean of its own error and the final one."""
    bit, base, base_error, error = outcome
    vectors, inputs, seen, fading = vectors_of(shape), scratch.inputs, scratch.cues[SEEN], rates.fading
    for row in (int(np.int64(seen)), BASE_ROWS + scratch.cues[NODE]):
        step = step_for(mixer.final_errors, row, error, rates.final_rate, rates.final_boost, fading)
        descend(mixer.final, row, scratch.opinions, 1, step)
    for expert in range(shape.experts):
        row = scratch.expert_rows[expert]
        mean = (error + (bit - squash(base + scratch.opinions[expert + 1], logistic))) * HALF
        step = step_for(mixer.expert_errors, row, mean, rates.expert_rate, rates.expert_boost, fading)
        descend(mixer.experts, row, inputs, vectors, step)
    inputs[np.uint64(GROUP * (vectors - 1) + BASE_LOGIT)] = 0
    step = step_for(mixer.base_errors, seen, base_error, rates.base_rate, rates.base_boost, fading)
    descend(mixer.base, seen, inputs, vectors, step)
