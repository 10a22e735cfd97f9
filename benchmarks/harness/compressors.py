"""The compressors that can be measured, and one trip of a file through one of them."""

import filecmp
import importlib.util
import shlex
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness.timing import BenchmarkError, Usage, run

CTWZIP = (sys.executable, "-P", "-m", "ctwzip")
_PPMD = (sys.executable, "-P", str(Path(__file__).with_name("ppmd.py")))

# Commands see only these names. The first is short because zpaq stores it in the archive.
ORIGINAL, PACKED, RESTORED = "f", "f.packed", "f.restored"


class Trip(NamedTuple):
    packed_size: int
    compress: Usage
    decompress: Usage | None


@dataclass(frozen=True)
class Compressor:
    """A pair of commands. One that does not name its output writes it to stdout."""

    name: str
    compress: tuple[str, ...]
    decompress: tuple[str, ...]
    module: str | None = None  # a Python package that the commands need

    @property
    def is_ours(self) -> bool:
        return self.module == "ctwzip"

    def is_installed(self) -> bool:
        return bool(importlib.util.find_spec(self.module) if self.module else shutil.which(self.compress[0]))

    def trip(self, path: Path, *, restore: bool = True) -> Trip:
        """Compress a copy of a file and, if asked, check that it comes back exactly."""
        with tempfile.TemporaryDirectory(prefix="ctwzip-bench-") as scratch:
            folder = Path(scratch)

            def produce(output: str, command: tuple[str, ...]) -> Usage:
                return run(command, cwd=folder, stdout=None if output in command else folder / output)

            shutil.copyfile(path, folder / ORIGINAL)
            there = produce(PACKED, self.compress)
            back = produce(RESTORED, self.decompress) if restore else None
            if restore and not filecmp.cmp(folder / ORIGINAL, folder / RESTORED, shallow=False):
                raise BenchmarkError(f"{self.name} did not restore {str(path)!r} exactly")
            return Trip((folder / PACKED).stat().st_size, there, back)

    def warm_up(self) -> None:
        """Make one trip unmeasured: it compiles ctwzip's kernels, and pages any program in."""
        self.trip(Path(__file__))


def ctwzip(*options: str, threads: int = 1) -> Compressor:
    """Return the ctwzip command with these options for compressing."""
    return Compressor(
        " ".join(["ctwzip", *options]),
        (*CTWZIP, "compress", f"-T{threads}", *options, "-c", ORIGINAL),
        (*CTWZIP, "decompress", f"-T{threads}", "-c", PACKED),
        module="ctwzip",
    )


def _filter(program: str, level: str, *threads: str) -> Compressor:
    # gzip would store the name.
    options = ("-n", level) if program == "gzip" else (level,)
    return Compressor(
        f"{program} {level}",
        (program, *options, *threads, "-c", ORIGINAL),
        (program, *threads, "-dc", PACKED),
    )


def _zpaq(method: str) -> Compressor:
    return Compressor(
        f"zpaq {method}",
        ("zpaq", "add", PACKED, ORIGINAL, method, "-t1"),
        ("zpaq", "extract", PACKED, ORIGINAL, "-to", RESTORED, "-t1"),
    )


STANDARD = (
    ctwzip("-1"),
    ctwzip("-3"),
    ctwzip("-6"),
    ctwzip("-9"),
    _filter("gzip", "-9"),
    _filter("bzip2", "-9"),
    Compressor("bzip3", ("bzip3", "-j1", "-c", ORIGINAL), ("bzip3", "-j1", "-dc", PACKED)),
    _filter("xz", "-9e", "-T1"),
    _filter("zstd", "-19", "--single-thread"),
    Compressor("PPMd", (*_PPMD, "compress", ORIGINAL), (*_PPMD, "decompress", PACKED), module="pyppmd"),
    _zpaq("-m4"),
    _zpaq("-m5"),
)


def choose(choice: str) -> list[Compressor]:
    """Return the compressors that a name means: "zpaq", "zpaq -m4", or "ctwzip" with any options."""
    words = shlex.split(choice)
    if len(words) > 1 and words[0] == "ctwzip":
        return [ctwzip(*words[1:])]
    prefix = " ".join(words).lower() + " "
    chosen = [each for each in STANDARD if f"{each.name.lower()} ".startswith(prefix)]
    if not chosen:
        known = ", ".join(each.name for each in STANDARD)
        raise BenchmarkError(f"unknown compressor {choice!r}: choose from {known}")
    if not chosen[0].is_installed():
        raise BenchmarkError(f"{chosen[0].module or words[0]} is not installed")
    return chosen
