"""The figures of `segment`, `entropy` and `score`."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ctwzip.sequences.figures.canvas import in_stretches, plain_numbers
from ctwzip.theory import Segmentation
from ctwzip.theory.checks import Floats, Integers

STRETCHES, FINE_STRETCHES = 80, 800
MAX_DRAWN_SYMBOLS = 9
ACCENT = "#c0392b"


def draw_changes(
    found: Segmentation, costs: list[tuple[int, Floats]], symbols: Integers, names: list[str]
) -> Figure:
    """`costs` has each segment's start, and the bits of its symbols."""
    figure = Figure(figsize=(11, 7.5), layout="constrained")
    panels = figure.subplot_mosaic(
        [["shares", "key"], ["costs", "."], ["places", "counts"]], width_ratios=[4, 1]
    )
    _draw_shares(panels["shares"], symbols, names)
    panels["key"].legend(
        *(each[::-1] for each in panels["shares"].get_legend_handles_labels()),
        loc="center left",
        frameon=False,
    ).set_in_layout(False)
    panels["key"].set_axis_off()
    for start, bits in costs:
        means, edges = in_stretches(bits, max(STRETCHES * len(bits) // len(symbols), 1))
        panels["costs"].stairs(means, start + edges, baseline=None, color="0.6")
        panels["costs"].hlines(bits.mean(), start, start + len(bits), color="C0", linewidth=2.5)
    panels["costs"].margins(y=0.3)
    panels["costs"].set(
        title="Log loss under each segment's own model, and its mean", ylabel="bits per symbol"
    )
    means, edges = in_stretches(found.probabilities, FINE_STRETCHES)
    panels["places"].stairs(
        means * np.diff(edges), edges, fill=True, color=ACCENT, edgecolor=ACCENT, linewidth=1.2
    )
    title = f"Where a segment starts ({'exact' if found.exact else 'approximate'})"
    panels["places"].set(title=title, xlabel="symbol", ylabel="probability")
    for name in ("shares", "costs", "places"):
        panels[name].set(xlim=(0, len(symbols)), ylim=(0, None))
        plain_numbers(panels[name].xaxis)
        for position in found.change_points if name != "places" else []:
            panels[name].axvline(position, color="black", linestyle="--", linewidth=1.2)
    panels["counts"].bar(range(len(found.posterior)), found.posterior, color=ACCENT)
    panels["counts"].set(title="How many changes", ylim=(0, 1))
    panels["counts"].xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    return figure


def _draw_shares(axes: Axes, symbols: Integers, names: list[str]) -> None:
    commonest = np.sort(np.argsort(-np.bincount(symbols), kind="stable")[:MAX_DRAWN_SYMBOLS])
    below = np.zeros(min(STRETCHES, len(symbols)))
    for symbol in commonest:
        means, edges = in_stretches((symbols == symbol).astype(float), STRETCHES)
        # A legend leaves out a label that starts with an underscore.
        axes.stairs(below + means, edges, baseline=below, fill=True, alpha=0.6, label=f" {names[symbol]}")
        below = below + means
    axes.set(
        title="The symbols" if len(names) <= MAX_DRAWN_SYMBOLS else "The commonest symbols", ylabel="share"
    )


def draw_entropy(draws: Floats, interval: tuple[float, float], level: float) -> Figure:
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    axes.axvspan(*interval, color="0.9", label=f"{level * 100:g}% interval")
    axes.hist(draws, bins=min(max(len(draws) // 25, 1), 60), color="C0")
    axes.axvline(draws.mean(), color="black", label=f"mean, {draws.mean():.4f}")
    axes.set(title="The posterior of the entropy rate", xlabel="bits per symbol", ylabel="draws")
    axes.legend(frameon=False)
    plain_numbers(axes.xaxis)
    return figure


def draw_scores(bits: Floats, offset: int, window: int, spans: list[tuple[int, int]]) -> Figure:
    figure = Figure(figsize=(10, 4.5), layout="constrained")
    axes, window = figure.subplots(), min(window, len(bits))
    totals = np.concatenate([[0], bits.cumsum()])
    moving = (totals[window:] - totals[:-window]) / window
    starts = np.linspace(0, len(moving), min(FINE_STRETCHES, len(moving)) + 1).astype(int)[:-1]
    # Where windows outnumber the pixels, their range is drawn: a mean would flatten the peaks.
    lowest, highest = (extreme.reduceat(moving, starts) for extreme in (np.minimum, np.maximum))
    axes.fill_between(
        offset + starts + window / 2,
        lowest,
        highest,
        color="C0",
        linewidth=1.2,
        label=f"mean over {window:,} symbols",
    )
    axes.axhline(bits.mean(), color="black", linestyle=":", label=f"mean over all, {bits.mean():.4f}")
    for rank, (start, end) in enumerate(spans, 1):
        axes.axvspan(
            offset + start,
            offset + end,
            color=ACCENT,
            alpha=0.15,
            label="most surprising" if rank == 1 else None,
        )
        peak = offset + (start + end) / 2, bits[start:end].mean()
        axes.annotate(str(rank), peak, (0, 4), textcoords="offset points", ha="center", color=ACCENT)
    axes.set(title="Log loss on the held-out symbols", xlabel="symbol", ylabel="bits per symbol")
    axes.set(xlim=(offset, offset + len(bits)), ylim=(0, 1.12 * moving.max() or 1))
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    plain_numbers(axes.xaxis)
    return figure
