"""The prior over context trees: each node above full depth is a leaf with the probability `stop`."""

import math
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ctwzip.theory.checks import Floats, Integers
from ctwzip.theory.kernels.layout import BIG
from ctwzip.theory.numerics import log

Stop: TypeAlias = float | Literal["bct"]
CERTAIN_SCALE = 1 << 30  # stands for infinite odds: no sequence can bring it back to zero


def checked_stop(stop: Stop) -> Stop:
    if stop == "bct":
        return "bct"
    if isinstance(stop, str) or not 0 <= stop <= 1:
        raise ValueError(f"stop is a probability, from 0 to 1, or 'bct', not {stop!r}")
    return float(stop)


class TreePrior(NamedTuple):
    """In logarithms, since BCT's stop, 1 - 2^(1-k), rounds to 1 from k = 55 on."""

    log_stop: float
    log_split: float

    @classmethod
    def of(cls, stop: Stop, k: int) -> "TreePrior":
        if stop == "bct":
            return cls(math.log1p(-(2.0 ** (1 - k))) if k > 1 else -math.inf, (1 - k) * math.log(2))
        return cls(float(log(stop)), float(log(1 - stop)))

    def log_probability(self, splits: int, stops: int) -> float:
        """Of a tree with so many inner nodes, and leaves above full depth: one at it has no choice."""
        return (splits * self.log_split if splits else 0.0) + (stops * self.log_stop if stops else 0.0)

    def odds(self) -> tuple[float, int]:
        odds, scale = scaled_odds(self.log_stop - self.log_split)
        return float(odds), int(scale)


def scaled_odds(log_odds: ArrayLike) -> tuple[Floats, Integers]:
    """Return odds as a node keeps them: a factor, and a power of BIG."""
    most = CERTAIN_SCALE * math.log(BIG)
    rest, scale = np.modf(np.clip(log_odds, -most, most) / math.log(BIG))
    return BIG**rest, scale.astype(np.int64)
