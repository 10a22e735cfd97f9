"""The figures of `segment`, `entropy`, `score` and `predict`."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ctwzip.sequences.figures.canvas import in_stretches, mark_places, plain_numbers
from ctwzip.theory import Segmentation
from ctwzip.theory.checks import Floats, Integers

STRETCHES, FINE_STRETCHES = 80, 800
MAX_DRAWN_SYMBOLS = 9
ACCENT = "#c0392b"


def draw_changes(
    found: Segmentation,
    costs: list[tuple[int, Floats]],
    symbols: Integers,
    names: list[str],
    place: Callable[[int], str],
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
    _draw_costs(panels["costs"], costs, len(symbols))
    means, edges = in_stretches(found.probabilities, FINE_STRETCHES)
    panels["places"].stairs(
        means * np.diff(edges), edges, fill=True, color=ACCENT, edgecolor=ACCENT, linewidth=1.2
    )
    title = f"Where a segment starts ({'exact' if found.exact else 'approximate'})"
    panels["places"].set(title=title, ylabel="probability")
    for name in ("shares", "costs", "places"):
        panels[name].set(xlim=(0, len(symbols)), ylim=(0, None))
        mark_places(panels[name].xaxis, len(symbols), place)
        for position in found.change_points if name != "places" else []:
            panels[name].axvline(position, color="black", linestyle="--", linewidth=1.2)
    panels["counts"].bar(range(len(found.posterior)), found.posterior, color=ACCENT)
    panels["counts"].set(title="How many changes", ylim=(0, 1))
    panels["counts"].xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    return figure


def _draw_costs(axes: Axes, costs: list[tuple[int, Floats]], length: int) -> None:
    for start, bits in costs:
        means, edges = in_stretches(bits, max(STRETCHES * len(bits) // length, 1))
        axes.stairs(means, start + edges, baseline=None, color="0.6")
        axes.hlines(bits.mean(), start, start + len(bits), color="C0", linewidth=2.5)
    axes.margins(y=0.3)
    axes.set(title="Log loss under each segment's own model, and its mean", ylabel="bits per symbol")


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
    axes.hist(
        draws,
        bins=min(max(len(draws) // 25, 1), 60),
        range=(draws.min() - 1e-6, draws.max() + 1e-6),
        color="C0",
    )
    axes.axvline(draws.mean(), color="black", label=f"mean, {draws.mean():.4f}")
    axes.set(title="The posterior of the entropy rate", xlabel="bits per symbol", ylabel="draws")
    axes.legend(frameon=False)
    plain_numbers(axes.xaxis)
    return figure


def draw_scores(bits: Floats, window: int, unusual: list[slice], place: Callable[[int], str]) -> Figure:
    figure = Figure(figsize=(10, 4.5), layout="constrained")
    axes, window = figure.subplots(), min(window, len(bits))
    totals = np.concatenate([[0], bits.cumsum()])
    moving = (totals[window:] - totals[:-window]) / window
    starts = np.linspace(0, len(moving), min(FINE_STRETCHES, len(moving)) + 1).astype(int)[:-1]
    # Where windows outnumber the pixels, their range is drawn: a mean would flatten the peaks.
    lowest, highest = (extreme.reduceat(moving, starts) for extreme in (np.minimum, np.maximum))
    label = f"mean over {window:,} symbols"
    axes.fill_between(starts + window / 2, lowest, highest, color="C0", linewidth=1.2, label=label)
    axes.axhline(bits.mean(), color="black", linestyle=":", label=f"mean over all, {bits.mean():.4f}")
    for rank, span in enumerate(unusual, 1):
        axes.axvspan(span.start, span.stop, color=ACCENT, alpha=0.15, label="unusual" if rank == 1 else None)
        peak = (span.start + span.stop) / 2, bits[span].mean()
        axes.annotate(str(rank), peak, (0, 4), textcoords="offset points", ha="center", color=ACCENT)
    axes.set(title="Log loss on the held-out symbols", ylabel="bits per symbol")
    axes.set(xlim=(0, len(bits)), ylim=(0, 1.12 * moving.max() or 1))
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    mark_places(axes.xaxis, len(bits), place)
    return figure


def draw_forecast(rows: Floats, names: list[str]) -> Figure:
    figure = Figure(figsize=(9, 4.5), layout="constrained")
    axes, edges, below = figure.subplots(), np.arange(len(rows) + 1) + 0.5, np.zeros(len(rows))
    for symbol in np.sort(np.argsort(-rows.max(axis=0), kind="stable")[:MAX_DRAWN_SYMBOLS]):
        above = below + rows[:, symbol]
        axes.stairs(above, edges, baseline=below, fill=True, alpha=0.6, label=f" {names[symbol]}")
        below = above
    axes.set(
        title="The next symbols", xlabel="steps ahead", ylabel="probability", xlim=edges[[0, -1]], ylim=(0, 1)
    )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.legend(loc="outside right center", reverse=True, frameon=False)
    return figure
