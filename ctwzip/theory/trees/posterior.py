"""What the counts in a trie say about each context: CTW's recursion, with a sum and with a maximum."""

import copy
import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctwzip.theory.checks import Floats, Integers
from ctwzip.theory.kernels.layout import ROOT, START
from ctwzip.theory.numerics import log_rising
from ctwzip.theory.trees.prior import KT_ALPHA, TreePrior
from ctwzip.theory.trees.trie import ContextTrie

TIE = 1e-12  # log probabilities that agree to this, relatively, differ only by rounding
SCANS_BEFORE_SORTING = 8
UNSEEN = -1  # in place of a node's number
ROUGH_ALPHAS = 8  # are tried first, each an eighth of the last


class _Level(NamedTuple):
    """The repeated contexts of one depth that may split, and their repeated children."""

    contexts: Integers  # places in `repeated`
    children: Integers  # likewise
    parents: Integers  # of the children, as places in `contexts`
    others: Integers  # how many of the k children of each are not repeated
    seen_once: Floats  # how many symbols followed those


class TreePosterior:
    """The posterior over trees, given a trie as it is now.

    Every tree gives the one symbol after a context that occurred once the probability 1/k. So below such
    a context, as below an unseen one, the posterior is the prior, and only repeated contexts take memory.

    A node that is split has one more child than the tree lists: a leaf for the symbols whose sequence began
    just there, so that their past reaches no further (Willems, 1998).
    """

    def __init__(self, trie: ContextTrie) -> None:
        self.k, self.depth, self.prior = trie.k, trie.depth, TreePrior.of(trie.stop, trie.k)
        self._nodes = nodes = trie.nodes()
        self._by_parent, self._by_prefix = _Groups(nodes["parent"]), _Groups(nodes["prefix"])
        is_repeated = nodes["total"] > 1
        is_repeated[ROOT] = True
        self.repeated = np.flatnonzero(is_repeated)
        totals, recurring = nodes["total"][self.repeated], np.flatnonzero(nodes["count"] > 1)
        self._totals = np.unique(totals, return_inverse=True)
        self._counts = np.unique(nodes["count"][recurring], return_inverse=True)
        self._counted_in = self.repeated.searchsorted(nodes["prefix"][recurring])
        self._singles = totals - np.bincount(self._counted_in, nodes["count"][recurring], len(totals))
        self._levels = self._find_levels(totals)
        self._weigh(trie.alpha)

    def _find_levels(self, totals: Integers) -> list[_Level]:
        by_depth, levels = _Groups(self._nodes["length"][self.repeated]), []
        parents = self.repeated.searchsorted(self._nodes["parent"][self.repeated])
        is_full, contexts = self._nodes["oldest"][self.repeated] != START, np.array([ROOT])
        for depth in range(self.depth):
            children = by_depth[depth + 1].astype(np.int64)
            children = children[is_full[parents[children]]]
            places, size = contexts.searchsorted(parents[children]), len(contexts)
            others = self.k - np.bincount(places[is_full[children]], minlength=size)
            seen_once = totals[contexts] - np.bincount(places, totals[children], size)
            levels.append(_Level(contexts, children, places, others, seen_once))
            contexts = children[is_full[children]]
        return levels

    def under(self, alpha: float, bonus: float = 0.0) -> "TreePosterior":
        """Return the posterior that the same counts give with another alpha.

        With a `bonus`, each leaf has a favourite symbol, any alike, whose parameter is larger by that.
        """
        other = copy.copy(self)
        other._weigh(alpha, bonus)
        return other

    def best_alpha(self) -> float:
        """Of 1/2, 1/4, 1/8 and so on, return the one with the largest alpha x evidence.

        The chance of a transition that has not occurred is in proportion to alpha. So the factor picks the
        alpha that matters for it, where the evidence alone would go to 0 and rule the transition out.
        """
        merit = functools.cache(lambda alpha: self.under(alpha).log_evidence + math.log(alpha))
        rough = max((KT_ALPHA / 8**power for power in range(ROUGH_ALPHAS)), key=merit)
        return max((min(rough * 2.0**power, KT_ALPHA) for power in range(2, -3, -1)), key=merit)

    def _weigh(self, alpha: float, bonus: float = 0.0) -> None:
        """Find ln of the root's largest prior x likelihood, and of their sum, P_w."""
        k, (log_stop, log_split), self.alpha, self.bonus = self.k, self.prior, alpha, bonus
        # For each repeated context, the odds of stopping there, and what stopping gains over splitting if
        # the subtrees are then the best possible. All other contexts of one depth are alike.
        self.log_odds, self._advantage = np.full((2, len(self.repeated)), np.inf)
        self._prior_advantage = np.full(self.depth + 1, np.inf)
        log_kt = self._log_kt()
        log_best, log_weighted, prior_best = log_kt.copy(), log_kt.copy(), 0.0
        for depth in reversed(range(self.depth)):
            level, children, parents, others, seen_once = self._levels[depth]
            stopped, split = log_stop + log_kt[level], log_split - seen_once * math.log(k)
            best_split = split + np.bincount(parents, log_best[children], len(level)) + others * prior_best
            mixed_split = split + np.bincount(parents, log_weighted[children], len(level))
            log_best[level] = np.maximum(stopped, best_split)
            log_weighted[level] = np.logaddexp(stopped, mixed_split)
            self._advantage[level] = _advantage(stopped, best_split)
            self.log_odds[level] = stopped - mixed_split
            prior_split = log_split + k * prior_best
            self._prior_advantage[depth] = _advantage(np.array(log_stop), np.array(prior_split))
            prior_best = max(log_stop, prior_split)
        self.log_best, self.log_evidence = float(log_best[ROOT]), float(log_weighted[ROOT])

    def _log_kt(self) -> Floats:
        """Each symbol that followed a context only once puts alpha in the numerator."""
        (counts, count_places), (totals, total_places) = self._counts, self._totals
        recurring = log_rising(self.alpha, counts)[count_places]
        numerators = self._singles * math.log(self.alpha)
        numerators += np.bincount(self._counted_in, recurring, len(numerators))
        if self.bonus:
            numerators += self._log_mean_favour(
                log_rising(self.alpha + self.bonus, counts)[count_places] - recurring
            )
        return np.asarray(numerators - log_rising(self.k * self.alpha + self.bonus, totals)[total_places])

    def _log_mean_favour(self, gains: Floats) -> Floats:
        """Average over the favourite what the numerator gains. `gains` are the recurring symbols'."""
        size = len(self._singles)
        largest = np.zeros(size)
        np.maximum.at(largest, self._counted_in, gains)
        rest = self.k - np.bincount(self._counted_in, minlength=size)
        once = self._singles * self.bonus / self.alpha
        sums = np.bincount(self._counted_in, np.exp(gains - largest[self._counted_in]), size)
        return np.asarray(largest + np.log((sums + (rest + once) * np.exp(-largest)) / self.k))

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
        children, seen = np.full(self.k + 1, UNSEEN), self._by_parent[node]
        children[self._nodes["oldest"][seen]] = seen
        return children[:START]

    def followers(self, node: int) -> dict[int, int]:
        """Return the symbols that have followed a context, and how often."""
        if node == UNSEEN:
            return {}
        followers = self._nodes[self._by_prefix[node]]
        pairs = zip(followers["newest"].tolist(), followers["count"].tolist(), strict=True)
        return {symbol: count for symbol, count in sorted(pairs) if count}


def _advantage(stopped: Floats, split: Floats) -> Floats:
    """Ties count as exactly zero, so that they go to the smaller tree."""
    gain = stopped - split
    return np.where(abs(gain) < TIE * (1 + abs(split)), 0.0, gain)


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
