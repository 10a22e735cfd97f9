"""Train the first weights of the block-sorting method's networks: `python -m tools.tuning.networks DIR OUT`.

The networks learn while they code, so training is only coding: all files by turns, with one shared pair of
networks and a rate that falls.
"""

import json
import random
from collections.abc import Iterator
from pathlib import Path

import click

from ctwzip.methods.sorting import column, method
from ctwzip.methods.sorting.kernels.layout import NARROW, ROWS
from ctwzip.native import Buffer
from ctwzip.policy import sorting
from ctwzip.transforms.histogram import histogram

NAMES = ("goes_on", "comes_back")
STRENGTH = max(column.STRENGTHS)
FIRST_RATE, LAST_RATE = 1 / 32, 1 / 2048
VOTES_SLOWER = 4
TURNS = 256  # of each file, in a pass over all
FIRST_SPREAD = 0.25


def turns(columns: list[Buffer], networks: Buffer, rates: Buffer, rng: random.Random) -> Iterator[list[int]]:
    """Code every column once, and yield the codes' lengths after each round of turns."""
    codings = []
    for each in columns:
        counts = histogram(each)
        coding = column.Coding(STRENGTH, False, each, Buffer(0), column.most_frequent(counts), counts)
        assert coding.extras
        coding.extras = coding.extras._replace(networks=networks, rates=rates)
        codings.append(coding)
    for turn in range(1, TURNS + 1):
        rng.shuffle(codings)
        yield [coding.step(0, -(-len(coding.job.column) * turn // TURNS)) for coding in codings]


def train(samples: list[bytes], passes: int) -> list[float]:
    rng = random.Random(0)
    texts = [sorting.divide(sample).residue for sample in samples]
    columns = [method.sort(text, sorting.choose_filters(text), None)[1] for text in texts if len(text)]
    networks = Buffer.of("f", [rng.uniform(-FIRST_SPREAD, FIRST_SPREAD) for _ in range(2 * ROWS * NARROW)])
    rates, rate = Buffer(4 * 3), FIRST_RATE
    for number in range(passes):
        for lengths in turns(columns, networks, rates, rng):
            rate *= (LAST_RATE / FIRST_RATE) ** (1 / (passes * TURNS))
            rates.view[:] = Buffer.of("f", [rate, rate, rate / VOTES_SLOWER]).view
            total = sum(lengths)
        click.echo(f"pass {number + 1}: {total:,} bytes", err=True)
    return list(networks.view.cast("f"))


def as_json(weights: list[float]) -> str:
    """Write a row of a network on each line."""
    whole = [round(weight * column.WEIGHT_UNIT) for weight in weights]
    rows = [json.dumps(whole[at : at + NARROW]) for at in range(0, len(whole), NARROW)]
    halves = rows[: len(rows) // 2], rows[len(rows) // 2 :]
    parts = (
        f' "{name}": [\n  ' + ",\n  ".join(half) + "\n ]" for name, half in zip(NAMES, halves, strict=True)
    )
    return "{\n" + ",\n".join(parts) + "\n}\n"


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("output", metavar="OUT", type=click.Path(dir_okay=False, writable=True, path_type=Path))
@click.option("--passes", type=click.IntRange(min=1), default=5, show_default=True, help="Over all files.")
def main(folder: Path, output: Path, passes: int) -> None:
    """Train on the files in DIR, and write the weights to OUT. Released weights must never be replaced."""
    samples = [path.read_bytes() for path in sorted(folder.iterdir()) if path.is_file()]
    if not any(samples):
        raise click.UsageError(f"{str(folder)!r} holds no file with anything in it")
    output.write_text(as_json(train(samples, passes)), encoding="utf-8")


if __name__ == "__main__":
    main()
