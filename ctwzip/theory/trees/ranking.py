"""The most probable context trees, in order. Each is kept as its difference from the best one."""

import bisect
import heapq
import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ctwzip.theory.alphabet import Alphabet, Labels
from ctwzip.theory.checks import Context, TooLargeError
from ctwzip.theory.kernels.layout import ROOT
from ctwzip.theory.predictors.experts import Conditionals
from ctwzip.theory.trees.posterior import TreePosterior
from ctwzip.theory.trees.tree import Tree

MAX_TREE_NODES = 1 << 22  # in all the trees of one request

Reversals = tuple[Context, ...]  # the nodes that take their worse choice, in lexicographic order


class Outline(NamedTuple):
    """A tree without the list of its leaves."""

    reversals: Reversals
    log_prior: float
    log_posterior: float
    size: int  # in leaves
    depth: int
    added: set[Context]  # inner nodes that the best tree lacks
    removed: set[Context]  # inner nodes of the best tree that this one lacks


class _Subtree(NamedTuple):
    """A split node, and the best that can grow below it."""

    inner: list[Context]
    leaves: list[Context]  # in lexicographic order
    choices: list[tuple[float, Context]]  # the nodes below that are cheapest to reverse, with their costs


class Ranking:
    """The `count` most probable trees, or all that have any probability.

    A tree is the best one with some choices reversed, and each reversal costs its node's advantage.
    Reversing only later nodes, in lexicographic order, reaches every tree once, after a better one.
    """

    def __init__(self, posterior: TreePosterior, count: int) -> None:
        self._posterior, self._count = posterior, count
        advantage = float(posterior.advantages(np.array([ROOT]), 0)[0])
        self._nodes: dict[Context, tuple[int, bool]] = {(): (ROOT, advantage < 0)}  # number, best split?
        self._subtrees: dict[Context, _Subtree] = {}
        self._followers: dict[int, dict[int, int]] = {}
        self._best = self._subtree(()) if advantage < 0 else _Subtree([], [()], [])
        self._root_choice = [(abs(advantage), ())] if math.isfinite(advantage) else []
        self._best_levels = Counter(map(len, self._best.inner))
        self.outlines = self._search()

    def _search(self) -> list[Outline]:
        outlines = [self._outline(0.0, ())]
        queue: list[tuple[float, Reversals, Iterator[tuple[float, Reversals]]]] = []
        offers = [self._extensions(0.0, ())]
        while len(outlines) < self._count:
            for extensions in offers:  # each offers its next only once the last has been taken
                if cheapest := next(extensions, None):
                    heapq.heappush(queue, (*cheapest, extensions))
            if not queue:
                break
            cost, reversals, siblings = heapq.heappop(queue)
            outlines.append(self._outline(cost, reversals))
            offers = [siblings, self._extensions(cost, reversals)]
        return outlines

    def _extensions(self, cost: float, reversals: Reversals) -> Iterator[tuple[float, Reversals]]:
        """Yield the trees with one more reversal, the most probable first."""
        pruned = [context for context in reversals if self._nodes[context][1]]
        grown = [self._subtree(context).choices for context in reversals if context not in pruned]
        for extra, context in heapq.merge(self._root_choice, self._best.choices, *grown):
            is_later = not reversals or context > reversals[-1]
            if is_later and not any(context[: len(leaf)] == leaf for leaf in pruned):
                yield cost + extra, (*reversals, context)

    def _subtree(self, top: Context) -> _Subtree:
        if top not in self._subtrees:
            leaves: list[Context] = []
            inner, choices, pending = [], [], [top]
            while pending:
                context = pending.pop()
                inner.append(context)
                _check_size(len(self._nodes) + self._posterior.k)
                children = self._posterior.children(self._nodes[context][0])
                advantages = self._posterior.advantages(children, len(context) + 1).tolist()
                for older, (node, advantage) in enumerate(zip(children.tolist(), advantages, strict=True)):
                    child = (*context, older)
                    self._nodes[child] = node, advantage < 0
                    (pending if advantage < 0 else leaves).append(child)
                    if math.isfinite(advantage):
                        choices.append((abs(advantage), child))
            self._subtrees[top] = _Subtree(inner, sorted(leaves), heapq.nsmallest(self._count, choices))
        return self._subtrees[top]

    def _outline(self, cost: float, reversals: Reversals) -> Outline:
        posterior = self._posterior
        added: set[Context] = set()
        removed: set[Context] = set()
        for context in reversals:
            inner = self._subtree(context).inner
            if context in added:
                added.difference_update(inner)
            else:
                (removed if self._nodes[context][1] else added).update(inner)
        levels = self._best_levels + Counter(map(len, added)) - Counter(map(len, removed))
        size = 1 + (posterior.k - 1) * levels.total()
        stops = size - posterior.k * levels[posterior.depth - 1] if posterior.depth else 0
        log_prior = posterior.prior.log_probability(levels.total(), stops)
        log_posterior = min(posterior.log_best - cost - posterior.log_evidence, 0.0)
        return Outline(reversals, log_prior, log_posterior, size, max(levels, default=-1) + 1, added, removed)

    def leaves(self, outline: Outline) -> list[Context]:
        leaves = self._best.leaves.copy()
        for context in outline.reversals:
            start, end = (bisect.bisect_left(leaves, key) for key in (context, (*context, self._posterior.k)))
            leaves[start:end] = [context] if self._nodes[context][1] else self._subtree(context).leaves
        return leaves

    def counts(self, leaf: Context) -> dict[int, int]:
        node = self._nodes[leaf][0]
        if node not in self._followers:
            self._followers[node] = self._posterior.followers(node)
        return self._followers[node]

    def tree(self, outline: Outline, alphabet: Alphabet) -> Tree:
        counts: dict[Labels, dict[int, int]] = {leaf: self.counts(leaf) for leaf in self.leaves(outline)}
        if alphabet.labels is not None:
            counts = {
                alphabet.spell(leaf): dict(zip(alphabet.spell(seen), seen.values(), strict=True))
                for leaf, seen in counts.items()
            }
        parameters = Conditionals(alphabet, counts, self._posterior.alpha)
        return Tree(list(counts), parameters, counts, outline.log_prior, outline.log_posterior)

    def trees(self, alphabet: Alphabet) -> list[Tree]:
        _check_size(sum(outline.size for outline in self.outlines))
        return [self.tree(outline, alphabet) for outline in self.outlines]


def _check_size(nodes: int) -> None:
    if nodes > MAX_TREE_NODES:
        raise TooLargeError(
            f"the trees are too large to list, with over {MAX_TREE_NODES:,} nodes; "
            "ask for fewer, or use a smaller depth or a larger stop"
        )
