"""Times whole processes and calls, in interleaved rounds."""

import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import click
from tqdm import tqdm

_Key = TypeVar("_Key", bound=Hashable)
_Result = TypeVar("_Result")
_LAUNCHER = Path(__file__).with_name("launcher.py")


class BenchmarkError(click.ClickException):
    """A measurement failed, or cannot be trusted."""


class Usage(NamedTuple):
    seconds: float
    peak_bytes: int
    processor_seconds: float = 0


def run(command: Sequence[str | Path], *, cwd: Path | None = None, stdout: Path | None = None) -> Usage:
    """Run a command to its end, and return its wall-clock time, peak resident memory and processor time."""
    words = [str(word) for word in command]
    program = shutil.which(words[0])
    if program is None:
        raise BenchmarkError(f"{words[0]} is not installed")
    with tempfile.TemporaryFile() as report, open(stdout or os.devnull, "wb") as output:
        launcher = subprocess.run(
            [sys.executable, "-I", "-S", _LAUNCHER, str(report.fileno()), program, *words[1:]],
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            pass_fds=[report.fileno()],
        )
        report.seek(0)
        fields = report.read().split()
    if not fields or int(fields[0]) != 0:
        said = launcher.stderr.decode(errors="replace").strip()
        raise BenchmarkError(f"`{shlex.join(words)}` failed: {said or 'it gave no reason'}")
    return Usage(float(fields[1]), int(fields[2]), float(fields[3]))


def timed(
    work: Callable[[], _Result], clock: Callable[[], float] = time.perf_counter
) -> tuple[_Result, float]:
    """Call `work`, and return its result and the seconds it took."""
    start = clock()
    result = work()
    return result, clock() - start


def interleave(jobs: Mapping[_Key, Callable[[], _Result]], repeats: int) -> dict[_Key, list[_Result]]:
    """Run every job once a round, so that a slow spell of the machine falls on all of them alike."""
    results: dict[_Key, list[_Result]] = {key: [] for key in jobs}
    for key in tqdm(list(jobs) * repeats, unit="run", leave=False, disable=None):
        results[key].append(jobs[key]())
    return results


def typical(usages: Iterable[Usage]) -> Usage:
    """Return the median times and the highest peak."""
    seconds, peaks, processor_seconds = zip(*usages, strict=True)
    return Usage(statistics.median(seconds), max(peaks), statistics.median(processor_seconds))
