"""Arrays and recordings, beside pcodec and flac: `python run.py bench arrays`."""

import shutil
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import numpy as np

import ctwzip
from benchmarks.harness import options
from benchmarks.harness.calls import median_costs, round_trip
from benchmarks.harness.markdown import show
from benchmarks.harness.timing import BenchmarkError
from corpus import workloads
from corpus.errors import CorpusError

Codec = tuple[Callable[[bytes], bytes], Callable[[bytes], bytes]]

ITEM_TYPES = {"timestamps.i64": "<i8", "geoid.f32": "<f4", "speech.wav": None, "music.wav": None}
MB = 10**6


def _flac(*arguments: str) -> Callable[[bytes], bytes]:
    command = ["flac", "--silent", "--stdout", *arguments, "-"]
    return lambda data: subprocess.run(command, input=data, capture_output=True, check=True).stdout


def _specialist(item_type: str | None) -> dict[str, Codec]:
    if item_type is None:
        codec = _flac("-8", "--no-padding", "--no-seektable"), _flac("--decode")
        return {"flac -8": codec} if shutil.which("flac") else {}
    from pcodec import ChunkConfig, standalone

    def compress(data: bytes) -> bytes:
        return bytes(
            standalone.simple_compress(np.frombuffer(data, item_type), ChunkConfig(compression_level=12))
        )

    return {"pcodec 12": (compress, lambda packed: standalone.simple_decompress(packed).tobytes())}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(ITEM_TYPES)))
@click.option(
    "--workloads", "folder", type=click.Path(file_okay=False, path_type=Path), help="Where they lie."
)
@options.levels(6)
@options.repeats(3)
def main(names: tuple[str, ...], folder: Path | None, levels: tuple[int, ...], repeats: int) -> None:
    """Measure these workloads, or all four. Only pcodec is told the item type; flac runs as a process."""
    ours: dict[str, Codec] = {
        f"ctwzip -{level}": (
            partial(ctwzip.compress, level=level, threads=1),
            partial(ctwzip.decompress, threads=1),
        )
        for level in levels
    }
    for name in names or ITEM_TYPES:
        try:
            data = workloads.find(name, folder).read_bytes()
        except (CorpusError, OSError) as error:
            raise BenchmarkError(str(error)) from None
        for compress, _ in ours.values():
            compress(data[:100_000])  # loads the kernels
        codecs = ours | _specialist(ITEM_TYPES[name])
        jobs = {label: partial(round_trip, [data], *codec) for label, codec in codecs.items()}
        rows = [
            [label, f"{size:,}", *(f"{len(data) / MB / seconds:.1f}" for seconds in times)]
            for label, (size, *times) in median_costs(jobs, repeats).items()
        ]
        show(
            f"{name}, {len(data):,} bytes, on one thread:",
            ["Compressor", "Bytes", "In, MB/s", "Out, MB/s"],
            rows,
        )


if __name__ == "__main__":
    main()
