"""KT estimators of 32 symbols that forget, and the coding of a symbol.

A distribution is a vector of cumulative masses: lane s holds the mass of symbols 0 to s. In that form it
can be mixed, updated and searched without a sum over its lanes.
"""

import numpy as np

from ctwzip.coding.binary import Coder
from ctwzip.coding.checkpoint import Likelihood, times
from ctwzip.coding.ranges import code_range, locate, unit_of
from ctwzip.methods.sorting.kernels.layout import Job
from ctwzip.methods.sorting.kernels.state import SYMBOLS
from ctwzip.methods.sorting.kernels.vectors import Shorts, at_most, lane, scaled, symbols
from ctwzip.native.bits import count_ones
from ctwzip.native.branchless import pointer, rarely
from ctwzip.native.jit import Struct, kernel
from ctwzip.native.simd import lane_bits, load, store

ONE = 1 << 16  # as a rate or a weight
MASS = 64000  # of an estimator; the rest of a lane is room for the dither
DITHER_STEP, DITHER_MASK = 633, 1023
BIT = 1 << 13  # as a logarithm


@kernel
def logarithm(number: float) -> int:
    """Return log2, exact at the powers of two and linear between them, from a float's bit pattern."""
    return int(np.float32(number).view(np.int32) - (127 << 23) >> 10)


@kernel
def estimate(state: Struct, estimator: int) -> Shorts:
    return load(state.estimators, estimator, symbols())


@kernel
def from_symbol_on(symbol: int) -> Shorts:
    """Set all bits in the lanes that count `symbol`. SYMBOLS stands for no symbol."""
    return at_most(symbol, symbols())


@kernel
def observe(
    state: Struct, first: int, offsets: tuple[int, ...], symbol: int, slowest: tuple[int, ...]
) -> None:
    """Move the estimators at some `offsets` from the `first` towards `symbol`.

    Counting symbols is the same as moving at the rates 1/n, 1/(n + 1) and so on, where n is the weight of
    the prior. Here a rate stops falling at its `slowest`, and from then on old symbols fade.
    """
    rates = pointer(state.rates)
    dither = state.runs * DITHER_STEP & DITHER_MASK  # or steps too small to count would never add up
    goal = (from_symbol_on(symbol) & MASS) + dither
    for index in range(len(offsets)):
        estimator = first + offsets[index]
        masses, rate = estimate(state, estimator), rates[estimator]
        store(state.estimators, estimator, masses + scaled(goal, rate) - scaled(masses + dither, rate))
    for index in range(len(offsets)):  # apart, since LLVM finds 16-bit products only between branches
        rate = rates[first + offsets[index]]
        if rarely(rate > slowest[index]):
            rates[first + offsets[index]] = max(rate - (rate * rate >> 16) - 1, slowest[index])


@kernel
def range_of(state: Struct, masses: Shorts, symbol: int) -> tuple[int, int]:
    """Return the mass below `symbol`, and its own."""
    store(state.bounds, 1, masses)
    bounds = pointer(state.bounds)
    start = int(np.int64(bounds[SYMBOLS + symbol - 1]))
    return start, bounds[SYMBOLS + symbol] - start


@kernel
def without(state: Struct, masses: Shorts, symbol: int) -> Shorts:
    """Take away the mass of a symbol that is known not to come."""
    return masses - (from_symbol_on(symbol) & range_of(state, masses, symbol)[1])


@kernel
def account(job: Job, probability: float) -> None:
    """Keep the log loss that users are shown."""
    kept = job.checkpoint[0]
    kept.mantissa, kept.exponent = times(Likelihood(kept.mantissa, kept.exponent), probability)


@kernel
def code_symbol(
    decoding: bool, coder: Coder, job: Job, masses: Shorts, symbol: int
) -> tuple[Coder, int, int]:
    """Encode `symbol`, or decode one. Return it, and its cost."""
    total = lane(masses, SYMBOLS - 1)
    unit = unit_of(coder, total)
    if decoding:
        symbol = count_ones(lane_bits(at_most(masses, locate(coder, unit, total))))
    start, size = range_of(job.state[0], masses, symbol)
    if not decoding:
        account(job, size / total)
    coder = code_range(decoding, coder, job.payload, unit * start, unit * size)
    return coder, symbol, logarithm(total) - logarithm(size)
