"""What each part of the forest buys: `python run.py tool forest.ablation`.

A part is switched off in the model's data, and nothing is trained again, so a figure is an upper bound.
"""

import copy
import statistics
from collections.abc import Callable
from pathlib import Path

import click

from benchmarks.harness import inputs
from benchmarks.harness.markdown import show
from ctwzip.methods.forest import model
from ctwzip.policy.forest import choose
from tools.tuning.forest import models
from tools.tuning.seeds import Spec

FAMILIES = ("best", "extreme")


def _rates(**values: float) -> Callable[[Spec], None]:
    return lambda spec: spec["rates"].update(values)


def _without_matches(spec: Spec) -> None:
    spec["matches"], spec["first_weights"]["trust"] = [], []


ABLATIONS: dict[str, Callable[[Spec], None]] = {
    "nothing": _rates(),
    "no context trees": _rates(weighted_scale=0, lean_scale=0, residual_scale=0),
    "no P_w among the mixer's inputs": _rates(weighted_scale=0),
    "weights fixed at 1/2, without Bayes' rule": _rates(first_weight=0.5, keep=0, share=0.5),
    "no residuals in the nodes": _rates(residual_scale=0),
    "no network": lambda spec: spec.update(embeddings=[]),
    "no experts": lambda spec: spec.update(experts=[]),
    "no match model": _without_matches,
}


def bits_per_byte(family: str, data: bytes, change: Callable[[Spec], None]) -> float:
    spec = copy.deepcopy(model.load(choose(family, data).model).spec)
    change(spec)
    return models.learn(model.Model(spec), data)[1] / len(data)


@click.command()
@click.argument("source", required=False, type=click.Path(exists=True, path_type=Path))
def main(source: Path | None) -> None:
    """Model the files in SOURCE (by default Calgary-14) with one part of the forest off at a time."""
    paths = inputs.files_at(source) if source else inputs.published("calgary")
    files = [data for path in paths.values() if (data := path.read_bytes())]

    def cell(family: str, change: Callable[[Spec], None]) -> str:
        return f"{statistics.fmean(bits_per_byte(family, data, change) for data in files):.3f}"

    show(
        f"The model's log loss, as the mean of {len(files)} files' bits/byte:",
        ["Change", *FAMILIES],
        [[name, *(cell(family, change) for family in FAMILIES)] for name, change in ABLATIONS.items()],
    )


if __name__ == "__main__":
    main()
