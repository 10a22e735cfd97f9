"""Directed information, by the four estimators of Jiao, Permuter, Zhao, Kim and Weissman (2013).

One CTW predicts the pairs, J(x, y), and one predicts y alone, Q(y). C(y | x) is J's conditional. If the
past and present of x tell nothing more about y, then C and Q agree in the long run.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ctwzip.theory import checks
from ctwzip.theory.alphabet import Alphabet
from ctwzip.theory.checks import Floats, Integers, Progress, Symbols, TooLargeError
from ctwzip.theory.inference.scoring import FORECASTS_PER_STEP
from ctwzip.theory.trees.ctw import CTW
from ctwzip.theory.trees.prior import Stop

MAX_PAIRS = 1 << 16  # kinds of pair
MAX_FORECASTS = 1 << 30  # probabilities of pairs, in all steps
POINTS = 200  # at which the running estimates are kept
ESTIMATORS = (1, 2, 3, 4)


@dataclass(frozen=True, eq=False)
class DirectedInformation:
    """Rates in nats a symbol, by the estimator's number in the paper. 3 and 4 are never negative."""

    forward: dict[int, float]
    """From x to y."""
    backward: dict[int, float]
    steps: Integers = field(repr=False)
    running: Floats = field(repr=False)
    """The estimates after each of `steps` symbols, on the axes: step, direction, estimator."""


def directed_information(
    x: Symbols,
    y: Symbols,
    depth: int,
    *,
    stop: Stop = 0.5,
    start: int = 0,
    lengths: Iterable[int] | None = None,
    progress: Progress | None = None,
) -> DirectedInformation:
    """Estimate how much the past and present of each sequence tell about the other, beyond its own past.

    Each alphabet is the sorted labels that occur. The first `start` pairs are context only. `lengths`
    cuts both sequences into trials, each of which starts its context afresh.
    """
    (xs, x_size), (ys, y_size) = _numbered(x), _numbered(y)
    if len(xs) != len(ys):
        raise ValueError(f"x has {len(xs):,} symbols and y has {len(ys):,}, but they must come in pairs")
    start = checks.whole_number("start", start)
    trials = [len(xs)] if lengths is None else [checks.whole_number("a length", size) for size in lengths]
    if sum(trials) != len(xs):
        raise ValueError(f"the lengths add up to {sum(trials):,}, not to {len(xs):,}")
    total, k = sum(max(size - start, 0) for size in trials), x_size * y_size
    if not total:
        raise ValueError(f"no symbol is left after the first {start}")
    if k > MAX_PAIRS or total * k > MAX_FORECASTS:
        raise TooLargeError(
            f"{total:,} pairs of {k:,} kinds are too many: the limits are {MAX_PAIRS:,} kinds, "
            f"and {MAX_FORECASTS:,} for the product"
        )
    streams = [
        (CTW(size, depth, stop), each) for size, each in [(k, xs * y_size + ys), (x_size, xs), (y_size, ys)]
    ]
    step = max(min(total // POINTS, FORECASTS_PER_STEP // k), 1)
    sums, sizes = [], []
    for end, size in zip(np.cumsum(trials).tolist(), trials, strict=True):
        first = min(end - size + start, end)
        for model, symbols in streams:
            model.restart(symbols[end - size : first])
        for position in range(first, end, step):
            part = slice(position, min(position + step, end))
            pairs, x_alone, y_alone = (model._forecasts(symbols[part]) for model, symbols in streams)
            joint = pairs.reshape(-1, x_size, y_size)
            forward = _terms(joint, y_alone, xs[part], ys[part])
            sums.append([forward, _terms(joint.swapaxes(1, 2), x_alone, ys[part], xs[part])])
            sizes.append(len(pairs))
            if progress:
                progress(len(pairs) / total)
    steps = np.cumsum(sizes)
    running = np.cumsum(sums, axis=0) / steps[:, None, None]
    there, back = (dict(zip(ESTIMATORS, rates, strict=True)) for rates in running[-1].tolist())
    return DirectedInformation(there, back, steps, running)


def _numbered(sequence: Symbols) -> tuple[Integers, int]:
    labels = sequence.tolist() if isinstance(sequence, np.ndarray) else list(sequence)
    alphabet = Alphabet(set(labels) or 1)
    return alphabet.numbers(labels), alphabet.k


def _terms(joint: Floats, alone: Floats, causes: Integers, effects: Integers) -> list[float]:
    """Sum each estimator's terms. `joint` has the axes step, cause and effect."""
    steps = np.arange(len(joint))
    conditional = joint / joint.sum(axis=2, keepdims=True)
    log_conditional, log_alone = np.log(conditional), np.log(alone)
    log_ratio = log_conditional - log_alone[:, None]
    return [
        log_ratio[steps, causes, effects].sum(),
        (joint * log_conditional).sum() - (alone * log_alone).sum(),
        max((conditional[steps, causes] * log_ratio[steps, causes]).sum(), 0.0),
        max((joint * log_ratio).sum(), 0.0),
    ]
