"""A Bayes mixture of a given predictor with the guesses that a sequence is copying an earlier part of itself.

`weights` has an entry for each place that may be copied from and each fidelity, and a last for no copying.
"""

from ctwzip.native.jit import Array, kernel
from ctwzip.theory.kernels.layout import COPIES, FIDELITIES

LEVELS = len(FIDELITIES)
FLOOR = 1e-100  # keeps weights from becoming subnormal, which is slow
OPENING, OPENING_AT_JOIN = 1 / 128, 1 / 2  # the chance that a copy begins at the place proposed


@kernel
def open_copy(lags: Array, weights: Array, lag: int, chance: float) -> None:
    """Move weight from not copying to the copy from `lag` symbols back. The weakest other makes room."""
    chosen, least = 0, 2.0
    for slot in range(COPIES):
        weight = 0.0
        for level in range(LEVELS):
            weight += weights[slot * LEVELS + level]
        if lags[slot] == lag:
            weight = -1.0
        if weight < least:
            chosen, least = slot, weight
    opened = weights[-1] * chance
    weights[-1] += max(least, 0.0) - opened
    for state in range(chosen * LEVELS, (chosen + 1) * LEVELS):
        weights[state] = opened / LEVELS + (weights[state] if lags[chosen] == lag else 0.0)
    lags[chosen] = lag


@kernel
def follow_copies(
    symbols: Array, proposed: Array, join: int, lags: Array, weights: Array, probabilities: Array
) -> int:
    """Replace the predictor's probability of each symbol by the mixture's.

    `proposed` says for each how far back its source may lie, or 0. A second sequence begins at `join`.
    """
    for position in range(len(symbols)):
        if proposed[position]:
            open_copy(lags, weights, proposed[position], OPENING_AT_JOIN if position == join else OPENING)
        fresh = probabilities[position]
        total = weights[-1] = weights[-1] * fresh
        for slot in range(COPIES):
            is_hit = lags[slot] > 0 and symbols[position - lags[slot]] == symbols[position]
            for level in range(LEVELS):
                weights[slot * LEVELS + level] *= FIDELITIES[level] * is_hit + (1 - FIDELITIES[level]) * fresh
                total += weights[slot * LEVELS + level]
        probabilities[position] = total
        # A copy is taken to last about as long as its sequence has so far, and none outlasts the first.
        ending = 1.0 if position + 1 == join else 1 / (64 + position - (join if position >= join else 0))
        for state in range(len(weights)):
            weights[state] = weights[state] * ((1 - ending) / total) + FLOOR
        weights[-1] += ending
    return 0
