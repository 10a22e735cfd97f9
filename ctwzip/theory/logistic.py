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
from ctwzip.theory.bounds import gradient_descent_bound, newton_step_bound
from ctwzip.theory.checks import Floats, Integers, Symbols, TooLargeError
from ctwzip.theory.hindsight import Fit
from ctwzip.theory.numerics import log_sum_exp, softmax
from ctwzip.theory.predictor import HorizonPredictor

MAX_NEWTON_WEIGHTS = 4096  # Newton's methods keep a square matrix of this side
MAX_NEWTON_STEPS = 200


class _OnlineLogistic(HorizonPredictor):
    def __init__(self, features: ArrayLike, radius: float, k: int) -> None:
        self._features = _checked_features(features)
        super().__init__(checks.whole_number("the alphabet size k", k, 2), len(self._features))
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

    def __init__(self, features: ArrayLike, radius: float, *, k: int = 2) -> None:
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
        self, features: ArrayLike, radius: float, *, k: int = 2, curvature: float | None = None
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


def best_logistic(features: ArrayLike, radius: float, sequence: Symbols, *, k: int = 2) -> Fit[Floats]:
    """Fit the weights of least log loss within `radius`. The sequence may be shorter than `features`."""
    rows, radius = _checked_features(features), checks.positive("radius", radius)
    k = checks.whole_number("the alphabet size k", k, 2)
    symbols = checks.symbols(sequence, k)
    if len(symbols) > len(rows):
        raise ValueError(f"there are {len(symbols)} symbols, but only {len(rows)} rows of features")
    rows, size = rows[: len(symbols)], (k - 1) * rows.shape[1]
    _check_newton_size(size)

    def loss_at(weights: Floats) -> float:
        scores = _scores(weights, rows)
        return float((log_sum_exp(scores.T) - scores[np.arange(len(rows)), symbols]).sum())

    weights = np.zeros(size)
    loss = loss_at(weights)
    for _ in range(MAX_NEWTON_STEPS):
        step = _newton_target(weights, rows, symbols, radius) - weights
        candidates = (weights + step / 2**halvings for halvings in range(40))
        better = next((candidate for candidate in candidates if loss_at(candidate) < loss), None)
        if better is None:
            break
        weights, loss = better, loss_at(better)
    return Fit(loss, _shaped(weights, k))


def _newton_target(weights: Floats, rows: Floats, symbols: Integers, radius: float) -> Floats:
    """The minimum, within the radius, of the loss's quadratic approximation at `weights`."""
    probabilities = softmax(_scores(weights, rows))[:, 1:]
    others = range(probabilities.shape[1])
    gradient = ((probabilities - (symbols[:, None] == np.add(others, 1))).T @ rows).ravel()
    hessian = np.block(
        [
            [rows.T * (probabilities[:, a] * ((a == b) - probabilities[:, b])) @ rows for b in others]
            for a in others
        ]
    )
    values, axes = np.linalg.eigh(hessian)
    values = np.maximum(values, max(values[-1] * 1e-14, 1e-100))  # collinear features leave flat directions
    return _project(weights - axes @ (axes.T @ gradient / values), values, axes, radius)


def _project(point: Floats, values: Floats, axes: Floats, radius: float) -> Floats:
    """The nearest point within `radius` of zero, in the norm with these eigenvalues and eigenvectors."""
    pull, multiplier = values * (axes.T @ point), 0.0
    for _ in range(MAX_NEWTON_STEPS):
        nearest = pull / (values + multiplier)
        length = float(np.linalg.norm(nearest))
        if length <= radius * (1 + 1e-13):
            break
        # 1 / length is concave in the Lagrange multiplier, so Newton's method rises to the root.
        multiplier += (length / radius - 1) / float(((nearest / length) ** 2 / (values + multiplier)).sum())
    return np.asarray(axes @ nearest * (radius / max(length, radius)))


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
