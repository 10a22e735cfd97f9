"""Predict a run's byte by a Bayes mixture of KT estimators.

Each leaf of the context tree is one stretch of the sorted block, but nobody says where the stretches end.
So some experts forget at different rates, each right for stretches of some length, and others know
which bytes came before. Their weights follow Bayes' rule, softened (Orseau, Lattimore and Legg, 2017),
with a fixed share that lets a losing expert come back (Herbster and Warmuth, 1998).

A frequent byte is one symbol at the root. Another is the symbol of its node there, and then one in that node.
"""

from typing import NamedTuple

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
from ctwzip.methods.sorting.kernels.state import BANK, ESTIMATORS_OF_NODE, GROUP, NOBODY, NODES, SYMBOLS
from ctwzip.methods.sorting.kernels.vectors import Shorts, lane, scaled, symbols, vector_of
from ctwzip.native.branchless import choose, pointer
from ctwzip.native.jit import Array, Struct, kernel
from ctwzip.native.simd import Floats, Ints, load, store, to_floats, to_ints, total, with_lane

ROOT = 0
FIRST_RATE, FIRST_RATE_AFTER_BYTE = ONE // 3, ONE // 8
SOFTNESS = 3 / 16  # 1 would be Bayes' rule itself


class Panel(NamedTuple):
    """The experts that predict one run. In a bank, estimator `3 + b` is for those who know byte b."""

    previous: int  # the last run's byte, which cannot come
    experts: tuple[int, ...]  # their estimators, in the root
    prior: tuple[int, ...]  # their weights, in 32nds
    root_rates: tuple[int, ...]  # their slowest
    branch_rates: tuple[int, ...]
    share: float


@kernel
def small_panel(previous: int) -> Panel:
    return Panel(
        previous,
        (0, 1, 2, 3 + previous),
        (10, 8, 6, 8),
        (16384, 1280, 64, 2048),
        (32768, 2048, 96, 2048),
        1 / 128,
    )


@kernel
def large_panel(previous: int, second: int) -> Panel:
    return Panel(
        previous,
        (0, 1, 2, 3 + previous, BANK, BANK + 1, BANK + 2, BANK + 3 + second),
        (7, 4, 2, 5, 3, 3, 3, 5),
        (16384, 1280, 64, 6144, 6144, 2560, 320, 192),
        (32768, 2048, 96, 6144, 12288, 4096, 512, 768),
        1 / 128,
    )


@kernel
def following_panel(previous: int, second: int, follower: int) -> Panel:
    """One expert knows what last followed the two bytes: like contexts often have like stretches."""
    return Panel(
        previous,
        (0, 1, 2, 3 + previous, BANK, 2 * BANK + 3 + follower, BANK + 2, BANK + 3 + second),
        (4, 4, 4, 5, 3, 2, 5, 5),
        (12288, 1280, 64, 2048, 4096, 512, 320, 96),
        (32768, 2048, 64, 6144, 8192, 512, 512, 768),
        1 / 256,
    )


@kernel
def prior(panel: Panel) -> Floats:
    return to_floats(vector_of(panel.prior)) * (1 / 32)


@kernel
def start_mixture(state: Struct, panel: Panel, frequent: Array) -> None:
    for byte in range(NOBODY):
        state.node[byte], state.symbol[byte] = 1 + byte // SYMBOLS, byte % SYMBOLS
    state.node[NOBODY] = NODES
    for symbol in range(FREQUENT):
        state.node[frequent[symbol]], state.symbol[frequent[symbol]] = ROOT, symbol
    for node in range(NODES):
        store(state.weights, node, prior(panel))
        store(state.mixing_weights, node, to_ints(prior(panel) * ONE))
    for estimator in range((max(panel.experts) // BANK + 1) * BANK):
        store(state.estimators, estimator, (symbols() + 1) * (MASS // SYMBOLS))
        knows_byte = estimator % ESTIMATORS_OF_NODE >= GROUP - 1
        state.rates[estimator] = FIRST_RATE_AFTER_BYTE if knows_byte else FIRST_RATE


@kernel
def leaf(state: Struct, node: int, byte: int) -> int:
    """Return the symbol that stands for `byte` alone in `node`, or SYMBOLS if there is none."""
    return int(choose(pointer(state.node)[byte] == node, pointer(state.symbol)[byte], SYMBOLS))


@kernel
def root_symbol(state: Struct, byte: int) -> int:
    node = pointer(state.node)[byte]
    return int(choose(node == ROOT, pointer(state.symbol)[byte], FREQUENT - 1 + node))


@kernel
def predict(state: Struct, panel: Panel, node: int) -> Shorts:
    """Return the mixture. Every symbol gets a mass of at least 1, but for the last byte."""
    masses = symbols() + 1
    for index in range(len(panel.experts)):
        weight = pointer(state.mixing_weights)[node * len(panel.experts) + index]
        masses = masses + scaled(estimate(state, node * ESTIMATORS_OF_NODE + panel.experts[index]), weight)
    return without(state, masses, leaf(state, node, panel.previous))


@kernel
def refusing(state: Struct, masses: Shorts, node: int, refused: int) -> Shorts:
    return masses if refused == NOBODY else without(state, masses, leaf(state, node, refused))


@kernel
def chance(state: Struct, masses: Shorts, symbol: int) -> float:
    return float(range_of(state, masses, symbol)[1] / lane(masses, SYMBOLS - 1))


@kernel
def opinions(state: Struct, panel: Panel, node: int, symbol: int) -> Ints:
    """Return the mass that each expert gives `symbol`; 0 for SYMBOLS, which is none."""
    masses, pairs = pointer(state.estimators), vector_of(panel.prior)
    for index in range(len(panel.experts)):  # one instruction loads both cumulative masses
        at = (node * ESTIMATORS_OF_NODE + panel.experts[index]) * SYMBOLS + symbol
        pairs = with_lane(pairs, index, np.int32(np.int64(masses[at - 1]) | np.int64(masses[at]) << 16))
    return (pairs >> 16) - (pairs & (ONE - 1) * (symbol > 0)) & -np.int64(symbol < SYMBOLS)


@kernel
def learn_symbol(state: Struct, panel: Panel, node: int, symbol: int) -> None:
    weights = load(state.weights, node, prior(panel))
    # Predictions use the weights one step late, so that the next need not wait for the division below.
    store(state.mixing_weights, node, to_ints(weights * ONE))
    likelihoods = to_floats(opinions(state, panel, node, symbol) + 1)
    possible = to_floats(MASS + 1 - opinions(state, panel, node, leaf(state, node, panel.previous)))
    slowest = panel.root_rates if node == ROOT else panel.branch_rates
    observe(state, node * ESTIMATORS_OF_NODE, panel.experts, symbol, slowest)  # the next run waits for this
    inverse_probability = total(weights * possible) / total(weights * likelihoods)
    # With nothing excluded and a softness of 1, the factor is P_expert / P_mixture: Bayes' rule.
    factors = (likelihoods * inverse_probability - possible) * (SOFTNESS / ONE) + (1 - panel.share)
    store(state.weights, node, weights * factors + prior(panel) * panel.share)


@kernel
def learn_byte(state: Struct, panel: Panel, byte: int) -> None:
    learn_symbol(state, panel, ROOT, root_symbol(state, byte))
    node = pointer(state.node)[byte]
    if node != ROOT:
        learn_symbol(state, panel, node, pointer(state.symbol)[byte])


@kernel
def code_byte(
    decoding: bool, coder: Coder, job: Job, panel: Panel, root: Shorts, refused: int, byte: int
) -> tuple[Coder, int, int]:
    """Code a byte that is neither the last nor `refused`, by the `root`'s masses. Return it, and its cost."""
    state = job.state[0]
    masses = refusing(state, root, ROOT, refused)
    coder, symbol, cost = code_symbol(decoding, coder, job, masses, root_symbol(state, byte))
    if symbol < FREQUENT:
        return coder, int(np.int64(pointer(job.frequent)[symbol])) if decoding else byte, cost
    node = symbol - FREQUENT + 1
    masses = refusing(state, predict(state, panel, node), node, refused)
    coder, symbol, more = code_symbol(decoding, coder, job, masses, byte & SYMBOLS - 1)
    return coder, (node - 1) * SYMBOLS + symbol, cost + more
