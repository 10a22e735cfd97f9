"""The Aggregating Algorithm, which under log loss is Bayes' rule."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from ctwzip.theory import checks
from ctwzip.theory.alphabet import Alphabet
from ctwzip.theory.checks import Floats, Integers
from ctwzip.theory.numerics import log, log_sum_exp, softmax
from ctwzip.theory.predictors.base import (
    BasePredictor,
    Predictor,
    alphabet_of,
    check_room,
    forecast,
    loss_on_all,
    loss_on_each,
)

BATCH = 4096  # symbols between renormalisations; keeps the running sums, and so their rounding, small


class BayesMixture(BasePredictor):
    """The average of the experts' forecasts, each weighted by prior x its probability of the past.

    The experts are any predictors, and the mixture updates them. The prior is uniform by default.
    Against expert i the regret is at most -ln prior[i], on every sequence.
    """

    def __init__(self, experts: Iterable[Predictor], prior: ArrayLike | None = None) -> None:
        self.experts = tuple(experts)
        self._adopt(common_alphabet(self.experts))
        members = [id(member) for member in self._members()]
        if len(set(members)) < len(members):
            raise ValueError("the same expert appears twice, and would learn every symbol twice")
        size = len(self.experts)
        self._log_weights = log(
            np.full(size, 1 / size) if prior is None else checks.distribution("the prior", prior, size)
        )

    @property
    def posterior(self) -> Floats:
        """The weight of each expert, given the symbols so far."""
        return softmax(self._log_weights)

    def predict(self) -> Floats:
        return np.asarray(self.posterior @ [forecast(expert, self.k) for expert in self.experts])

    def _losses(self, symbols: Integers) -> Floats:
        expert_losses = np.array([loss_on_each(expert, symbols) for expert in self.experts])
        losses = np.empty(len(symbols))
        for start in range(0, len(symbols), BATCH):
            losses[start : start + BATCH] = self._weigh(expert_losses[:, start : start + BATCH])
        return losses

    def _total_loss(self, symbols: Integers) -> float:
        return float(self._weigh(np.array([[loss_on_all(expert, symbols)] for expert in self.experts]))[0])

    def _weigh(self, expert_losses: Floats) -> Floats:
        """Apply Bayes' rule to each column of losses in turn, and return the mixture's own.

        A column that every remaining expert rules out costs infinity, and leaves the weights alone.
        """
        log_joints = self._log_weights[:, None] - expert_losses.cumsum(axis=1)
        log_evidence = log_sum_exp(log_joints)
        if log_evidence[-1] > -np.inf:
            self._log_weights = log_joints[:, -1] - log_evidence[-1]
            return -np.diff(log_evidence, prepend=0.0)
        if len(log_evidence) == 1:
            return np.array([np.inf])
        return np.concatenate([self._weigh(half) for half in np.array_split(expert_losses, 2, axis=1)])

    def _check_room(self, steps: int) -> None:
        for expert in self.experts:
            check_room(expert, steps)

    def _members(self) -> Iterable[Predictor]:
        for expert in self.experts:
            yield expert
            if isinstance(expert, BayesMixture):
                yield from expert._members()


def common_alphabet(experts: tuple[Predictor, ...]) -> Alphabet:
    """Experts without labels take those of the others."""
    alphabets = list(map(alphabet_of, experts))
    sizes = sorted({alphabet.k for alphabet in alphabets})
    if not sizes:
        raise ValueError("at least one expert is needed")
    if len(sizes) > 1:
        raise ValueError(f"the experts must share an alphabet, but have the sizes {sizes}")
    labelled = [alphabet for alphabet in alphabets if alphabet.labels is not None]
    if any(alphabet != labelled[0] for alphabet in labelled):
        raise ValueError("the experts must share an alphabet, but their labels or the order of them differ")
    return (labelled or alphabets)[0]
