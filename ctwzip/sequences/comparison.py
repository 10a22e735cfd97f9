"""The predictors of `analyze`, each beside the best of its class. Everything here is in bits."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ctwzip import theory
from ctwzip.sequences.sequence import Sequence
from ctwzip.theory.checks import Floats, Integers, Progress, share_of
from ctwzip.theory.kernels.layout import RESTART, START
from ctwzip.theory.numerics import BIT, log_sum_exp
from ctwzip.theory.predictors.experts import tree_contexts
from ctwzip.theory.regrets.bounds import parameter_cost
from ctwzip.theory.regrets.hindsight import markov_contexts, ml_increments
from ctwzip.theory.trees.fitting import Settings
from ctwzip.theory.trees.posterior import TreePosterior
from ctwzip.theory.trees.ranking import Ranking

POINTS = 300  # on each scale, linear and logarithmic


@dataclass(frozen=True)
class Curves:
    """A predictor's totals at each of the comparison's positions. The last is the whole sequence."""

    name: str
    against: str
    loss: Floats
    regret: Floats
    bound: Floats


class Comparison:
    """Each position shows the sequence cut there: NML has that horizon, and parameters are refitted."""

    def __init__(
        self, sequence: Sequence, orders: list[int], settings: Settings, progress: Progress | None
    ) -> None:
        self._runs, self._symbols, self._k = sequence.runs, sequence.symbols, len(sequence.alphabet)
        self._progress = share_of(progress, 1 / (len(orders) + 1))
        spaced = [space(1, len(self._symbols), POINTS) for space in (np.linspace, np.geomspace)]
        self.positions = np.unique(np.rint(spaced).astype(np.int64))
        ctw, self.ctw_costs = self._ctw(settings)  # first, since it is the likeliest to be too large
        self.rows = [
            *self._memoryless(),
            *(self._markov(replace(settings, depth=order, stop=0.0)) for order in orders),
            ctw,
        ]
        self.rows.append(self._mixture())

    def _memoryless(self) -> list[Curves]:
        best, against = self._best(np.zeros_like(self._symbols)), "i.i.d. source"
        rows = []
        for kind, bound in [(theory.Laplace, theory.laplace_bound), (theory.KT, theory.kt_bound)]:
            loss = self._totals(theory.log_losses(kind(self._k), self._symbols))
            rows.append(Curves(kind.__name__, against, loss, loss - best, self._at(partial(bound, self._k))))
        minimax = self._at(partial(theory.minimax_regret, self._k))  # NML's regret on every sequence
        return [*rows, Curves("NML", against, best + minimax, minimax, minimax)]

    def _markov(self, settings: Settings) -> Curves:
        k, order = self._k, settings.depth
        loss = self._totals(self._losses(settings, settings.model(k)))
        best, early = self._best_on(
            settings, lambda each: markov_contexts(each - RESTART, k - RESTART, order)
        )
        bound = self._at(partial(parameter_cost, k, k**order + early))
        return Curves(f"Markov order {order}", f"chain of order {order}", loss, loss - best, bound)

    def _ctw(self, settings: Settings) -> tuple[Curves, Floats]:
        model = settings.model(self._k)
        losses = self._losses(settings, model)
        ranking = Ranking(TreePosterior(model._trie), 1)
        tree, loss = ranking.outlines[0], self._totals(losses)
        number = partial(tree_contexts, k=self._k, leaves=ranking.leaves(tree))
        del model, ranking  # the largest things here
        best, early = self._best_on(replace(settings, depth=tree.depth), number)
        bound = self._at(partial(parameter_cost, self._k, tree.size + early)) - tree.log_prior / BIT
        against = f"source on the MAP tree ({tree.size:,} {'leaves' if tree.depth else 'leaf'})"
        return Curves(f"CTW depth {settings.depth}", against, loss, loss - best, bound), losses / BIT

    def _losses(self, settings: Settings, model: theory.CTW) -> Floats:
        return np.concatenate(list(settings.learn(model, self._symbols, self._runs, self._progress)))

    def _best_on(self, settings: Settings, number: Callable[[Integers], Integers]) -> tuple[Floats, int]:
        """Return the best loss on the contexts so numbered, and how many more the runs' beginnings add."""
        history, is_coded = settings.history(self._symbols, self._runs)
        contexts = number(history)[is_coded[settings.depth :]]
        is_early = history[: len(history) - settings.depth][is_coded[settings.depth :]] == START
        return self._best(contexts), len(np.setdiff1d(contexts[is_early], contexts[~is_early]))

    def _mixture(self) -> Curves:
        """The uniform Bayes mixture gives a sequence the mean of its members' probabilities."""
        losses = np.array([row.loss for row in self.rows])
        best = losses.min(axis=0)
        bound = np.full_like(best, theory.mixture_bound(len(losses)) / BIT)
        regret = bound - log_sum_exp((best - losses) * BIT) / BIT
        return Curves("Mixture", "predictor above", best + regret, regret, bound)

    def _best(self, contexts: Integers) -> Floats:
        return self._totals(ml_increments(contexts, self._symbols, self._k))

    def _totals(self, nats: Floats) -> Floats:
        stretches = np.add.reduceat(nats, [0, *self.positions[:-1]])
        return np.asarray(stretches.cumsum() / BIT + 0.0)  # adding zero turns -0.0 into 0.0

    def _at(self, nats: Callable[[int], float]) -> Floats:
        return np.array([nats(position) / BIT for position in self.positions.tolist()])
