"""Predictors with memory: a KT estimator for each context, and the Bayes mixture of all context trees."""

import numpy as np

from ctwzip.theory import checks
from ctwzip.theory.checks import Floats, Integers, Symbols
from ctwzip.theory.predictor import BasePredictor
from ctwzip.theory.trees import Tree, TreePosterior
from ctwzip.theory.trie import ContextTrie


class _ContextPredictor(BasePredictor):
    def __init__(self, k: int, depth: int, stop: float, past: Symbols | None) -> None:
        self.k = checks.alphabet_size(k)
        self._trie = ContextTrie(self.k, stop, checks.initial_context(past, self.k, depth))

    def predict(self) -> Floats:
        return self._trie.predict()

    def _update(self, symbol: int) -> None:
        self._trie.learn(np.array([symbol], np.int64))

    def _losses(self, symbols: Integers) -> Floats:
        return -np.log(self._trie.learn(symbols))


class Markov(_ContextPredictor):
    """One KT estimator for each context of `order` symbols. It is CTW that never stops early.

    `past` precedes the sequence, oldest symbol first, and is padded with symbol 0. It is not counted.
    """

    def __init__(self, k: int, order: int, *, past: Symbols | None = None) -> None:
        self.order = checks.context_length("order", order)
        super().__init__(k, self.order, 0.0, past)


class CTW(_ContextPredictor):
    """Context-tree weighting: the Bayes mixture of all trees of at most `depth`, with KT at their leaves.

    Under the prior, each node above `depth` is a leaf with the probability `stop`. `past` precedes the
    sequence, oldest symbol first, and is padded with symbol 0. It is context only, and is not counted.
    Learning takes O(depth) a symbol, and memory in proportion to the contexts seen.
    """

    def __init__(self, k: int, depth: int, stop: float = 0.5, past: Symbols | None = None) -> None:
        self.depth = checks.context_length("depth", depth)
        self.stop = checks.stop_probability(stop)
        super().__init__(k, self.depth, self.stop, past)

    def map_tree(self) -> Tree:
        """Return the most probable tree, given the symbols so far; of several, the one with fewest leaves."""
        return self.top_trees(1)[0]

    def top_trees(self, count: int) -> list[Tree]:
        """Return the `count` most probable trees, the best first; fewer if there are no more."""
        count = checks.whole_number("count", count, 1)
        return TreePosterior(self._trie).top(count)
