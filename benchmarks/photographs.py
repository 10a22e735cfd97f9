"""JPEG files, beside Lepton: `python run.py bench photographs [FOLDER ...]`."""

import statistics
import tarfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import click
import lepton_jpeg_python as lepton

import ctwzip
from benchmarks.harness import options
from benchmarks.harness.calls import Cost, median_costs, round_trip
from benchmarks.harness.markdown import show
from benchmarks.harness.timing import BenchmarkError
from corpus import workloads
from corpus.errors import CorpusError

WORKLOADS = ("photos.tar", "progressive.tar")


def _files_of(workload: str) -> list[bytes]:
    try:
        with tarfile.open(workloads.find(workload)) as archive:
            return [file.read() for member in archive if (file := archive.extractfile(member))]
    except (CorpusError, OSError) as error:
        raise BenchmarkError(str(error)) from None


def _rows(name: str, files: Sequence[bytes], levels: Sequence[int], repeats: int) -> list[list[str]]:
    packers: dict[str, Callable[[bytes], bytes]] = {
        f"ctwzip -{level}": partial(ctwzip.compress, level=level, threads=1) for level in levels
    }
    # Lepton's threads count too.
    trip = partial(round_trip, files, clock=time.process_time)
    jobs: dict[str, Callable[[], Cost]] = {
        "Lepton": partial(trip, lepton.compress_bytes, lepton.decompress_bytes)
    }
    jobs |= {
        label: partial(trip, pack, partial(ctwzip.decompress, threads=1)) for label, pack in packers.items()
    }
    theirs, costs = [len(lepton.compress_bytes(file)) for file in files], median_costs(jobs, repeats)
    rows = []
    for label, (size, there, back) in costs.items():
        pack, peer = packers.get(label, lepton.compress_bytes), costs["Lepton"]
        ratios = [len(pack(file)) / other for file, other in zip(files, theirs, strict=True)]
        rows.append(
            [
                f"{name}, {label}",
                f"{size:,}",
                f"{1 - size / sum(map(len, files)):.1%}",
                f"{statistics.median(ratios):.3f} / {max(ratios):.3f}",
                f"{there / peer.compress_seconds:.2f} / {back / peer.decompress_seconds:.2f}",
            ]
        )
    return rows


@click.command()
@click.argument("folders", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@options.levels(6, 9)
@options.repeats(3)
def main(folders: tuple[Path, ...], levels: tuple[int, ...], repeats: int) -> None:
    """Compress each JPEG file in FOLDERS by itself; by default, those of two workloads."""
    sets = {
        each.name: [path.read_bytes() for path in sorted(each.glob("*.[jJ][pP]*[gG]"))] for each in folders
    }
    rows = []
    for name, files in (sets or {name: _files_of(name) for name in WORKLOADS}).items():
        if not files:
            raise BenchmarkError(f"{name} holds no JPEG file")
        rows += _rows(name, files, levels, repeats)
    header = ["Files", "Bytes", "Saved", "Size, median / worst", "Processor time, compress / decompress"]
    show("Within one process. In the last two columns, Lepton is 1:", header, rows)


if __name__ == "__main__":
    main()
