"""The figures of `analyze` and `tree`. Importing this module needs matplotlib."""

import contextlib
import io
import warnings
from collections.abc import Iterator

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ctwzip.cli.sequences.comparison import Comparison
from ctwzip.theory import Tree
from ctwzip.theory.checks import Context

STRETCHES = 60
MOST_DRAWN_TREES = 6
MOST_DRAWN_NODES = 80
MOST_DRAWN_CHILDREN = 8
LONGEST_LABEL = 13


@contextlib.contextmanager
def _plain_text() -> Iterator[None]:
    """Names from the user's file are never TeX, and a glyph that the font lacks is no cause for alarm."""
    with matplotlib.rc_context({"text.parse_math": False, "text.usetex": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def _render(figure: Figure, image_format: str) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format=image_format, dpi=110)
    return image.getvalue()


def draw_comparison(
    title: str, comparison: Comparison, compressor: tuple[str, float], image_format: str
) -> bytes:
    """`compressor` is a name, and the bits per symbol to mark under it."""
    figure = Figure(figsize=(10, 8), layout="constrained")
    losses, regrets = figure.subplots(2)
    regrets.set_xscale("log")
    regrets.set_yscale("symlog", linthresh=1, linscale=0.3)
    positions = comparison.positions
    ends = np.unique(positions.searchsorted(np.linspace(0, positions[-1], STRETCHES + 1)[1:]))
    edges = np.concatenate([[0], positions[ends]])
    for index, row in enumerate(comparison.rows):
        mixture = row is comparison.rows[-1]
        color, width = ("black", 0.8) if mixture else (f"C{index}", 1.6)
        rates = np.diff(row.loss[ends], prepend=0) / np.diff(edges)
        losses.stairs(rates, edges, baseline=None, label=row.name, color=color, linewidth=width)
        regrets.plot(positions, row.regret, color=color, linewidth=width)
        regrets.plot(positions, row.bound, color=color, linewidth=width * 0.7, linestyle="--")
    losses.axhline(compressor[1], color="gray", linestyle=":", label=compressor[0])
    losses.set(title="Log loss along the file", xlabel="symbol", ylabel="bits per symbol")
    regrets.set(title="Regret (solid) and its bound (dashed)", xlabel="symbols so far", ylabel="bits")
    regrets.set_ylim(bottom=0)
    losses.locator_params(axis="x", nbins=6)
    for axis in (losses.xaxis, regrets.xaxis, regrets.yaxis):
        axis.set_major_formatter("{x:,.10g}")  # the default is TeX
        axis.set_minor_formatter("")
    figure.legend(loc="outside right center", frameon=False)
    with _plain_text():
        figure.suptitle(title)
        return _render(figure, image_format)


def draw_trees(
    title: str, trees: list[Tree], captions: list[str], names: list[str], image_format: str
) -> bytes:
    """Draw each tree with its root on the left: each step to the right goes one symbol further back."""
    drawings = [_TreeDrawing(tree, names) for tree in trees[:MOST_DRAWN_TREES]]
    depth = max(1, *(tree.depth for tree in trees[:MOST_DRAWN_TREES]))
    height = 1.5 + 0.26 * max(drawing.rows for drawing in drawings)
    width = max(3.6, 1.2 + min(depth, 12) * (0.45 + 0.06 * max(map(len, names))))
    with _plain_text():
        figure = Figure(figsize=(max(width * len(drawings), 7), height), layout="constrained")
        panels = figure.subplots(1, len(drawings), squeeze=False, sharey=True)[0]
        for axes, drawing, caption in zip(panels, drawings, captions, strict=False):
            drawing.draw(axes, depth)
            axes.set_title(caption, fontsize=10)
        panels[0].set_ylim(max(drawing.rows for drawing in drawings) - 0.3, -0.7)
        figure.suptitle(title)
        figure.supxlabel(
            "symbols back in time; beside each leaf, the number of symbols that followed it", fontsize=9
        )
        return _render(figure, image_format)


class _TreeDrawing:
    """A layout of the most visited part of a tree. What is left out is summed up in a node "..."."""

    def __init__(self, tree: Tree, names: list[str]) -> None:
        self._names, self._leaves = names, set(tree.leaves)
        self._visits: dict[Context, int] = {}
        for leaf, counts in tree.counts.items():
            for length in range(len(leaf) + 1):
                self._visits[leaf[:length]] = self._visits.get(leaf[:length], 0) + sum(counts.values())
        self._shown = self._most_visited()
        self._nodes: list[tuple[int, float, str, str]] = []  # depth, row, label, remark
        self._edges: list[tuple[int, float, float]] = []  # the parent's depth and row, the child's row
        self.rows = 0
        self._place(())

    def _most_visited(self) -> set[Context]:
        if len(self._visits) <= MOST_DRAWN_NODES:
            return set(self._visits)
        shown: set[Context] = {()}
        siblings: dict[Context, int] = {}
        for context in sorted(self._visits, key=lambda context: (-self._visits[context], len(context)))[1:]:
            parent = context[:-1]
            if parent in shown and siblings.get(parent, 0) < MOST_DRAWN_CHILDREN:
                siblings[parent] = siblings.get(parent, 0) + 1
                shown.add(context)
                if len(shown) == MOST_DRAWN_NODES // 2:
                    break
        return shown

    def _place(self, context: Context) -> float:
        label = self._names[context[-1]] if context else "root"
        if context in self._leaves:
            return self._add_row(len(context), label, f"{self._visits[context]:,}")
        children = [(*context, symbol) for symbol in range(len(self._names))]
        rows = [self._place(child) for child in children if child in self._shown]
        if hidden := [self._visits[child] for child in children if child not in self._shown]:
            rows.append(self._add_row(len(context) + 1, "...", f"{sum(hidden):,} in {len(hidden):,} more"))
        middle = (rows[0] + rows[-1]) / 2
        self._edges += [(len(context), middle, row) for row in rows]
        self._nodes.append((len(context), middle, label, ""))
        return middle

    def _add_row(self, depth: int, label: str, remark: str) -> float:
        self._nodes.append((depth, self.rows, label, remark))
        self.rows += 1
        return self.rows - 1

    def draw(self, axes: Axes, depth: int) -> None:
        for level, parent, child in self._edges:
            axes.plot(
                [level, level + 0.5, level + 0.5, level + 1],
                [parent, parent, child, child],
                color="0.6",
                linewidth=1,
            )
        for level, row, label, remark in self._nodes:
            box = {
                "boxstyle": "round,pad=0.2",
                "facecolor": "#cfe3f5" if remark else "white",
                "edgecolor": "0.6",
            }
            node = axes.text(level, row, label, ha="center", va="center", fontsize=9, bbox=box)
            axes.annotate(
                remark,
                (1, 0.5),
                (6, 0),
                xycoords=node,
                textcoords="offset points",
                va="center",
                fontsize=8,
                color="0.35",
            )
        axes.set(xlim=(-0.5, depth + 1), xticks=range(0, depth + 1, depth // 13 + 1), yticks=[])
        axes.spines[["left", "right", "top"]].set_visible(False)
