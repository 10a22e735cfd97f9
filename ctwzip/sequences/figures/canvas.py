"""What the figures share: rendering, plain numbers on the axes, and curves that cannot hide each other."""

import io
import warnings
from collections.abc import Callable

import matplotlib
import numpy as np
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ctwzip.tables import printable
from ctwzip.theory.checks import Floats

MAX_TITLE = 90
THINNEST, WIDENING, WIDEST = 1.2, 2.0, 11.0  # in points
NEAR = 0.012  # of the axis' height
MIN_SHARED = 0.2  # of the points, for one curve to hide another


def render(draw: Callable[[], Figure], title: str, image_format: str) -> bytes:
    """Names from the user's file are never TeX, and a glyph that the font lacks is no cause for alarm."""
    with matplotlib.rc_context({"text.parse_math": False, "text.usetex": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure, image = draw(), io.BytesIO()
        figure.suptitle(printable(title if len(title) <= MAX_TITLE else f"...{title[-MAX_TITLE:]}"))
        figure.savefig(image, format=image_format, dpi=110)
        return image.getvalue()


def plain_numbers(*axes: Axis) -> None:
    for axis in axes:
        axis.set_major_formatter("{x:,.10g}")  # the default is TeX
        axis.set_minor_formatter("")


def mark_places(axis: Axis, count: int, place: Callable[[int], str]) -> None:
    """Give an axis that counts symbols the rows' own labels or positions."""
    longest = max(len(place(0)), len(place(count - 1)))
    axis.set_major_locator(MaxNLocator(max(80 // (longest + 5), 2), integer=True, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda index, _: place(int(index)) if 0 <= index < count else "")


def nested_widths(curves: Floats) -> list[float]:
    """Make each curve wider than the later ones that run on top of it, so that its edges show.

    `curves` has a row for each, in the order of drawing and on the scale of the axis.
    """
    tolerance, layers = NEAR * np.ptp(curves), np.zeros(len(curves))
    for index in reversed(range(len(curves) - 1)):
        covers = (abs(curves[index + 1 :] - curves[index]) <= tolerance).mean(axis=1) >= MIN_SHARED
        layers[index] = (layers[index + 1 :][covers] + 1).max(initial=0)
    return list(THINNEST + layers * min(WIDENING, (WIDEST - THINNEST) / max(layers.max(), 1)))


def in_stretches(values: Floats, count: int) -> tuple[Floats, Floats]:
    """Return the means of at most `count` equal stretches, and the edges between those."""
    edges = np.linspace(0, len(values), min(count, len(values)) + 1).astype(int)
    return np.add.reduceat(values, edges[:-1]) / np.diff(edges), edges.astype(float)
