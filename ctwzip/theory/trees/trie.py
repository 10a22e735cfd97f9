"""The memory of `CTW` and `Markov`: a node for each string seen, in arrays that grow."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctwzip.theory.checks import Floats, Integers, TooLargeError
from ctwzip.theory.compiled import ArrayKernel
from ctwzip.theory.kernels.layout import HEADER, NODE, ROOT, START
from ctwzip.theory.trees.prior import Stop, TreePrior, scaled_odds

FIRST_NODES = 64
GROWTH = 4  # pages cost nothing until they are touched, and copying touches them
MAX_NODES = 1 << 26  # 4 GiB
SETTLED = 1e-13  # a distribution that moves less than this in a step is stationary
STEPS_PER_CALL = 1 << 21  # symbols x depths; Python sees Ctrl-C only between calls

LEARN, PREDICT, REHASH = ArrayKernel("learn"), ArrayKernel("predict"), ArrayKernel("rehash")
FORECAST, REBUILD, SPREAD = ArrayKernel("forecast"), ArrayKernel("rebuild"), ArrayKernel("spread")


class ContextTrie:
    """Its depth is the length of `past`. `kernels.weighting` has the recursion."""

    def __init__(self, k: int, stop: Stop, alpha: float, past: Integers) -> None:
        self.k, self.stop, self.alpha, self.depth, self._is_frozen = k, stop, alpha, len(past), False
        self._clear()
        self.learn(past)

    def _clear(self) -> None:
        odds, scale = TreePrior.of(self.stop, self.k).odds()
        self._header = np.array([(self.k, self.depth, 1, 0, 0, odds, scale, self.alpha)], HEADER)
        self._nodes = np.zeros(FIRST_NODES, NODE)
        self._nodes["odds"][ROOT], self._nodes["scale"][ROOT] = odds, scale
        self._slots = np.zeros(2 * FIRST_NODES, np.int64)
        self._path, self._next_path = np.zeros(self.depth + 1, np.int64), np.zeros(self.depth + 2, np.int64)

    def restart(self, past: Integers) -> None:
        self._header["known"] = 0
        self.learn(past)

    def context(self) -> list[int]:
        """Return the last `depth` symbols, oldest first."""
        return list(self._nodes["oldest"][self._path[:0:-1]].tolist())

    def frozen_view(self) -> "ContextTrie":
        """Return a trie for `forecasts` that shares these nodes and changes none, but has its own context."""
        view = copy.copy(self)
        view._header, view._path, view._is_frozen = self._header.copy(), self._path.copy(), True
        return view

    def nodes(self) -> NDArray[np.void]:
        return self._nodes[: self._header["size"][0]]

    def predict(self) -> Floats:
        probabilities = np.empty(self.k)
        PREDICT.run(*self._arrays(), probabilities)
        return probabilities

    def learn(self, symbols: Integers) -> Floats:
        """Learn valid, contiguous `symbols`, and return the probability that each had."""
        probabilities = np.empty(len(symbols))
        self._run(LEARN, self.depth + 1, symbols, probabilities)
        return probabilities

    def forecasts(self, symbols: Integers) -> Floats:
        """As `learn`, but return all of each forecast, in rows."""
        rows = np.empty((len(symbols), self.k))
        self._run(FORECAST, (self.depth + 1) * self.k, symbols, rows, options=(self._is_frozen,))
        return rows

    def ahead(self) -> Iterator[Floats]:
        """Yield the forecasts of the next symbol, the one after, and so on, summed over those between."""
        view, row = self.frozen_view(), np.empty(self.k)
        chances = np.zeros(len(self.nodes()))
        chances[self._path[self._header["known"][0]]] = 1
        while True:
            total, later, contexts = np.zeros(self.k), np.zeros_like(chances), np.flatnonzero(chances)
            SPREAD.run(*view._arrays(), contexts, chances[contexts], row, total, later)
            yield total
            while np.abs(later - chances).sum() < SETTLED:
                yield total
            chances = later

    def reweigh(self, alpha: float, contexts: Integers, log_odds: Floats) -> None:
        """Take another alpha, with the odds that the counts give these contexts under it."""
        self.alpha = self._header["alpha"] = alpha
        self._nodes["odds"][contexts], self._nodes["scale"][contexts] = scaled_odds(log_odds)

    def rebuild(self, prefixes: Integers, newest: Integers, counts: Integers) -> None:
        """Replace all nodes but the root by those with these fields. Odds and context remain to be set."""
        if not len(prefixes) == len(newest) == len(counts):
            raise ValueError("its lists differ in length")
        self._clear()
        self._run(REBUILD, 1, prefixes, newest)
        nodes = self.nodes()
        nodes["count"][1:] = counts
        nodes["total"] = np.bincount(prefixes, counts, len(nodes))
        inner = (nodes["length"] > 0) & (nodes["length"] <= self.depth)
        differ = np.bincount(nodes["parent"], nodes["count"], len(nodes)) != nodes["count"]
        if differ[inner].any() or counts[newest == START].any():
            raise ValueError("its counts do not add up")

    def _run(
        self, kernel: ArrayKernel, steps: int, *columns: NDArray[Any], options: tuple[int, ...] = ()
    ) -> None:
        """Call a kernel on the columns' rows, of `steps` each. It stops early where the trie must grow."""
        done = 0
        while done < len(columns[0]):
            end = min(done + max(STEPS_PER_CALL // steps, 1), len(columns[0]))
            taken = kernel.run(*self._arrays(), *(column[done:end] for column in columns), *options)
            if taken < 0:
                raise ValueError("its strings are not those of any sequence")
            done += taken
            if done < end:
                self._grow()

    def _arrays(self) -> tuple[NDArray[Any], ...]:
        return self._header, self._nodes, self._slots, self._path, self._next_path

    def _grow(self) -> None:
        """Enlarge whichever array has no room for another path."""
        if self._header["size"][0] + self.depth + 1 <= len(self._nodes):
            slots = np.zeros(2 * len(self._slots), np.int64)
            REHASH.run(self._slots, slots)
            self._slots = slots
        elif len(self._nodes) < MAX_NODES:
            nodes = np.zeros(GROWTH * len(self._nodes), NODE)
            nodes.view(np.uint8)[: self._nodes.nbytes] = self._nodes.view(np.uint8)  # faster than by fields
            self._nodes = nodes
        else:
            raise TooLargeError(
                f"the model is too large: at depth {self.depth} it reached the limit of {MAX_NODES:,} "
                f"contexts after {self._nodes['total'][ROOT]:,} symbols; use a smaller depth"
            )
