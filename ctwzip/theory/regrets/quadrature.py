"""Adaptive Gauss-Legendre quadrature over a box of one or two parameters.

The work is done in the unit cube, with theta = low + (high - low) sin^2(pi u / 2). That cancels the
inverse square roots which Jeffreys' prior has wherever a probability reaches zero.
"""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ctwzip.theory.checks import Floats, TooLargeError

POINTS = 16  # along each axis of a cell
NODES, WEIGHTS = np.polynomial.legendre.leggauss(POINTS)
TOLERANCE = 1e-9
NARROWEST = 2.0**-20  # nodes of a narrower cell at the box's edge would round to the edge
NARROWEST_TOLERANCE = 1e-4
MAX_CELLS = 2000

Density = Callable[[Floats], Floats]  # from rows of points in the unit cube to their densities


class Box:
    """The ranges of the parameters."""

    def __init__(self, bounds: ArrayLike) -> None:
        ranges = np.atleast_2d(np.array(bounds, np.float64))
        if ranges.shape not in {(1, 2), (2, 2)}:
            raise ValueError(f"bounds must be one or two pairs (low, high), not {bounds!r}")
        self.low, self.high = ranges.T
        if not (np.isfinite(ranges).all() and (self.low < self.high).all()):
            raise ValueError(f"each pair of bounds must be finite, with low below high, not {bounds!r}")
        self.dimension = len(ranges)

    def parameters(self, points: Floats) -> Floats:
        """Map points of the unit cube into the box, but never onto its edge."""
        theta = self.low + (self.high - self.low) * np.sin(np.pi / 2 * points) ** 2
        return np.asarray(
            np.clip(theta, np.nextafter(self.low, self.high), np.nextafter(self.high, self.low))
        )

    def point(self, theta: Floats) -> Floats:
        return np.asarray(2 / np.pi * np.arcsin(np.sqrt((theta - self.low) / (self.high - self.low))))

    def stretch(self, points: Floats) -> Floats:
        """The volume of the box for each unit of the cube's."""
        return np.asarray(((self.high - self.low) * np.pi / 2 * np.sin(np.pi * points)).prod(axis=-1))


class Cell(NamedTuple):
    """A part of the unit cube, and the quadrature rule on it."""

    corner: Floats
    widths: Floats
    points: Floats  # a row for each node
    masses: Floats  # each node's share of the integral


def make_cell(density: Density, corner: Floats, widths: Floats) -> Cell:
    nodes = np.array(list(itertools.product((NODES + 1) / 2, repeat=len(corner))))
    weights = np.prod(list(itertools.product(WEIGHTS / 2, repeat=len(corner))), axis=1)
    points = corner + widths * nodes
    return Cell(corner, widths, points, density(points) * weights * widths.prod())


def halve(density: Density, cell: Cell, axis: int) -> list[Cell]:
    shift = np.eye(len(cell.widths))[axis] * cell.widths / 2
    return [make_cell(density, corner, cell.widths - shift) for corner in (cell.corner, cell.corner + shift)]


def cover(density: Density, dimension: int) -> list[Cell]:
    """Cover the cube with cells on which the integral of `density` has converged."""
    pending = [make_cell(density, np.zeros(dimension), np.ones(dimension))]
    scale = pending[0].masses.sum()
    cells: list[Cell] = []
    while pending:
        cell = pending.pop()
        splits = [halve(density, cell, axis) for axis in range(dimension)]
        changes = [abs(sum(half.masses.sum() for half in halves) - cell.masses.sum()) for halves in splits]
        axis = int(np.argmax(changes))
        scale = max(scale, cell.masses.sum())  # the first nodes may all have missed a narrow peak
        narrowest = cell.widths[axis] <= NARROWEST
        if changes[axis] <= scale * (NARROWEST_TOLERANCE if narrowest else TOLERANCE):
            cells += splits[axis]
        elif narrowest:
            raise ValueError("the integral of sqrt(det I) does not converge within these bounds: narrow them")
        else:
            pending += splits[axis]
        check_cells(len(cells) + len(pending))
    return cells


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise TooLargeError(
            f"the integral needs over {MAX_CELLS:,} cells: is the family smooth within its bounds?"
        )
