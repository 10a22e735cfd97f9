"""The entropy rate of a tree source, and its posterior under CTW (Papageorgiou and Kontoyiannis, 2023)."""

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ctwzip.theory import checks
from ctwzip.theory.checks import Context, Floats, Integers, Progress, TooLargeError
from ctwzip.theory.kernels.layout import ROOT
from ctwzip.theory.predictors.experts import TreeSource, inner_nodes
from ctwzip.theory.trees.ctw import CTW
from ctwzip.theory.trees.posterior import TreePosterior

MAX_DRAWS = 1 << 24
MAX_TRANSITIONS = 1 << 23  # states x symbols, in one draw
MAX_WORK = 1 << 32  # transitions in all the draws
MAX_DENSE_STATES = 200  # above this an iterative solver is faster
SOLVER_TOLERANCE = 1e-10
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
    inner, unused = list(inner_nodes(source._parameters)), np.zeros(source.k)
    below = [(*context, older) for context in inner for older in range(source.k)] or [()]
    parameters = np.array([source._parameters.get(context, unused) for context in below])
    return _Chain(inner, source.k).entropy_rate(parameters)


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
        self._root_counts = self._counts([ROOT])
        self._family = functools.lru_cache(CACHED_BYTES // (8 * self._k**2 + 1024))(self._find_family)
        self._chain = functools.lru_cache(4)(functools.partial(_Chain, k=self._k))  # for a favourite tree

    def draw(self) -> tuple["_Chain", Floats]:
        """From the root down, each node stops with its posterior probability. Leaves are Dirichlet."""
        inner: list[Context] = []
        counts: list[Floats] = []
        level: list[tuple[Context, int]] = [] if self._random.random() < self._root_stops else [((), ROOT)]
        while level:
            inner += [context for context, _ in level]
            _check_size(len(inner), self._k)
            families = [self._family(node, len(context)) for context, node in level]
            children, stops, seen = zip(*families, strict=True)
            counts += seen
            splits = np.argwhere(self._random.random((len(level), self._k)) >= stops).tolist()
            level = [((*level[parent][0], older), children[parent][older]) for parent, older in splits]
        weights = self._random.standard_gamma(np.concatenate(counts or [self._root_counts]) + 1 / 2)
        return self._chain(tuple(inner)), weights / weights.sum(axis=1, keepdims=True)

    def _find_family(self, node: int, depth: int) -> tuple[list[int], Floats, Floats]:
        """Return a node's children, their probabilities of stopping, and their counts."""
        children = self._posterior.children(node)
        stops = self._posterior.stop_probabilities(children, depth + 1)
        return children.tolist(), stops, self._counts(children.tolist())

    def _counts(self, nodes: list[int]) -> Floats:
        counts = np.zeros((len(nodes), self._k))
        for row, followers in zip(counts, map(self._posterior.followers, nodes), strict=True):
            row[list(followers)] = list(followers.values())
        return counts


class _Chain:
    """A tree source as a Markov chain, given the tree's inner nodes.

    A leaf and the next symbol need not determine the next leaf. They do once every substring of an inner
    node is an inner node, so leaves are split until then. The new leaves are the states.
    """

    def __init__(self, inner: Sequence[Context], k: int) -> None:
        places = {context: place for place, context in enumerate(inner)}
        closed = set(inner)
        for context in inner:
            while context and (context := context[1:]) not in closed:
                closed.add(context)
            _check_size(len(closed), k)
        # Node 0 is the root. The children of the i-th inner node are the nodes i k + 1 to i k + k.
        order = sorted(closed, key=len)
        first_child = {context: index * k + 1 for index, context in enumerate(order)}
        nodes = np.array(
            [first_child[context[:-1]] + context[-1] if context else 0 for context in order], int
        )
        children = np.zeros(len(order) * k + 1, np.int64)  # the first, or 0 for a state
        children[nodes] = list(first_child.values())
        given = np.array([places.get(context, -1) for context in order])[:, None]
        successors, row_of = np.zeros((len(children), k), np.int64), np.zeros_like(children)
        older = np.arange(k)
        successors[0] = older + 1 if inner else 0
        for start, end in itertools.pairwise([0, *itertools.accumulate(Counter(map(len, order)).values())]):
            level, below = nodes[start:end], slice(start * k + 1, end * k + 1)
            shorter = successors[level][:, None]
            successors[below] = np.where(
                children[shorter], children[shorter] + older[:, None], shorter
            ).reshape(-1, k)
            row_of[below] = np.where(
                given[start:end] < 0, row_of[level, None], given[start:end] * k + older
            ).ravel()
        is_state = children == 0
        self._row_of = row_of[is_state]
        self.successors: Integers = (is_state.cumsum() - 1)[successors[is_state]]

    def entropy_rate(self, parameters: Floats) -> float:
        """`parameters` has a row for each child of each inner node, or else one for the root."""
        entropies = -(parameters * np.log(np.where(parameters > 0, parameters, 1))).sum(axis=1)
        return float(self._stationary(parameters[self._row_of]) @ entropies[self._row_of]) + 0.0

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
    from scipy.sparse.linalg import LinearOperator, bicgstab, gcrotmk

    matrix = LinearOperator((len(target), len(target)), product, dtype=np.float64)
    for solver in (bicgstab, gcrotmk):  # the first is faster, but can break down
        solution, failed = solver(matrix, target, target, rtol=SOLVER_TOLERANCE, maxiter=1000)
        if not failed:
            return np.asarray(solution)
    raise TooLargeError(f"a source of {len(target):,} states mixes too slowly to be solved; {ADVICE}")


def _check_size(inner: int, k: int) -> None:
    if inner * k * k > MAX_TRANSITIONS:
        raise TooLargeError(f"a tree has over {MAX_TRANSITIONS:,} transitions; {ADVICE}")
