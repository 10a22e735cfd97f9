"""The figure of `analyze`."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ctwzip.sequences.comparison import Comparison
from ctwzip.sequences.figures.canvas import nested_widths, plain_numbers

STRETCHES = 60
COLOURS = ["#9ecae1", "#e6550d", "#fdd835", "#31a354", "#756bb1", "#f781bf", "#00c5d4", "#8c564b", "#08519c"]


def draw_comparison(comparison: Comparison, compressor: tuple[str, float]) -> Figure:
    """`compressor` is a name, and the bits per symbol to mark under it."""
    figure = Figure(figsize=(10, 9), layout="constrained")
    losses, regrets, bounds = figure.subplots(3)
    rows, positions = comparison.rows, comparison.positions
    colours = [*(COLOURS[index % len(COLOURS)] for index in range(len(rows) - 1)), "black"]
    ends = np.unique(positions.searchsorted(np.linspace(0, positions[-1], STRETCHES + 1)[1:]))
    edges = np.concatenate([[0], positions[ends]])
    rates = np.diff([row.loss[ends] for row in rows], prepend=0) / np.diff(edges)
    for rate, colour, width in zip(rates, colours, nested_widths(rates), strict=True):
        losses.stairs(rate, edges, baseline=None, color=colour, linewidth=width)
    whole = losses.axhline(compressor[1], color="gray", linestyle=":", label=compressor[0])
    losses.set(title="Log loss along the file", xlabel="symbol", ylabel="bits per symbol")
    losses.locator_params(axis="x", nbins=6)
    highest = 1.5 * max(max(row.bound.max() for row in rows), 1)
    panels = [
        (regrets, "Regret", [row.regret for row in rows]),
        (bounds, "Its bound", [row.bound for row in rows]),
    ]
    for axes, title, curves in panels:
        axes.set_xscale("log")
        axes.set_yscale("symlog", linthresh=1, linscale=0.3)
        for curve, colour, width in zip(curves, colours, nested_widths(np.arcsinh(curves)), strict=True):
            axes.plot(positions, curve, color=colour, linewidth=width)
        axes.set(title=title, xlabel="symbols so far", ylabel="bits", ylim=(0, highest))
        axes.grid(color="0.92")
        plain_numbers(axes.xaxis, axes.yaxis)
    plain_numbers(losses.xaxis)
    keys = [
        Line2D([], [], color=colour, linewidth=3, label=row.name)
        for row, colour in zip(rows, colours, strict=True)
    ]
    figure.legend(handles=[*keys, whole], loc="outside right center", frameon=False)
    figure.supxlabel("Where curves coincide, the lower one is drawn wider.", fontsize=9)
    return figure
