"""Where a source changes: the model of Lungu, Papageorgiou and Kontoyiannis (2022), solved exactly.

Segments have independent trees, so the likelihood is the product of their P_w. The number of change points
l is uniform. Given l, they are the even order statistics of 2 l + 1 distinct draws from 2 to n - 1, so
segments of m_0, ..., m_l symbols have the prior (m_0 - 1) ... (m_(l-1) - 1) (m_l - 2) / C(n - 2, 2 l + 1).
That is a product too, so dynamic programming sums over all segmentations, where the paper samples them.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ctwzip.theory.checks import Floats, Integers, Progress
from ctwzip.theory.inference.replay import Stretches
from ctwzip.theory.numerics import log, softmax

NEGLIGIBLE = 40.0  # nats: less than this share of a sum is lost in its rounding


@dataclass(frozen=True, eq=False)
class Segmentation:
    """The posterior over change points. A position is the number of symbols before the new segment."""

    change_points: list[int]
    """The best positions for the most probable count."""
    posterior: Floats
    """The probability of 0, 1, 2, ... change points."""
    exact: bool
    positions: list[list[int]] = field(repr=False)
    """The best positions for each count."""
    intervals: list[tuple[int, int]] = field(repr=False)
    """For each of `change_points`, the ends of its central 95% interval, given their count."""
    probabilities: Floats = field(repr=False)
    """For each position, the probability that a segment starts there, whatever the count."""
    log_evidence: Floats = field(repr=False)
    """For each count, ln of the sequence's probability."""


@dataclass(frozen=True)
class Solution:
    """Positions count the coded symbols only."""

    log_evidence: Floats
    positions: list[list[int]]
    probabilities: Floats
    intervals: list[tuple[int, int]]


def log_factor(starts: Integers | int, ends: Integers | int, length: int) -> Floats:
    """ln of each segment's factor in the prior."""
    return log(np.maximum(np.subtract(ends, starts) - 1 - np.equal(ends, length), 0))


def log_normalisers(length: int, max_changes: int) -> Floats:
    return np.array([math.log(math.comb(length - 2, 2 * count + 1)) for count in range(max_changes + 1)])


def central_interval(probabilities: Floats, first: int = 0) -> tuple[int, int]:
    low, high = first + probabilities.cumsum().searchsorted([0.025, 0.975])
    return int(low), int(high)


class Suffixes:
    """The recursion over allowed cuts, from the last to the first, with a sum and with a maximum.

    Entry [l, i] is about the symbols from cut i to the end, with l more change points among them.
    `weights(i)` gives ln of P_w x the prior's factor, for the segment from cut i to each later cut.
    """

    def __init__(self, cuts: Integers, max_changes: int, weights: Callable[[int], Floats]) -> None:
        self._cuts, shape = cuts, (max_changes + 1, len(cuts))
        self.log_sum, self.log_best = np.full(shape, -np.inf), np.full(shape, -np.inf)
        self._next_cut = np.zeros(shape, np.int64)
        for cut in reversed(range(len(cuts) - 1)):
            row = weights(cut)
            self.log_sum[0, cut] = self.log_best[0, cut] = row[-1]
            self.log_sum[1:, cut] = _log_row_sums(self.log_sum[:-1, cut + 1 :] + row)
            candidates = self.log_best[:-1, cut + 1 :] + row
            chosen = candidates.argmax(axis=1)
            self.log_best[1:, cut] = candidates[np.arange(max_changes), chosen]
            self._next_cut[1:, cut] = cut + 1 + chosen

    def best_positions(self, count: int) -> list[int]:
        cuts = [0]
        for left in range(count, 0, -1):
            cuts.append(self._next_cut[left, cuts[-1]])
        return [int(self._cuts[cut]) for cut in cuts[1:]]


def solve_exactly(stretches: Stretches, max_changes: int, progress: Progress) -> Solution:
    """One pass from each start gives the evidence, and one back from each end the positions' posterior."""
    length = stretches.length
    cuts = np.arange(length + 1)
    share = 1 / (length * (length + 1))  # of all the work, for each symbol of a pass

    def weights(start: int) -> Floats:
        progress((length - start) * share)
        return stretches.starting_at(start, length) + log_factor(start, cuts[start + 1 :], length)

    suffixes, normalisers = Suffixes(cuts, max_changes, weights), log_normalisers(length, max_changes)
    log_evidence = suffixes.log_sum[:, 0] - normalisers
    counts = np.flatnonzero(log_evidence > log_evidence.max() - NEGLIGIBLE).tolist()
    # Entry [j, e] is about the first e symbols, cut into j segments.
    prefixes = np.full((counts[-1] + 1, length + 1), -np.inf)
    prefixes[0, 0] = 0.0
    for end in range(1, length if counts[-1] else 0):
        column = stretches.ending_at(0, end) + log_factor(cuts[:end], end, length)
        prefixes[1:, end] = _log_row_sums(prefixes[:-1, :end] + column)
        progress(end * share)

    def given(count: int) -> Floats:
        """A row for each change point, with the probability of each position."""
        log_joint = prefixes[1 : count + 1] + suffixes.log_sum[:count][::-1]
        return np.asarray(np.exp(log_joint[:, :length] - suffixes.log_sum[count, 0]))

    posterior = softmax(log_evidence)
    probabilities = np.sum([posterior[count] * given(count).sum(axis=0) for count in counts], axis=0)
    positions = [suffixes.best_positions(count) for count in range(max_changes + 1)]
    intervals = [central_interval(row) for row in given(int(posterior.argmax()))]
    return Solution(log_evidence, positions, probabilities, intervals)


def _log_row_sums(terms: Floats) -> Floats:
    """`log_sum_exp` in place, and without the underflows that make exp many times slower."""
    largest = terms.max(axis=1)
    terms -= np.where(np.isfinite(largest), largest, 0.0)[:, None]
    np.exp(np.maximum(terms, -2 * NEGLIGIBLE, out=terms), out=terms)
    return np.asarray(largest + np.log(terms.sum(axis=1)))
