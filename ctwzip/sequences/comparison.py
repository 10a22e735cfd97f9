"""The predictors of `analyze`, each beside the best of its class. Everything here is in bits."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ctwzip import theory
from ctwzip.sequences.model import learn, share_of
from ctwzip.sequences.sequence import Sequence
from ctwzip.theory.checks import Floats, Integers, Progress
from ctwzip.theory.numerics import BIT, log_sum_exp
from ctwzip.theory.predictors.experts import tree_contexts
from ctwzip.theory.regrets.bounds import parameter_cost
from ctwzip.theory.regrets.hindsight import markov_contexts, ml_increments
from ctwzip.theory.trees.posterior import TreePosterior
from ctwzip.theory.trees.ranking import Ranking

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

    def __init__(self, sequence: Sequence, orders: list[int], depth: int, progress: Progress | None) -> None:
        self._sequence, self._symbols, self._k = sequence, sequence.symbols, len(sequence.alphabet)
        self._progress = share_of(progress, 1 / (len(orders) + 1))
        spaced = [space(1, len(self._symbols), POINTS) for space in (np.linspace, np.geomspace)]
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
        loss = self._totals(self._losses(theory.Markov(self._k, order)))
        best = self._best(self._contexts(order, partial(markov_contexts, k=self._k, order=order)))
        bound = self._at(partial(theory.markov_bound, self._k, order))
        return Row(f"Markov order {order}", f"chain of order {order}", loss, loss - best, bound)

    def _ctw(self, depth: int) -> tuple[Row, Floats]:
        model = theory.CTW(self._k, depth)
        losses = self._losses(model)
        ranking = Ranking(TreePosterior(model._trie), 1)
        tree, loss = ranking.outlines[0], self._totals(losses)
        leaves = ranking.leaves(tree)
        del model, ranking  # the largest things here
        best = self._best(self._contexts(tree.depth, partial(tree_contexts, k=self._k, leaves=leaves)))
        bound = self._at(partial(parameter_cost, self._k, tree.size)) - tree.log_prior / BIT
        against = f"source on the MAP tree ({tree.size:,} {'leaves' if tree.depth else 'leaf'})"
        return Row(f"CTW depth {depth}", against, loss, loss - best, bound), losses / BIT

    def _losses(self, model: theory.CTW | theory.Markov) -> Floats:
        return np.concatenate(list(learn(model, self._sequence, 0, self._progress)))

    def _contexts(self, length: int, number: Callable[[Integers], Integers]) -> Integers:
        """Number each symbol's context, with a past of `length` zeros before each part."""
        starts = np.repeat(np.cumsum([0, *self._sequence.lengths[:-1]]), length)
        is_symbol = np.insert(np.ones(len(self._symbols), bool), starts, False)
        return np.asarray(number(np.insert(self._symbols, starts, 0))[is_symbol[length:]])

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
