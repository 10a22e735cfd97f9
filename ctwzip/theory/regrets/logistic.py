"""Online logistic regression: predictors that see a row of features before each symbol.

Symbol 0 scores zero, symbol a scores w_a . x, and probabilities are proportional to exp(score). With
two symbols that is p(1) = sigmoid(w . x). Log loss has unbounded gradients, so the guarantees need bounded
weights: they stay within `radius` of zero, and are compared with the best weights within that radius.
"""

import math
from abc import abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from ctwzip.theory import checks
from ctwzip.theory.alphabet import Alphabet, SizeOrLabels
from ctwzip.theory.checks import Floats, Integers, Symbols, TooLargeError
from ctwzip.theory.numerics import log_sum_exp, softmax
from ctwzip.theory.predictors.base import HorizonPredictor
from ctwzip.theory.regrets.bounds import gradient_descent_bound, newton_step_bound
from ctwzip.theory.regrets.hindsight import Fit, fitted

MAX_NEWTON_WEIGHTS = 4096  # Newton's methods keep a square matrix of this side
LEAST_LOG_PENALTY = -32.0  # a ridge this weak costs under 1e-14 nats anywhere within the radius


class _OnlineLogistic(HorizonPredictor):
    def __init__(self, features: ArrayLike, radius: float, k: SizeOrLabels) -> None:
        self._features = _checked_features(features)
        super().__init__(k, len(self._features))
        checks.whole_number("the alphabet size k", self.k, 2)
        self.radius = checks.positive("radius", radius)
        self._weights = np.zeros((self.k - 1) * self._features.shape[1])
        # A gradient is at most this many rows long, and two scores differ by at most this x |w| |x|.
        self._stretch = 1.0 if self.k == 2 else math.sqrt(2)
        longest = float(np.linalg.norm(self._features, axis=1).max(initial=0.0)) or 1.0
        self._largest_gradient = self._stretch * longest
        self._diameter = 2 * self.radius

    @property
    def weights(self) -> Floats:
        """The current weights: a vector for two symbols, otherwise a row for each symbol but 0."""
        return _shaped(self._weights.copy(), self.k)

    def predict(self) -> Floats:
        self._check_room(1)
        return softmax(_scores(self._weights, self._features[self._seen]))

    def _losses(self, symbols: Integers) -> Floats:
        losses = np.empty(len(symbols))
        for position, symbol in enumerate(symbols.tolist()):
            row = self._features[self._seen]
            scores = _scores(self._weights, row)
            log_probabilities = scores - np.logaddexp.reduce(scores)
            losses[position] = -log_probabilities[symbol]
            errors = np.exp(log_probabilities)
            errors[symbol] -= 1
            self._seen += 1
            self._weights = self._descend(np.outer(errors[1:], row).ravel(), row, math.exp(-losses[position]))
        return losses

    @abstractmethod
    def _descend(self, gradient: Floats, row: Floats, probability: float) -> Floats:
        """Return the next weights. `probability` is the one that the symbol had."""


class LogisticGD(_OnlineLogistic):
    """Logistic regression by projected online gradient descent. Its regret grows as sqrt(T).

    `features` has a row for each step, and their number is the horizon. Add a column of ones for a bias.
    """

    def __init__(self, features: ArrayLike, radius: float, *, k: SizeOrLabels = 2) -> None:
        super().__init__(features, radius, k)

    @property
    def regret_bound(self) -> float:
        """The guarantee against `best_logistic`, up to the horizon, in nats."""
        return gradient_descent_bound(self._diameter, self._largest_gradient, self.horizon)

    def _descend(self, gradient: Floats, row: Floats, probability: float) -> Floats:
        step = self._diameter / (self._largest_gradient * math.sqrt(self._seen))
        weights = self._weights - step * gradient
        return weights * (self.radius / max(float(np.linalg.norm(weights)), self.radius))


class LogisticONS(_OnlineLogistic):
    """Logistic regression by Online Newton Step (Hazan, Agarwal and Kale, 2007). Its regret grows as ln T.

    `features` is as for `LogisticGD`. A step is w - A^-1 g, projected in the norm of A, where A sums
    gamma g g^T over the gradients g. The guarantee needs the loss to curve by at least gamma (g . v)^2 / 2
    along every v within the radius. The paper has one gamma for all steps: give it as `curvature`. But to
    be safe it must be as small as exp(-radius x the longest row), and then almost nothing is learnt. So by
    default each step has its own safe gamma, in proportion to the probability that its symbol had.
    """

    def __init__(
        self, features: ArrayLike, radius: float, *, k: SizeOrLabels = 2, curvature: float | None = None
    ) -> None:
        super().__init__(features, radius, k)
        _check_newton_size(len(self._weights))
        self.curvature = None if curvature is None else checks.positive("curvature", curvature)
        # The paper's start for A; or else about the most that the loss on one row can curve.
        start = self.curvature * self._diameter**2 if self.curvature else 4 / self._largest_gradient**2
        self._inverse = start * np.eye(len(self._weights))  # of A

    @property
    def regret_bound(self) -> float:
        """The guarantee against `best_logistic`, up to the horizon, in nats; infinite if there is none."""
        size, gradient, diameter = len(self._weights), self._largest_gradient, self._diameter
        least_odds = math.exp(-self.radius * gradient) / (self.k - 1)  # the loss's exp-concavity
        if self.curvature is None:
            least = _safe_curvature(least_odds / (1 + least_odds), gradient * diameter)
            log_determinant = size * math.log1p(4 * self.horizon / size)  # of A, over that of its start
            return log_determinant / (2 * least) + (self.radius * gradient) ** 2 / 8 if least else math.inf
        if self.curvature > min(1 / (gradient * diameter), least_odds) / 2:
            return math.inf
        return newton_step_bound(size, diameter, gradient, self.curvature, self.horizon)

    def _descend(self, gradient: Floats, row: Floats, probability: float) -> Floats:
        spread = self._stretch * float(np.linalg.norm(row)) * self._diameter
        curvature = self.curvature or _safe_curvature(probability, spread)
        direction = self._inverse @ gradient
        damping = 1 + curvature * (gradient @ direction)
        self._inverse -= curvature * np.outer(direction, direction) / damping  # by Sherman and Morrison
        weights = self._weights - direction / damping
        if np.linalg.norm(weights) <= self.radius:
            return np.asarray(weights)
        inverse_values, axes = np.linalg.eigh(self._inverse)
        return _project(weights, 1 / inverse_values, axes, self.radius)


def _safe_curvature(probability: float, spread: float) -> float:
    """Return a gamma that holds along any v that moves two scores apart by at most `spread`.

    The Hessian H is at least probability x g g^T, and at t v it has shrunk by at most exp(-t spread).
    Integrating twice puts the loss v^T H v / (2 + spread) or more above its tangent.
    """
    return 2 * probability / (2 + spread)


def best_logistic(
    features: ArrayLike, radius: float, sequence: Symbols, *, k: SizeOrLabels = 2
) -> Fit[Floats]:
    """Fit the weights of least log loss within `radius`. The sequence may be shorter than `features`."""
    rows, radius = _checked_features(features), checks.positive("radius", radius)
    alphabet = Alphabet(k)
    k, symbols = checks.whole_number("the alphabet size k", alphabet.k, 2), alphabet.numbers(sequence)
    if len(symbols) > len(rows):
        raise ValueError(f"there are {len(symbols)} symbols, but only {len(rows)} rows of features")
    rows, size = rows[: len(symbols)] * radius, (k - 1) * rows.shape[1]
    _check_newton_size(size)
    weights = _fit_in_unit_ball(rows, symbols, np.zeros(size))
    return fitted(symbols, _loss_and_gradient(weights, rows, symbols, 0.0)[0], _shaped(weights * radius, k))


def _fit_in_unit_ball(rows: Floats, symbols: Integers, weights: Floats) -> Floats:
    """The best weights in the ball are the best under a ridge penalty that is just strong enough."""
    from scipy.optimize import brentq, minimize

    def overshoot(log_penalty: float) -> float:
        nonlocal weights
        arguments, options = (rows, symbols, math.exp(log_penalty)), {"gtol": 1e-13, "maxiter": 1000}
        weights = minimize(
            _loss_and_gradient, weights, arguments, "trust-exact", True, _hessian, options=options
        ).x
        return float(np.linalg.norm(weights)) - 1

    enough = math.log1p(2 * np.linalg.norm(_loss_and_gradient(weights, rows, symbols, 0.0)[1]))
    if (least := overshoot(LEAST_LOG_PENALTY)) > 0:
        overshoot(
            brentq(lambda x: least if x == LEAST_LOG_PENALTY else overshoot(x), LEAST_LOG_PENALTY, enough)
        )
        return weights / float(np.linalg.norm(weights))
    return weights


def _loss_and_gradient(
    weights: Floats, rows: Floats, symbols: Integers, penalty: float
) -> tuple[float, Floats]:
    scores, steps = _scores(weights, rows), np.arange(len(rows))
    log_probabilities = scores - log_sum_exp(scores.T)[:, None]
    errors = np.exp(log_probabilities)
    errors[steps, symbols] -= 1
    loss = penalty * (weights @ weights) / 2 - log_probabilities[steps, symbols].sum()
    return float(loss), (errors[:, 1:].T @ rows).ravel() + penalty * weights


def _hessian(weights: Floats, rows: Floats, _symbols: Integers, penalty: float) -> Floats:
    chances = softmax(_scores(weights, rows))[:, 1:]
    others = range(chances.shape[1])
    blocks = [[rows.T * (chances[:, a] * ((a == b) - chances[:, b])) @ rows for b in others] for a in others]
    return np.asarray(np.block(blocks) + penalty * np.eye(len(weights)))


def _project(point: Floats, values: Floats, axes: Floats, radius: float) -> Floats:
    """The nearest point within `radius` of zero, in the norm with these eigenvalues and eigenvectors."""
    from scipy.optimize import brentq

    pull = values * (axes.T @ point)

    def slack(multiplier: float) -> float:  # nearly linear in Lagrange's multiplier
        return radius / math.hypot(*pull / (values + multiplier)) - 1

    root = brentq(slack, 0, 2 * np.linalg.norm(pull) / radius, xtol=1e-300, disp=False) if slack(0) < 0 else 0
    return np.asarray(axes @ (pull / (values + root)) * min(slack(root) + 1, 1))


def _scores(weights: Floats, rows: Floats) -> Floats:
    others = rows @ weights.reshape(-1, rows.shape[-1]).T
    return np.concatenate([np.zeros((*rows.shape[:-1], 1)), others], axis=-1)


def _shaped(weights: Floats, k: int) -> Floats:
    return weights if k == 2 else weights.reshape(k - 1, -1)


def _checked_features(features: ArrayLike) -> Floats:
    rows = np.array(features, np.float64)
    if rows.ndim != 2 or not rows.shape[1]:
        raise ValueError(
            f"features must have a row for each step and a column or more, not the shape {rows.shape}"
        )
    if not np.isfinite(rows).all():
        raise ValueError(f"row {np.argwhere(~np.isfinite(rows))[0, 0]} of features is not finite")
    return rows


def _check_newton_size(weights: int) -> None:
    if weights > MAX_NEWTON_WEIGHTS:
        raise TooLargeError(
            f"{weights:,} weights are too many for Newton steps: the limit is {MAX_NEWTON_WEIGHTS:,}"
        )
