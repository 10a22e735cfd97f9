"""Train the models of photographs: `python run.py tool photographs DIR/training OUT`."""

import random
from pathlib import Path

import click
import numpy as np

from ctwzip.layers.jpeg.kernels.model.layout import SHAPES, Model, Rates
from ctwzip.layers.jpeg.model import NAMES
from ctwzip.native import Buffer
from tools.tuning.photographs import design, strips

AT_ONCE = 64  # strips
IN_TRAINING = Rates(
    hidden=0.003, biases=0.006, outputs=0.002, offsets=0.004, mixer=0.0003, slopes=0.0002, usual=0.3
)
IN_USE = [
    Rates(hidden=0.0, biases=0.0, outputs=0.0015, offsets=0.01, mixer=0.002, slopes=0.0015, usual=0.3),
    Rates(hidden=0.001, biases=0.004, outputs=0.0005, offsets=0.004, mixer=0.001, slopes=0.0008, usual=0.3),
]


def train(strength: int, files: list[bytes], steps: int) -> Model:
    """The model's own kernel learns, ever more slowly."""
    generator, model = random.Random(0), design.untrained(SHAPES[strength])
    weights, samples = Buffer.holding(b"".join(model)), strips.samples(files, generator)
    ends = np.cumsum([len(array) for array in model])[:-1]
    model = Model(*np.split(np.frombuffer(weights.view, "<f4"), ends))
    running = [iter(list[None]())] * AT_ONCE
    for step in range(steps):
        pace, number = (1 - step / steps) ** 2 + 0.003, generator.randrange(AT_ONCE)
        rates = Rates(*(pace * rate for rate in IN_TRAINING))
        model.rates[: len(rates)] = rates._replace(usual=IN_TRAINING.usual)
        while next(running[number], True):
            running[number] = strips.strip(next(samples), strength, weights, generator)
    model.rates[: len(IN_TRAINING)] = IN_USE[strength]
    return model


@click.command()
@click.argument("training", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--steps", default=60_000, help="Bands to learn from.")
def main(training: Path, out: Path, names: tuple[str, ...], steps: int) -> None:
    """Write the models NAMES, or both, to OUT. TRAINING comes from `corpus.photographs`."""
    out.mkdir(parents=True, exist_ok=True)
    files = [path.read_bytes() for path in sorted(training.iterdir())]
    for name in names or NAMES:
        (out / f"{name}.network").write_bytes(b"".join(train(NAMES.index(name), files, steps)))
        click.echo(f"Wrote {name}")


if __name__ == "__main__":
    main()
