"""The member of each class that does best in hindsight, by maximum likelihood, and regret against it."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from ctwzip.theory import checks
from ctwzip.theory.checks import Context, Floats, Integers, Symbols
from ctwzip.theory.experts import checked_leaves, tree_contexts
from ctwzip.theory.mixture import common_alphabet
from ctwzip.theory.numerics import earlier_occurrences, x_log_x
from ctwzip.theory.predictor import Predictor, alphabet_of, log_loss

Parameters = TypeVar("Parameters", covariant=True)


@dataclass(frozen=True)
class Fit(Generic[Parameters]):
    """The best member of a class on one sequence: its log loss in nats, and its parameters."""

    loss: float
    parameters: Parameters

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Fit):
            return NotImplemented
        if isinstance(self.parameters, np.ndarray) or isinstance(other.parameters, np.ndarray):
            return self.loss == other.loss and np.array_equal(np.asarray(self.parameters), other.parameters)
        return (self.loss, self.parameters) == (other.loss, other.parameters)


class Conditionals(Mapping[Context, Floats]):
    """A distribution for each context, made on demand: most symbols never follow most contexts."""

    def __init__(self, k: int, counts: Mapping[Context, Mapping[int, int]], pseudo_count: float) -> None:
        self._k, self._counts, self._pseudo_count = k, counts, pseudo_count

    def __getitem__(self, context: Context) -> Floats:
        weights = np.full(self._k, self._pseudo_count)
        for symbol, count in self._counts[context].items():
            weights[symbol] += count
        return np.asarray(weights / weights.sum()) if weights.any() else np.full(self._k, 1 / self._k)

    def __iter__(self) -> Iterator[Context]:
        return iter(self._counts)

    def __len__(self) -> int:
        return len(self._counts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Conditionals) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return repr(dict(self)) if len(self) * self._k <= 1000 else f"<{len(self):,} distributions>"


def regret(predictor: Predictor, sequence: Symbols, best: Fit[Any] | None = None) -> float:
    """Feed `sequence` to `predictor`, and return its log loss less that of `best`, in nats.

    `best` comes from one of the `best_` functions, on the same sequence; by default from `best_iid`.
    """
    k = alphabet_of(predictor)
    symbols = checks.symbols(sequence, k)
    best_loss = (best_iid(k, symbols) if best is None else best).loss
    return log_loss(predictor, symbols) - best_loss


def best_iid(k: int, sequence: Symbols) -> Fit[Floats]:
    """Fit an i.i.d. source. The parameters are the symbols' frequencies."""
    k = checks.alphabet_size(k)
    counts = np.bincount(checks.symbols(sequence, k), minlength=k)
    total = counts.sum()
    return Fit(float(x_log_x(total) - x_log_x(counts).sum()), counts / total if total else np.full(k, 1 / k))


def best_markov(
    k: int, order: int, sequence: Symbols, *, past: Symbols | None = None
) -> Fit[Mapping[Context, Floats]]:
    """Fit a Markov chain. The parameters map each context that occurred to the frequencies after it."""
    k, order = checks.alphabet_size(k), checks.context_length("order", order)
    history = with_past(sequence, past, k, order)
    numbers = markov_contexts(history, k, order)
    _, firsts, numbers = np.unique(numbers, return_index=True, return_inverse=True)
    contexts = [tuple(history[first : first + order][::-1].tolist()) for first in firsts]
    return _fit_contexts(k, contexts, numbers, history[order:])


def best_tree(
    k: int, leaves: Iterable[Symbols], sequence: Symbols, *, past: Symbols | None = None
) -> Fit[Mapping[Context, Floats]]:
    """Fit the tree source with these leaves. The parameters map each leaf to the frequencies after it."""
    k = checks.alphabet_size(k)
    contexts = checked_leaves(leaves, k)
    depth = max(map(len, contexts))
    history = with_past(sequence, past, k, depth)
    return _fit_contexts(k, contexts, tree_contexts(history, k, contexts), history[depth:])


def best_expert(experts: Iterable[Predictor], sequence: Symbols) -> Fit[int]:
    """Find the best of a finite class, running copies of the experts. The parameter is its index."""
    members = tuple(experts)
    symbols = checks.symbols(sequence, common_alphabet(members))
    losses = [log_loss(copy.deepcopy(expert), symbols) for expert in members]
    return Fit(min(losses), losses.index(min(losses)))


def with_past(sequence: Symbols, past: Symbols | None, k: int, length: int) -> Integers:
    """Return the history: `length` symbols of context, and then the sequence."""
    return np.concatenate([checks.initial_context(past, k, length), checks.symbols(sequence, k)])


def markov_contexts(history: Integers, k: int, order: int) -> Integers:
    """Number the context of each symbol after the first `order`: equal contexts get equal numbers."""
    numbers = np.zeros_like(history[..., order:])
    for lag in range(1, order + 1):
        numbers = numbers * k + history[..., order - lag : -lag]
        if numbers.max(initial=0) >> 32:  # renumber before a product can overflow
            numbers = np.unique(numbers, return_inverse=True)[1].reshape(numbers.shape)
    return numbers


def ml_increments(contexts: Integers, symbols: Integers, k: int) -> Floats:
    """Return what each symbol adds to the loss of the best model, refitted at every step."""
    totals, counts = earlier_occurrences(contexts), earlier_occurrences(contexts * k + symbols)
    return (x_log_x(totals + 1) - x_log_x(totals)) - (x_log_x(counts + 1) - x_log_x(counts))


def _fit_contexts(
    k: int, contexts: list[Context], numbers: Integers, symbols: Integers
) -> Fit[Mapping[Context, Floats]]:
    pairs, pair_counts = np.unique(numbers * k + symbols, return_counts=True)
    counts: dict[Context, dict[int, int]] = {context: {} for context in contexts}
    for pair, count in zip(pairs.tolist(), pair_counts.tolist(), strict=True):
        counts[contexts[pair // k]][pair % k] = count
    loss = x_log_x(np.bincount(numbers)).sum() - x_log_x(pair_counts).sum()
    return Fit(float(loss), Conditionals(k, counts, 0.0))
