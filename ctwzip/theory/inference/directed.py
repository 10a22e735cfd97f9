"""Directed information, by the four estimators of Jiao, Permuter, Zhao, Kim and Weissman (2013).

One CTW predicts the pairs, J(x, y), and one predicts y alone, Q(y). C(y | x) is J's conditional. If the
past and present of x tell nothing more about y, then C and Q agree in the long run.

Learning keeps them apart, the more so the more kinds of pair there are. So an estimate is judged beside
those on surrogates, in which x is moved against y: each keeps its own memory, and any link is broken.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ctwzip.theory import checks
from ctwzip.theory.alphabet import Alphabet
from ctwzip.theory.checks import Floats, Integers, Progress, Symbols, TooLargeError, share_of
from ctwzip.theory.inference.scoring import FORECASTS_PER_STEP
from ctwzip.theory.trees.fitting import Settings, checked_lengths
from ctwzip.theory.trees.prior import Alpha, Stop

MAX_PAIRS = 1 << 16  # kinds of pair
MAX_FORECASTS = 1 << 30  # probabilities of pairs, in all steps
POINTS = 200  # at which the running estimates are kept
ESTIMATORS = (1, 2, 3, 4)
USUAL_SURROGATES, FEWEST_SURROGATES, MAX_SURROGATES = 199, 39, 100_000
SURROGATE_FORECASTS = 1 << 26  # by default there are no more surrogates than fit in this
MIN_SWAPPED = 6  # trials of one length; fewer have too few orders
ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class DirectedInformation:
    """Rates in nats a symbol, by the estimator's number in the paper. 3 and 4 are never negative."""

    forward: dict[int, float]
    """From x to y."""
    backward: dict[int, float]
    steps: Integers = field(repr=False)
    running: Floats = field(repr=False)
    """The estimates after each of `steps` symbols, on the axes: step, direction, estimator."""
    surrogates: Floats = field(repr=False)
    """The estimates where there is no link, on the axes: surrogate, direction, estimator."""
    alpha: float
    """That of the pairs' model."""

    @property
    def baselines(self) -> tuple[float, float] | None:
        """Estimator 3's mean on the surrogates, forward and backward."""
        return tuple(self.surrogates[:, :, 2].mean(axis=0).tolist()) if len(self.surrogates) else None

    @property
    def p_values(self) -> tuple[float, float] | None:
        """The share of the surrogates, and the data themselves, that reach the data's estimate.

        A link the other way changes what there is to learn, which raises estimator 3 as it lowers 1, or
        the reverse. Only a link this way raises both, so this is the larger of their two shares.
        """
        reached = (self.surrogates >= self.running[-1] - ROUNDING).sum(axis=0)[:, [0, 2]].max(axis=1)
        return tuple(((reached + 1) / (len(self.surrogates) + 1)).tolist()) if len(self.surrogates) else None


def directed_information(
    x: Symbols,
    y: Symbols,
    depth: int,
    *,
    stop: Stop = 0.5,
    alpha: Alpha | None = None,
    start: int = 0,
    padded: bool = False,
    lengths: Iterable[int] | None = None,
    lagged: bool = False,
    surrogates: int | None = None,
    seed: int | np.random.Generator | None = 0,
    progress: Progress | None = None,
) -> DirectedInformation:
    """Estimate how much the past and present of each sequence tell about the other, beyond its own past.

    If `lagged`, only the past counts. Each alphabet is the labels that occur. `alpha`, `start` and `padded`
    are as for `segment`. `lengths` cuts both sequences into trials, each of which starts its context afresh.
    By default there are 199 `surrogates`, and down to 39 on long data.
    """
    xs, ys, settings = _numbered(x), _numbered(y), Settings.checked(depth, stop, alpha, start, padded)
    if len(xs) != len(ys):
        raise ValueError(f"x has {len(xs):,} symbols and y has {len(ys):,}, but they must come in pairs")
    trials = checked_lengths(lengths, len(xs))
    estimator = _Estimator(xs, ys, trials, settings, lagged)
    if surrogates is None:
        surrogates = min(max(SURROGATE_FORECASTS // estimator.work, FEWEST_SURROGATES), USUAL_SURROGATES)
    count = checks.whole_number("surrogates", surrogates, most=MAX_SURROGATES)
    random = np.random.default_rng(seed)
    progress = share_of(progress, 1 / (count + 1))
    steps, running = estimator.run(xs, progress)
    unlinked = [estimator.run(xs[_moved(trials, depth, random)], progress)[1][-1] for _ in range(count)]
    there, back = (dict(zip(ESTIMATORS, rates, strict=True)) for rates in running[-1].tolist())
    return DirectedInformation(
        there, back, steps, running, np.reshape(unlinked, (count, 2, 4)), estimator.alphas[0]
    )


def _numbered(sequence: Symbols) -> Integers:
    labels = sequence.tolist() if isinstance(sequence, np.ndarray) else list(sequence)
    return Alphabet(set(labels) or 1).numbers(labels)


def _moved(trials: list[int], depth: int, random: np.random.Generator) -> Integers:
    """Return the places of a surrogate's symbols. Trials of one length are swapped, and others rotated."""
    sizes = np.array(trials)
    starts = sizes.cumsum() - sizes
    sources, margins = starts.copy(), np.minimum(depth + 1, sizes // 4)  # a small turn keeps the link
    turns = random.integers(margins, sizes - margins, endpoint=True)
    for size in np.flatnonzero(np.bincount(sizes) >= MIN_SWAPPED):
        sources[sizes == size], turns[sizes == size] = random.permutation(starts[sizes == size]), 0
    within = np.arange(sizes.sum()) + np.repeat(turns - starts, sizes)
    return np.asarray(np.repeat(sources, sizes) + within % np.repeat(sizes, sizes))


class _Estimator:
    """The three models, of the pairs, of x and of y, for this y and any order of x."""

    def __init__(
        self, xs: Integers, ys: Integers, trials: list[int], settings: Settings, lagged: bool
    ) -> None:
        self._ys, self._trials, self._settings, self._lagged = ys, trials, settings, lagged
        self._total = sum(max(size - settings.start, 0) for size in trials)
        if not self._total:
            raise ValueError(f"no symbol is left after the first {settings.start}")
        x_size, y_size = int(xs.max()) + 1, int(ys.max()) + 1
        self._sizes, self.work = (x_size * y_size, x_size, y_size), self._total * x_size * y_size
        if x_size * y_size > MAX_PAIRS or self.work > MAX_FORECASTS:
            raise TooLargeError(
                f"{self._total:,} pairs of {x_size * y_size:,} kinds are too many: the limits are "
                f"{MAX_PAIRS:,} kinds, and {MAX_FORECASTS:,} for the product"
            )
        self.alphas = [settings.alpha_for(k, symbols, trials) for k, symbols in self._streams(xs)]

    def _streams(self, xs: Integers) -> Iterator[tuple[int, Integers]]:
        """The size of each model's alphabet, and its symbols."""
        return zip(self._sizes, (xs * self._sizes[2] + self._ys, xs, self._ys), strict=True)

    def run(self, xs: Integers, progress: Progress | None) -> tuple[Integers, Floats]:
        """Return some numbers of steps, the last being all, and the estimates after each."""
        steps, running = np.unique(np.linspace(0, self._total, POINTS + 1).astype(int))[1:], []
        done, sums = 0, np.zeros((2, len(ESTIMATORS)))
        for (pairs, _), (x_alone, x), (y_alone, y) in zip(
            *map(self._forecasts, self.alphas, self._streams(xs)), strict=True
        ):
            joint = pairs.reshape(-1, *self._sizes[1:])
            terms = [self._terms(joint, y_alone, x, y), self._terms(joint.swapaxes(1, 2), x_alone, y, x)]
            totals = sums + np.cumsum(terms, axis=2).transpose(2, 0, 1)
            running.append(totals[steps[(done < steps) & (steps <= done + len(x))] - done - 1])
            done, sums = done + len(x), totals[-1]
            if progress:
                progress(len(x) / self._total)
        return steps, np.concatenate(running) / steps[:, None, None]

    def _forecasts(self, alpha: float, stream: tuple[int, Integers]) -> Iterator[tuple[Floats, Integers]]:
        """Yield a new model's forecasts in pieces, with the symbols that came."""
        model = replace(self._settings, alpha=alpha).model(stream[0])
        history, is_coded = self._settings.history(stream[1], self._trials)
        step = max(FORECASTS_PER_STEP // self._sizes[0], 1)
        for piece in (slice(first, first + step) for first in range(0, len(history), step)):
            rows = model._forecasts(history[piece])[is_coded[piece]]
            if len(rows):
                yield rows, history[piece][is_coded[piece]]

    def _terms(self, joint: Floats, alone: Floats, causes: Integers, effects: Integers) -> list[Floats]:
        """Return each estimator's term at each step. `joint` has the axes step, cause and effect."""
        if self._lagged:  # as if the present cause were always the same
            joint, causes = np.einsum("sce->se", joint)[:, None], np.zeros_like(causes)
        steps = np.arange(len(joint))
        conditional = joint / np.einsum("sce->sc", joint)[:, :, None]
        log_conditional, log_alone = np.log(conditional), np.log(alone)
        log_ratio = log_conditional - log_alone[:, None]
        return [
            log_ratio[steps, causes, effects],
            np.einsum("sce,sce->s", joint, log_conditional) - np.einsum("se,se->s", alone, log_alone),
            np.einsum("se,se->s", conditional[steps, causes], log_ratio[steps, causes]).clip(0),
            np.einsum("sce,sce->s", joint, log_ratio).clip(0),
        ]
