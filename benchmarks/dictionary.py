"""Small records with a dictionary, against zstd with a trained one: `python run.py bench dictionary`."""

import random
from functools import partial
from pathlib import Path

import click
import zstandard

import ctwzip
from benchmarks.harness import options
from benchmarks.harness.calls import median_costs, round_trip
from benchmarks.harness.markdown import show
from benchmarks.harness.timing import BenchmarkError
from corpus.errors import CorpusError
from corpus.records import load_records

_YARDSTICK = "zstd -19, trained dictionary"


def _records(source: Path | None) -> list[bytes]:
    try:
        records = list(filter(None, source.read_bytes().splitlines())) if source else load_records()
    except CorpusError as error:
        raise BenchmarkError(f"{error}. Or name a file with one record a line") from None
    random.Random(0).shuffle(records)
    return records


@click.command()
@click.argument("source", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@options.levels(1, 6, 9)
@options.count("--records", 300, "How many records to compress. The others are for training.")
@options.count("--sample", 100_000, "The size of both dictionaries, in bytes.")
@options.repeats(1)
def main(source: Path | None, levels: tuple[int, ...], records: int, sample: int, repeats: int) -> None:
    """Compress records one by one: the lines of SOURCE, or by default real JSON from a Debian package.

    zstd trains on all the records that are not measured. ctwzip gets only as many as fill its sample.
    """
    everything = _records(source)
    measured, training = everything[:records], everything[records:]
    if sum(map(len, training)) < 2 * sample:
        raise BenchmarkError(f"beyond the {records} records to measure, {2 * sample:,} bytes are needed")
    trained = zstandard.train_dictionary(sample, list(training), level=19)
    primer = ctwzip.Dictionary(b"".join(training)[:sample])

    trip = partial(round_trip, measured)
    jobs = {
        name: partial(
            trip,
            zstandard.ZstdCompressor(level=19, dict_data=dictionary).compress,
            zstandard.ZstdDecompressor(dict_data=dictionary).decompress,
        )
        for name, dictionary in (("zstd -19", None), (_YARDSTICK, trained))
    }
    for level in levels:
        for name, given in ((f"ctwzip -{level}", None), (f"ctwzip -{level}, sample", primer)):
            compress = partial(ctwzip.compress, level=level, dictionary=given)
            decompress = partial(ctwzip.decompress, dictionary=given)
            round_trip(measured[:1], compress, decompress)  # loads the kernels, and primes the model
            jobs[name] = partial(trip, compress, decompress)
    costs = median_costs(jobs, repeats)
    show(
        f"{records} records, {sum(map(len, measured)):,} bytes, each compressed alone; dictionaries of "
        f"{sample:,} bytes, zstd's trained on {sum(map(len, training)):,}:",
        ["Compressor", "Bytes", "Against zstd's dictionary", "ms a record, compress / decompress"],
        [
            [
                name,
                f"{size:,}",
                f"{size / costs[_YARDSTICK].packed_size - 1:+.1%}",
                f"{1000 * there / records:.2f} / {1000 * back / records:.2f}",
            ]
            for name, (size, there, back) in costs.items()
        ],
    )


if __name__ == "__main__":
    main()
