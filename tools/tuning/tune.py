"""Derive the engine's models: `python run.py tool tune MIXED/tune OUT [FAMILY-KIND ...]`."""

import itertools
import json
import random
import re
from pathlib import Path

import click

from ctwzip.methods.engine.model import DIGITS, KINDS, NUMBERS, TEXT, Model
from ctwzip.transforms.histogram import histogram
from tools.tuning import contexts, priors, samples, seeds
from tools.tuning.knobs import knobs
from tools.tuning.samples import ENGINES
from tools.tuning.seeds import Spec

NAMES = [f"{family}-{kind}" for family in ENGINES for kind in KINDS]
# Bytes of samples for text or digits, and for each other kind, and the changes of context to try.
EFFORT = {
    "fast": (1_800_000, 900_000, 150),
    "default": (1_400_000, 700_000, 200),
    "strong": (650_000, 330_000, 280),
}
PROMISING = 1.0003  # on the samples' openings; a change that costs more there is not tried in full
WORTHWHILE = 0.9999  # a smaller gain is likelier to be the samples' luck than a lesson
LONGEST_STRIDE = 4
FINE_FACTORS = {"fast": (1.8, 1.3), "default": (1.6,), "strong": ()}  # the last is too slow to tune finely


class Search:
    """Hill climbing: a candidate replaces the best model if it costs less."""

    def __init__(self, name: str, spec: Spec, prepared: list[samples.Sample]) -> None:
        self.name, self.best, self.samples = name, spec, prepared
        self.cost = samples.cost(spec, prepared)
        self.report("start")

    def report(self, stage: str) -> None:
        click.echo(f"{self.name}: {self.cost:.4f} bits/byte after {stage}")

    def offer(self, candidate: Spec) -> bool:
        if candidate == self.best or (cost := samples.cost(candidate, self.samples)) > self.cost * WORTHWHILE:
            return False
        self.best, self.cost = candidate, cost
        return True

    def turn_knobs(self, factor: float, fine: bool) -> None:
        for knob in knobs(self.best, fine):
            for direction in (factor, 1 / factor):
                attempts = (self.offer(knob.turn(self.best, direction)) for _ in range(LONGEST_STRIDE))
                if list(itertools.takewhile(bool, attempts)):
                    break
        self.report("rates")

    def vary_contexts(self, attempts: int, keep_first_tree: bool) -> None:
        dice, openings = random.Random(self.name), list(map(samples.opening, self.samples))
        to_beat = samples.cost(self.best, openings)
        for _ in range(attempts):
            candidate = contexts.vary(self.best, dice, keep_first_tree)
            if (cost := samples.cost(candidate, openings)) < to_beat * PROMISING and self.offer(candidate):
                to_beat = cost
        self.report("contexts")

    def train_priors(self) -> None:
        if "mixer" in self.best:
            self.offer(priors.train(self.best, self.samples, (0.8, 0.6, 0.4, 0.3, 0.2, 0.1)))
            self.report("priors")


def tune(family: str, kind: str, folder: Path) -> Spec:
    text_budget, other_budget, attempts = EFFORT[family]
    slices = samples.slices_by_kind(folder, text_budget if kind in (TEXT, DIGITS) else other_budget)[kind]
    spec = seeds.seed(family, kind, histogram(b"".join(slices)))
    model = Model(spec)
    search = Search(
        f"{family}-{kind}", spec, [samples.prepare(ENGINES[family], model, data) for data in slices]
    )
    search.turn_knobs(1.7, fine=False)
    # Short samples undervalue the long contexts that large files need, so byte orders are searched only
    # where columns matter more.
    if kind == NUMBERS or "mixer" in spec:
        search.vary_contexts(attempts, keep_first_tree=kind not in (NUMBERS, DIGITS))
    search.train_priors()
    search.turn_knobs(1.4, fine=False)
    for factor in FINE_FACTORS[family]:
        search.turn_knobs(factor, fine=True)
    search.train_priors()
    return search.best


def as_json(spec: Spec) -> str:
    """Indent, but keep each list of numbers or terms on one line."""
    text = json.dumps(spec, indent=1)
    return re.sub(r"\[[^][{}]*]", lambda found: re.sub(r"\s", "", found.group()), text) + "\n"


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
def main(folder: Path, out: Path, names: tuple[str, ...]) -> None:
    """Tune the models NAMES, or all of them, on the files in FOLDER, and write them to OUT."""
    out.mkdir(parents=True, exist_ok=True)
    for name in names or NAMES:
        family, kind = name.split("-")
        (out / f"{name}.json").write_text(as_json(tune(family, kind, folder)))


if __name__ == "__main__":
    main()
