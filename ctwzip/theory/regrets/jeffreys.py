"""Jeffreys' prior, its mixture and the expansion of the minimax regret, for a user's own family."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ctwzip.theory import checks
from ctwzip.theory.alphabet import Alphabet
from ctwzip.theory.checks import Floats, Integers, Symbols
from ctwzip.theory.numerics import log, log_sum_exp, softmax
from ctwzip.theory.predictors.base import BasePredictor, step_by_step
from ctwzip.theory.regrets.hindsight import Fit, fitted
from ctwzip.theory.regrets.minimax import fisher_expansion
from ctwzip.theory.regrets.quadrature import POINTS, Box, Cell, check_cells, cover, halve

DIFFERENCE_STEP = 2e-4  # in the unit cube; balances rounding against the error of the formula
STENCIL = {-2: 1 / 12, -1: -8 / 12, 1: 8 / 12, 2: -1 / 12}  # a first derivative, to fourth order
# The posterior is measured in standard deviations from its peak.
NEGLIGIBLE_DISTANCE = 8.0
RESOLVED_SPAN = 5.0


def fisher_integral(information: Callable[..., ArrayLike], bounds: ArrayLike) -> float:
    """Return the integral of sqrt(det I), for any class of one or two parameters, discrete or not.

    `information(*theta)` is the Fisher information of one observation: a number, or a 2 x 2 matrix.
    `bounds` has a pair (low, high) for each parameter.
    """
    box = Box(bounds)
    return _mass(cover(partial(_given_density, information, box), box.dimension))


class Family:
    """I.i.d. sources with one or two parameters: `distribution(*theta)` returns k probabilities.

    `bounds` has a pair (low, high) for each parameter. The distribution must be smooth between them,
    and is never called on them. The Fisher information is found by numerical differentiation.
    """

    def __init__(self, distribution: Callable[..., ArrayLike], bounds: ArrayLike) -> None:
        self._distribution, self._box = distribution, Box(bounds)
        self.dimension = self._box.dimension
        centre = self._box.parameters(np.full(self.dimension, 0.5))
        self.k = len(checks.distribution("the family's distribution", distribution(*centre.tolist())))
        if self.k <= self.dimension:
            raise ValueError(f"{self.k} symbols cannot tell {self.dimension} parameters apart")

    def fisher_information(self, *theta: float) -> Floats:
        """Return the matrix I(theta), for one symbol."""
        point = self._point(theta)
        slopes = (self._box.high - self._box.low) * np.pi / 2 * np.sin(np.pi * point)
        return np.asarray(self._information(point[None])[0] / np.outer(slopes, slopes))

    def fisher_integral(self) -> float:
        """Return the integral of sqrt(det I) between the bounds."""
        return _mass(self._cells)

    def jeffreys_prior(self, *theta: float) -> float:
        """Return the prior's density: sqrt(det I(theta)), normalised."""
        return float(_root_determinant(self.fisher_information(*theta))) / self.fisher_integral()

    def asymptotic_regret(self, horizon: int) -> float:
        """Return the Fisher-information expansion of the minimax regret, in nats. It is not a bound."""
        return fisher_expansion(self.dimension, horizon, math.log(self.fisher_integral()))

    def best(self, sequence: Symbols) -> Fit[tuple[float, ...]]:
        """Fit the member of maximum likelihood."""
        from scipy.optimize import minimize

        symbols = checks.symbols(sequence, self.k)
        counts, grid = np.bincount(symbols, minlength=self.k), _Grid(self)

        def loss(point: Floats) -> float:
            return -float(_log_likelihoods(log(self._probabilities(point[None]).T), counts)[0])

        best_node = grid.resolve(counts).argmax()
        point = grid.points[best_node]
        if loss(point) < np.inf:  # the map from the cube folds back at its faces, so no bounds are needed
            simplex = point + np.eye(self.dimension + 1, self.dimension, -1) / POINTS
            options = {"initial_simplex": simplex, "xatol": 1e-10, "fatol": np.inf, "maxiter": 10_000}
            point = minimize(loss, point, method="Nelder-Mead", options=options).x
        return fitted(symbols, loss(point), tuple(self._box.parameters(point).tolist()))

    @cached_property
    def _cells(self) -> list[Cell]:
        # Rounding leaves a singular matrix with a small determinant, so compare it with the diagonal.
        probes = np.random.default_rng(0).uniform(0.1, 0.9, (POINTS**2, self.dimension))
        matrices = self._information(probes)
        diagonals = np.diagonal(matrices, axis1=1, axis2=2)
        if not (
            (np.linalg.det(matrices) > 1e-12 * diagonals.prod(axis=1)) & (diagonals.min(axis=1) > 1e-20)
        ).any():
            raise ValueError(
                "the Fisher information is singular: each parameter must have an effect of its own"
            )
        return cover(self._density, self.dimension)

    def _point(self, theta: tuple[float, ...]) -> Floats:
        values = np.array(theta, np.float64)
        if (
            values.shape != (self.dimension,)
            or not ((self._box.low < values) & (values < self._box.high)).all()
        ):
            raise ValueError(
                f"theta must be {self.dimension} number(s) strictly within the bounds, not {theta}"
            )
        return self._box.point(values)

    def _probabilities(self, points: Floats) -> Floats:
        thetas = self._box.parameters(points).tolist()
        rows = [self._distribution(*theta) for theta in thetas]
        try:
            return checks.distributions(
                "the family's distribution", np.array(rows).reshape(len(rows), self.k)
            )
        except ValueError:
            for theta, row in zip(thetas, rows, strict=True):
                checks.distribution(f"the family's distribution at {tuple(theta)}", row, self.k)
            raise

    def _information(self, points: Floats) -> Floats:
        """I = 4 sum(grad sqrt(p) grad sqrt(p)^T), in the cube's coordinates. It never divides by p."""
        steps = np.minimum(DIFFERENCE_STEP, np.minimum(points, 1 - points) / 32)
        slopes = np.zeros((len(points), self.dimension, self.k))
        for axis, unit in enumerate(np.eye(self.dimension)):
            for offset, weight in STENCIL.items():
                slopes[:, axis] += weight * np.sqrt(self._probabilities(points + offset * steps * unit))
        slopes /= steps[:, :, None]
        return np.asarray(4 * slopes @ slopes.transpose(0, 2, 1))

    def _density(self, points: Floats) -> Floats:
        return _root_determinant(self._information(points))


class JeffreysMixture(BasePredictor):
    """The Bayes mixture of a `Family` under Jeffreys' prior. For all i.i.d. sources it would be `KT`.

    Its regret tends to the minimax regret only where the best parameters lie inside the bounds; at their
    edge it stays higher. The quadrature is refined as the posterior narrows, so long sequences are fine.
    """

    def __init__(self, family: Family) -> None:
        self.family = family
        self._adopt(Alphabet(family.k))
        self._grid = _Grid(family)
        self._counts = np.zeros(self.k, np.int64)

    def predict(self) -> Floats:
        log_posterior = self._log_joints(self._counts)
        if log_posterior.max() == -np.inf:  # after an impossible symbol, any forecast is as good
            log_posterior = self._grid.log_masses
        return softmax(log_posterior) @ self._grid.probabilities

    def _update(self, symbol: int) -> None:
        self._counts[symbol] += 1

    def _losses(self, symbols: Integers) -> Floats:
        return step_by_step(self, symbols)

    def _total_loss(self, symbols: Integers) -> float:
        counts = self._counts + np.bincount(symbols, minlength=self.k)
        before, after = (float(log_sum_exp(self._log_joints(each))) for each in (self._counts, counts))
        if before == -np.inf:
            return super()._total_loss(symbols)
        self._counts = counts
        return before - after

    def _log_joints(self, counts: Integers) -> Floats:
        log_likelihoods = self._grid.resolve(counts)
        return log_likelihoods + self._grid.log_masses


class _Patch(NamedTuple):
    cell: Cell
    probabilities: Floats  # a row for each node


class _Grid:
    """The quadrature nodes of a family, refined wherever a likelihood needs more."""

    def __init__(self, family: Family) -> None:
        self._family = family
        self._use([self._patch(cell) for cell in family._cells])

    def resolve(self, counts: Integers) -> Floats:
        """Split the cells that are near the peak and too wide for it; return each node's log likelihood."""
        while True:
            log_likelihoods = _log_likelihoods(self._log_probabilities, counts)
            axes = self._axes_to_split(log_likelihoods)
            if not axes:
                return log_likelihoods
            check_cells(len(self._patches) + len(axes))
            patches = [patch for index, patch in enumerate(self._patches) if index not in axes]
            for index, axis in axes.items():
                patches += map(self._patch, halve(self._family._density, self._patches[index].cell, axis))
            self._use(patches)

    def _axes_to_split(self, log_likelihoods: Floats) -> dict[int, int]:
        peak = log_likelihoods.max()
        if peak == -np.inf:
            return {}
        shape = (len(self._patches), *[POINTS] * self._family.dimension)
        within = tuple(range(1, len(shape)))
        distances = np.sqrt(2 * (peak - log_likelihoods)).reshape(shape)
        nearest = distances.min(axis=within, keepdims=True)
        # An impossible node has no distance, and must not make its cell split for ever.
        distances = np.where(np.isinf(distances), np.nan_to_num(nearest), distances)
        spans = np.array([np.ptp(distances, axis=axis, keepdims=True).max(axis=within) for axis in within])
        # The peak may lie between the nodes, and so be nearer than any of them.
        near = nearest.ravel() - spans.sum(axis=0) / 8 < NEGLIGIBLE_DISTANCE
        coarse = np.flatnonzero(near & (spans.max(axis=0) > RESOLVED_SPAN))
        return dict(zip(coarse.tolist(), spans.argmax(axis=0)[coarse].tolist(), strict=True))

    def _patch(self, cell: Cell) -> _Patch:
        return _Patch(cell, self._family._probabilities(cell.points))

    def _use(self, patches: list[_Patch]) -> None:
        self._patches = patches
        self.points = np.concatenate([patch.cell.points for patch in patches])
        self.log_masses = log(np.concatenate([patch.cell.masses for patch in patches]))
        self.probabilities = np.concatenate([patch.probabilities for patch in patches])
        self._log_probabilities = log(self.probabilities.T.copy())


def _log_likelihoods(log_probabilities: Floats, counts: Integers) -> Floats:
    """`log_probabilities` has a row for each symbol, and a column for each node."""
    seen = counts > 0  # 0 ln 0 = 0
    return np.asarray(np.einsum("a,an->n", counts[seen].astype(np.float64), log_probabilities[seen]))


def _given_density(information: Callable[..., ArrayLike], box: Box, points: Floats) -> Floats:
    matrices = []
    for theta in box.parameters(points).tolist():
        matrix = np.atleast_2d(np.asarray(information(*theta), np.float64))
        if (
            matrix.shape != (box.dimension,) * 2
            or not np.isfinite(matrix).all()
            or matrix.diagonal().min() < 0
        ):
            raise ValueError(
                f"at {tuple(theta)}, {matrix.tolist()} is no Fisher information for these bounds"
            )
        matrices.append(matrix)
    return _root_determinant(np.array(matrices)) * box.stretch(points)


def _root_determinant(matrices: Floats) -> Floats:
    return np.asarray(np.sqrt(np.maximum(np.linalg.det(matrices), 0)))


def _mass(cells: list[Cell]) -> float:
    return math.fsum(cell.masses.sum() for cell in cells)
