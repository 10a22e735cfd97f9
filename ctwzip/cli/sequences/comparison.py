"""The predictors of `analyze`, each beside the best of its class. Everything here is in bits."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ctwzip import theory
from ctwzip.theory.bounds import parameter_cost
from ctwzip.theory.checks import Floats, Integers
from ctwzip.theory.experts import tree_contexts
from ctwzip.theory.hindsight import markov_contexts, ml_increments, with_past
from ctwzip.theory.numerics import log_sum_exp

BIT = math.log(2)  # in nats
POINTS = 300  # on each scale, linear and logarithmic


@dataclass(frozen=True)
class Row:
    """A predictor's totals at each of the comparison's positions. The last is the whole sequence."""

    name: str
    against: str
    loss: Floats
    regret: Floats
    bound: Floats


class Comparison:
    """Each position shows the sequence cut there: NML has that horizon, and parameters are refitted."""

    def __init__(self, symbols: Integers, k: int, orders: Iterable[int], depth: int) -> None:
        self._symbols, self._k = symbols, k
        spaced = [space(1, len(symbols), POINTS) for space in (np.linspace, np.geomspace)]
        self.positions = np.unique(np.rint(spaced).astype(np.int64))
        ctw, self.ctw_costs = self._ctw(depth)  # first, since it is the likeliest to be too large
        self.rows = [*self._memoryless(), *map(self._markov, orders), ctw]
        self.rows.append(self._mixture())

    def _memoryless(self) -> list[Row]:
        best, against = self._best(np.zeros_like(self._symbols)), "i.i.d. source"
        rows = []
        for kind, bound in [(theory.Laplace, theory.laplace_bound), (theory.KT, theory.kt_bound)]:
            loss = self._totals(theory.log_losses(kind(self._k), self._symbols))
            rows.append(Row(kind.__name__, against, loss, loss - best, self._at(partial(bound, self._k))))
        minimax = self._at(partial(theory.minimax_regret, self._k))  # NML's regret on every sequence
        return [*rows, Row("NML", against, best + minimax, minimax, minimax)]

    def _markov(self, order: int) -> Row:
        loss = self._totals(theory.log_losses(theory.Markov(self._k, order), self._symbols))
        best = self._best(markov_contexts(with_past(self._symbols, None, self._k, order), self._k, order))
        bound = self._at(partial(theory.markov_bound, self._k, order))
        return Row(f"Markov order {order}", f"chain of order {order}", loss, loss - best, bound)

    def _ctw(self, depth: int) -> tuple[Row, Floats]:
        model = theory.CTW(self._k, depth)
        losses = theory.log_losses(model, self._symbols)
        tree, loss = model.map_tree(), self._totals(losses)
        history = with_past(self._symbols, None, self._k, tree.depth)
        best = self._best(tree_contexts(history, self._k, tree.leaves))
        bound = self._at(partial(parameter_cost, self._k, len(tree.leaves))) - tree.log_prior / BIT
        against = f"source on the MAP tree ({len(tree.leaves):,} {'leaves' if tree.depth else 'leaf'})"
        return Row(f"CTW depth {depth}", against, loss, loss - best, bound), losses / BIT

    def _mixture(self) -> Row:
        """The uniform Bayes mixture gives a sequence the mean of its members' probabilities."""
        losses = np.array([row.loss for row in self.rows])
        best = losses.min(axis=0)
        bound = np.full_like(best, theory.mixture_bound(len(losses)) / BIT)
        regret = bound - log_sum_exp((best - losses) * BIT) / BIT
        return Row("Mixture", "predictor above", best + regret, regret, bound)

    def _best(self, contexts: Integers) -> Floats:
        return self._totals(ml_increments(contexts, self._symbols, self._k))

    def _totals(self, nats: Floats) -> Floats:
        stretches = np.add.reduceat(nats, [0, *self.positions[:-1]])
        return np.asarray(stretches.cumsum() / BIT + 0.0)  # adding zero turns -0.0 into 0.0

    def _at(self, nats: Callable[[int], float]) -> Floats:
        return np.array([nats(position) / BIT for position in self.positions.tolist()])
