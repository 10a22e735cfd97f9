"""Levels 1 to 3 beside bzip2 and PPMd, and on what is hardest to sort: `python run.py bench fast`."""

import bz2
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click
import pyppmd

import ctwzip
from benchmarks.harness import inputs, options
from benchmarks.harness.calls import median_costs, round_trip
from benchmarks.harness.markdown import show
from benchmarks.harness.timing import interleave, timed
from corpus.published import CORPORA
from ctwzip.native import Buffer
from ctwzip.transforms.kernels.passes import OVERREAD
from ctwzip.transforms.suffixes import suffix_array

_PPMD: dict[str, Any] = {"max_order": 16, "mem_size": 256 << 20, "variant": "I"}
_Code = Callable[[bytes], Any]


def _compare(files: list[bytes], repeats: int) -> None:
    rivals: dict[str, tuple[_Code, _Code]] = {
        f"ctwzip -{level}": (
            partial(ctwzip.compress, level=level, threads=1),
            partial(ctwzip.decompress, threads=1),
        )
        for level in (1, 2, 3)
    }
    rivals["bzip2 -9"] = bz2.compress, bz2.decompress
    rivals["PPMd"] = partial(pyppmd.compress, **_PPMD), partial(pyppmd.decompress, **_PPMD)
    for pair in rivals.values():
        round_trip([files[0][:100_000]], *pair)  # loads the kernels
    costs = median_costs({name: partial(round_trip, files, *pair) for name, pair in rivals.items()}, repeats)
    megabytes = sum(map(len, files)) / 1e6
    units = (megabytes, megabytes), costs["bzip2 -9"][1:], costs["PPMd"][1:]
    rows = [
        [name, f"{size:,}", *(f"{unit[0] / there:.2f} / {unit[1] / back:.2f}" for unit in units)]
        for name, (size, there, back) in costs.items()
    ]
    show(
        "In one process, on one thread; compress / decompress:",
        ["", "Bytes", "MB/s", "bzip2 = 1", "PPMd = 1"],
        rows,
    )


def _hard_texts(size: int) -> dict[str, bytes]:
    generator, earlier, fibonacci, runs = random.Random(0), b"b", b"a", bytearray()
    while len(fibonacci) < size:
        earlier, fibonacci = fibonacci, fibonacci + earlier
    while len(runs) < size:
        runs += generator.randbytes(1) * generator.randrange(1, 2000)
    return {
        "Text": inputs.text(size),
        "Fibonacci string": fibonacci[:size],
        "A period of 10 kB": (generator.randbytes(10_000) * (size // 10_000 + 1))[:size],
        "Runs of up to 2 kB": bytes(runs[:size]),
        "Zeros": bytes(size),
        "Noise": generator.randbytes(size),
    }


def _sort_hard_texts(size: int, repeats: int) -> None:
    def seconds(text: bytes) -> float:
        padded = Buffer.holding(text, room=OVERREAD).part(0, size)
        return timed(lambda: suffix_array(padded, None))[1]

    times = interleave({name: partial(seconds, text) for name, text in _hard_texts(size).items()}, repeats)
    rows = [[name, f"{min(each) / min(times['Text']):.2f}"] for name, each in times.items()]
    show(
        f"Suffix sorting alone, of {size:,} bytes, with no repeat taken out:",
        ["Input", "Time, text = 1"],
        rows,
    )


@click.command()
@click.argument("source", default="large")
@options.count("--kib", 4096, "The size of the texts that are hard to sort.")
@options.repeats(5)
def main(source: str, kib: int, repeats: int) -> None:
    """Measure the fast levels without start-up. SOURCE is large (the default), calgary, or a path."""
    files = inputs.published(source, None) if source in CORPORA else inputs.files_at(Path(source))
    _compare([path.read_bytes() for path in files.values()], repeats)
    _sort_hard_texts(kib * 1024, repeats)


if __name__ == "__main__":
    main()
