"""Draws size against time."""

import math
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from matplotlib.transforms import Bbox

from benchmarks.harness.results import DIRECTIONS, Results

_OURS, _PEERS = "#c2410c", "#475569"
# Places to try for a label, in order: its offset in points, and its alignment there.
_PLACES = (
    ((5, 3), "left", "bottom"),
    ((-5, -3), "right", "top"),
    ((5, -3), "left", "top"),
    ((-5, 3), "right", "bottom"),
    ((5, 15), "left", "bottom"),
    ((-5, -15), "right", "top"),
)
_Points = dict[str, tuple[float, float]]


def _colour(name: str) -> str:
    return _OURS if name.startswith("ctwzip") else _PEERS


def _frontier(points: _Points) -> list[tuple[float, float]]:
    """Return the points that no other beats on both time and size, fastest first."""
    best: list[tuple[float, float]] = []
    for seconds, size in sorted(points.values()):
        if not best or size < best[-1][1]:
            best.append((seconds, size))
    return best


def _draw(axes: Axes, direction: str, points: _Points) -> None:
    axes.plot(*zip(*_frontier(points), strict=True), drawstyle="steps-post", color="#cbd5e1", linewidth=1.5)
    for name, point in points.items():
        axes.plot(*point, "o", color=_colour(name), markersize=7)
    axes.set_xscale("log")
    axes.margins(x=0.2, y=0.08)
    axes.set_xlabel(f"Seconds to {direction} (log scale)")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid(color="#f1f5f9")
    axes.spines[["top", "right"]].set_visible(False)


def _label(axes: Axes, points: _Points) -> None:
    """Put each name in the first place beside its point where it covers nothing, and is nearest to it."""
    dots = axes.transData.transform(list(points.values()))
    taken = [Bbox([dot, dot]).padded(6) for dot in dots]
    for own, (name, point) in zip(dots, points.items(), strict=True):
        label = axes.annotate(
            name, point, (0, 0), textcoords="offset points", color=_colour(name), parse_math=False
        )
        for offset, horizontal, vertical in _PLACES:
            label.set(position=offset, horizontalalignment=horizontal, verticalalignment=vertical)
            box = label.get_window_extent()
            start = box.x0 if horizontal == "left" else box.x1, (box.y0 + box.y1) / 2
            is_nearest = all(math.dist(start, own) <= math.dist(start, dot) for dot in dots)
            if is_nearest and not box.count_overlaps(taken):
                break
        taken.append(label.get_window_extent())


def draw(results: Results, path: Path) -> None:
    figure = Figure(figsize=(11, 4.8), dpi=130, layout="constrained")
    FigureCanvasAgg(figure)
    figure.suptitle(f"{results.title}: lower is smaller, left is faster", parse_math=False)
    panels = dict(zip(DIRECTIONS, figure.subplots(1, 2, sharey=True), strict=True))
    points = {
        way: {name: (each.seconds[way][0], each.packed_size / 1000) for name, each in results.totals.items()}
        for way in DIRECTIONS
    }
    for way, axes in panels.items():
        _draw(axes, way, points[way])
    panels["compress"].set_ylabel("Compressed size, kB")
    # Labels are placed in pixels, so the layout must be final first.
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    for way, axes in panels.items():
        _label(axes, points[way])
    figure.savefig(path)
