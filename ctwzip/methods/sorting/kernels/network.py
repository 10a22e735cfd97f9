"""A small neural network that answers a yes-or-no question, and goes on learning while it codes."""

from typing import NamedTuple

import numpy as np

from ctwzip.methods.sorting.kernels.layout import INPUTS
from ctwzip.native.branchless import pointer
from ctwzip.native.jit import Array, kernel
from ctwzip.native.simd import Floats, Ints, bits_of, least, load, most, store, total, where

BIASES, VOTES = INPUTS, INPUTS + 1
MAX_LOGIT = 15  # in bits
MAX_VOTE = 8  # with bounded votes, no input can drive a weight to infinity
OCTAVE = 1 << 23  # what doubling adds to a float32's bit pattern


class Network(NamedTuple):
    weights: Array
    first: int  # of its rows there
    like: Ints  # has a lane for each unit


@kernel
def row_of(network: Network, row: int) -> Floats:
    return load(network.weights, network.first + row, network.like)


@kernel
def set_row(network: Network, row: int, weights: Floats) -> None:
    store(network.weights, network.first + row, weights)


@kernel
def activate(network: Network, inputs: Array) -> Floats:
    """Return the hidden units: rectified sums. Four partial sums need not wait for each other."""
    values, first = pointer(inputs), row_of(network, BIASES)
    second = third = fourth = first * 0
    for at in range(0, INPUTS, 4):
        first = first + row_of(network, at) * values[at]
        second = second + row_of(network, at + 1) * values[at + 1]
        third = third + row_of(network, at + 2) * values[at + 2]
        fourth = fourth + row_of(network, at + 3) * values[at + 3]
    return most((first + second) + (third + fourth), 0)


@kernel
def chance_of_yes(network: Network, units: Floats) -> Floats:
    """Return the logistic function of the votes. Its power of two is written as a float's bit pattern."""
    logit, limit = total(units * row_of(network, VOTES)), np.float32(MAX_LOGIT)
    logit = logit if logit < limit else limit
    logit = logit if logit > -limit else -limit
    odds = np.int32(np.int32(logit * np.float32(OCTAVE)) + 127 * OCTAVE).view(np.float32)
    return odds / (odds + np.float32(1))


@kernel
def descend(network: Network, inputs: Array, units: Floats, error: Floats, rates: Array) -> None:
    """Take a step down the gradient of the log loss."""
    votes = row_of(network, VOTES)
    set_row(network, VOTES, most(least(votes + units * (error * rates[2]), MAX_VOTE), -MAX_VOTE))
    blame = where(bits_of(units), votes * error, 0)
    set_row(network, BIASES, row_of(network, BIASES) + blame * rates[1])
    if rates[0]:
        step = blame * rates[0]
        for at in range(INPUTS):
            set_row(network, at, row_of(network, at) + step * pointer(inputs)[at])
