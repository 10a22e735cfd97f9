"""The entropy rate of a tree source, and its posterior under CTW (Papageorgiou and Kontoyiannis, 2023)."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from ctwzip.theory import checks
from ctwzip.theory.checks import Context, Floats, Integers, Progress, TooLargeError
from ctwzip.theory.ctw import CTW
from ctwzip.theory.experts import TreeSource, inner_nodes
from ctwzip.theory.kernels.layout import ROOT
from ctwzip.theory.posterior import TreePosterior

MAX_DRAWS = 1 << 24
MAX_TRANSITIONS = 1 << 23  # states x symbols, in one draw
MAX_WORK = 1 << 32  # transitions in all the draws
MAX_DENSE_STATES = 300  # above this an iterative solver is faster
SOLVER_TOLERANCE = 1e-11
CACHED_BYTES = 1 << 26
ADVICE = "a smaller depth or a larger stop, such as bct, keeps the trees small"


@dataclass(frozen=True, eq=False)
class EntropyPosterior:
    """Independent draws from the posterior of the entropy rate, in nats a symbol."""

    draws: Floats = field(repr=False)
    mean: float
    standard_deviation: float

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """Return the central interval that holds this share of the posterior."""
        if not 0 < level < 1:
            raise ValueError(f"level must lie between 0 and 1, not {level!r}")
        low, high = np.quantile(self.draws, [(1 - level) / 2, (1 + level) / 2])
        return float(low), float(high)


def entropy_rate(source: TreeSource) -> float:
    """Return the entropy of the next symbol, in nats, averaged over the source's stationary distribution."""
    if not isinstance(source, TreeSource):
        raise TypeError(f"the entropy rate needs a TreeSource, not a {type(source).__name__}")
    chain = _Chain(inner_nodes(source._parameters), source.k)
    return chain.entropy_rate(np.array([source._parameters[leaf] for leaf in chain.leaves]))


def entropy_posterior(
    model: CTW,
    draws: int = 1000,
    *,
    seed: int | np.random.Generator | None = None,
    progress: Progress | None = None,
) -> EntropyPosterior:
    """Draw a tree and its parameters from the model's posterior, and find that source's rate, many times."""
    if not isinstance(model, CTW):
        raise TypeError(f"the entropy rate's posterior needs a CTW, not a {type(model).__name__}")
    draws = checks.whole_number("draws", draws, 1, MAX_DRAWS)
    sampler = _Sampler(TreePosterior(model._trie), np.random.default_rng(seed))
    rates, work = np.empty(draws), 0
    for index in range(draws):
        chain, parameters = sampler.draw()
        work += chain.successors.size
        if (work - MAX_TRANSITIONS) * draws > MAX_WORK * (index + 1):  # one large tree may be bad luck
            raise TooLargeError(f"the trees are too large for {draws:,} draws: ask for fewer; {ADVICE}")
        rates[index] = chain.entropy_rate(parameters)
        if progress:
            progress(1 / draws)
    return EntropyPosterior(rates, float(rates.mean()), float(rates.std()))


class _Sampler:
    def __init__(self, posterior: TreePosterior, random: np.random.Generator) -> None:
        self._posterior, self._random, self._k = posterior, random, posterior.k
        self._root_stops = posterior.stop_probabilities(np.array([ROOT]), 0)[0]
        self._children = functools.lru_cache(CACHED_BYTES // (64 * self._k))(self._find_children)
        self._counts = functools.lru_cache(CACHED_BYTES // (8 * self._k + 256))(self._find_counts)
        self._source = functools.lru_cache(4)(self._find_source)  # a large posterior may have one favourite

    def draw(self) -> tuple["_Chain", Floats]:
        """From the root down, each node stops with its posterior probability. Leaves are Dirichlet."""
        inner: dict[Context, int] = {}
        pending: list[tuple[Context, int]] = [] if self._random.random() < self._root_stops else [((), ROOT)]
        while pending:
            context, node = pending.pop()
            inner[context] = node
            _check_size(len(inner), self._k)
            children, stops = self._children(node, len(context))
            splits = np.flatnonzero(self._random.random(self._k) >= stops).tolist()
            pending += [((*context, older), children[older]) for older in splits]
        chain, counts = self._source(frozenset(inner.items()))
        weights = self._random.standard_gamma(counts + 1 / 2)
        return chain, weights / weights.sum(axis=1, keepdims=True)

    def _find_source(self, tree: frozenset[tuple[Context, int]]) -> tuple["_Chain", Floats]:
        inner = dict(tree)
        chain = _Chain(inner, self._k)
        nodes = [
            self._children(inner[leaf[:-1]], len(leaf) - 1)[0][leaf[-1]] if leaf else ROOT
            for leaf in chain.leaves
        ]
        return chain, np.array([self._counts(node) for node in nodes])

    def _find_children(self, node: int, depth: int) -> tuple[list[int], Floats]:
        children = self._posterior.children(node)
        return children.tolist(), self._posterior.stop_probabilities(children, depth + 1)

    def _find_counts(self, node: int) -> Floats:
        counts, followers = np.zeros(self._k), self._posterior.followers(node)
        counts[list(followers)] = list(followers.values())
        return counts


class _Chain:
    """A tree source as a Markov chain.

    A leaf and the next symbol need not determine the next leaf. They do once every substring of an inner
    node is an inner node, so leaves are split until then. The new leaves are the states.
    """

    def __init__(self, tree: Iterable[Context], k: int) -> None:
        inner = set(tree)
        closed = set(inner)
        for context in inner:
            while context and (context := context[1:]) not in closed:
                closed.add(context)
            _check_size(len(closed), k)
        # Node 0 is the root. The children of the i-th inner node are the nodes i k + 1 to i k + k.
        order = sorted(closed, key=lambda context: (len(context), context))
        first_child = {context: index * k + 1 for index, context in enumerate(order)}
        children = np.zeros(len(order) * k + 1, np.int64)  # the first, or 0 for a state
        successors = np.zeros((len(children), k), np.int64)
        leaf_of = np.zeros(len(children), np.int64)
        self.leaves: list[Context] = [] if inner else [()]
        nodes = [first_child[context[:-1]] + context[-1] if context else 0 for context in order]
        children[nodes] = list(first_child.values())
        successors[0] = np.arange(1, k + 1) if inner else 0
        older = np.arange(k)[:, None]
        for context, node in zip(order, nodes, strict=True):
            family = slice(first_child[context], first_child[context] + k)
            deeper = children[successors[node]]
            successors[family] = np.where(deeper, deeper + older, successors[node])
            leaf_of[family] = leaf_of[node]
            if context in inner:
                new = [symbol for symbol in range(k) if (*context, symbol) not in inner]
                leaf_of[family][new] = range(len(self.leaves), len(self.leaves) + len(new))
                self.leaves += [(*context, symbol) for symbol in new]
        is_state = children == 0
        self._leaf_of = leaf_of[is_state]
        self.successors: Integers = (is_state.cumsum() - 1)[successors[is_state]]

    def entropy_rate(self, parameters: Floats) -> float:
        """`parameters` has a row for each of `leaves`."""
        entropies = -(parameters * np.log(np.where(parameters > 0, parameters, 1))).sum(axis=1)
        return float(self._stationary(parameters[self._leaf_of]) @ entropies[self._leaf_of]) + 0.0

    def _stationary(self, rows: Floats) -> Floats:
        """Solve p - p P + sum(p) u = u for the uniform u, which says that p P = p and that sum(p) = 1."""
        size = len(rows)
        uniform = np.full(size, 1 / size)
        if size > MAX_DENSE_STATES:
            return _solve(
                lambda p: (
                    p - np.bincount(self.successors.ravel(), (p[:, None] * rows).ravel(), size) + p.mean()
                ),
                uniform,
            )
        cells = (self.successors * size + np.arange(size)[:, None]).ravel()
        matrix = np.eye(size) - np.bincount(cells, rows.ravel(), size * size).reshape(size, size) + 1 / size
        if not rows.all() and np.linalg.matrix_rank(matrix) < size:
            raise ValueError("the source has several stationary distributions, and so no one entropy rate")
        return np.asarray(np.linalg.solve(matrix, uniform), np.float64)


def _solve(product: Callable[[Floats], Floats], target: Floats) -> Floats:
    from scipy.sparse.linalg import LinearOperator, gcrotmk

    matrix = LinearOperator((len(target), len(target)), product, dtype=np.float64)
    solution, failed = gcrotmk(matrix, target, target, rtol=SOLVER_TOLERANCE, atol=SOLVER_TOLERANCE / 10)
    if failed:
        raise TooLargeError(f"a source of {len(target):,} states mixes too slowly to be solved; {ADVICE}")
    return np.asarray(solution)


def _check_size(inner: int, k: int) -> None:
    if inner * k * k > MAX_TRANSITIONS:
        raise TooLargeError(f"a tree has over {MAX_TRANSITIONS:,} transitions; {ADVICE}")
