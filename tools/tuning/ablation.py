"""What each part of the engine buys: `python run.py tool ablation`.

A part is switched off in the model's data, and nothing is tuned again, so a figure is an upper bound.
"""

import copy
import statistics
from collections.abc import Callable
from pathlib import Path

import click

from benchmarks.harness import inputs
from benchmarks.harness.markdown import show
from ctwzip.coding.loss import log_loss
from ctwzip.methods.engine import model
from ctwzip.methods.engine.method import Engine
from ctwzip.methods.words import method as words
from ctwzip.modelling.match import LONGEST_CHECK
from ctwzip.native import Buffer
from ctwzip.policy.engine import choose_by_trial, classify, in_codes
from tools.tuning import samples
from tools.tuning.seeds import Spec

ENGINES = samples.ENGINES | {"words": words.ENGINE}


def _set_rates(spec: Spec, **values: float) -> None:
    for name, value in values.items():
        spec["rates"][name] = [value] * len(spec["rates"][name])


def _silence_inputs(spec: Spec, half: int) -> None:
    """Take one half of the inputs out of the mixer, but for the bias and the votes in it."""
    lanes = len(spec["rates"]["keep"])
    kept = {0} if half else set(range(1, 1 + len(spec["matches"])))
    for lane in set(range(lanes)) - kept:
        spec["mixer"]["input_rates"][half][lane] = 0
        for row in spec["first_weights"].values():
            row[half * lanes + lane] = 0


def _first_tree_only(spec: Spec) -> None:
    spec["contexts"][1:] = [[["none", "0"]] * len(tree) for tree in spec["contexts"][1:]]


# What is changed, and whether that needs a mixer.
ABLATIONS: dict[str, tuple[Callable[[Spec], None], bool]] = {
    "nothing": (lambda spec: None, False),
    "weights fixed at 1/2, without Bayes' rule": (
        lambda spec: _set_rates(spec, first_weight=0.5, keep=0, share=0.5),
        False,
    ),
    "no sharing of weight": (lambda spec: _set_rates(spec, keep=1, share=0), False),
    "plain KT estimates": (
        lambda spec: _set_rates(spec, pseudo_count=1, first_pseudo_count=1, discount=0, inherit=0, beyond=0),
        False,
    ),
    "no P_w among the mixer's inputs": (lambda spec: _silence_inputs(spec, 0), True),
    "no history maps among them": (lambda spec: _silence_inputs(spec, 1), True),
    "the first tree alone": (_first_tree_only, True),
    "no match model": (lambda spec: spec.update(matches=[LONGEST_CHECK + 1] * len(spec["matches"])), True),
}


def _bits_per_byte(engine: Engine, data: bytes, change: Callable[[Spec], None]) -> float:
    """As in an archive, a file that is not worth word codes goes to `default`."""
    size = len(data)
    if engine is words.ENGINE:
        engine, data = (engine, codes) if (codes := in_codes(data)) else (ENGINES["default"], data)
    profile = choose_by_trial(engine, classify(engine, data), Buffer.holding(data))
    spec = copy.deepcopy(engine.model_for(profile.kind).spec)
    change(spec)
    changed = model.Model(spec)
    return log_loss(samples.learn(changed, samples.prepare(engine, changed, data)).checkpoint) / size


@click.command()
@click.argument("source", required=False, type=click.Path(exists=True, path_type=Path))
def main(source: Path | None) -> None:
    """Model the files in SOURCE (by default Calgary-14) with one part of the engine off at a time."""
    files = [
        path.read_bytes()
        for path in (inputs.files_at(source) if source else inputs.published("calgary")).values()
    ]

    def cell(engine: Engine, change: Callable[[Spec], None], needs_mixer: bool) -> str:
        if needs_mixer and not engine.shape.selectors:
            return ""
        return f"{statistics.fmean(_bits_per_byte(engine, data, change) for data in files if data):.3f}"

    show(
        f"The model's log loss, as the mean of {len(files)} files' bits/byte:",
        ["Change", *ENGINES],
        [[name, *(cell(engine, *how) for engine in ENGINES.values())] for name, how in ABLATIONS.items()],
    )


if __name__ == "__main__":
    main()
