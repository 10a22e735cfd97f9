"""Measures compressors on files, and holds the figures."""

import json
import os
import platform
import statistics
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from benchmarks.harness.compressors import Compressor, Trip
from benchmarks.harness.timing import BenchmarkError, interleave

DIRECTIONS = ("compress", "decompress")


@dataclass(frozen=True)
class Figures:
    """One compressor on one file. Times and peaks are by direction, and absent where not measured."""

    size: int
    packed_size: int
    seconds: dict[str, list[float]]  # of processor time, one a round
    peak_bytes: dict[str, int]

    @property
    def bits_per_byte(self) -> float:
        return 8 * self.packed_size / self.size

    def speed(self, direction: str) -> float:
        """Return MB of original data a second, at the median time."""
        return self.size / 1e6 / statistics.median(self.seconds[direction])

    @property
    def peak_mib(self) -> float:
        return max(self.peak_bytes.values()) / 2**20


def total(parts: Iterable[Figures]) -> Figures:
    """Add up the sizes and the median times, and take the highest peaks."""
    parts = list(parts)
    directions = parts[0].seconds
    return Figures(
        sum(part.size for part in parts),
        sum(part.packed_size for part in parts),
        {way: [sum(statistics.median(part.seconds[way]) for part in parts)] for way in directions},
        {way: max(part.peak_bytes[way] for part in parts) for way in directions},
    )


@dataclass(frozen=True)
class Results:
    title: str
    machine: str
    repeats: int  # 0: sizes only
    figures: dict[str, dict[str, Figures]]  # by compressor, then by file

    @property
    def files(self) -> list[str]:
        return list(next(iter(self.figures.values())))

    @property
    def totals(self) -> dict[str, Figures]:
        return {name: total(by_file.values()) for name, by_file in self.figures.items()}

    def mean_bits_per_byte(self, compressor: str) -> float:
        """Return the unweighted mean over the files, which is what papers report."""
        return statistics.fmean(each.bits_per_byte for each in self.figures[compressor].values())

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> "Results":
        try:
            saved = json.loads(path.read_bytes())
            figures = {
                compressor: {name: Figures(**fields) for name, fields in by_file.items()}
                for compressor, by_file in saved["figures"].items()
            }
            return cls(**{**saved, "figures": figures})
        except (ValueError, LookupError, TypeError, AttributeError):
            raise BenchmarkError(f"{str(path)!r} is not a file that --json wrote") from None


def describe_machine() -> str:
    processor = platform.processor() or platform.machine()
    if (cpuinfo := Path("/proc/cpuinfo")).exists():
        models = [line for line in cpuinfo.read_text().splitlines() if line.startswith("model name")]
        processor = models[0].partition(": ")[2] if models else processor
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}"


def _summarise(path: Path, trips: Sequence[Trip], directions: Sequence[str]) -> Figures:
    return Figures(
        path.stat().st_size,
        trips[0].packed_size,
        {way: [getattr(trip, way).processor_seconds for trip in trips] for way in directions},
        {way: max(getattr(trip, way).peak_bytes for trip in trips) for way in directions},
    )


def measure(
    title: str,
    compressors: Sequence[Compressor],
    files: Mapping[str, Path],
    repeats: int,
    *,
    restore: bool = True,
) -> Results:
    """Time each compressor on each file, one process at a time, `repeats` times over.

    With no repeats nothing is timed, so all cores work at once and only ctwzip's archives are restored.
    """
    for compressor in compressors:
        compressor.warm_up()
    jobs = {
        (each.name, name): partial(each.trip, path, restore=restore and (repeats > 0 or each.is_ours))
        for name, path in files.items()
        for each in compressors
    }
    if repeats:
        trips = interleave(jobs, repeats)
    else:
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            trips = interleave({key: pool.submit(job).result for key, job in jobs.items()}, 1)
        finally:
            pool.shutdown(cancel_futures=True)
    directions = () if not repeats else DIRECTIONS if restore else DIRECTIONS[:1]
    figures = {
        each.name: {
            name: _summarise(path, trips[each.name, name], directions) for name, path in files.items()
        }
        for each in compressors
    }
    return Results(title, describe_machine(), repeats, figures)
