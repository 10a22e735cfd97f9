"""A context tree as a result, and the number of trees."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ctwzip.theory import checks
from ctwzip.theory.checks import Context, Floats, TooLargeError

MAX_COUNT_BITS = 1 << 20


@dataclass(frozen=True)
class Tree:
    """A context tree, with what a sequence says about it. Contexts have their most recent symbol first."""

    leaves: list[Context]
    """In lexicographic order, those never visited included. The root alone is `[()]`."""
    parameters: Mapping[Context, Floats] = field(repr=False)
    """For each leaf, the posterior mean distribution of the next symbol: its counts plus alpha."""
    counts: Mapping[Context, Mapping[Any, int]] = field(repr=False)
    """For each leaf, the symbols that have followed it, and how often."""
    log_prior: float
    log_posterior: float

    @property
    def prior(self) -> float:
        return math.exp(self.log_prior)

    @property
    def posterior(self) -> float:
        return math.exp(self.log_posterior)

    @property
    def depth(self) -> int:
        return max(map(len, self.leaves))


def count_trees(k: int, depth: int) -> int:
    """Return the number of complete k-ary trees of at most this depth: the models that CTW mixes."""
    k, trees = checks.alphabet_size(k), 1
    for _ in range(checks.context_length("depth", depth)):
        if k * math.log2(trees) > MAX_COUNT_BITS:
            raise TooLargeError(f"the number of trees is too large to compute: over 2^{MAX_COUNT_BITS:,}")
        trees = 1 + trees**k
    return trees
