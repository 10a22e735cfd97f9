"""Two threads against two processes: `python run.py bench threads`."""

import statistics
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import click

from benchmarks.harness import inputs, options
from benchmarks.harness.compressors import CTWZIP, ctwzip
from benchmarks.harness.markdown import show
from benchmarks.harness.results import DIRECTIONS
from benchmarks.harness.timing import BenchmarkError, interleave, run

_YARDSTICK = "Two processes, half each"


def _together(words: Sequence[str], sources: Sequence[Path], suffix: str) -> float:
    """Run ctwzip on all the sources at once, and return the seconds that the slowest took."""

    def one(source: Path) -> float:
        return run([*CTWZIP, *words, "-c", source], stdout=source.with_suffix(suffix)).seconds

    with ThreadPoolExecutor(len(sources)) as pool:
        return max(pool.map(one, sources))


def _trip(settings: Sequence[str], threads: int, paths: Sequence[Path]) -> tuple[float, float]:
    there = _together(["compress", f"-T{threads}", *settings], paths, ".ctw")
    back = _together(["decompress", f"-T{threads}"], [path.with_suffix(".ctw") for path in paths], ".out")
    if any(path.read_bytes() != path.with_suffix(".out").read_bytes() for path in paths):
        raise BenchmarkError("a round trip gave other bytes")
    return there, back


@click.command()
@options.level(6)
@options.count("--block-kib", 1024, "The size of each of the four blocks.")
@options.repeats(3)
def main(level: int, block_kib: int, repeats: int) -> None:
    """Time a file of four blocks on two threads, beside two processes that take half each."""
    block = block_kib * 1024
    data = inputs.text(4 * block)
    settings = (f"-{level}", f"--block-size={block}")
    ctwzip(*settings).warm_up()
    with inputs.on_disk({"whole": data, "first": data[: 2 * block], "second": data[2 * block :]}) as paths:
        jobs = {
            "Two threads": partial(_trip, settings, 2, [paths["whole"]]),
            _YARDSTICK: partial(_trip, settings, 1, [paths["first"], paths["second"]]),
        }
        speeds = {
            name: [len(data) / 1e6 / statistics.median(seconds) for seconds in zip(*trips, strict=True)]
            for name, trips in interleave(jobs, repeats).items()
        }
    show(
        f"Level {level}, four blocks of {block_kib} KiB of text, medians of {repeats} interleaved runs:",
        ["Way", *(f"MB/s to {way}" for way in DIRECTIONS), *(f"Share, {way}" for way in DIRECTIONS)],
        [
            [
                name,
                *(f"{speed:.2f}" for speed in both),
                *(f"{speed / other:.0%}" for speed, other in zip(both, speeds[_YARDSTICK], strict=True)),
            ]
            for name, both in speeds.items()
        ],
    )


if __name__ == "__main__":
    main()
