"""How well a predictor does on data that it has not seen, and where it does worst."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ctwzip.theory import checks
from ctwzip.theory.checks import Floats, Integers, Progress, Symbols, TooLargeError
from ctwzip.theory.numerics import log
from ctwzip.theory.predictors.base import (
    MAX_FORECASTS,
    Predictor,
    alphabet_of,
    checked_sequence,
    forecast_each,
    has_fast_path,
)

FORECASTS_PER_STEP = 1 << 18
TILTS = 0.5 ** np.arange(5)  # a short stretch is judged best by a large one, and a long one by a small


@dataclass(frozen=True, eq=False)
class Score:
    """A predictor's results on a sequence."""

    log_loss: float
    """In nats."""
    errors: int
    """How often the likeliest symbol, or the first of several, was not the one that came."""
    losses: Floats = field(repr=False)
    guesses: Integers = field(repr=False)
    """The number of the likeliest symbol at each step: its place in the predictor's `alphabet`."""
    forecasts: Floats | None = field(repr=False)
    """A row for each step, and a column for each symbol."""
    _log_ratios: NDArray[np.float32] = field(repr=False)  # by step and tilt

    def p_value(self, start: int, end: int) -> float:
        """Bound the chance that data drawn from the forecasts hold so unusual a stretch, anywhere.

        The stretch is set against flatter forecasts, in proportion to p^(1 - tilt). Their likelihood ratio
        has the mean 1, so it passes 1/c with a chance of at most c, at each place where a stretch can start.
        """
        if not 0 <= start < end <= len(self.losses):
            raise ValueError(f"{start} to {end} is no stretch of {len(self.losses):,} symbols")
        log_ratios = self._log_ratios[start:end].sum(axis=0, dtype=np.float64)
        tests = (len(self.losses) - (end - start) + 1) * len(TILTS)
        return math.exp(min(math.log(tests) - float(np.logaddexp.reduce(log_ratios)), 0))


def joined(scores: list[Score]) -> Score:
    """Return the score of all the sequences, one after another."""
    names = "losses", "guesses", "_log_ratios"
    losses, guesses, ratios = (np.concatenate([getattr(each, name) for each in scores]) for name in names)
    rows = [each.forecasts for each in scores if each.forecasts is not None]
    errors = sum(each.errors for each in scores)
    return Score(float(losses.sum()), errors, losses, guesses, np.concatenate(rows) if rows else None, ratios)


class Stretch(NamedTuple):
    start: int
    end: int  # excluded
    log_loss: float


def score(
    predictor: Predictor,
    sequence: Symbols,
    *,
    frozen: bool = False,
    keep_forecasts: bool = True,
    preference: Integers | None = None,
    progress: Progress | None = None,
) -> Score:
    """Predict each symbol of `sequence`, which continues what `predictor` has seen.

    By default the predictor then learns the symbol. If `frozen`, only the context moves on, and the
    predictor is left as it was; that is possible for `CTW`, `Markov`, `KT`, `Laplace` and `Dirichlet`.
    Of equally likely symbols the guess is the first, in the alphabet or in a `preference` among its places.
    """
    symbols, k = checked_sequence(predictor, sequence), alphabet_of(predictor).k
    if keep_forecasts and len(symbols) * k > MAX_FORECASTS:
        raise TooLargeError(f"the forecasts are too many to keep: the limit is {MAX_FORECASTS:,} numbers")
    experience = predictor._experience() if has_fast_path(predictor) else math.inf
    predictor = _frozen(predictor) if frozen else predictor
    forecasts = np.empty((len(symbols), k)) if keep_forecasts else None
    losses, guesses = np.empty(len(symbols)), np.empty_like(symbols)
    log_ratios, order = np.empty((len(symbols), len(TILTS)), np.float32), preference
    step = max(FORECASTS_PER_STEP // k, 1)
    for start in range(0, len(symbols), step):
        part = slice(start, start + step)
        rows = forecast_each(predictor, symbols[part])
        steps = np.arange(len(rows))
        losses[part] = 0.0 - log(rows[steps, symbols[part]])  # never -0.0
        guesses[part] = rows.argmax(axis=1) if order is None else order[rows[:, order].argmax(axis=1)]
        log_ratios[part] = _log_ratios(rows, symbols[part], experience + (start + steps) * (not frozen))
        if forecasts is not None:
            forecasts[part] = rows
        if progress:
            progress(len(rows) / len(symbols))
    return Score(float(losses.sum()), int((guesses != symbols).sum()), losses, guesses, forecasts, log_ratios)


def _frozen(predictor: Predictor) -> Predictor:
    fixed = predictor._frozen() if has_fast_path(predictor) else None
    if fixed is None:
        raise TypeError(f"a {type(predictor).__name__} cannot be frozen")
    return fixed


def _log_ratios(rows: Floats, symbols: Integers, experience: NDArray[np.floating]) -> Floats:
    """Return ln of each tilted forecast over the plain one, for the symbols that came.

    A model that has seen little may be too sure. So the plain one first spreads a share k / (n + k) evenly,
    which can only lower the ratio's mean.
    """
    k = rows.shape[1]
    plain = rows + (1 - k * rows) / (experience + k)[:, None]
    powers, masses = (plain > 0) * 1.0, []
    for _ in TILTS:
        masses.append(powers @ np.ones(k))
        powers = np.sqrt(powers * plain)  # halves the tilt
    return np.asarray(-log(plain[np.arange(len(rows)), symbols])[:, None] * TILTS - np.log(masses).T)


def surprising_stretches(losses: ArrayLike, width: int, count: int = 5) -> list[Stretch]:
    """Return the costliest stretch of `width` symbols, then the costliest of the rest, and so on."""
    costs = np.asarray(losses, np.float64)
    if costs.ndim != 1 or not np.isfinite(costs).all():
        raise ValueError("losses must hold a finite number for each symbol")
    width, count = checks.whole_number("width", width, 1), checks.whole_number("count", count)
    width = max(min(width, len(costs)), 1)
    totals = np.concatenate([[0], costs.cumsum()])
    sums = totals[width:] - totals[:-width]
    stretches: list[Stretch] = []
    while len(stretches) < count and sums.max(initial=-np.inf) > -np.inf:
        start = int(sums.argmax())
        stretches.append(Stretch(start, start + width, float(sums[start])))
        sums[max(start - width + 1, 0) : start + width] = -np.inf
    return stretches
