"""Change points of a long sequence: the exact recursion, but over a few candidate positions.

Overlapping windows of many sizes each propose their best cut, as in seeded binary segmentation (Kovács,
Li, Bühlmann and Munk, 2023). The recursion chooses among the strongest proposals. Each chosen point then
tries every position between its neighbours, each segment proposes a cut again, and the recursion is
repeated with what they find. A count's evidence is that of its best segmentation, times the number of
positions that each point can in effect take while the others stay.
"""

import bisect
import functools
import itertools

import numpy as np

from ctwzip.theory.checks import Progress
from ctwzip.theory.inference.replay import Replay
from ctwzip.theory.inference.segmentation import (
    NEGLIGIBLE,
    CountPrior,
    Solution,
    Suffixes,
    log_factor,
    scan_cuts,
)
from ctwzip.theory.numerics import log_sum_exp, softmax

WINDOW_RATIO = 4
SMALLEST_WINDOW = 48
SAME_CUT = 8  # proposals this near to each other are taken for one
CANDIDATES_PER_CHANGE = 3
SPARE_STEPS = 1 << 23  # symbols of passes that buy further candidates, which matters on shorter sequences
MAX_SPARE_CANDIDATES = 300
MAX_ROUNDS = 8
CACHED_SCANS = 12
PROPOSING, WEIGHING = 0.45, 0.2  # rough shares of the time


def solve_approximately(replay: Replay, max_changes: int, prior: CountPrior, progress: Progress) -> Solution:
    length, log_factors = replay.length, prior.log_factors(range(max_changes + 1))
    scan = functools.lru_cache(CACHED_SCANS)(functools.partial(scan_cuts, replay))
    best_cut = functools.cache(lambda start, end: start + int(scan(start, end).argmax()))
    wanted = CANDIDATES_PER_CHANGE * max_changes + min(SPARE_STEPS // length, MAX_SPARE_CANDIDATES)
    table = _SegmentTable(replay, _propose(replay, wanted, progress) if max_changes else [], progress)
    for round_ in itertools.count(1):
        suffixes = table.solve(max_changes, prior)
        log_joint = suffixes.log_best[:, 0] + log_factors
        positions = [suffixes.best_positions(count) for count in range(max_changes + 1)]
        counts = np.flatnonzero(log_joint > log_joint.max() - NEGLIGIBLE).tolist()
        edges = {count: [0, *positions[count], length] for count in counts}
        spans = {
            span
            for cuts in edges.values()
            for skip in (1, 2)
            for span in zip(cuts, cuts[skip:], strict=False)
        }
        found = {best_cut(*span) for span in sorted(spans)}.difference(table.cuts)
        if not found or round_ == MAX_ROUNDS:
            break
        for cut in found:
            table.add(cut)
        progress((1 - PROPOSING - WEIGHING) / 2**round_)
    for count, cuts in edges.items():
        for start, cut, end in zip(cuts, cuts[1:], cuts[2:], strict=False):
            log_joint[count] += log_sum_exp(scan(start, end)) - scan(start, end)[cut - start]
    posterior, probabilities = softmax(log_joint), np.zeros(length)
    for count, cuts in edges.items():
        for start, end in zip(cuts, cuts[2:], strict=False):
            probabilities[start:end] += posterior[count] * softmax(scan(start, end))
    return Solution(log_joint, positions, np.minimum(probabilities, 1), suffixes.promising_count())


def _propose(replay: Replay, wanted: int, progress: Progress) -> list[int]:
    length = replay.length
    sizes = [length]
    while sizes[-1] // WINDOW_RATIO >= SMALLEST_WINDOW:
        sizes.append(sizes[-1] // WINDOW_RATIO)
    proposals = []
    for size in sizes:
        starts = np.linspace(0, length - size, 2 * length // size - 1).astype(int).tolist()
        for start in starts:
            gains = scan_cuts(replay, start, start + size) - 2 * np.log(size)  # factors grow with the window
            proposals.append((-gains.max(), start + int(gains.argmax())))
            progress(PROPOSING / len(sizes) / len(starts))
    chosen: list[int] = []
    for _, cut in sorted(proposals):
        if all(abs(cut - other) > SAME_CUT for other in chosen):
            chosen.append(cut)
            if len(chosen) == wanted:
                break
    return chosen


class _SegmentTable:
    """ln P_w of the segment between any two candidates. Adding one takes a pass over the sequence."""

    def __init__(self, replay: Replay, candidates: list[int], progress: Progress) -> None:
        self._replay = replay
        self.cuts = sorted({0, *candidates, replay.length})
        self._table = np.zeros((len(self.cuts), len(self.cuts)))
        for place in range(len(self.cuts) - 1):
            self._fill_row(place)
            progress(WEIGHING / len(self.cuts))

    def add(self, cut: int) -> None:
        place = bisect.bisect(self.cuts, cut)
        self.cuts.insert(place, cut)
        self._table = np.insert(np.insert(self._table, place, 0, axis=0), place, 0, axis=1)
        self._table[:place, place] = self._replay.ending_at(0, cut)[self.cuts[:place]]
        self._fill_row(place)

    def _fill_row(self, place: int) -> None:
        start, ends = self.cuts[place], np.array(self.cuts[place + 1 :])
        self._table[place, place + 1 :] = self._replay.starting_at(start, ends[-1])[ends - start - 1]

    def solve(self, max_changes: int, prior: CountPrior) -> Suffixes:
        cuts = np.array(self.cuts)
        weights = self._table + log_factor(cuts[:, None], cuts, self.cuts[-1])
        return Suffixes(cuts, max_changes, prior, lambda cut: weights[cut, cut + 1 :])
