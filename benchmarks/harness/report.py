"""Prints the comparison of compressors as Markdown."""

from collections.abc import Callable

import click

from benchmarks.harness.markdown import escape, show
from benchmarks.harness.results import DIRECTIONS, Figures, Results

YARDSTICKS = ("bzip3", "zpaq -m4", "zpaq -m5")
DEFAULT_LEVEL, RIVALS = "ctwzip -6", ("xz -9e", "bzip2 -9")


def _speeds(figures: Figures) -> str:
    return " / ".join(f"{figures.speed(way):.2f}" for way in DIRECTIONS)


def _per_file(results: Results, caption: str, cell: Callable[[Figures], str]) -> None:
    rows = [[name, *(cell(each[name]) for each in results.figures.values())] for name in results.files]
    rows.append(["All together", *map(cell, results.totals.values())])
    show(caption, ["File", *results.figures], rows)


def _summary(results: Results) -> None:
    totals = results.totals
    yardsticks = [name for name in YARDSTICKS if name in totals]
    header = ["Compressor", "Bytes", "Mean bits/byte"]
    if results.repeats:
        header += ["MB/s", *(f"Speed, {name} = 1" for name in yardsticks), "Peak MiB"]
    rows = []
    for name, figures in totals.items():
        row = [name, f"{figures.packed_size:,}", f"{results.mean_bits_per_byte(name):.3f}"]
        if results.repeats:
            ratios = [
                " / ".join(f"{figures.speed(way) / totals[other].speed(way):.2f}" for way in DIRECTIONS)
                for other in yardsticks
            ]
            row += [_speeds(figures), *ratios, f"{figures.peak_mib:.0f}"]
        rows.append(row)
    show("In total" + (" (speeds: compress / decompress):" if results.repeats else ":"), header, rows)


def _losses(results: Results) -> None:
    """Name the files on which the default level is not smaller than both everyday rivals."""
    names = (DEFAULT_LEVEL, *RIVALS)
    if not all(name in results.figures for name in names):
        return
    sizes = {file: [results.figures[name][file].packed_size for name in names] for file in results.files}
    losses = [
        [file, *(f"{size:,}" for size in (ours, *theirs))]
        for file, (ours, *theirs) in sizes.items()
        if ours >= min(theirs)
    ]
    verdict = (
        f"{DEFAULT_LEVEL} beats both {' and '.join(RIVALS)} on {len(sizes) - len(losses)} of {len(sizes)}"
    )
    if losses:
        show(f"{verdict} files. The others:", ["File", *names], losses)
    else:
        click.echo(f"{verdict} files.\n")


def print_report(results: Results) -> None:
    size = next(iter(results.totals.values())).size
    method = (
        f"Processor time of a warm process, one thread, medians of {results.repeats} interleaved runs, "
        f"every round trip checked. {escape(results.machine)}."
        if results.repeats
        else "Sizes only; ctwzip's round trips checked."
    )
    click.echo(f"## {escape(results.title)}\n")
    click.echo(f"{len(results.files)} files, {size:,} bytes, each compressed alone. {method}\n")
    _per_file(results, "Bytes:", lambda figures: f"{figures.packed_size:,}")
    _per_file(results, "Bits per byte:", lambda figures: f"{figures.bits_per_byte:.3f}")
    if results.repeats:
        _per_file(results, "MB/s, compress / decompress:", _speeds)
        _per_file(results, "Peak memory, MiB:", lambda figures: f"{figures.peak_mib:.0f}")
    _summary(results)
    _losses(results)
