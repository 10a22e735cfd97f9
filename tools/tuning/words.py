"""Derive the models for word codes: `python run.py tool words MIXED/tune OUT [KIND ...]`."""

from pathlib import Path

import click

from ctwzip.methods.engine import model
from ctwzip.methods.engine.model import PROSE, TEXT
from ctwzip.methods.words.method import ENGINE, KINDS
from ctwzip.policy.engine import in_codes
from ctwzip.transforms.histogram import histogram
from tools.tuning import samples, seeds
from tools.tuning.seeds import Spec
from tools.tuning.tune import Search, as_json

# Bytes of codes from each file of prose and from each other, and the changes of context to try.
EFFORT = {TEXT: (150_000, 100_000, 120), PROSE: (400_000, 0, 0)}
FACTORS = [(1.7, False), (1.4, False), (1.6, True)]  # that rates are turned by; and whether a few at a time


def tune(kind: str, folder: Path) -> Spec:
    prose_size, other_size, attempts = EFFORT[kind]
    slices = [
        coded[:size]
        for path in sorted(folder.iterdir())
        if (size := prose_size if path.name.startswith("prose-") else other_size)
        and (coded := in_codes(path.read_bytes()))
    ]
    spec = seeds.seed("words", kind, histogram(b"".join(slices)))
    search = Search(kind, spec, [samples.prepare(ENGINE, model.Model(spec), coded) for coded in slices])
    for number, (factor, fine) in enumerate(FACTORS):
        search.turn_knobs(factor, fine)
        if number == 0:
            search.vary_contexts(attempts, keep_first_tree=True)
        search.train_priors()
    return search.best


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.argument("kinds", nargs=-1, type=click.Choice(KINDS))
def main(folder: Path, out: Path, kinds: tuple[str, ...]) -> None:
    """Tune the models of KINDS, or both, on the English files in FOLDER, and write them to OUT."""
    out.mkdir(parents=True, exist_ok=True)
    for kind in kinds or KINDS:
        (out / f"words-{kind}.json").write_text(as_json(tune(kind, folder)))


if __name__ == "__main__":
    main()
