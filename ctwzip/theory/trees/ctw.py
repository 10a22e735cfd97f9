"""Predictors with memory: a KT estimator for each context, and the Bayes mixture of all context trees."""

import copy
import itertools

import numpy as np

from ctwzip.theory import checks
from ctwzip.theory.alphabet import Alphabet, SizeOrLabels
from ctwzip.theory.checks import Floats, Integers, Symbols
from ctwzip.theory.kernels.layout import ROOT, START
from ctwzip.theory.predictors.base import MAX_FORECASTS, BasePredictor
from ctwzip.theory.trees.posterior import TreePosterior
from ctwzip.theory.trees.prior import KT_ALPHA, Stop, checked_alpha, checked_stop
from ctwzip.theory.trees.ranking import Ranking
from ctwzip.theory.trees.tree import Tree
from ctwzip.theory.trees.trie import ContextTrie


def filler(padded: bool) -> int:
    """What stands in a context for the symbols before a sequence began."""
    return 0 if padded else START


class _ContextPredictor(BasePredictor):
    def __init__(
        self, k: SizeOrLabels, depth: int, stop: Stop, alpha: float, past: Symbols | None, padded: bool
    ) -> None:
        self._adopt(Alphabet(k))
        self.padded = padded
        context = self._alphabet.initial_context(past, depth, filler(padded))
        self._trie = ContextTrie(self.k, stop, alpha, context)

    def restart(self, past: Symbols | None = None) -> None:
        """Begin another sequence. What has been learnt stays, and the context becomes `past`."""
        self._trie.restart(self._alphabet.initial_context(past, self._trie.depth, filler(self.padded)))

    def predict(self) -> Floats:
        return self._trie.predict()

    def _update(self, symbol: int) -> None:
        self._trie.learn(np.array([symbol], np.int64))

    def _losses(self, symbols: Integers) -> Floats:
        return -np.log(self._trie.learn(symbols))

    def _forecasts(self, symbols: Integers) -> Floats:
        return self._trie.forecasts(symbols)

    def _experience(self) -> float:
        return float(self._trie.nodes()["total"][ROOT])

    def _frozen(self) -> BasePredictor:
        view = copy.copy(self)
        view._trie = self._trie.frozen_view()
        return view


class Markov(_ContextPredictor):
    """One KT estimator for each context of `order` symbols. It is CTW that never stops early.

    `past` and `padded` are as for `CTW`.
    """

    def __init__(
        self, k: SizeOrLabels, order: int, *, past: Symbols | None = None, padded: bool = True
    ) -> None:
        self.order = checks.context_length("order", order)
        super().__init__(k, self.order, 0.0, KT_ALPHA, past, padded)


class CTW(_ContextPredictor):
    """Context-tree weighting: the Bayes mixture of all trees of at most `depth`, with KT at their leaves.

    Under the prior, each node above `depth` is a leaf with the probability `stop`; "bct" means 1 - 2^(1-k),
    the default of the R package BCT. A leaf adds `alpha` to each count: KT's 1/2, unless another is given.
    `past` precedes the sequence, oldest symbol first. It is context only, and is not counted. Where it is
    shorter than `depth`, it is `padded` with symbol 0, as in the textbook; or else the first symbols are
    predicted from the past that they have (Willems, 1998).
    Learning takes O(depth) a symbol, and memory in proportion to the contexts seen.
    """

    def __init__(
        self,
        k: SizeOrLabels,
        depth: int,
        stop: Stop = 0.5,
        past: Symbols | None = None,
        *,
        alpha: float | None = None,
        padded: bool = True,
    ) -> None:
        self.depth = checks.context_length("depth", depth)
        self.stop = checked_stop(stop)
        is_bcts = self.stop == "bct" and past is not None  # its whole recipe, which includes KT's alpha
        self._given_alpha = checked_alpha(alpha) if alpha is not None else KT_ALPHA if is_bcts else None
        super().__init__(k, self.depth, self.stop, self._given_alpha or KT_ALPHA, past, padded)

    @property
    def alpha(self) -> float:
        return self._trie.alpha

    def fit_alpha(self) -> float:
        """Let the symbols so far choose `alpha`, of 1/2, 1/4, 1/8 and so on, and return their loss under it.

        The model is then as if it had learnt them with that alpha.
        """
        posterior = TreePosterior(self._trie)
        posterior = posterior.under(posterior.best_alpha())
        self._trie.reweigh(posterior.alpha, posterior.repeated, posterior.log_odds)
        self._given_alpha = None
        return max(0.0, -posterior.log_evidence)

    def predict_ahead(self, steps: int) -> Floats:
        """Return a row of probabilities for each of the next `steps` symbols, whatever comes before it.

        The model is frozen meanwhile: it does not learn from symbols that are only supposed.
        """
        steps = checks.whole_number("steps", steps, most=MAX_FORECASTS // self.k)
        return np.array(list(itertools.islice(self._trie.ahead(), steps))).reshape(steps, self.k)

    def map_tree(self) -> Tree:
        """Return the most probable tree, given the symbols so far; of several, the one with fewest leaves."""
        return self.top_trees(1)[0]

    def top_trees(self, count: int) -> list[Tree]:
        """Return the `count` most probable trees, the best first; fewer if there are no more."""
        count = checks.whole_number("count", count, 1)
        return Ranking(TreePosterior(self._trie), count).trees(self._alphabet)
