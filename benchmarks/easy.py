"""Noise, repeats and runs against text: `python run.py bench easy`."""

import lzma
import random
from functools import partial

import click

import ctwzip
from benchmarks.harness import inputs, options
from benchmarks.harness.calls import Cost, median_costs, round_trip
from benchmarks.harness.markdown import show

_TEXT, _NOISE_THEN_TEXT = "Text", "Noise, then that text"


def _cases(unit: int) -> dict[str, tuple[bytes, int | None]]:
    """Return each input, and the bytes of noise in it, which no compressor can go below."""
    generator = random.Random(0)
    text, noise = inputs.text(unit), generator.randbytes(8 * unit)
    packed = lzma.compress(inputs.text(12 * unit), preset=0)
    runs = bytearray()
    while len(runs) < 8 * unit:
        runs += generator.randbytes(1) * generator.randrange(1000, 20_000)
    return {
        _TEXT: (text, None),
        "Noise": (noise, len(noise)),
        "An xz archive": (packed, len(packed)),
        _NOISE_THEN_TEXT: (noise[:unit] + text, unit),
        "Noise, twice": (noise[: 2 * unit] * 2, 2 * unit),
        "Noise, 32 times": (noise[: unit // 4] * 32, unit // 4),
        "Text, 64 times": (text[: unit // 8] * 64, None),
        "Runs of 1 to 20 kB": (bytes(runs), None),
        "Zeros": (bytes(64 * unit), None),
    }


def _speeds(size: int, cost: Cost) -> tuple[float, float]:
    return size / 1e6 / cost.compress_seconds, size / 1e6 / cost.decompress_seconds


@click.command()
@options.levels(1, 6, 9)
@options.count("--kib", 1024, "The size of the text. The other inputs are multiples of it.")
@options.repeats(1)
def main(levels: tuple[int, ...], kib: int, repeats: int) -> None:
    """Measure size and speed on easy data, on one thread and without start-up."""
    cases = _cases(kib * 1024)
    for level in levels:
        trip = partial(
            round_trip,
            compress=partial(ctwzip.compress, level=level, threads=1),
            decompress=partial(ctwzip.decompress, threads=1),
        )
        trip([cases[_TEXT][0][:10_000]])  # loads the kernels
        costs = median_costs({name: partial(trip, [data]) for name, (data, _) in cases.items()}, repeats)
        text_speeds = _speeds(len(cases[_TEXT][0]), costs[_TEXT])
        rows = []
        for name, (data, noise) in cases.items():
            size, speeds = costs[name].packed_size, _speeds(len(data), costs[name])
            one_copy = noise and noise + (costs[_TEXT].packed_size if name == _NOISE_THEN_TEXT else 0)
            rows.append(
                [
                    name,
                    f"{len(data):,}",
                    f"{size:,}",
                    f"{size / one_copy - 1:+.3%}" if one_copy else "",
                    " / ".join(f"{speed:.1f}" for speed in speeds),
                    " / ".join(f"{ours / text:.1f}" for ours, text in zip(speeds, text_speeds, strict=True)),
                ]
            )
        show(
            f"Level {level}; speeds are compress / decompress. "
            "Excess is over one copy of the noise plus the text's own archive:",
            ["Input", "Bytes", "Compressed", "Excess", "MB/s", "Speed, text = 1"],
            rows,
        )


if __name__ == "__main__":
    main()
