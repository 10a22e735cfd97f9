"""Shtarkov's normalised maximum likelihood for i.i.d. sources, as a sequential predictor.

A sequence with the counts n_a has the maximum likelihood prod(n_a^n_a) / T^T. After the counts c_a,
with m symbols to come, the continuations that add j_a to each count weigh, together,

    m! / T^T * prod((c_a + j_a)^(c_a + j_a) / j_a!).

The sum over all j that add up to m is a convolution of one series per symbol. Continuations are
exchangeable, so the next symbol is a with the probability E[j_a] / m.
"""

import math

import numpy as np

from ctwzip.theory.alphabet import SizeOrLabels
from ctwzip.theory.checks import Floats, Integers, TooLargeError
from ctwzip.theory.numerics import log_sum_exp, softmax, x_log_x
from ctwzip.theory.predictors.base import HorizonPredictor, step_by_step
from ctwzip.theory.regrets.minimax import minimax_regret

MAX_TERMS = 1 << 25  # in one convolution
MAX_STEPWISE_TERMS = 1 << 31  # in all the steps of one call


class NML(HorizonPredictor):
    """The minimax predictor against all i.i.d. sources, for sequences of exactly `horizon` symbols.

    Its regret is `minimax_regret(k, horizon)` on each of them. Its forecasts depend on the horizon,
    and each takes time in proportion to the symbols still to come; `log_loss` needs none of them.
    """

    def __init__(self, k: SizeOrLabels, horizon: int) -> None:
        super().__init__(k, horizon)
        self._counts = np.zeros(self.k, np.int64)

    def predict(self) -> Floats:
        self._check_room(1)
        if self._counts.min() == self._counts.max():
            return np.full(self.k, 1 / self.k)
        return _Continuations(self._counts, self.horizon - self._seen).next_symbol()

    def _update(self, symbol: int) -> None:
        self._counts[symbol] += 1
        self._seen += 1

    def _losses(self, symbols: Integers) -> Floats:
        distinct_counts = min(self.k, math.isqrt(2 * (self._seen + len(symbols))) + 1)
        if len(symbols) * distinct_counts * (self.horizon - self._seen) > MAX_STEPWISE_TERMS:
            raise TooLargeError(
                f"{len(symbols):,} forecasts of NML at horizon {self.horizon:,} are too large a "
                "computation; log_loss gives their total at once"
            )
        return step_by_step(self, symbols)

    def _total_loss(self, symbols: Integers) -> float:
        counts = self._counts + np.bincount(symbols, minlength=self.k)
        loss = self._prefix_loss(counts) - self._prefix_loss(self._counts)
        self._counts, self._seen = counts, self._seen + len(symbols)
        return loss

    def _prefix_loss(self, counts: Integers) -> float:
        """-ln of the probability that the sequence starts with a given prefix of these counts."""
        remaining = self.horizon - int(counts.sum())
        if remaining == self.horizon or self.k == 1:
            return 0.0
        log_weight = float(x_log_x(counts).sum())
        if remaining:
            log_weight += _Continuations(counts, remaining).log_total()
        return minimax_regret(self.k, self.horizon) + (self.horizon * math.log(self.horizon) - log_weight)


class _Continuations:
    """The convolution above. Symbols of equal count share a series, which is scaled to start at 1."""

    def __init__(self, counts: Integers, remaining: int) -> None:
        distinct, self.series_of, self.copies = np.unique(counts, return_inverse=True, return_counts=True)
        self.remaining = remaining
        self._check_size(remaining)
        self.added = np.arange(remaining + 1.0)
        # Multiplying term j by tilt^j multiplies every wanted product by tilt^m, so any tilt will do.
        # This one, exact for KT's similar series, keeps the logarithms small.
        self.log_tilt = math.log(remaining / (remaining + counts.sum() + len(counts) / 2)) - 1
        count = distinct[:, None] + self.added[:-1]
        log_ratios = np.log((count + 1) / self.added[1:]) + count * np.log1p(1 / np.maximum(count, 1))
        self.log_series = np.zeros((len(distinct), remaining + 1))
        np.cumsum(log_ratios + self.log_tilt, axis=1, out=self.log_series[:, 1:])

    def next_symbol(self) -> Floats:
        if len(self.series_of) == 2:
            zeros = softmax(self._log_pairs())
            expected = np.array([zeros @ self.added, zeros @ self.added[::-1]])
        else:
            series, size = self._centre()
            spectra = np.fft.rfft(series, size)
            # All factors but one, by products from both ends: a spectrum may be too small to divide by.
            others = spectra ** (self.copies[:, None] - 1)
            powers = others * spectra
            others[1:] *= np.cumprod(powers[:-1], axis=0)
            others[:-1] *= np.cumprod(powers[:0:-1], axis=0)[::-1]
            convolved = np.fft.irfft(others * np.fft.rfft(series * self.added, size), size)
            expected = convolved[self.series_of, self.remaining]
        return np.asarray(expected / expected.sum())

    def log_total(self) -> float:
        """ln of m! times the convolution's term m."""
        if len(self.series_of) == 2:
            log_term = float(log_sum_exp(self._log_pairs()))
        else:
            series, size = self._centre()
            spectrum = np.prod(np.fft.rfft(series, size) ** self.copies[:, None], axis=0)
            log_scale = float(self.copies @ log_sum_exp(self.log_series.T))
            log_term = math.log(np.fft.irfft(spectrum, size)[self.remaining]) + log_scale
        return log_term + (math.lgamma(self.remaining + 1) - self.remaining * self.log_tilt)

    def _log_pairs(self) -> Floats:
        """With two symbols the convolution's terms are few enough to list: j and m - j."""
        return np.asarray(self.log_series[self.series_of[0]] + self.log_series[self.series_of[1], ::-1])

    def _centre(self) -> tuple[Floats, int]:
        """Return the series as distributions whose sum has a mean near m, and a length for their FFT.

        An FFT is accurate only relative to its largest terms, so the wanted term must be among them.
        """
        while True:
            series = softmax(self.log_series)
            means = series @ self.added
            variance = float(self.copies @ (series @ self.added**2 - means**2))
            shortfall = self.remaining - float(self.copies @ means)
            if shortfall**2 <= variance:
                break
            newton_step = shortfall / variance
            self.log_tilt += newton_step
            self.log_series += newton_step * self.added
        # What lies beyond the length wraps round onto term m; 40 deviations out, that is e^-40.
        reach = min(self.remaining + 40 * math.sqrt(variance) + 64, len(self.series_of) * self.remaining)
        size = 1 << int(reach).bit_length()
        self._check_size(size)
        return series, size

    def _check_size(self, length: int) -> None:
        if len(self.copies) * length > MAX_TERMS:
            raise TooLargeError(
                f"NML's sum over the {self.remaining:,} symbols still to come is too large to compute; "
                "log_loss of a sequence that fills the horizon needs no such sum, and KT is close"
            )
