"""The protocol that predictors share, and what can be done with any of them."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Protocol, TypeGuard, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ctwzip.theory import checks
from ctwzip.theory.alphabet import Alphabet, SizeOrLabels
from ctwzip.theory.checks import Floats, Integers, Symbols
from ctwzip.theory.numerics import log

MAX_SAMPLE = 1 << 28
MAX_FORECASTS = 1 << 27  # probabilities; they take 1 GiB


@runtime_checkable
class Predictor(Protocol):
    """Anything with these two methods. Symbols are the integers 0 to k - 1."""

    def predict(self) -> ArrayLike:
        """Return the k probabilities of the next symbol. This must not change the predictor."""

    def update(self, symbol: int, /) -> object:
        """Learn that `symbol` came next."""


class BasePredictor(ABC):
    """The base of the library's predictors, which can also learn a whole sequence at once."""

    k: int
    _alphabet: Alphabet

    def _adopt(self, alphabet: Alphabet) -> None:
        self._alphabet, self.k = alphabet, alphabet.k

    def _adopt_labels(self, labels: SizeOrLabels | None, k: int) -> None:
        """For a predictor whose parameters give the alphabet's size."""
        self._adopt(Alphabet(k if labels is None else labels))
        if self.k != k:
            raise ValueError(f"the alphabet has {self.k} labels, where {k} are needed")

    @property
    def alphabet(self) -> Sequence[Any]:
        """The symbols, in the order of their probabilities in `predict`."""
        return self._alphabet.labels or range(self.k)

    @abstractmethod
    def predict(self) -> Floats:
        """Return the k probabilities of the next symbol."""

    def forecast(self) -> dict[Any, float]:
        """Return the probabilities of `predict`, by symbol."""
        return dict(zip(self.alphabet, forecast(self).tolist(), strict=True))

    def update(self, symbol: Any) -> None:
        """Learn that `symbol` came next."""
        number = self._alphabet.number(symbol)
        self._check_room(1)
        self._update(number)

    def _update(self, symbol: int) -> None:
        self._total_loss(np.array([symbol], np.int64))

    @abstractmethod
    def _losses(self, symbols: Integers) -> Floats:
        """Learn valid `symbols`, and return the loss on each."""

    def _total_loss(self, symbols: Integers) -> float:
        """Learn valid `symbols`, and return the sum of the losses, which may be easier to find."""
        return float(self._losses(symbols).sum())

    def _forecasts(self, symbols: Integers) -> Floats:
        """Learn valid `symbols`, and return the forecast before each, in rows."""
        return _forecast_step_by_step(self, symbols)

    def _experience(self) -> float:
        """Return how many symbols the forecasts rest on, if they may be too sure for that."""
        return math.inf

    def _frozen(self) -> "BasePredictor | None":
        """Return a predictor that goes on from here but learns nothing, if there is such a thing."""
        return None

    def _check_room(self, steps: int) -> None:  # noqa: B027 (most predictors have no horizon)
        """Raise if `steps` more symbols would pass a horizon."""


class HorizonPredictor(BasePredictor):
    """A predictor of a fixed number of symbols."""

    def __init__(self, k: SizeOrLabels, horizon: int) -> None:
        self._adopt(Alphabet(k))
        self.horizon = checks.whole_number("horizon", horizon)
        self._seen = 0

    def _check_room(self, steps: int) -> None:
        if self._seen + steps > self.horizon:
            raise ValueError(f"step {self._seen + steps} is past the horizon of {self.horizon}")


def has_fast_path(predictor: Predictor) -> TypeGuard[BasePredictor]:
    """A user's subclass that overrides `predict` or `update` must be run through them."""
    return isinstance(predictor, BasePredictor) and all(
        getattr(method, "__module__", "").startswith("ctwzip.theory.")
        for method in (predictor.predict, predictor.update)
    )


def forecast(predictor: Predictor, k: int | None = None) -> Floats:
    """Return the predictor's distribution, checked."""
    return checks.distribution(f"{type(predictor).__name__}.predict()", predictor.predict(), k)


def alphabet_of(predictor: Predictor) -> Alphabet:
    if not isinstance(predictor, Predictor) or isinstance(predictor, type):
        raise TypeError(f"a predictor is an object with predict() and update(symbol), not {predictor!r}")
    return predictor._alphabet if isinstance(predictor, BasePredictor) else Alphabet(len(forecast(predictor)))


def feed(predictor: Predictor, number: int) -> None:
    """Update any predictor with the symbol of this number."""
    predictor.update(predictor._alphabet.label(number) if isinstance(predictor, BasePredictor) else number)


def check_room(predictor: Predictor, steps: int) -> None:
    if isinstance(predictor, BasePredictor):
        predictor._check_room(steps)


def checked_sequence(predictor: Predictor, sequence: Symbols) -> Integers:
    """Check all of `sequence` first, so that an error leaves the predictor as it was."""
    symbols = alphabet_of(predictor).numbers(sequence)
    check_room(predictor, len(symbols))
    return symbols


def step_by_step(predictor: Predictor, symbols: Integers) -> Floats:
    """The definition of the losses, which every fast path must match."""
    probabilities = np.empty(len(symbols))
    k = None
    for position, symbol in enumerate(symbols.tolist()):
        distribution = forecast(predictor, k)
        k = len(distribution)
        probabilities[position] = distribution[symbol]
        feed(predictor, symbol)
    return -log(probabilities)


def _forecast_step_by_step(predictor: Predictor, symbols: Integers) -> Floats:
    rows = np.empty((len(symbols), alphabet_of(predictor).k))
    for row, symbol in zip(rows, symbols.tolist(), strict=True):
        row[:] = forecast(predictor, len(row))
        feed(predictor, symbol)
    return rows


# These three take symbols that have been checked and numbered.
def forecast_each(predictor: Predictor, symbols: Integers) -> Floats:
    return (
        predictor._forecasts(symbols)
        if has_fast_path(predictor)
        else _forecast_step_by_step(predictor, symbols)
    )


def loss_on_each(predictor: Predictor, symbols: Integers) -> Floats:
    return predictor._losses(symbols) if has_fast_path(predictor) else step_by_step(predictor, symbols)


def loss_on_all(predictor: Predictor, symbols: Integers) -> float:
    return (
        predictor._total_loss(symbols)
        if has_fast_path(predictor)
        else float(step_by_step(predictor, symbols).sum())
    )


def log_losses(predictor: Predictor, sequence: Symbols) -> Floats:
    """Feed `sequence` to `predictor`, and return -ln p(symbol | past) for each symbol, in nats."""
    return loss_on_each(predictor, checked_sequence(predictor, sequence))


def log_loss(predictor: Predictor, sequence: Symbols) -> float:
    """Feed `sequence` to `predictor`, and return its total log loss, in nats.

    The predictor keeps what it has learnt. A symbol of probability zero makes the loss infinite.
    """
    return loss_on_all(predictor, checked_sequence(predictor, sequence))


def probability(predictor: Predictor, sequence: Symbols) -> float:
    """Feed `sequence` to `predictor`, and return its joint probability: the product of the forecasts.

    This underflows to 0 beyond about 745 nats; `log_loss` does not.
    """
    return math.exp(-log_loss(predictor, sequence))


def sample(
    predictor: Predictor,
    length: int,
    *,
    seed: int | np.random.Generator | None = None,
    order: Integers | None = None,
) -> NDArray[Any]:
    """Draw a continuation of what `predictor` has seen, from a copy: the predictor itself is unchanged.

    What a seed draws depends on the `order` of the alphabet's places, which by default is the alphabet's own.
    """
    length = checks.whole_number("length", length, most=MAX_SAMPLE)
    alphabet = alphabet_of(predictor)
    check_room(predictor, length)
    source = copy.deepcopy(predictor)
    symbols, order = np.empty(length, np.int64), np.arange(alphabet.k) if order is None else order
    for position, uniform in enumerate(np.random.default_rng(seed).random(length)):
        cumulative = forecast(source, alphabet.k)[order].cumsum()
        symbols[position] = symbol = int(order[cumulative.searchsorted(uniform * cumulative[-1], "right")])
        feed(source, symbol)
    return symbols if alphabet.labels is None else np.fromiter(alphabet.labels, object)[symbols]
