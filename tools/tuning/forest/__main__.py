"""Train the forest: `python run.py tool forest TRAINING MIXED/tune OUT [MODEL ...]`."""

import json
import re
from pathlib import Path

import click

from tools.tuning.forest import models, networks
from tools.tuning.forest.designs import DESIGNS, NETWORKS
from tools.tuning.seeds import Spec

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def as_json(spec: Spec) -> str:
    """Indent, but keep each list of numbers on one line."""
    text = json.dumps(spec, indent=1)
    return re.sub(r"\[[-\d,\s]*]", lambda found: re.sub(r"\s", "", found.group()), text) + "\n"


@click.command()
@click.argument("training", type=FOLDER)
@click.argument("samples", type=FOLDER)
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(list(DESIGNS)))
def main(training: Path, samples: Path, out: Path, names: tuple[str, ...]) -> None:
    """Write the models NAMES, or all of them, to OUT, with the networks that it does not hold yet.

    TRAINING comes from `corpus.training`, and SAMPLES is the tuning half of `corpus.mixed`.
    """
    out.mkdir(parents=True, exist_ok=True)
    for name in names or DESIGNS:
        design, network = DESIGNS[name], None
        if design.network:
            data = (training / design.network).read_bytes()
            network = networks.describe(design.network, NETWORKS[design.network], data)
            if not (out / network["network"]).exists():
                networks.train(design.network, NETWORKS[design.network], data, out)
        files = [(samples / sample).read_bytes() for sample in design.samples]
        (out / f"{name}.json").write_text(
            as_json(models.train(models.seed(name, design, network), files, out))
        )
        click.echo(f"Wrote {name}")


if __name__ == "__main__":
    main()
