"""The member of each class that does best in hindsight, by maximum likelihood, and regret against it."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from ctwzip.theory import checks
from ctwzip.theory.alphabet import Alphabet, SizeOrLabels
from ctwzip.theory.checks import Context, Floats, Integers, Symbols
from ctwzip.theory.numerics import checksum, earlier_occurrences, x_log_x
from ctwzip.theory.predictors.base import Predictor, alphabet_of, check_room, checked_sequence, loss_on_all
from ctwzip.theory.predictors.experts import Conditionals, checked_leaves, tree_contexts
from ctwzip.theory.predictors.mixture import common_alphabet

Parameters = TypeVar("Parameters", covariant=True)
Value = TypeVar("Value")


@dataclass(frozen=True)
class Fit(Generic[Parameters]):
    """The best member of a class on one sequence: its log loss in nats, and its parameters."""

    loss: float
    parameters: Parameters

    # The sequence's length and checksum. It is no field, so a Fit still unpacks and compares as two values.
    _fitted_on = None  # type: tuple[int, int] | None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Fit):
            return NotImplemented
        if isinstance(self.parameters, np.ndarray) or isinstance(other.parameters, np.ndarray):
            return self.loss == other.loss and np.array_equal(np.asarray(self.parameters), other.parameters)
        return (self.loss, self.parameters) == (other.loss, other.parameters)


def fitted(symbols: Integers, loss: float, parameters: Value) -> Fit[Value]:
    """Return a fit that remembers its sequence, so that `regret` can refuse it for another."""
    fit = Fit(loss, parameters)
    object.__setattr__(fit, "_fitted_on", (len(symbols), checksum(symbols)))
    return fit


def regret(predictor: Predictor, sequence: Symbols, best: Fit[Any] | None = None) -> float:
    """Feed `sequence` to `predictor`, and return its log loss less that of `best`, in nats.

    `best` comes from one of the `best_` functions, on the same sequence; by default from `best_iid`.
    """
    symbols = checked_sequence(predictor, sequence)
    if best is None:
        best = best_iid(alphabet_of(predictor).k, symbols)
    elif (fitted_on := getattr(best, "_fitted_on", None)) and fitted_on != (len(symbols), checksum(symbols)):
        raise ValueError(
            f"best was fitted on another sequence, of {fitted_on[0]:,} symbols, or with other labels; "
            "regret compares two losses on the same one"
        )
    return loss_on_all(predictor, symbols) - best.loss


def best_iid(k: SizeOrLabels, sequence: Symbols) -> Fit[Floats]:
    """Fit an i.i.d. source. The parameters are the symbols' frequencies."""
    alphabet = Alphabet(k)
    symbols = alphabet.numbers(sequence)
    counts, total = np.bincount(symbols, minlength=alphabet.k), len(symbols)
    frequencies = counts / total if total else np.full(alphabet.k, 1 / alphabet.k)
    return fitted(symbols, float(x_log_x(total) - x_log_x(counts).sum()), frequencies)


def best_markov(
    k: SizeOrLabels, order: int, sequence: Symbols, *, past: Symbols | None = None
) -> Fit[Mapping[Context, Floats]]:
    """Fit a Markov chain. The parameters map each context that occurred to the frequencies after it."""
    alphabet, order = Alphabet(k), checks.context_length("order", order)
    history = alphabet.history(past, order, sequence)
    numbers = markov_contexts(history, alphabet.k, order)
    _, firsts, numbers = np.unique(numbers, return_index=True, return_inverse=True)
    contexts = [tuple(history[first : first + order][::-1].tolist()) for first in firsts]
    return _fit_contexts(alphabet, contexts, numbers, history[order:])


def best_tree(
    k: SizeOrLabels, leaves: Iterable[Symbols], sequence: Symbols, *, past: Symbols | None = None
) -> Fit[Mapping[Context, Floats]]:
    """Fit the tree source with these leaves. The parameters map each leaf to the frequencies after it."""
    alphabet = Alphabet(k)
    contexts = checked_leaves(leaves, alphabet)
    depth = max(map(len, contexts))
    history = alphabet.history(past, depth, sequence)
    return _fit_contexts(alphabet, contexts, tree_contexts(history, alphabet.k, contexts), history[depth:])


def best_expert(experts: Iterable[Predictor], sequence: Symbols) -> Fit[int]:
    """Find the best of a finite class, running copies of the experts. The parameter is its index."""
    members = tuple(experts)
    symbols = common_alphabet(members).numbers(sequence)
    for expert in members:
        check_room(expert, len(symbols))
    losses = [loss_on_all(copy.deepcopy(expert), symbols) for expert in members]
    return fitted(symbols, min(losses), losses.index(min(losses)))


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
    return _growth(earlier_occurrences(contexts)) - _growth(earlier_occurrences(contexts * k + symbols))


def _growth(counts: Integers) -> Floats:
    """What n ln n gains when n grows by one."""
    return np.asarray(np.diff(x_log_x(np.arange(counts.max(initial=0) + 2)))[counts])


def _fit_contexts(
    alphabet: Alphabet, contexts: list[Context], numbers: Integers, symbols: Integers
) -> Fit[Mapping[Context, Floats]]:
    k, contexts = alphabet.k, list(map(alphabet.spell, contexts))
    pairs, pair_counts = np.unique(numbers * k + symbols, return_counts=True)
    counts: dict[Context, dict[int, int]] = {context: {} for context in contexts}
    for pair, count in zip(pairs.tolist(), pair_counts.tolist(), strict=True):
        counts[contexts[pair // k]][alphabet.label(pair % k)] = count
    loss = x_log_x(np.bincount(numbers)).sum() - x_log_x(pair_counts).sum()
    return fitted(symbols, float(loss), Conditionals(alphabet, counts, 0.0))
