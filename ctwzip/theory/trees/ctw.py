"""Predictors with memory: a KT estimator for each context, and the Bayes mixture of all context trees."""

import copy

import numpy as np

from ctwzip.theory import checks
from ctwzip.theory.alphabet import Alphabet, SizeOrLabels
from ctwzip.theory.checks import Floats, Integers, Symbols
from ctwzip.theory.predictors.base import BasePredictor
from ctwzip.theory.trees.posterior import TreePosterior
from ctwzip.theory.trees.prior import Stop, checked_stop
from ctwzip.theory.trees.ranking import Ranking
from ctwzip.theory.trees.tree import Tree
from ctwzip.theory.trees.trie import ContextTrie


class _ContextPredictor(BasePredictor):
    def __init__(self, k: SizeOrLabels, depth: int, stop: Stop, past: Symbols | None) -> None:
        self._adopt(Alphabet(k))
        self._trie = ContextTrie(self.k, stop, self._alphabet.initial_context(past, depth))

    def restart(self, past: Symbols | None = None) -> None:
        """Begin another sequence. What has been learnt stays, and the context becomes `past`."""
        self._trie.restart(self._alphabet.initial_context(past, self._trie.depth))

    def predict(self) -> Floats:
        return self._trie.predict()

    def _update(self, symbol: int) -> None:
        self._trie.learn(np.array([symbol], np.int64))

    def _losses(self, symbols: Integers) -> Floats:
        return -np.log(self._trie.learn(symbols))

    def _forecasts(self, symbols: Integers) -> Floats:
        return self._trie.forecasts(symbols)

    def _frozen(self) -> BasePredictor:
        view = copy.copy(self)
        view._trie = self._trie.frozen_view()
        return view


class Markov(_ContextPredictor):
    """One KT estimator for each context of `order` symbols. It is CTW that never stops early.

    `past` precedes the sequence, oldest symbol first, and is padded with symbol 0. It is not counted.
    """

    def __init__(self, k: SizeOrLabels, order: int, *, past: Symbols | None = None) -> None:
        self.order = checks.context_length("order", order)
        super().__init__(k, self.order, 0.0, past)


class CTW(_ContextPredictor):
    """Context-tree weighting: the Bayes mixture of all trees of at most `depth`, with KT at their leaves.

    Under the prior, each node above `depth` is a leaf with the probability `stop`; "bct" means 1 - 2^(1-k),
    the default of the R package BCT. `past` precedes the sequence, oldest symbol first, and is padded with
    symbol 0. It is context only, and is not counted.
    Learning takes O(depth) a symbol, and memory in proportion to the contexts seen.
    """

    def __init__(self, k: SizeOrLabels, depth: int, stop: Stop = 0.5, past: Symbols | None = None) -> None:
        self.depth = checks.context_length("depth", depth)
        self.stop = checked_stop(stop)
        super().__init__(k, self.depth, self.stop, past)

    def map_tree(self) -> Tree:
        """Return the most probable tree, given the symbols so far; of several, the one with fewest leaves."""
        return self.top_trees(1)[0]

    def top_trees(self, count: int) -> list[Tree]:
        """Return the `count` most probable trees, the best first; fewer if there are no more."""
        count = checks.whole_number("count", count, 1)
        return Ranking(TreePosterior(self._trie), count).trees(self._alphabet)
