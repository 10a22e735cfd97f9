"""Time per byte and peak memory as the input grows: `python run.py bench scaling`."""

import click

from benchmarks.harness import inputs, options
from benchmarks.harness.compressors import ctwzip
from benchmarks.harness.markdown import show
from benchmarks.harness.results import measure


@click.command()
@options.level(1)
@options.count("--kb", 20_000, "The size of the smaller input. The larger is ten times that.")
@click.option("--restore", is_flag=True, help="Measure decompression too, which doubles the time.")
@options.repeats(1)
def main(level: int, kb: int, restore: bool, repeats: int) -> None:
    """Compress 20 MB and 200 MB of text on one thread, and compare what a byte costs."""
    compressor = ctwzip(f"-{level}")
    with inputs.on_disk(
        {f"{size / 1e6:g} MB": inputs.text(size) for size in (kb * 1000, kb * 10_000)}
    ) as files:
        by_size = measure("", [compressor], files, repeats, restore=restore).figures[compressor.name]
    small = next(iter(by_size.values()))
    show(
        f"{compressor.name} on text, one thread:",
        ["Input", "ns/byte", "Change", "Peak MiB", "Change"],
        [
            [
                f"{way.capitalize()} {name}",
                f"{1000 / figures.speed(way):.0f}",
                f"{small.speed(way) / figures.speed(way) - 1:+.1%}",
                f"{figures.peak_bytes[way] / 2**20:.0f}",
                f"{figures.peak_bytes[way] / small.peak_bytes[way] - 1:+.1%}",
            ]
            for way in small.seconds
            for name, figures in by_size.items()
        ],
    )


if __name__ == "__main__":
    main()
