"""What the counts in a trie say about each context: CTW's recursion, with a sum and with a maximum."""

import math

import numpy as np
from numpy.typing import NDArray

from ctwzip.theory.checks import Floats, Integers
from ctwzip.theory.kernels.layout import ROOT
from ctwzip.theory.numerics import log_rising
from ctwzip.theory.trees.prior import TreePrior
from ctwzip.theory.trees.trie import ContextTrie

TIE = 1e-12  # log probabilities that agree to this, relatively, differ only by rounding
SCANS_BEFORE_SORTING = 8
UNSEEN = -1  # in place of a node's number


class TreePosterior:
    """The posterior over trees, given a trie as it is now.

    Every tree gives the one symbol after a context that occurred once the probability 1/k. So below such
    a context, as below an unseen one, the posterior is the prior, and only repeated contexts take memory.
    """

    def __init__(self, trie: ContextTrie) -> None:
        self.k, self.depth, self.prior = trie.k, trie.depth, TreePrior.of(trie.stop, trie.k)
        self._nodes = trie.nodes()
        self._by_parent, self._by_prefix = _Groups(self._nodes["parent"]), _Groups(self._nodes["prefix"])
        is_repeated = self._nodes["total"] > 1
        is_repeated[ROOT] = True
        self.repeated = np.flatnonzero(is_repeated)
        # For each repeated context, the odds of stopping there, and what stopping gains over splitting if
        # the subtrees are then the best possible. All other contexts of one depth are alike.
        self.log_odds = np.full(len(self.repeated), np.inf)
        self._advantage = np.full(len(self.repeated), np.inf)
        self._prior_advantage = np.full(self.depth + 1, np.inf)
        self.log_best, self.log_evidence = self._recurse()

    def _recurse(self) -> tuple[float, float]:
        """Return ln of the root's largest prior x likelihood, and of their sum, P_w."""
        k, (log_stop, log_split) = self.k, self.prior
        totals = self._nodes["total"][self.repeated]
        parents = self.repeated.searchsorted(self._nodes["parent"][self.repeated])
        log_kt = self._log_kt(totals)
        log_best, log_weighted, prior_best = log_kt.copy(), log_kt.copy(), 0.0
        levels = _Groups(self._nodes["length"][self.repeated])
        for depth in range(self.depth - 1, -1, -1):
            level, children = levels[depth] if depth else np.array([ROOT]), levels[depth + 1]
            parent, size = np.searchsorted(level, parents[children]), len(level)
            others = k - np.bincount(parent, minlength=size)
            seen_once = totals[level] - np.bincount(parent, totals[children], size)
            stopped, split = log_stop + log_kt[level], log_split - seen_once * math.log(k)
            best_split = split + np.bincount(parent, log_best[children], size) + others * prior_best
            mixed_split = split + np.bincount(parent, log_weighted[children], size)
            log_best[level] = np.maximum(stopped, best_split)
            log_weighted[level] = np.logaddexp(stopped, mixed_split)
            self._advantage[level] = _advantage(stopped, best_split)
            self.log_odds[level] = stopped - mixed_split
            prior_split = log_split + k * prior_best
            self._prior_advantage[depth] = _advantage(np.array(log_stop), np.array(prior_split))
            prior_best = max(log_stop, prior_split)
        return float(log_best[ROOT]), float(log_weighted[ROOT])

    def _log_kt(self, totals: Integers) -> Floats:
        """Each symbol that followed a context only once puts 1/2 in the numerator."""
        recurring = np.flatnonzero(self._nodes["count"] > 1)
        counts, size = self._nodes["count"][recurring], len(totals)
        contexts = self.repeated.searchsorted(self._nodes["prefix"][recurring])
        once = totals - np.bincount(contexts, counts, size)
        numerators = np.bincount(contexts, log_rising(1 / 2, counts), size) - once * math.log(2)
        return np.asarray(numerators - log_rising(self.k / 2, totals))

    def advantages(self, nodes: Integers, depth: int) -> Floats:
        """For contexts of one depth: ln of the best tree that stops there over the best that splits."""
        return self._look_up(self._advantage, nodes, self._prior_advantage[depth])

    def stop_probabilities(self, nodes: Integers, depth: int) -> Floats:
        """For contexts of one depth: the probability of being a leaf, given that the parent is split."""
        prior = self.prior.log_stop - self.prior.log_split if depth < self.depth else np.inf
        return np.asarray(np.exp(-np.logaddexp(0, -self._look_up(self.log_odds, nodes, prior))))

    def _look_up(self, values: Floats, nodes: Integers, otherwise: float) -> Floats:
        places = np.minimum(self.repeated.searchsorted(nodes), len(values) - 1)
        return np.where(self.repeated[places] == nodes, values[places], otherwise)

    def children(self, node: int) -> Integers:
        """Return the nodes of the k contexts that reach one symbol further back."""
        children, seen = np.full(self.k, UNSEEN), self._by_parent[node]
        children[self._nodes["oldest"][seen]] = seen
        return children

    def followers(self, node: int) -> dict[int, int]:
        """Return the symbols that have followed a context, and how often."""
        if node == UNSEEN:
            return {}
        followers = self._nodes[self._by_prefix[node]]
        pairs = zip(followers["newest"].tolist(), followers["count"].tolist(), strict=True)
        return {symbol: count for symbol, count in sorted(pairs) if count}


def _advantage(stopped: Floats, split: Floats) -> Floats:
    """Ties count as exactly zero, so that they go to the smaller tree."""
    return np.where(np.isclose(stopped, split, rtol=TIE, atol=TIE), 0.0, stopped - split)


class _Groups:
    """The places that hold a given value, in order, and without the first, which is the root's."""

    def __init__(self, values: NDArray[np.int32]) -> None:
        self._values, self._scans = values[1:], 0
        self._order = self._sorted = np.empty(0, np.int32)

    def __getitem__(self, value: int) -> NDArray[np.int32]:
        self._scans += 1
        if self._scans <= SCANS_BEFORE_SORTING:  # a small tree is not worth an index of all nodes
            return np.flatnonzero(self._values == value).astype(np.int32) + 1
        if self._scans == SCANS_BEFORE_SORTING + 1:
            self._order = np.argsort(self._values, kind="stable").astype(np.int32)
            self._sorted = self._values[self._order]
        start, end = self._sorted.searchsorted(np.array([value, value + 1], np.int32))
        return self._order[start:end] + 1
