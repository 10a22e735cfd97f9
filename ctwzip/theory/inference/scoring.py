"""How well a predictor does on data that it has not seen, and where it does worst."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ctwzip.theory import checks
from ctwzip.theory.checks import Floats, Integers, Progress, Symbols, TooLargeError
from ctwzip.theory.numerics import log
from ctwzip.theory.predictors.base import (
    Predictor,
    alphabet_of,
    checked_sequence,
    forecast_each,
    has_fast_path,
)

MAX_FORECASTS = 1 << 27  # probabilities; they take 1 GiB
FORECASTS_PER_STEP = 1 << 18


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
    progress: Progress | None = None,
) -> Score:
    """Predict each symbol of `sequence`, which continues what `predictor` has seen.

    By default the predictor then learns the symbol. If `frozen`, only the context moves on, and the
    predictor is left as it was; that is possible for `CTW`, `Markov`, `KT`, `Laplace` and `Dirichlet`.
    """
    symbols, k = checked_sequence(predictor, sequence), alphabet_of(predictor).k
    if keep_forecasts and len(symbols) * k > MAX_FORECASTS:
        raise TooLargeError(f"the forecasts are too many to keep: the limit is {MAX_FORECASTS:,} numbers")
    if frozen:
        fixed = predictor._frozen() if has_fast_path(predictor) else None
        if fixed is None:
            raise TypeError(f"a {type(predictor).__name__} cannot be frozen")
        predictor = fixed
    forecasts = np.empty((len(symbols), k)) if keep_forecasts else None
    losses, guesses = np.empty(len(symbols)), np.empty_like(symbols)
    step = max(FORECASTS_PER_STEP // k, 1)
    for start in range(0, len(symbols), step):
        part = slice(start, start + step)
        rows = forecast_each(predictor, symbols[part])
        losses[part] = 0.0 - log(rows[np.arange(len(rows)), symbols[part]])  # never -0.0
        guesses[part] = rows.argmax(axis=1)
        if forecasts is not None:
            forecasts[part] = rows
        if progress:
            progress(len(rows) / len(symbols))
    return Score(float(losses.sum()), int((guesses != symbols).sum()), losses, guesses, forecasts)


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
