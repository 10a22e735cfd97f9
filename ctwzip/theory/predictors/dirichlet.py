"""Bayes mixtures of all i.i.d. sources, which come down to adding a constant to each count."""

import numpy as np
from numpy.typing import ArrayLike

from ctwzip.theory import checks
from ctwzip.theory.alphabet import Alphabet, SizeOrLabels
from ctwzip.theory.checks import Floats, Integers
from ctwzip.theory.numerics import earlier_occurrences
from ctwzip.theory.predictors.base import BasePredictor
from ctwzip.theory.predictors.experts import IID


class Dirichlet(BasePredictor):
    """The mixture under a Dirichlet prior: p(a) = (n_a + alpha_a) / (n + the sum of alpha).

    `alpha` holds a positive pseudo-count for each symbol.
    """

    def __init__(self, alpha: ArrayLike, *, alphabet: SizeOrLabels | None = None) -> None:
        self._alpha = np.array(alpha, np.float64)
        if self._alpha.ndim != 1 or not len(self._alpha):
            raise ValueError(f"alpha must list a pseudo-count for each symbol, not {alpha!r}")
        checks.positive("each pseudo-count in alpha", float(self._alpha.min()))
        self._alpha_sum = checks.positive("the sum of alpha", float(self._alpha.sum()))
        self._adopt_labels(alphabet, len(self._alpha))
        self._counts = np.zeros(self.k, np.int64)

    @property
    def counts(self) -> Integers:
        """How often each symbol has been seen."""
        return self._counts.copy()

    def predict(self) -> Floats:
        return np.asarray((self._counts + self._alpha) / (self._counts.sum() + self._alpha_sum))

    def _update(self, symbol: int) -> None:
        self._counts[symbol] += 1

    def _losses(self, symbols: Integers) -> Floats:
        counts = self._counts[symbols] + earlier_occurrences(symbols)
        totals = self._counts.sum() + np.arange(len(symbols))
        self._counts += np.bincount(symbols, minlength=self.k)
        return np.asarray(-np.log((counts + self._alpha[symbols]) / (totals + self._alpha_sum)))

    def _frozen(self) -> BasePredictor:
        return IID(self.predict())


class Laplace(Dirichlet):
    """Laplace's rule of succession, from the uniform prior: p(a) = (n_a + 1) / (n + k)."""

    def __init__(self, k: SizeOrLabels) -> None:
        alphabet = Alphabet(k)
        super().__init__(np.ones(alphabet.k), alphabet=alphabet.labels)


class KT(Dirichlet):
    """The Krichevsky-Trofimov estimator, from Jeffreys' prior: p(a) = (n_a + 1/2) / (n + k/2)."""

    def __init__(self, k: SizeOrLabels) -> None:
        alphabet = Alphabet(k)
        super().__init__(np.full(alphabet.k, 0.5), alphabet=alphabet.labels)
