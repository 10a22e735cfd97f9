"""The posterior over context trees: its most probable members, in order."""

import heapq
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from ctwzip.theory import checks
from ctwzip.theory.checks import Context, Floats, TooLargeError
from ctwzip.theory.experts import inner_nodes
from ctwzip.theory.hindsight import Conditionals
from ctwzip.theory.kernels.layout import ROOT
from ctwzip.theory.numerics import log, log_rising
from ctwzip.theory.trie import ContextTrie

MAX_TREE_NODES = 1 << 22  # in all the trees of one request
MAX_COUNT_BITS = 1 << 20
TIE = 1e-12  # log probabilities that agree to this, relatively, differ only by rounding
UNSEEN = -1


@dataclass(frozen=True)
class Tree:
    """A context tree, with what a sequence says about it. Contexts have their most recent symbol first."""

    leaves: list[Context]
    """In lexicographic order, those never visited included. The root alone is `[()]`."""
    parameters: Mapping[Context, Floats] = field(repr=False)
    """For each leaf, the posterior mean distribution of the next symbol: the KT estimate."""
    counts: Mapping[Context, Mapping[int, int]] = field(repr=False)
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


def tree_log_prior(leaves: list[Context], depth: int, stop: float) -> float:
    """Each inner node pays 1 - stop. Each leaf pays stop, unless it is at full depth and has no choice."""
    factors = [(1 - stop, len(inner_nodes(leaves))), (stop, sum(len(leaf) < depth for leaf in leaves))]
    return sum((times * float(log(factor)) for factor, times in factors if times), 0.0)


class TreePosterior:
    """The recursion of CTW, with a maximum in place of the sum, over a trie as it is now."""

    def __init__(self, trie: ContextTrie) -> None:
        self._k, self._depth, self._stop = trie.k, trie.depth, trie.stop
        self._nodes = nodes = trie.nodes()
        self._by_parent = _Groups(nodes["parent"])
        self._by_prefix = _Groups(nodes["prefix"])
        # What stopping gains over splitting, if the subtrees are then the best possible. Contexts never
        # seen are all alike, so they have an entry for each depth.
        self._advantage = np.full(len(nodes), np.inf)
        self._unseen_advantage = np.full(self._depth + 1, np.inf)
        self._log_best, self._log_evidence = self._recurse()

    def _recurse(self) -> tuple[float, float]:
        """Return ln of the root's largest prior x likelihood, and of their sum, P_w."""
        nodes, k = self._nodes, self._k
        log_stop, log_split = float(log(self._stop)), float(log(1 - self._stop))
        numerators = np.bincount(nodes["prefix"], log_rising(1 / 2, nodes["count"]), len(nodes))
        log_kt: Floats = numerators - log_rising(k / 2, nodes["total"])
        log_best, log_weighted, unseen_best = log_kt.copy(), log_kt.copy(), 0.0
        levels = _Groups(nodes["length"])
        for depth in range(self._depth - 1, -1, -1):
            level, children = levels[depth] if depth else np.array([ROOT]), levels[depth + 1]
            parents = np.searchsorted(level, nodes["parent"][children])
            unseen = k - np.bincount(parents, minlength=len(level))
            stopped = log_stop + log_kt[level]
            split = log_split + np.bincount(parents, log_best[children], len(level)) + unseen * unseen_best
            log_best[level] = np.maximum(stopped, split)
            self._advantage[level] = _advantage(stopped, split)
            # An unseen context has P_w = 1, so it drops out of the product.
            mixed = log_split + np.bincount(parents, log_weighted[children], len(level))
            log_weighted[level] = np.logaddexp(stopped, mixed)
            unseen_split = log_split + k * unseen_best
            self._unseen_advantage[depth] = _advantage(np.array(log_stop), np.array(unseen_split))
            unseen_best = max(log_stop, unseen_split)
        return float(log_best[ROOT]), float(log_weighted[ROOT])

    def top(self, count: int) -> list[Tree]:
        """Return the `count` most probable trees, or all that have any probability.

        A tree is the best one with some choices reversed, and each reversal costs its node's advantage.
        Reversing only later nodes, in lexicographic order, reaches every tree once, after a better one.
        """
        trees: list[Tree] = []
        queue: list[tuple[float, tuple[Context, ...]]] = [(0.0, ())]
        budget = MAX_TREE_NODES
        while queue and len(trees) < count:
            cost, reversals = heapq.heappop(queue)
            counts: dict[Context, dict[int, int]] = {}
            choices = []
            for context, node, advantage, is_leaf in self._walk(set(reversals)):
                budget -= 1
                if budget < 0:
                    raise TooLargeError(
                        f"the trees are too large to list, with over {MAX_TREE_NODES:,} nodes; "
                        "ask for fewer, or use a smaller depth or a larger stop"
                    )
                if is_leaf:
                    counts[context] = self._followers(node)
                if math.isfinite(advantage) and (not reversals or context > reversals[-1]):
                    choices.append((cost + abs(advantage), context))
            for total, context in heapq.nsmallest(count - len(trees), choices):
                heapq.heappush(queue, (total, (*reversals, context)))
            log_prior = tree_log_prior(list(counts), self._depth, self._stop)
            log_posterior = min(self._log_best - cost - self._log_evidence, 0.0)
            trees.append(
                Tree(list(counts), Conditionals(self._k, counts, 0.5), counts, log_prior, log_posterior)
            )
        return trees

    def _walk(self, reversals: set[Context]) -> Iterator[tuple[Context, int, float, bool]]:
        """Yield a tree's nodes in lexicographic order: context, node, advantage, and whether it is a leaf."""
        stack: list[tuple[Context, int]] = [((), ROOT)]
        while stack:
            context, node = stack.pop()
            advantage = float(
                self._unseen_advantage[len(context)] if node == UNSEEN else self._advantage[node]
            )
            is_leaf = (advantage >= 0) != (context in reversals)
            yield context, node, advantage, is_leaf
            if not is_leaf:
                seen = self._by_parent[node]
                children = dict(zip(self._nodes["oldest"][seen].tolist(), seen.tolist(), strict=True))
                stack += [
                    ((*context, older), children.get(older, UNSEEN)) for older in reversed(range(self._k))
                ]

    def _followers(self, node: int) -> dict[int, int]:
        if node == UNSEEN:
            return {}
        followers = self._nodes[self._by_prefix[node]]
        pairs = zip(followers["newest"].tolist(), followers["count"].tolist(), strict=True)
        return {symbol: count for symbol, count in sorted(pairs) if count}


def _advantage(stopped: Floats, split: Floats) -> Floats:
    """Ties count as exactly zero, so that they go to the smaller tree."""
    return np.where(np.isclose(stopped, split, rtol=TIE, atol=TIE), 0.0, stopped - split)


class _Groups:
    """The numbers of the nodes that have a given value in one field, in order, and without the root."""

    def __init__(self, values: np.typing.NDArray[np.int32]) -> None:
        self._order = np.argsort(values[1:], kind="stable") + 1
        self._sorted = values[self._order].astype(np.int64)

    def __getitem__(self, value: int) -> checks.Integers:
        start, end = self._sorted.searchsorted([value, value + 1])
        return self._order[start:end]
