"""Shtarkov's sum for a finite class of fixed experts, taken over types rather than over sequences.

A type is what the experts' probabilities depend on: the counts of the symbols, or of the transitions.
Each class here is the NML distribution given the symbols so far. `log_total` is ln of the sum.
"""

import math
from collections.abc import Sequence

import numpy as np

from ctwzip.theory.checks import Floats, Integers, TooLargeError
from ctwzip.theory.numerics import log, log_rising, log_sum_exp, softmax
from ctwzip.theory.predictors.experts import MarkovChain

MAX_CELLS = 1 << 24  # types x symbols


class SymbolCounts:
    """For memoryless experts. NML draws a type, and then one of its sequences, all being equally likely."""

    def __init__(self, experts: Sequence[MarkovChain], horizon: int) -> None:
        self._to_come = counts = _compositions(horizon, experts[0].k)
        best = np.full(len(counts), -np.inf)
        for probabilities in (expert.predict() for expert in experts):
            possible = probabilities > 0
            log_likelihoods = counts[:, possible] @ np.log(probabilities[possible])
            best = np.maximum(best, np.where(counts[:, ~possible].any(axis=1), -np.inf, log_likelihoods))
        log_factorials = log_rising(1, np.arange(horizon + 1))
        self._log_weights = best + log_factorials[horizon] - log_factorials[counts].sum(axis=1)
        self.log_total = float(log_sum_exp(self._log_weights))

    @staticmethod
    def fits(k: int, horizon: int) -> bool:
        return k * min(k, horizon) <= 4096 and k * math.comb(horizon + k - 1, k - 1) <= MAX_CELLS

    def log_masses(self) -> Floats:
        """ln of weights in proportion to the next symbol's probabilities."""
        if self._log_weights.max(initial=-np.inf) == -np.inf:
            return np.full(self._to_come.shape[1], -np.inf)
        return log(softmax(self._log_weights) @ self._to_come)

    def update(self, symbol: int) -> None:
        kept = self._to_come[:, symbol] > 0
        self._to_come = self._to_come[kept]
        self._log_weights = self._log_weights[kept] + np.log(self._to_come[:, symbol])
        self._to_come[:, symbol] -= 1


def _compositions(total: int, parts: int) -> Integers:
    """Return every way to write `total` as an ordered sum of `parts` whole numbers, in rows."""
    rows = np.array([[total]])
    for _ in range(parts - 1):
        ways = rows[:, -1] + 1
        rows = rows.repeat(ways, axis=0)
        taken = np.arange(len(rows)) - (ways.cumsum() - ways).repeat(ways)
        rows = np.column_stack([rows[:, :-1], taken, rows[:, -1] - taken])
    return rows


class TransitionCounts:
    """For Markov chains. Prefixes of one type share a node of a graph, which has a layer for each length."""

    def __init__(self, experts: Sequence[MarkovChain], horizon: int) -> None:
        k, longest = experts[0].k, max(experts, key=lambda expert: expert.order)
        tables, starts = zip(*(expert._rows() for expert in experts), strict=True)
        log_tables, random = [log(table) for table in tables], np.random.default_rng(0)
        rows, log_likelihoods = np.array(starts)[:, None], np.zeros((len(experts), 1))
        # A type is known by the sum of a random 64-bit number for each of its transitions.
        keys, cells = np.zeros(1, np.uint64), 0
        self._successors: list[Integers] = []
        for step in range(horizon):
            if cells + len(keys) * k * (horizon - step) > MAX_CELLS:
                raise TooLargeError(
                    f"these chains have too many types at the horizon {horizon:,}: the limit is {MAX_CELLS:,}"
                )
            cells += len(keys) * k
            if step <= longest.order:  # until then the experts' own pasts count, so no prefixes may merge
                codes = random.integers(1 << 64, size=(k**longest.order, k), dtype=np.uint64)
            extended = keys[:, None] + codes[rows[experts.index(longest)]]
            keys, firsts, successors = np.unique(extended.ravel(), return_index=True, return_inverse=True)
            self._successors.append(successors.reshape(-1, k))
            nodes, symbols = np.divmod(firsts, k)
            rows, log_likelihoods = rows[:, nodes], log_likelihoods[:, nodes]
            for expert, table in enumerate(log_tables):
                log_likelihoods[expert] += table[rows[expert], symbols]
                rows[expert] = (rows[expert] * k + symbols) % len(table)
        self._log_weights = [log_likelihoods.max(axis=0)]  # of all that may follow each node
        for successors in reversed(self._successors):
            self._log_weights.append(log_sum_exp(self._log_weights[-1][successors.T]))
        self._log_weights.reverse()
        self.log_total = float(self._log_weights[0][0])
        self._step = self._node = 0

    def log_masses(self) -> Floats:
        return np.asarray(self._log_weights[self._step + 1][self._successors[self._step][self._node]])

    def update(self, symbol: int) -> None:
        self._node = self._successors[self._step][self._node, symbol]
        self._step += 1
