"""The figures of `directed` and `distance`."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ctwzip.sequences.figures.canvas import nested_widths, plain_numbers
from ctwzip.sequences.figures.losses import COLOURS
from ctwzip.theory.checks import Floats, Integers

MAX_LABELLED_CELLS = 14  # on a side


def draw_directed(steps: Integers, running: Floats, baselines: list[float], titles: list[str]) -> Figure:
    """`running` has the axes step, direction and estimator."""
    figure = Figure(figsize=(10, 4.5), layout="constrained")
    colours = [*COLOURS[:3], "black"]
    widths = nested_widths(running.transpose(1, 2, 0).reshape(-1, len(steps)))
    for direction, axes in enumerate(figure.subplots(1, 2, sharey=True)):
        axes.axhline(0, color="0.8", linewidth=0.8)
        for baseline in baselines[direction : direction + 1]:
            axes.axhline(baseline, color="0.4", linestyle=":")
        for estimator, colour in enumerate(colours):
            axes.plot(
                steps,
                running[:, direction, estimator],
                color=colour,
                linewidth=widths[4 * direction + estimator],
            )
        axes.set(
            title=titles[direction], xlabel="symbols so far", ylabel="" if direction else "bits per symbol"
        )
        plain_numbers(axes.xaxis)
    keys = [
        Line2D([], [], color=colour, linewidth=3, label=f"estimator {n}")
        for n, colour in enumerate(colours, 1)
    ]
    keys += [Line2D([], [], color="0.4", linestyle=":", label="3 with no link")] * bool(baselines)
    figure.legend(handles=keys, loc="outside lower center", ncols=5, frameon=False)
    return figure


def draw_distances(matrix: Floats, names: list[str]) -> Figure:
    """The rows are put in the order of an average-linkage clustering, so that relatives lie together."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    order = leaves_list(linkage(matrix[np.triu_indices(len(names), 1)], "average", optimal_ordering=True))
    matrix, names = matrix[np.ix_(order, order)], [names[index] for index in order]
    side = min(3 + 0.4 * len(names), 24) + 0.07 * max(map(len, names))
    figure = Figure(figsize=(side + 1.5, side), layout="constrained")
    axes, size = figure.subplots(), min(9, 1200 / len(names))
    image = axes.imshow(np.ma.masked_array(matrix, np.eye(len(names), dtype=bool)), cmap="viridis")
    low, high = image.get_clim()
    figure.colorbar(image, ax=axes, shrink=0.7)
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor", fontsize=size)
    axes.set_yticks(range(len(names)), names, fontsize=size)
    for (row, column), distance in np.ndenumerate(matrix if len(names) <= MAX_LABELLED_CELLS else []):
        colour = "white" if row != column and distance < low + 0.6 * (high - low) else "black"
        axes.text(column, row, f"{distance:.2f}", ha="center", va="center", fontsize=8, color=colour)
    return figure
