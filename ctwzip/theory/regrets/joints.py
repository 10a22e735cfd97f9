"""A forecaster and a distribution over whole sequences are the same thing. This converts them."""

import copy
import itertools
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ctwzip.theory import checks
from ctwzip.theory.alphabet import SizeOrLabels
from ctwzip.theory.checks import Floats, Integers, TooLargeError
from ctwzip.theory.numerics import softmax
from ctwzip.theory.predictors.base import (
    HorizonPredictor,
    Predictor,
    alphabet_of,
    check_room,
    feed,
    forecast,
    has_fast_path,
    step_by_step,
)
from ctwzip.theory.predictors.experts import MarkovChain
from ctwzip.theory.predictors.mixture import common_alphabet
from ctwzip.theory.regrets.shtarkov import SymbolCounts, TransitionCounts

MAX_TABLE_BITS = 24  # at most 2^24 sequences where array arithmetic lists them,
MAX_WALK_BITS = 18  # and 2^18 where each takes a call in Python


def is_enumerable(k: int, horizon: int, limit_bits: int) -> bool:
    return horizon * math.log2(max(k, 2)) <= limit_bits


def check_enumerable(k: int, horizon: int, limit_bits: int) -> None:
    if not is_enumerable(k, horizon, limit_bits):
        raise TooLargeError(
            f"the {k}^{horizon} sequences of this horizon are too many to list: the limit is 2^{limit_bits}"
        )


def joint(predictor: Predictor, horizon: int) -> Floats:
    """Return the probability of every sequence of `horizon` symbols, in an array with an axis a step.

    `joint(KT(2), 3)[0, 1, 1]` is the probability of 0, 1, 1. The predictor is unchanged.
    """
    k, horizon = alphabet_of(predictor).k, checks.whole_number("horizon", horizon)
    check_room(predictor, horizon)
    if has_fast_path(predictor) and isinstance(predictor, MarkovChain):
        check_enumerable(k, horizon, MAX_TABLE_BITS)
        return predictor._joint(horizon).reshape((k,) * horizon)
    check_enumerable(k, horizon, MAX_WALK_BITS)
    return _chain_rule(predictor, k, horizon) if horizon else np.ones(())


def _chain_rule(predictor: Predictor, k: int, horizon: int) -> Floats:
    first = forecast(predictor, k)
    if horizon == 1:
        return first
    table = np.zeros((k,) * horizon)
    for symbol in np.flatnonzero(first).tolist():
        branch = copy.deepcopy(predictor)
        feed(branch, symbol)
        table[symbol] = first[symbol] * _chain_rule(branch, k, horizon - 1)
    return table


class JointForecaster(HorizonPredictor):
    """The forecaster of a joint distribution: each conditional is a sum over all continuations.

    `joint` is an array with an axis a step, or a function from a tuple of symbols to its probability.
    After a symbol of probability zero the conditionals are undefined, and are taken to be uniform.
    """

    def __init__(
        self, k: SizeOrLabels, horizon: int, joint: ArrayLike | Callable[[tuple[Any, ...]], float]
    ) -> None:
        super().__init__(k, horizon)
        if callable(joint):
            check_enumerable(self.k, self.horizon, MAX_WALK_BITS)
            joint = [joint(sequence) for sequence in itertools.product(self.alphabet, repeat=self.horizon)]
        else:
            check_enumerable(self.k, self.horizon, MAX_TABLE_BITS)
            shape = (self.k,) * self.horizon
            if np.shape(joint) != shape:
                raise ValueError(f"the joint must have the shape {shape}, not {np.shape(joint)}")
        self._continuations = checks.distribution("the joint", np.ravel(joint))

    def predict(self) -> Floats:
        self._check_room(1)
        masses = self._continuations.reshape(self.k, -1).sum(axis=1)
        return np.asarray(masses / masses.sum()) if masses.any() else np.full(self.k, 1 / self.k)

    def _update(self, symbol: int) -> None:
        self._continuations = self._continuations.reshape(self.k, -1)[symbol]
        self._seen += 1

    def _losses(self, symbols: Integers) -> Floats:
        return step_by_step(self, symbols)


class FiniteNML(JointForecaster):
    """Normalised maximum likelihood for a finite class: p(y) is proportional to the best expert's p(y).

    Its regret is `minimax_regret` on every sequence of `horizon` symbols that some expert allows.
    For `IID` and `MarkovChain` experts it sums over counts, so the horizon may be long. For others it lists
    every sequence. The experts are unchanged.
    """

    _types: SymbolCounts | TransitionCounts | None = None

    def __init__(self, experts: Iterable[Predictor], horizon: int) -> None:
        members = tuple(experts)
        alphabet, horizon = common_alphabet(members), checks.whole_number("horizon", horizon)
        if types := _by_types(members, alphabet.k, horizon):
            HorizonPredictor.__init__(self, alphabet.labels or alphabet.k, horizon)
            self._types, log_total = types, types.log_total
        else:
            best = joint(members[0], horizon)
            for expert in members[1:]:
                best = np.maximum(best, joint(expert, horizon))
            super().__init__(alphabet.labels or alphabet.k, horizon, best / best.sum())
            log_total = math.log(best.sum())
        self.minimax_regret = max(log_total, 0.0)

    def predict(self) -> Floats:
        if self._types is None:
            return super().predict()
        self._check_room(1)
        log_masses = self._types.log_masses()
        return softmax(log_masses) if log_masses.max() > -np.inf else np.full(self.k, 1 / self.k)

    def _update(self, symbol: int) -> None:
        if self._types is None:
            super()._update(symbol)
        else:
            self._types.update(symbol)
            self._seen += 1


def _by_types(experts: tuple[Predictor, ...], k: int, horizon: int) -> SymbolCounts | TransitionCounts | None:
    """None leaves it to the list of all sequences."""
    chains = [expert for expert in experts if has_fast_path(expert) and isinstance(expert, MarkovChain)]
    if len(chains) < len(experts):
        return None
    if not any(chain.order for chain in chains) and SymbolCounts.fits(k, horizon):
        return SymbolCounts(chains, horizon)
    return None if is_enumerable(k, horizon, MAX_TABLE_BITS) else TransitionCounts(chains, horizon)
