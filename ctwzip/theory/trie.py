"""The memory of `CTW` and `Markov`: a node for each string seen, in arrays that grow."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctwzip.theory.checks import Floats, Integers, TooLargeError
from ctwzip.theory.compiled import ArrayKernel
from ctwzip.theory.kernels.layout import BIG, HEADER, NODE, ROOT

FIRST_NODES = 64
GROWTH = 4  # pages cost nothing until they are touched, and copying touches them
MAX_NODES = 1 << 26  # 4 GiB
STEPS_PER_CALL = 1 << 21  # symbols x depths; Python sees Ctrl-C only between calls
CERTAIN_SCALE = 1 << 30  # stands for infinite odds: no sequence can bring it back to zero

LEARN, PREDICT, REHASH = ArrayKernel("learn"), ArrayKernel("predict"), ArrayKernel("rehash")


class ContextTrie:
    """Its depth is the length of `past`. `kernels.weighting` has the recursion."""

    def __init__(self, k: int, stop: float, past: Integers) -> None:
        self.k, self.stop, self.depth = k, stop, len(past)
        odds, scale = _prior_odds(stop)
        self._header = np.array([(k, self.depth, 1, 0, 0, odds, scale)], HEADER)
        self._nodes = np.zeros(FIRST_NODES, NODE)
        self._nodes["odds"][ROOT], self._nodes["scale"][ROOT] = odds, scale
        self._slots = np.zeros(2 * FIRST_NODES, np.int64)
        self._path, self._next_path = np.zeros(self.depth + 1, np.int64), np.zeros(self.depth + 2, np.int64)
        self.learn(past)

    def nodes(self) -> NDArray[np.void]:
        return self._nodes[: self._header["size"][0]]

    def predict(self) -> Floats:
        probabilities = np.empty(self.k)
        PREDICT.run(*self._arrays(), probabilities)
        return probabilities

    def learn(self, symbols: Integers) -> Floats:
        """Learn valid, contiguous `symbols`, and return the probability that each had."""
        probabilities = np.empty(len(symbols))
        done = 0
        while done < len(symbols):
            end = min(done + STEPS_PER_CALL // (self.depth + 1), len(symbols))
            done += LEARN.run(*self._arrays(), symbols[done:end], probabilities[done:end])
            if done < end:
                self._grow(done)
        return probabilities

    def _arrays(self) -> tuple[NDArray[Any], ...]:
        return self._header, self._nodes, self._slots, self._path, self._next_path

    def _grow(self, learnt: int) -> None:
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
                f"contexts after {learnt:,} symbols; use a smaller depth"
            )


def _prior_odds(stop: float) -> tuple[float, int]:
    """Return stop / (1 - stop) as a node keeps it: (odds, scale)."""
    if stop in (0, 1):
        return 1.0, CERTAIN_SCALE if stop else -CERTAIN_SCALE
    odds, scale = stop / (1 - stop), 0
    while odds < 1 / BIG:
        odds, scale = odds * BIG, scale - 1
    return odds, scale
