"""P_w of stretches of one sequence, each with a tree of its own and the context that precedes it."""

import itertools

import numpy as np

from ctwzip.theory.checks import Floats, Integers
from ctwzip.theory.compiled import ArrayKernel
from ctwzip.theory.kernels.layout import COUNTER, HEADER
from ctwzip.theory.trees.prior import TreePrior

REPLAY = ArrayKernel("replay")


class Stretches:
    """The strings that end at each position are numbered once, so that a pass needs no search.

    P_w depends on the counts alone. So a stretch can be learnt from its end as well as from its start.
    """

    def __init__(self, history: Integers, k: int, depth: int, prior: TreePrior) -> None:
        """`history` is `depth` symbols of context, and then the sequence."""
        self.length = length = len(history) - depth
        self._header = np.array([(k, depth, 0, 0, 0, *prior.odds())], HEADER)
        self._strings = np.zeros((length + 1, depth + 2), np.int32)
        # Every tree gives 1/k to the symbol after a context that occurs once, so a pass goes no deeper.
        self._depths = np.zeros(length, np.int32)
        padded, numbers = np.concatenate([[0], history]), np.zeros(length + 1, np.int64)
        size, repeats = 1, np.ones(length + 1, bool)
        for lag in range(1, depth + 2):
            keys = numbers * k + padded[depth + 1 - lag :][: length + 1]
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
        return self._replay(start, 1, end - start)

    def ending_at(self, start: int, end: int) -> Floats:
        """Return ln P_w of the symbols from s up to `end`, for each s from `start` to end - 1."""
        return self._replay(end - 1, -1, end - start)[::-1]

    def _replay(self, first: int, step: int, count: int) -> Floats:
        probabilities = np.empty(count)
        arrays = self._header, self._strings, self._depths, self._counters
        REPLAY.run(*arrays, next(self._passes), first, step, probabilities)
        return np.log(probabilities, out=probabilities).cumsum(out=probabilities)
