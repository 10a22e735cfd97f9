"""A tree source as a Markov chain, whose stationary distribution gives its entropy rate."""

import itertools
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ctwzip.theory.checks import Context, Floats, Integers, TooLargeError
from ctwzip.theory.predictors.experts import TreeSource, inner_nodes

MAX_TRANSITIONS = 1 << 23  # states x symbols
MAX_DENSE_STATES = 200  # above this an iterative solver is faster
MAX_ITERATIONS, MAX_ELIMINATED_STATES = 200, 1 << 15
TOLERANCE, ROUGH_TOLERANCE = 1e-10, 1e-5  # the latter for a source that jumps, which is not exact anyway
ADVICE = "a smaller depth or a larger stop, such as bct, keeps the trees small"


def entropy_rate(source: TreeSource) -> float:
    """Return the entropy of the next symbol, in nats, averaged over the source's stationary distribution."""
    if not isinstance(source, TreeSource):
        raise TypeError(f"the entropy rate needs a TreeSource, not a {type(source).__name__}")
    inner, unused = list(inner_nodes(source._parameters)), np.zeros(source.k)
    below = [(*context, older) for context in inner for older in range(source.k)] or [()]
    parameters = np.array([source._parameters.get(context, unused) for context in below])
    ones = np.ones(len(below))
    return StateChain(inner, source.k).entropy_rate(parameters, np.arange(len(below)), ones, ones)


class StateChain:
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
            check_size(len(closed), k)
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

    def entropy_rate(self, parameters: Floats, rows: Integers, keep: Floats, visits: Floats) -> float:
        """`rows` gives each child of each inner node, or else the root, its row in the other arguments.

        From a leaf the source goes on with the chance `keep`, or else jumps to one drawn by its `visits`.
        Those that always jump share a row, and so make one state.
        """
        rows = rows[self._row_of]
        _, states, merged = np.unique(
            np.where(keep[rows] > 0, np.arange(len(rows)), -1), return_index=True, return_inverse=True
        )
        rows, successors = rows[states], merged[self.successors[states]]
        start = visits[rows] / np.bincount(rows)[rows]
        entropies = -(parameters * np.log(np.where(parameters > 0, parameters, 1))).sum(axis=1)
        solve = _solve_sparse if len(rows) > MAX_DENSE_STATES else _solve_dense
        stationary = solve(successors, parameters[rows] * keep[rows, None], keep[rows], start / start.sum())
        return rate if (rate := float(stationary @ entropies[rows])) > TOLERANCE else 0.0


def _solve_dense(successors: Integers, moves: Floats, keep: Floats, start: Floats) -> Floats:
    """Solve p - p M + (p . keep) start = start, for the moves M: then p is stationary, and sums to 1."""
    size = len(keep)
    cells = (successors * size + np.arange(size)[:, None]).ravel()
    matrix = np.eye(size) + np.outer(start, keep)
    matrix -= np.bincount(cells, moves.ravel(), size * size).reshape(size, size)
    if keep.min() == 1 and not moves.all() and np.linalg.matrix_rank(matrix) < size:
        raise ValueError("the source has several stationary distributions, and so no one entropy rate")
    return np.asarray(np.linalg.solve(matrix, start), np.float64)


def _solve_sparse(successors: Integers, moves: Floats, keep: Floats, start: Floats) -> Floats:
    """Iteration is quick where a source mixes well, and elimination where it has few transitions."""
    from scipy import sparse  # slow to import, and small trees do without it
    from scipy.sparse.linalg import LinearOperator, bicgstab, spsolve

    tolerance = TOLERANCE if keep.min() == 1 else ROUGH_TOLERANCE
    size, likely = len(keep), np.nonzero(moves > tolerance / 100)
    step = sparse.coo_array((moves[likely], (successors[likely], likely[0])), (size, size))
    matrix = LinearOperator((size, size), lambda p: p - step @ p + p @ keep * start, dtype=np.float64)
    solution, failed = bicgstab(matrix, start, start, rtol=tolerance, maxiter=MAX_ITERATIONS)
    if failed and size > MAX_ELIMINATED_STATES:
        raise TooLargeError(f"a source of {size:,} states mixes too slowly to be solved; {ADVICE}")
    if failed:
        solution = spsolve(((1 + TOLERANCE) * sparse.eye_array(size) - step).tocsc(), start)
    return np.asarray(solution / solution.sum())


def check_size(inner: int, k: int) -> None:
    if inner * k * k > MAX_TRANSITIONS:
        raise TooLargeError(f"a tree has over {MAX_TRANSITIONS:,} transitions; {ADVICE}")
