"""What smaller blocks and smaller tables cost: `python run.py bench blocks`."""

from pathlib import Path

import click

from benchmarks.harness import inputs, options
from benchmarks.harness.compressors import ctwzip
from benchmarks.harness.markdown import show
from benchmarks.harness.results import measure


@click.command()
@click.argument("source", required=False, type=click.Path(exists=True, path_type=Path))
@options.level(6)
@click.option("--block-size", "blocks", multiple=True, default=("4M", "1M", "256K", "64K"), show_default=True)
@click.option("--memory", "memories", multiple=True, default=("128M", "64M", "48M"), show_default=True)
@options.repeats(1)
def main(
    source: Path | None, level: int, blocks: tuple[str, ...], memories: tuple[str, ...], repeats: int
) -> None:
    """Compress SOURCE (by default bible.txt + world192.txt) with each block size and each memory."""
    settings = [
        (),
        *(("--block-size", size) for size in blocks),
        *(("--memory", memory) for memory in memories),
    ]
    compressors = [ctwzip(f"-{level}", *setting) for setting in settings]
    files = inputs.files_at(source) if source else inputs.published("large")
    totals = measure("", compressors, files, repeats, restore=False).totals
    default = totals[compressors[0].name]
    show(
        f"Compressing {len(files)} files, {default.size:,} bytes, on one thread:",
        ["Setting", "Bytes", "Change", "MB/s", "Peak MiB"],
        [
            [
                name,
                f"{figures.packed_size:,}",
                f"{figures.packed_size / default.packed_size - 1:+.1%}",
                f"{figures.speed('compress'):.2f}",
                f"{figures.peak_mib:.0f}",
            ]
            for name, figures in totals.items()
        ],
    )


if __name__ == "__main__":
    main()
