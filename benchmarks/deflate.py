"""Files that are deflated already: `python run.py bench deflate`."""

import random
import statistics
import subprocess
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from shutil import which

import click

import ctwzip
from benchmarks.harness import compressors, inputs, options
from benchmarks.harness.compressors import ORIGINAL, PACKED, Compressor
from benchmarks.harness.markdown import show
from benchmarks.harness.timing import BenchmarkError, interleave, timed
from corpus import workloads
from corpus.errors import CorpusError
from ctwzip.layers.unwrapping.restoring import restore
from ctwzip.layers.unwrapping.scanner import Scanner, Segment
from ctwzip.policy.unwrapping import open_segment

WORKLOADS = ("packages.tar", "documents.tar", "gzipped.tar")
ROOM = 4 << 20
REPEATS = 5

# Commands that turn standard input into a gzip or zip file, and the level of zlib to time them against.
ENCODERS = {
    "gzip -1": ("gzip -1", 1),
    "gzip -6": ("gzip -6", 6),
    "gzip -9": ("gzip -9", 9),
    "Info-ZIP": ("zip -q", 6),
    "libdeflate": ("libdeflate-gzip", 6),
    "7-Zip": ("7z a -tgzip -si -so unused", 9),
    "zopfli": ("zopfli --i1 -c /dev/stdin", 9),
}


def _seconds(*jobs: Callable[[], object]) -> list[float]:
    """Return each job's median time."""
    results = interleave({number: partial(timed, job) for number, job in enumerate(jobs)}, REPEATS)
    return [statistics.median(seconds for _, seconds in runs) for runs in results.values()]


def _scan(data: bytes) -> list[Segment]:
    scanner = Scanner(ROOM)
    return [segment for part in (scanner.feed(data), scanner.finish()) for segment in part if segment.parts]


def sizes(folder: Path | None, level: int) -> None:
    contenders = [
        compressors.ctwzip(f"-{level}"),
        compressors.ctwzip(f"-{level}", "--no-recompress"),
        Compressor("7z -mx9", ("7z", "a", "-mx9", "-mmt1", PACKED, ORIGINAL), ("7z", "x", "-so", PACKED)),
    ]
    rows = []
    for name in WORKLOADS:
        try:
            path = workloads.find(name, folder)
        except (CorpusError, OSError) as error:
            raise BenchmarkError(str(error)) from None
        for each in filter(Compressor.is_installed, contenders):
            each.warm_up()
            trip = each.trip(path)
            seconds = [f"{usage.seconds:.1f}" for usage in (trip.compress, trip.decompress) if usage]
            rows.append(
                [f"{name}, {each.name}", f"{path.stat().st_size:,}", f"{trip.packed_size:,}", *seconds]
            )
    show("On one thread:", ["Workload", "Original", "Bytes", "Compress, s", "Decompress, s"], rows)


def encoders(text: bytes) -> None:
    files = {f"zlib {level}": (zlib.compress(text, level), level) for level in (1, 6, 9)}
    with inputs.on_disk({"text": text}) as paths:
        for name, (command, level) in ENCODERS.items():
            if which(command.split()[0]):
                with paths["text"].open("rb") as source:
                    files[name] = subprocess.check_output(command.split(), stdin=source), level
    rows = []
    for name, (file, level) in files.items():
        (segment,) = _scan(file)
        opened = open_segment(segment, ROOM)
        if opened.plain is None:
            raise BenchmarkError(f"the stream of {name} was not opened")
        ours, theirs = _seconds(
            partial(restore, opened.plain, len(segment.original)), partial(zlib.compress, text, level)
        )
        share = (len(opened.plain) - len(text)) / len(file)
        rows.append(
            [name, f"{share:.2%}", f"{len(text) / ours / 1e6:.1f}", f"{theirs / ours:.2f} of level {level}"]
        )
    show(
        f"{len(text):,} bytes of text from each encoder. Corrections include the marks and the wrapper:",
        ["Encoder", "Corrections / file", "Restoring, MB/s", "Speed beside zlib's deflating"],
        rows,
    )


def searching(text: bytes, level: int) -> None:
    rows = []
    for name, data in {"Text": text, "Noise": random.Random(0).randbytes(32 * len(text))}.items():
        compress = partial(ctwzip.compress, data, level=level, threads=1, recompress=False)
        compress()
        scanning, compressing = _seconds(partial(_scan, data), compress)
        rows.append([name, f"{len(data) / scanning / 1e6:,.0f}", f"{scanning / compressing:.2%}"])
    show("Looking for streams in data without any:", ["Data", "MB/s", f"Time / that of -{level}"], rows)


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(["sizes", "encoders", "searching"]))
@click.option(
    "--workloads", "folder", type=click.Path(file_okay=False, path_type=Path), help="Where they lie."
)
@options.level(6)
@click.option("--kb", type=click.IntRange(10, 3000), default=1000, show_default=True, help="Of text.")
def main(parts: tuple[str, ...], folder: Path | None, level: int, kb: int) -> None:
    """Measure these parts; by default all."""
    if not parts or "sizes" in parts:
        sizes(folder, level)
    if not parts or "encoders" in parts:
        encoders(inputs.text(1000 * kb))
    if not parts or "searching" in parts:
        searching(inputs.text(1000 * kb), level)


if __name__ == "__main__":
    main()
