"""Where a source changes: the model of Lungu, Papageorgiou and Kontoyiannis (2022), solved exactly.

Segments have independent trees, so the likelihood is the product of their P_w. Given the number of change
points l, they are the even order statistics of 2 l + 1 distinct draws from 2 to n - 1, so
segments of m_0, ..., m_l symbols have the prior (m_0 - 1) ... (m_(l-1) - 1) (m_l - 2) / C(n - 2, 2 l + 1).
That is a product too, so dynamic programming sums over all segmentations, where the paper samples them.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ctwzip.theory.checks import Floats, Integers, Progress
from ctwzip.theory.inference.replay import Replay
from ctwzip.theory.numerics import log, log_sum_exp, softmax
from ctwzip.theory.trees.prior import KT_ALPHA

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
    """For each of `change_points`, the ends of its central 95% interval, while the others stay."""
    probabilities: Floats = field(repr=False)
    """For each position, the probability that a segment starts there, whatever the count."""
    log_evidence: Floats = field(repr=False)
    """For each count, ln of the sequence's probability."""
    may_have_more: bool = False
    """Whether a `max_changes` that was given cuts off probable counts."""
    alpha: float = KT_ALPHA


@dataclass(frozen=True)
class Solution:
    """Positions count the coded symbols only."""

    log_joint: Floats  # of each count and the sequence, up to a constant
    positions: list[list[int]]
    probabilities: Floats
    promising_count: int  # as `Suffixes` finds it


def log_factor(starts: Integers | int, ends: Integers | int, length: int) -> Floats:
    """ln of each segment's factor in the prior."""
    return log(np.maximum(np.subtract(ends, starts) - 1 - np.equal(ends, length), 0))


class CountPrior(NamedTuple):
    """Uniform up to `flat` changes, and in proportion to 1 / l! from there on.

    The paper's is uniform up to its limit. But with a high limit, that cuts even noise into many short
    segments, since a change costs the less the more there are. With 1 / l!, each costs about ln n.
    """

    length: int
    flat: int

    def log_weights(self, counts: Iterable[int]) -> Floats:
        return np.array([min(math.lgamma(self.flat + 1) - math.lgamma(count + 1), 0) for count in counts])

    def log_normalisers(self, counts: Iterable[int]) -> Floats:
        """ln C(n - 2, 2 l + 1) for each count l."""
        below = [math.lgamma(2 * count + 2) + math.lgamma(self.length - 2 * count - 2) for count in counts]
        return np.asarray(math.lgamma(self.length - 1) - np.array(below))

    def log_factors(self, counts: Sequence[int]) -> Floats:
        """ln of all that the prior of a segmentation owes to its count."""
        return self.log_weights(counts) - self.log_normalisers(counts)


def scan_cuts(replay: Replay, start: int, end: int) -> Floats:
    """For a cut at each position from `start`: ln of both segments' weights, over the whole's P_w."""
    cuts, length = np.arange(start, end), replay.length
    gains = replay.ending_at(start, end)
    gains = gains - gains[0] + log_factor(start, cuts, length) + log_factor(cuts, end, length)
    gains[1:] += replay.starting_at(start, end - 1)
    return np.asarray(gains)


def intervals_of(replay: Replay, points: list[int]) -> list[tuple[int, int]]:
    """For each point, the central 95% of its places between its neighbours; never without its own.

    The marginal of "the j-th point" would not do: it jumps to another change where an earlier one is added.
    """
    intervals, edges = [], [0, *points, replay.length]
    for start, point, end in zip(edges, points, edges[2:], strict=False):
        low, high = start + softmax(scan_cuts(replay, start, end)).cumsum().searchsorted([0.025, 0.975])
        intervals.append((min(int(low), point), max(int(high), point)))
    return intervals


class Suffixes:
    """The recursion over allowed cuts, from the last to the first, with a sum and with a maximum.

    Entry [l, i] is about the symbols from cut i to the end, with l more change points among them.
    `weights(i)` gives ln of P_w x the prior's factor, for the segment from cut i to each later cut.

    The evidence can fall with the count, and rise again far beyond `max_changes`: many short segments may
    pay only together. So further sums take any count, at the price that a change has near some larger one.
    """

    def __init__(
        self, cuts: Integers, max_changes: int, prior: CountPrior, weights: Callable[[int], Floats]
    ) -> None:
        self._cuts, self._prior, shape = cuts, prior, (max_changes + 1, len(cuts))
        self.log_sum, self.log_best = np.full(shape, -np.inf), np.full(shape, -np.inf)
        self._next_cut = np.zeros(shape, np.int64)
        larger = max(max_changes, 1) * 3 ** np.arange(1, 5)
        self._larger = larger[larger < prior.length / 4]
        self._prices = prior.log_factors(self._larger.tolist()) - prior.log_factors(
            (self._larger + 1).tolist()
        )
        self._log_priced = np.zeros((len(self._larger), len(cuts)))
        for cut in reversed(range(len(cuts) - 1)):
            row = weights(cut)
            self._log_priced[:, cut] = _log_row_sums(self._log_priced[:, cut + 1 :] + row) - self._prices
            self.log_sum[0, cut] = self.log_best[0, cut] = row[-1]
            self.log_sum[1:, cut] = _log_row_sums(self.log_sum[:-1, cut + 1 :] + row)
            candidates = self.log_best[:-1, cut + 1 :] + row
            chosen = candidates.argmax(axis=1)
            self.log_best[1:, cut] = candidates[np.arange(max_changes), chosen]
            self._next_cut[1:, cut] = cut + 1 + chosen

    def promising_count(self) -> int:
        """Return a count near which there is more evidence than for all up to `max_changes`, or else 0.

        A price is the slope of a tangent below the count's factor, which is convex. So no sum overrates.
        """
        within = log_sum_exp(self.log_sum[:, 0] + self._prior.log_factors(range(len(self.log_sum))))
        sums = self._log_priced[:, 0] + (self._larger + 1) * self._prices
        sums += self._prior.log_factors(self._larger.tolist())
        return int(self._larger[sums.argmax()]) if (sums > within + math.log(2)).any() else 0

    def best_positions(self, count: int) -> list[int]:
        cuts = [0]
        for left in range(count, 0, -1):
            cuts.append(self._next_cut[left, cuts[-1]])
        return [int(self._cuts[cut]) for cut in cuts[1:]]


def solve_exactly(replay: Replay, max_changes: int, prior: CountPrior, progress: Progress) -> Solution:
    """One pass from each start gives the evidence, and one back from each end the positions' posterior."""
    length = replay.length
    cuts = np.arange(length + 1)
    share = 1 / (length * (length + 1))  # of all the work, for each symbol of a pass

    def weights(start: int) -> Floats:
        progress((length - start) * share)
        return replay.starting_at(start, length) + log_factor(start, cuts[start + 1 :], length)

    suffixes = Suffixes(cuts, max_changes, prior, weights)
    log_joint = suffixes.log_sum[:, 0] + prior.log_factors(range(max_changes + 1))
    counts = np.flatnonzero(log_joint > log_joint.max() - NEGLIGIBLE).tolist()
    # Entry [j, e] is about the first e symbols, cut into j segments.
    prefixes = np.full((counts[-1] + 1, length + 1), -np.inf)
    prefixes[0, 0] = 0.0
    for end in range(1, length if counts[-1] else 0):
        column = replay.ending_at(0, end) + log_factor(cuts[:end], end, length)
        prefixes[1:, end] = _log_row_sums(prefixes[:-1, :end] + column)
        progress(end * share)

    def given(count: int) -> Floats:
        """A row for each change point, with the probability of each position."""
        log_places = prefixes[1 : count + 1] + suffixes.log_sum[:count][::-1]
        return np.asarray(np.exp(log_places[:, :length] - suffixes.log_sum[count, 0]))

    posterior = softmax(log_joint)
    probabilities = np.sum([posterior[count] * given(count).sum(axis=0) for count in counts], axis=0)
    positions = [suffixes.best_positions(count) for count in range(max_changes + 1)]
    return Solution(log_joint, positions, probabilities, suffixes.promising_count())


def _log_row_sums(terms: Floats) -> Floats:
    """`log_sum_exp` in place, and without the underflows that make exp many times slower."""
    largest = terms.max(axis=1)
    terms -= np.where(np.isfinite(largest), largest, 0.0)[:, None]
    np.exp(np.maximum(terms, -2 * NEGLIGIBLE, out=terms), out=terms)
    return np.asarray(largest + np.log(terms.sum(axis=1)))
