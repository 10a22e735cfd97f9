"""Predict a run's byte by a Bayes mixture of KT estimators.

Each leaf of the context tree is one stretch of the sorted block, but nobody says where the stretches end.
So three experts forget at different rates, each right for stretches of some length, and a fourth knows
which byte came before. Their weights follow Bayes' rule, softened (Orseau, Lattimore and Legg, 2017),
with a fixed share that lets a losing expert come back (Herbster and Warmuth, 1998).

A frequent byte is one symbol at the root. Another is the symbol of its node there, and then one in that node.
"""

import numpy as np

from ctwzip.coding.binary import Coder
from ctwzip.methods.sorting.kernels.estimators import (
    MASS,
    ONE,
    code_symbol,
    estimate,
    observe,
    range_of,
    without,
)
from ctwzip.methods.sorting.kernels.layout import FREQUENT, Job
from ctwzip.methods.sorting.kernels.state import ESTIMATORS_OF_NODE, EXPERTS, NOBODY, NODES, SYMBOLS
from ctwzip.methods.sorting.kernels.vectors import Shorts, lane, scaled, symbols, vector_of
from ctwzip.native.branchless import choose, pointer
from ctwzip.native.jit import Array, Struct, kernel
from ctwzip.native.simd import Floats, Ints, load, store, to_floats, to_ints, total, zeros

ROOT = 0
# The experts' slowest rates, in the root and in the other nodes.
ROOT_RATES, BRANCH_RATES = (16384, 1280, 64, 2048), (32768, 2048, 96, 2048)
FIRST_RATE, FIRST_RATE_AFTER_BYTE = ONE // 3, ONE // 8
PRIOR = (5, 4, 3, 4)  # the experts' weights, in sixteenths
SOFTNESS = 3 / 16  # 1 would be Bayes' rule itself
SHARE = 1 / 128


@kernel
def prior() -> Floats:
    return to_floats(vector_of(PRIOR)) * (1 / 16)


@kernel
def start_mixture(state: Struct, frequent: Array) -> None:
    for byte in range(NOBODY):
        state.node[byte], state.symbol[byte] = 1 + byte // SYMBOLS, byte % SYMBOLS
    state.node[NOBODY] = NODES
    for symbol in range(FREQUENT):
        state.node[frequent[symbol]], state.symbol[frequent[symbol]] = ROOT, symbol
    for node in range(NODES):
        store(state.weights, node, prior())
        store(state.mixing_weights, node, to_ints(prior() * ONE))
        for index in range(ESTIMATORS_OF_NODE):
            estimator = node * ESTIMATORS_OF_NODE + index
            store(state.estimators, estimator, (symbols() + 1) * (MASS // SYMBOLS))
            state.rates[estimator] = FIRST_RATE if index < EXPERTS - 1 else FIRST_RATE_AFTER_BYTE


@kernel
def experts_of(node: int, previous: int) -> tuple[int, int, int, int]:
    first = node * ESTIMATORS_OF_NODE
    return first, first + 1, first + 2, first + 3 + previous


@kernel
def leaf(state: Struct, node: int, byte: int) -> int:
    """Return the symbol that stands for `byte` alone in `node`, or SYMBOLS if there is none."""
    return int(choose(pointer(state.node)[byte] == node, pointer(state.symbol)[byte], SYMBOLS))


@kernel
def root_symbol(state: Struct, byte: int) -> int:
    node = pointer(state.node)[byte]
    return int(choose(node == ROOT, pointer(state.symbol)[byte], FREQUENT - 1 + node))


@kernel
def predict(state: Struct, node: int, previous: int) -> Shorts:
    """Return the mixture. Every symbol gets a mass of at least 1, but runs never repeat their byte."""
    experts, masses = experts_of(node, previous), symbols() + 1
    for index in range(EXPERTS):
        weight = pointer(state.mixing_weights)[node * EXPERTS + index]
        masses = masses + scaled(estimate(state, experts[index]), weight)
    return without(state, masses, leaf(state, node, previous))


@kernel
def chance(state: Struct, node: int, previous: int, symbol: int) -> float:
    masses = predict(state, node, previous)
    return float(range_of(state, masses, symbol)[1] / lane(masses, SYMBOLS - 1))


@kernel
def pair_at(state: Struct, estimator: int, symbol: int) -> int:
    """Return the cumulative masses of `symbol` - 1 and `symbol`, which one instruction can load."""
    masses, at = pointer(state.estimators), estimator * SYMBOLS + symbol
    return int(np.int64(masses[at - 1]) | np.int64(masses[at]) << 16)


@kernel
def opinions(state: Struct, node: int, previous: int, symbol: int) -> Ints:
    """Return the mass that each expert gives `symbol`; 0 for SYMBOLS, which is none."""
    quick, steady, slow, follower = experts_of(node, previous)
    pairs = vector_of(
        (
            pair_at(state, quick, symbol),
            pair_at(state, steady, symbol),
            pair_at(state, slow, symbol),
            pair_at(state, follower, symbol),
        )
    )
    return (pairs >> 16) - (pairs & (ONE - 1) * (symbol > 0)) & -np.int64(symbol < SYMBOLS)


@kernel
def learn_symbol(state: Struct, node: int, previous: int, symbol: int, rates: tuple[int, ...]) -> None:
    weights = load(state.weights, node, zeros(EXPERTS))
    # Predictions use the weights one step late, so that the next need not wait for the division below.
    store(state.mixing_weights, node, to_ints(weights * ONE))
    likelihoods = to_floats(opinions(state, node, previous, symbol) + 1)
    possible = to_floats(MASS + 1 - opinions(state, node, previous, leaf(state, node, previous)))
    inverse_probability = total(weights * possible) / total(weights * likelihoods)
    # With nothing excluded and a softness of 1, the factor is P_expert / P_mixture: Bayes' rule.
    weights = weights * ((likelihoods * inverse_probability - possible) * (SOFTNESS / ONE) + (1 - SHARE))
    store(state.weights, node, weights + prior() * SHARE)
    observe(state, experts_of(node, previous), symbol, rates)


@kernel
def learn_byte(state: Struct, previous: int, byte: int) -> None:
    learn_symbol(state, ROOT, previous, root_symbol(state, byte), ROOT_RATES)
    node = pointer(state.node)[byte]
    if node != ROOT:
        learn_symbol(state, node, previous, pointer(state.symbol)[byte], BRANCH_RATES)


@kernel
def predict_without(state: Struct, node: int, previous: int, refused: int) -> Shorts:
    masses = predict(state, node, previous)
    return masses if refused == NOBODY else without(state, masses, leaf(state, node, refused))


@kernel
def code_byte(
    decoding: bool, coder: Coder, job: Job, previous: int, refused: int, byte: int
) -> tuple[Coder, int, int]:
    """Code a byte that is neither `previous` nor `refused`. Return it, and its cost."""
    state = job.state[0]
    masses = predict_without(state, ROOT, previous, refused)
    coder, symbol, cost = code_symbol(decoding, coder, job, masses, root_symbol(state, byte))
    if symbol < FREQUENT:
        return coder, np.int64(pointer(job.frequent)[symbol]) if decoding else byte, cost
    node = symbol - FREQUENT + 1
    masses = predict_without(state, node, previous, refused)
    coder, symbol, more = code_symbol(decoding, coder, job, masses, byte & SYMBOLS - 1)
    return coder, (node - 1) * SYMBOLS + symbol, cost + more
