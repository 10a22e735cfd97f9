"""Time the library's CTW against the same recursion in plain Python, and time `minimax_regret`.

python -m benchmarks.theory_speed [--alphabet 2 --alphabet 4] [--depth 10] [--symbols 1000000]
"""

import math
import statistics
import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import click
import numpy as np
from numpy.typing import NDArray

from ctwzip import theory


class Node:
    __slots__ = ("children", "counts", "log_odds", "total")

    def __init__(self, k: int) -> None:
        self.children: list[Node | None] = [None] * k
        self.counts, self.total, self.log_odds = [0] * k, 0, 0.0


def plain_loss(k: int, depth: int, sequence: list[int]) -> float:
    """CTW with stop = 1/2 after a past of zeros, as one would write it with speed in mind."""
    root, recent, loss = Node(k), [0] * depth, 0.0
    for symbol in sequence:
        node, path = root, [root]
        for older in recent:
            child = node.children[older]
            if child is None:
                child = node.children[older] = Node(k)
            path.append(node := child)
        weighted = 0.0
        for node in reversed(path):
            estimate = (node.counts[symbol] + 0.5) / (node.total + k / 2)
            if weighted:
                stop = 0.5 + 0.5 * math.tanh(node.log_odds / 2)
                node.log_odds += math.log(estimate / weighted)
                weighted = stop * estimate + (1 - stop) * weighted
            else:
                weighted = estimate
            node.counts[symbol] += 1
            node.total += 1
        loss -= math.log(weighted)
        recent = [symbol, *recent[:-1]] if depth else recent
    return loss


def library_loss(k: int, depth: int, sequence: NDArray[np.int64]) -> float:
    return theory.log_loss(theory.CTW(k, depth), sequence)


def timed(function: Callable[[], float]) -> tuple[float, float]:
    start = time.perf_counter()
    value = function()
    return time.perf_counter() - start, value


def compare(k: int, depth: int, length: int, runs: int) -> None:
    # Uniform noise visits the most contexts, and so misses the processor's cache most often.
    sequence = np.random.default_rng(0).integers(k, size=length)
    library_loss(k, depth, sequence[:1000])  # loads the kernels
    plain_times, library_times = [], []
    for _ in range(runs):
        plain_time, expected = timed(partial(plain_loss, k, depth, sequence.tolist()))
        library_time, found = timed(partial(library_loss, k, depth, sequence))
        if not math.isclose(found, expected, rel_tol=1e-9):
            raise click.ClickException(f"the losses differ: {found} and {expected}")
        plain_times.append(plain_time)
        library_times.append(library_time)
    tracemalloc.start()
    library_loss(k, depth, sequence)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    plain, library = statistics.median(plain_times), statistics.median(library_times)
    click.echo(
        f"CTW({k}, {depth}), {length:,} symbols: plain Python {plain:.2f} s, library {library:.3f} s, "
        f"{plain / library:.0f} times faster; the library allocates {peak / 2**20:.0f} MiB at its peak"
    )


@click.command(help=__doc__)
@click.option(
    "--alphabet", "alphabets", type=click.IntRange(2), multiple=True, default=(2, 4), show_default=True
)
@click.option("--depth", type=click.IntRange(0), default=10, show_default=True)
@click.option("--symbols", type=click.IntRange(1), default=1_000_000, show_default=True)
@click.option("--runs", type=click.IntRange(1), default=3, show_default=True)
def main(alphabets: tuple[int, ...], depth: int, symbols: int, runs: int) -> None:
    for k in alphabets:
        compare(k, depth, symbols, runs)
    seconds = statistics.median(timed(partial(theory.minimax_regret, 256, 10**6))[0] for _ in range(runs))
    click.echo(f"minimax_regret(256, 10^6): {seconds * 1000:.1f} ms")


if __name__ == "__main__":
    main()
