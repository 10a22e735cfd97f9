"""Context-tree weighting (Willems, Shtarkov and Tjalkens, 1995), on a vector of nodes at a time.

A node belongs to one context and one decision within the byte. All probabilities are those of a one.
"""

from typing import NamedTuple

import numpy as np

from ctwzip.modelling.layout import Rates
from ctwzip.native.jit import kernel
from ctwzip.native.simd import Floats, Ints, most, shifted, where


class Nodes(NamedTuple):
    seen: Ints  # not zero where the node has been visited
    estimate: Floats  # P_kt: what the node predicts by itself
    weight: Floats  # the posterior probability that the tree stops here
    history: Ints  # a one, followed by the node's latest bits
    visits: Floats  # the count behind the estimate


@kernel
def weigh(nodes: Nodes, child: Floats) -> Floats:
    """P_w = 1/2 P_kt + 1/2 P_w0 P_w1, divided by its value before this bit."""
    return nodes.weight * nodes.estimate + (1.0 - nodes.weight) * child


@kernel
def beyond(nodes: Nodes, rates: Rates) -> Floats:
    """What stands in for a child that has not been seen: the estimate, drawn towards 1/2."""
    return where(nodes.seen, (nodes.estimate - 0.5) * rates.beyond, 0.0) + 0.5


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
    """Apply Bayes' rule, then share a little weight, so that the best depth may change."""
    other = np.float32(1) - bit
    posterior = nodes.weight * ((nodes.estimate - other) / (weighted - other))
    return where(nodes.seen, posterior * rates.keep + rates.share, rates.first_weight)


@kernel
def recount(nodes: Nodes, prediction: Floats, bit: Floats, rates: Rates) -> tuple[Floats, Floats]:
    """Update the count and (ones + a) / (count + 2a), which for a = 1/2 is the KT estimate.

    A new node starts from the whole model's prediction, and a surprise discounts the count.
    """
    estimate = where(nodes.seen, nodes.estimate, rates.inherit * (prediction - np.float32(0.5)) + 0.5)
    error = bit - estimate
    forgotten = most(nodes.visits - rates.patience, 0.0) * rates.discount * (error * error)
    count = nodes.visits - forgotten + 1.0
    pseudo_count = where(nodes.seen, rates.pseudo_count, rates.first_pseudo_count)
    return count, estimate + error / (count + pseudo_count)


@kernel
def learn(
    nodes: Nodes, weighted: Floats, prediction: Floats, bit: Floats, history: Ints, rates: Rates
) -> Nodes:
    count, estimate = recount(nodes, prediction, bit, rates)
    return Nodes(nodes.seen, estimate, reweigh(nodes, weighted, bit, rates), history, count)
