"""100 MB of text and 100 MB of tables and logs, on all cores: `python run.py bench long_files`."""

import os
from pathlib import Path

import click

from benchmarks.harness import options
from benchmarks.harness.compressors import ORIGINAL, PACKED, Compressor, ctwzip
from benchmarks.harness.markdown import show
from benchmarks.harness.timing import BenchmarkError
from corpus import workloads
from corpus.errors import CorpusError

_WORKLOADS = "dictionaries.txt", "tables.txt"


def _peers(cores: int) -> list[Compressor]:
    """zpaq is not asked to decompress, which takes it as long again."""
    filters = {"bzip3": f"-j{cores}", "xz -9": f"-T{cores}", "zstd -19": f"-T{cores}"}
    return [
        *(
            Compressor(
                name, (*name.split(), threads, "-c", ORIGINAL), (name.split()[0], threads, "-dc", PACKED)
            )
            for name, threads in filters.items()
        ),
        Compressor("zpaq -m4", ("zpaq", "add", PACKED, ORIGINAL, "-m4", f"-t{cores}"), ()),
    ]


def _row(compressor: Compressor, path: Path) -> list[str]:
    size, *both = compressor.trip(path, restore=bool(compressor.decompress))
    usages = [usage for usage in both if usage]
    return [
        compressor.name,
        f"{size:,}",
        " / ".join(f"{usage.processor_seconds:.1f}" for usage in usages),
        " / ".join(f"{usage.seconds:.1f}" for usage in usages),
        " / ".join(f"{usage.peak_bytes / 2**20:.0f}" for usage in usages),
    ]


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@options.levels(1, 6)
def main(files: tuple[Path, ...], levels: tuple[int, ...]) -> None:
    """Compress FILES, or else two workloads, once with each compressor. It takes about ten minutes."""
    try:
        paths = files or tuple(map(workloads.find, _WORKLOADS))
    except (CorpusError, OSError) as error:
        raise BenchmarkError(str(error)) from None
    cores = os.cpu_count() or 1
    ours = [ctwzip(f"-{level}", threads=cores) for level in levels]
    for compressor in ours:
        compressor.warm_up()
    for path in paths:
        show(
            f"{path.name}, {path.stat().st_size:,} bytes, on {cores} cores; compress / decompress:",
            ["Compressor", "Bytes", "Processor, s", "Clock, s", "Peak MiB"],
            [_row(each, path) for each in ours + _peers(cores) if each.is_installed()],
        )


if __name__ == "__main__":
    main()
