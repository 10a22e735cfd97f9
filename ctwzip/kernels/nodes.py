"""Context-tree weighting (Willems, Shtarkov and Tjalkens, 1995), with a tree's depths in vector lanes.

Lane i holds the node that the current context reaches at one depth; the next lane is its child, unless
lane i is a leaf. Several trees may lie side by side. All probabilities are those of a one.
"""

from typing import Any, NamedTuple

import numpy as np

from ctwzip.kernels.jit import kernel
from ctwzip.kernels.lanes import Floats, Ints, least, most, shifted, to_floats, to_ints, where
from ctwzip.kernels.layout import Rates
import os
_P = eval(os.environ.get("PK", "(14,7,6,5)"))

class Packing(NamedTuple):
    """The widths of a node's fields in its 32-bit word, from the top. A node never seen is all zeros."""

    estimate: int
    weight: int
    history: int
    count: int


WITH_HISTORY, WITHOUT_HISTORY = Packing(*_P), Packing(16, 9, 0, 7)


class Nodes(NamedTuple):
    seen: Ints  # not zero where the node has been visited
    estimate: Floats  # P_kt: what the node predicts by itself
    weight: Floats  # the posterior probability that the tree stops here
    history: Ints  # a one, followed by the node's latest bits
    count: Floats


@kernel
def unpack(words: Ints, bits: Packing) -> Nodes:
    weight = (words >> (bits.history + bits.count)) & ((1 << bits.weight) - 1)
    return Nodes(
        words,
        to_floats(words >> (32 - bits.estimate)) * (1 / (1 << bits.estimate)),
        to_floats(weight) * (1 / (1 << bits.weight)),
        (words >> bits.count) & ((1 << bits.history) - 1),
        to_floats(words & ((1 << bits.count) - 1)),
    )


@kernel
def quantise(fraction: Floats, bits: int, rounding: float) -> Ints:
    """Round to a multiple of 2^-bits that is neither 0 nor 1."""
    return least(most(to_ints(fraction * (1 << bits) + rounding), 1), (1 << bits) - 1)


@kernel
def pack(nodes: Nodes, bits: Packing, rounding: float) -> Ints:
    words = quantise(nodes.estimate, bits.estimate, rounding) << bits.weight
    words = (words | quantise(nodes.weight, bits.weight, rounding)) << bits.history
    words = (words | nodes.history) << bits.count
    return words | least(to_ints(nodes.count + rounding), (1 << bits.count) - 1)


@kernel
def beyond(nodes: Nodes, rates: Rates) -> Floats:
    """What stands in for a child that does not exist yet: the estimate, drawn towards 1/2."""
    return where(nodes.seen, (nodes.estimate - 0.5) * rates.beyond, 0.0) + 0.5


@kernel
def weigh(nodes: Nodes, child: Floats) -> Floats:
    """P_w = 1/2 P_kt + 1/2 P_w0 P_w1, divided by its value before this bit."""
    return nodes.weight * nodes.estimate + (1.0 - nodes.weight) * child


@kernel
def weigh_depths(nodes: Nodes, has_child: Ints, rates: Rates) -> Floats:
    """Return P_w at every depth at once, where lane i + 1 holds the child of lane i.

    A node's P_w is `own + rest * child`. Such maps compose, so three doublings resolve eight depths.
    """
    goes_on = has_child & shifted(nodes.seen, 1, 0)
    own = weigh(nodes, where(goes_on, 0.0, beyond(nodes, rates)))
    rest = where(goes_on, 1.0 - nodes.weight, 0.0)
    own, rest = own + rest * shifted(own, 1, 0.0), rest * shifted(rest, 1, 0.0)
    own, rest = own + rest * shifted(own, 2, 0.0), rest * shifted(rest, 2, 0.0)
    return own + rest * shifted(own, 4, 0.0)


@kernel
def reweigh(nodes: Nodes, weighted: Floats, bit: Floats, rates: Rates) -> Floats:
    """Apply Bayes' rule, then share a little weight so that the best depth may change (Volf, 2002)."""
    other = np.float32(1) - bit
    posterior = nodes.weight * ((nodes.estimate - other) / (weighted - other))
    return where(nodes.seen, posterior * rates.keep + rates.share, rates.first_weight)


@kernel
def recount(nodes: Nodes, prediction: Floats, bit: Floats, rates: Rates) -> tuple[Floats, Floats]:
    """Update (ones + a) / (count + 2a), the KT estimate for a = 1/2, and the count.

    A new node starts from the model's prediction, and a surprise discounts the count.
    """
    estimate = where(nodes.seen, nodes.estimate, rates.inherit * (prediction - np.float32(0.5)) + 0.5)
    error = bit - estimate
    forgotten = most(nodes.count - rates.patience, 0.0) * rates.discount * (error * error)
    count = nodes.count - forgotten + 1.0
    return estimate + error / (count + where(nodes.seen, rates.pseudo_count, rates.first_pseudo_count)), count


@kernel
def remember(history: Ints, bit: int, bits: Packing) -> Ints:
    full = 1 << bits.history
    longer = most(history, 1) * 2 + bit
    return where(longer & full, longer | full // 2, longer) & (full - 1)


@kernel
def learn(nodes: Nodes, weighted: Floats, prediction: Floats, bit: Floats, history: Ints, rates: Rates) -> Nodes:
    estimate, count = recount(nodes, prediction, bit, rates)
    return Nodes(nodes.seen, estimate, reweigh(nodes, weighted, bit, rates), history, count)
