"""CTW's prior. Each node above full depth is a leaf with the probability `stop`.

A leaf's probabilities are Dirichlet with the parameter `alpha`, which is thus added to each count.
"""

import math
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ctwzip.theory.checks import Floats, Integers
from ctwzip.theory.kernels.layout import BIG
from ctwzip.theory.numerics import log

Stop: TypeAlias = float | Literal["bct"]
Alpha: TypeAlias = float | Literal["auto"]
KT_ALPHA = 0.5
MIN_ALPHA, MAX_ALPHA = 1e-12, 1e12  # keeps the ratio of two estimates far inside a node's range of odds
CERTAIN_SCALE = 1 << 30  # stands for infinite odds: no sequence can bring it back to zero


def checked_stop(stop: Stop) -> Stop:
    if stop == "bct":
        return "bct"
    if isinstance(stop, str) or not 0 <= stop <= 1:
        raise ValueError(f"stop is a probability, from 0 to 1, or 'bct', not {stop!r}")
    return float(stop)


def checked_alpha(alpha: Alpha) -> float:
    if isinstance(alpha, str) or not MIN_ALPHA <= alpha <= MAX_ALPHA:
        raise ValueError(f"alpha must be a number from {MIN_ALPHA:g} to {MAX_ALPHA:g}, not {alpha!r}")
    return float(alpha)


def usual_alpha(alpha: Alpha | None, is_published: bool) -> Alpha:
    """The published conventions for the start of a sequence come with KT's estimator."""
    if alpha is None:
        return KT_ALPHA if is_published else "auto"
    return alpha if alpha == "auto" else checked_alpha(alpha)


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
