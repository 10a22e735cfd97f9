"""Fixed experts: sources with known parameters, which follow the context but learn nothing."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ctwzip.theory import checks
from ctwzip.theory.alphabet import Alphabet, SizeOrLabels
from ctwzip.theory.checks import Context, Floats, Integers, Symbols
from ctwzip.theory.numerics import log
from ctwzip.theory.predictors.base import BasePredictor

MAX_TRANSITIONS = 1 << 26  # their table takes 512 MiB


class MarkovChain(BasePredictor):
    """A fixed Markov expert: `transitions[b][a]` is the probability of a after b.

    A chain of order m has m + 1 axes: the context, most recent symbol first, and then the next symbol.
    It may also be a mapping from contexts to rows, as `best_markov` fits it; a context left out is uniform.
    `past` precedes the sequence, oldest symbol first, and is padded with symbol 0.
    """

    def __init__(
        self,
        transitions: ArrayLike | Mapping[Context, ArrayLike],
        *,
        past: Symbols | None = None,
        alphabet: SizeOrLabels | None = None,
    ) -> None:
        rows = _as_table(transitions, alphabet) if isinstance(transitions, Mapping) else transitions
        table = checks.distributions("a row of transitions", rows)
        if len(set(table.shape)) != 1:
            raise ValueError(f"transitions must have k entries along every axis, not the shape {table.shape}")
        self._adopt_labels(alphabet, len(table))
        self.order = table.ndim - 1
        self._transitions = table
        self._recent = self._alphabet.initial_context(past, self.order)

    def predict(self) -> Floats:
        return np.array(self._transitions[tuple(self._recent[::-1])])

    def _losses(self, symbols: Integers) -> Floats:
        history = np.concatenate([self._recent, symbols])
        context = [history[self.order - lag : -lag] for lag in range(1, self.order + 1)]
        self._recent = history[len(symbols) :].copy()
        return -log(self._transitions[(*context, symbols)])

    def _rows(self) -> tuple[Floats, int]:
        """The transitions with a row for each context, read as a number in base k, and the present row."""
        rows = self._transitions.transpose(*reversed(range(self.order)), self.order).reshape(-1, self.k)
        return rows, sum(symbol * self.k**lag for lag, symbol in enumerate(self._recent[::-1].tolist()))

    def _joint(self, horizon: int) -> Floats:
        """The probabilities of all continuations of `horizon` symbols, in lexicographic order."""
        rows, first = self._rows()
        row = np.array([first])
        joint = np.ones(1)
        for _ in range(horizon):
            joint = (joint[:, None] * rows[row]).ravel()
            row = (row[:, None] * self.k + np.arange(self.k)).ravel() % len(rows)
        return joint


def _as_table(rows: Mapping[Context, ArrayLike], labels: SizeOrLabels | None) -> Floats:
    if not rows or not all(isinstance(context, tuple) for context in rows) or len(set(map(len, rows))) > 1:
        raise ValueError("transitions must map one or more contexts, tuples of one length, to distributions")
    first = next(iter(rows))
    k, axes = len(checks.distribution(f"the row of {first}", rows[first])), len(first) + 1
    checks.whole_number("the number of transitions", max(k, 2) ** min(axes, 64), most=MAX_TRANSITIONS)
    table, alphabet = np.full((k,) * axes, 1 / k), Alphabet(k if labels is None else labels)
    for context, row in rows.items():
        place = tuple(map(alphabet.number, context))
        table[place] = checks.distribution(f"the row of {context}", row, k)
    return table


class IID(MarkovChain):
    """A fixed expert that always predicts `probabilities`."""

    def __init__(self, probabilities: ArrayLike, *, alphabet: SizeOrLabels | None = None) -> None:
        super().__init__(checks.distribution("probabilities", probabilities), alphabet=alphabet)


class TreeSource(BasePredictor):
    """A fixed expert of variable order. `parameters` maps each leaf of a tree to its distribution.

    Leaves are tuples, most recent symbol first, as in `CTW.map_tree().parameters`.
    """

    def __init__(
        self,
        parameters: Mapping[Context, ArrayLike],
        *,
        past: Symbols | None = None,
        alphabet: SizeOrLabels | None = None,
    ) -> None:
        if not parameters:
            raise ValueError("a tree needs at least one leaf")
        first = checks.distribution("the first leaf's value", next(iter(parameters.values())))
        self._adopt_labels(alphabet, len(first))
        leaves = checked_leaves(parameters, self._alphabet)
        self._parameters = {
            leaf: checks.distribution(f"the value of leaf {leaf}", values, self.k)
            for leaf, values in zip(leaves, parameters.values(), strict=True)
        }
        self.depth = max(map(len, leaves))
        self._recent = deque(self._alphabet.initial_context(past, self.depth)[::-1].tolist(), self.depth)

    def predict(self) -> Floats:
        context: Context = ()
        while context not in self._parameters:
            context += (self._recent[len(context)],)
        return self._parameters[context].copy()

    def _update(self, symbol: int) -> None:
        self._recent.appendleft(symbol)

    def _losses(self, symbols: Integers) -> Floats:
        history = np.concatenate([np.array(self._recent, np.int64)[::-1], symbols])
        self._recent.extendleft(history[len(symbols) :].tolist())
        leaves = tree_contexts(history, self.k, list(self._parameters))
        return -log(np.array(list(self._parameters.values()))[leaves, symbols])


class Conditionals(Mapping[Context, Floats]):
    """A distribution for each context, made on demand: most symbols never follow most contexts."""

    def __init__(
        self, alphabet: Alphabet, counts: Mapping[Context, Mapping[Any, int]], pseudo_count: float
    ) -> None:
        self._alphabet, self._k, self._counts, self._pseudo_count = alphabet, alphabet.k, counts, pseudo_count

    def __getitem__(self, context: Context) -> Floats:
        weights = np.full(self._k, self._pseudo_count)
        for symbol, count in self._counts[context].items():
            weights[self._alphabet.number(symbol)] += count
        return np.asarray(weights / weights.sum()) if weights.any() else np.full(self._k, 1 / self._k)

    def __iter__(self) -> Iterator[Context]:
        return iter(self._counts)

    def __len__(self) -> int:
        return len(self._counts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Conditionals) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return repr(dict(self)) if len(self) * self._k <= 1000 else f"<{len(self):,} distributions>"


def tree_contexts(history: Integers, k: int, leaves: list[Context]) -> Integers:
    """Return the index of the leaf that each symbol follows. The history starts with a full context.

    Where a sequence's beginning, a negative number, cuts the context short, the index is an inner node's.
    """
    depth = max(map(len, leaves))
    inner = sorted(inner_nodes(leaves))
    number = {context: index for index, context in enumerate(leaves + inner)}
    children = np.array([[number[(*context, symbol)] for symbol in range(k)] for context in inner])
    nodes = np.full(len(history) - depth, number[()])
    for lag in range(1, depth + 1):
        descending = np.flatnonzero((nodes >= len(leaves)) & (history[depth - lag : -lag] >= 0))
        nodes[descending] = children[nodes[descending] - len(leaves), history[descending + depth - lag]]
    return nodes


def inner_nodes(leaves: Iterable[Context]) -> set[Context]:
    return {leaf[:length] for leaf in leaves for length in range(len(leaf))}


def checked_leaves(leaves: Iterable[Symbols], alphabet: Alphabet) -> list[Context]:
    """Check that every past ends in exactly one of the leaves, and return them in numbers."""
    contexts = [tuple(map(alphabet.number, leaf)) for leaf in leaves]
    if not contexts:
        raise ValueError("a tree needs at least one leaf; the smallest tree is [()]")
    inner = inner_nodes(contexts)
    for leaf, copies in Counter(contexts).items():
        if copies > 1 or leaf in inner:
            raise ValueError(f"the leaves are no tree: {alphabet.spell(leaf)} overlaps another leaf")
    nodes = inner.union(contexts)
    for parent in inner:
        for symbol in range(alphabet.k):
            if (*parent, symbol) not in nodes:
                raise ValueError(
                    f"the leaves are no complete tree: none covers {alphabet.spell((*parent, symbol))}"
                )
    return contexts
