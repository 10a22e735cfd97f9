"""P_w of stretches of one sequence, each with a tree of its own and the context that precedes it."""

import itertools

import numpy as np

from ctwzip.theory.checks import Floats, Integers
from ctwzip.theory.compiled import ArrayKernel
from ctwzip.theory.kernels.layout import COUNTER, HEADER, RESTART
from ctwzip.theory.trees.prior import TreePrior

REPLAY = ArrayKernel("replay")


class Replay:
    """The strings that end at each position are numbered once, so that a pass needs no search.

    P_w depends on the counts alone. So a stretch can be learnt from its end as well as from its start.
    """

    def __init__(
        self, history: Integers, places: Integers, k: int, depth: int, prior: TreePrior, alpha: float
    ) -> None:
        """The sequence is the symbols at `places` in `history`, where each has a context before it."""
        self.length, self._rows, length = len(places), places - depth - 1, len(history) - depth - 1
        self._rows_backwards = self._rows[::-1].copy()
        self._header = np.array([(k, depth, 0, 0, 0, *prior.odds(), alpha)], HEADER)
        self._strings = np.zeros((length + 1, depth + 2), np.int32)
        # Every tree gives 1/k to the symbol after a context that occurs once, so a pass goes no deeper.
        self._depths = np.zeros(length, np.int32)
        digits, numbers = history - RESTART, np.zeros(length + 1, np.int64)
        size, repeats = 1, np.ones(length + 1, bool)
        for lag in range(1, depth + 2):
            keys = numbers * (k - RESTART) + digits[depth + 1 - lag :][: length + 1]
            _, numbers, copies = np.unique(keys, return_inverse=True, return_counts=True)
            self._strings[:, lag] = size + numbers
            size += len(copies)
            if not repeats.any():
                break
            self._depths[repeats[:length]] = min(lag, depth)
            repeats = copies[numbers] > 1
        self._counters = np.zeros(size, COUNTER)
        self._passes = itertools.count(1)

    def starting_at(self, start: int, end: int) -> Floats:
        """Return ln P_w of the symbols from `start` up to e, for each e from start + 1 to `end`."""
        return self._replay(self._rows[start:end])

    def ending_at(self, start: int, end: int) -> Floats:
        """Return ln P_w of the symbols from s up to `end`, for each s from `start` to end - 1."""
        return self._replay(self._rows_backwards[self.length - end : self.length - start])[::-1]

    def _replay(self, rows: Integers) -> Floats:
        probabilities = np.empty(len(rows))
        arrays = self._header, self._strings, self._depths, self._counters
        REPLAY.run(*arrays, next(self._passes), rows, probabilities)
        return np.log(probabilities, out=probabilities).cumsum(out=probabilities)
