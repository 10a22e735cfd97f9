"""A small neural network. It brings what it was trained on, and generalises where trees have seen nothing.

For each byte, a row of embeddings for each of its contexts is added up. That passes two rectified
layers, and each decision reads both of them with a row of outputs.
"""

import numpy as np

from ctwzip.methods.forest.kernels.layout import EMBEDDING_UNIT, GROUP, UNITS, Network
from ctwzip.native.bits import count_ones
from ctwzip.native.jit import BYTES, FLOATS, Array, Entry, Struct, kernel, prefetch
from ctwzip.native.simd import Floats, bits_of, lane_bits, load, most, store, to_floats, total, where, zeros

BOTH_LAYERS = 2 * UNITS
INVERSE_ROOT_OF_ONE = 0x5F400000  # the bit pattern of 1, and half of it again


@kernel
def row_of(network: Network, scratch: Struct, context: int) -> int:
    return int(np.uint32(scratch.hashes[np.uint64(context)])) * len(network.embedding_errors) >> 32


@kernel
def prefetch_embeddings(network: Network, scratch: Struct, first: int, count: int) -> None:
    for context in range(first, first + count):
        row = row_of(network, scratch, context)
        for unit in range(0, UNITS, GROUP):
            prefetch(network.embeddings, row * UNITS + unit)


@kernel
def lowest(bits: int) -> np.uint64:
    return np.uint64(count_ones(~bits & bits - 1))


@kernel
def activate(network: Network, scratch: Struct, first: int, count: int) -> None:
    lower = upper = nothing = to_floats(zeros(UNITS))
    for number in range(count):
        row = scratch.embedding_rows[number] = row_of(network, scratch, first + number)
        lower = lower + load(network.embeddings, row, nothing)
    lower = most(lower, 0.0)
    store(scratch.activations, 0, lower)
    active = lane_bits(bits_of(lower))
    while active:  # most units are zero
        unit, active = lowest(active), active & active - 1
        upper = upper + load(network.hidden, unit, nothing) * scratch.activations[unit]
    store(scratch.activations, 1, most(upper, 0.0))
    store(scratch.gradient, 0, to_floats(zeros(BOTH_LAYERS)))


@kernel
def logit(network: Network, scratch: Struct, row: int) -> Floats:
    activations = load(scratch.activations, 0, zeros(BOTH_LAYERS))
    return total(load(network.outputs, row, activations) * activations)


@kernel
def update_output(network: Network, scratch: Struct, rates: Struct, row: int, error: Floats) -> None:
    """Learn from one decision, and add to the gradient that the layers take at the byte's end."""
    activations = load(scratch.activations, 0, zeros(BOTH_LAYERS))
    outputs = load(network.outputs, row, activations)
    store(scratch.gradient, 0, load(scratch.gradient, 0, outputs) + outputs * error)
    store(network.outputs, row, outputs + activations * (error * rates.output_rate))


@kernel
def inverse_root(number: Floats) -> Floats:
    """About 1 / sqrt(number), read off its bit pattern."""
    return np.int32(INVERSE_ROOT_OF_ONE - (np.float32(number).view(np.int32) >> 1)).view(np.float32)


@kernel
def update_layers(network: Network, scratch: Struct, rates: Struct, count: int) -> None:
    """Propagate the gradient back. An embedding slows as its squared gradients add up (AdaGrad)."""
    like = zeros(UNITS)
    is_active = bits_of(load(scratch.activations, 0, like))
    upper = where(bits_of(load(scratch.activations, 1, like)), load(scratch.gradient, 1, like), 0.0)
    active = lane_bits(is_active)
    while active:
        unit, active = lowest(active), active & active - 1
        weights = load(network.hidden, unit, like)
        scratch.gradient[unit] += total(weights * upper)
        store(network.hidden, unit, weights + upper * (scratch.activations[unit] * rates.hidden_rate))
    lower = where(is_active, load(scratch.gradient, 0, like), 0.0)
    squared = total(lower * lower) * rates.embedding_fading
    for number in range(count):
        row = np.uint32(scratch.embedding_rows[number])
        network.embedding_errors[row] += squared
        step = rates.embedding_rate * inverse_root(np.float32(1) + network.embedding_errors[row])
        store(network.embeddings, row, load(network.embeddings, row, like) + lower * step)


@kernel
def widen(stored: Array, embeddings: Array) -> int:
    for index in range(len(embeddings)):
        embeddings[index] = np.float32(np.int8(stored[index])) * np.float32(EMBEDDING_UNIT)
    return 0


def widener() -> Entry:
    return Entry(widen, (BYTES, FLOATS))
