"""The cost of one sequence after another, under a code that learns both their habits and their repeats."""

import math

import numpy as np

from ctwzip.theory.checks import Integers
from ctwzip.theory.compiled import ArrayKernel
from ctwzip.theory.kernels.layout import COPIES, FIDELITIES
from ctwzip.theory.trees.fitting import Settings
from ctwzip.theory.trees.prior import KT_ALPHA

CONTEXT_BITS = 16  # longer contexts are left to the copies
LONGEST_MATCH = 256
COPY = ArrayKernel("copy")


def log_losses_in_turn(first: Integers, second: Integers) -> tuple[float, float]:
    """Return the loss on `first`, and that on `second` once `first` is known, in nats.

    CTW alone takes a repeat for chance, since a context that has occurred once carries no weight.
    """
    present = np.bincount(np.concatenate([first, second]), minlength=1) > 0
    symbols, k = (present.cumsum() - 1)[np.concatenate([first, second])], max(int(present.sum()), 2)
    settings = Settings(max(round(CONTEXT_BITS / math.log2(k)), 1), alpha=min(KT_ALPHA, 2 / k))
    history, is_coded = settings.history(symbols, [len(first), len(second)])
    probabilities = settings.model(k)._trie.learn(history)[is_coded]
    proposed, weights = _lags_of_matches(symbols), np.zeros(COPIES * len(FIDELITIES) + 1)
    proposed[len(first)], weights[-1] = len(first), 1
    COPY.run(symbols, proposed, len(first), np.zeros(COPIES, np.int64), weights, probabilities)
    losses = -np.log(probabilities)
    return float(losses[: len(first)].sum()), float(losses[len(first) :].sum())


def _lags_of_matches(symbols: Integers) -> Integers:
    """For each position, how long ago its context last occurred: the longest of 1, 2, 4, ... that has."""
    lags, strings, length = np.zeros(len(symbols) + 1, np.int64), symbols, 1
    while length <= LONGEST_MATCH:  # `strings` numbers those of this length, by where they start
        order = np.argsort(strings, kind="stable")
        recurs = np.diff(strings[order]) == 0
        if not recurs.any():
            break
        lags[order[1:][recurs] + length] = np.diff(order)[recurs]
        ranks = np.zeros_like(order)
        ranks[order[1:]] = np.cumsum(~recurs)
        strings, length = ranks[:-length] * len(symbols) + ranks[length:], 2 * length
    return lags
