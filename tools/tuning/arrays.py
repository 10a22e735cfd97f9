"""Tunes a model of the arrays layer on .npy files: `python -m tools.tuning.arrays MODEL FILE...`."""

import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from ctwzip.layers.arrays import codec, forms, headers
from ctwzip.layers.arrays.layout import Array, Stretch

Constants = dict[str, Any]
Knob = tuple[str, Sequence[int]]  # a constant, and those of its lanes that change together

TREES = [range(0, 3), range(3, 6), range(6, 10), range(10, 13), range(13, 16)]
HALVES = [range(0, 8), range(8, 16)]
INPUTS = [*TREES, [16], [24], [17, 25], [18, 26], [*range(19, 24), *range(27, 32)]]
KINDS = [range(10), range(10, 16)]  # the trees that know a question by its codes, and the others
WHOLE = [range(16)]
GROUPS: dict[str, Sequence[Sequence[int]]] = {
    **{name: [[1], [2]] for name in ("long_pace", "slow_pace", "short_pace", "best_pace")},
    "echo_rates": [[0], [1]],
    **{name: [[0]] for name in ("outlier_share", "steady_share", "term_share", "habit", "flag_logit")},
    **{name: [[0]] for name in ("first_step", "step_fading", "step")},
    **dict.fromkeys(["fast_rate", "fast_share", "slow_share", "tail_linear", "tail_square"], HALVES),
    **dict.fromkeys(["slow_rate", "above_share", "corner_share", "far_share", "field_share", "floor"], WHOLE),
    **dict.fromkeys(["pseudo_count", "first_pseudo_count", "discount", "inherit", "first_weight"], KINDS),
    **dict.fromkeys(["beyond", "share"], WHOLE),
    **dict.fromkeys(["first_weights", "input_rates"], INPUTS),
}
# The kernel's arithmetic needs these. With more `share` than `keep` lacks, a weight could pass one.
SHARES = [
    "fast_rate",
    "slow_rate",
    "field_share",
    "discount",
    "inherit",
    "beyond",
    "first_weight",
    "echo_rates",
]
LIMITS = dict.fromkeys(SHARES, 0.98) | {"share": 0.0019, "habit": 200}
MAX_FADING = 0.9
LEAST_GAIN = 2e-5
DIGITS = 3


def turned(constants: Constants, knob: Knob, factor: float) -> Constants:
    name, lanes = knob

    def scaled(value: float) -> float:
        limit = MAX_FADING if name.endswith("_pace") and lanes == [1] else LIMITS.get(name, math.inf)
        return float(f"{min(value * factor, limit):.{DIGITS}g}")

    value = constants[name]
    if not isinstance(value, list) and len(GROUPS[name]) == 1:
        return constants | {name: scaled(value)}
    values = value if isinstance(value, list) else [value] * len(WHOLE[0])
    return constants | {name: [scaled(each) if lane in lanes else each for lane, each in enumerate(values)]}


def sample_of(path: Path, size: int) -> tuple[Array, bytes]:
    """Return the first `size` bytes of a file's array."""
    data = path.read_bytes()
    for whole in headers.declared_stretches(data, ()):
        if stretch := Stretch.between(whole.start, min(whole.start + size, whole.end), whole.layout):
            return Array(forms.fit(stretch.cut(data), stretch.layout), (stretch,)), data
    raise click.ClickException(f"{path} holds no array")


def descend(
    constants: Constants, samples: list[tuple[Array, bytes]], factor: float
) -> Iterator[tuple[Constants, float]]:
    """Turn each knob for as long as that helps. Yield every improvement, and its mean log length."""

    def loss(candidate: Constants) -> float:
        tuning = codec.Tuning.of(candidate)
        results = [codec.encode(array, data, tuning=tuning) for array, data in samples]
        return sum(math.log(result[1]) if result else math.inf for result in results) / len(samples)

    least = loss(constants)
    yield constants, least
    for knob in ((name, lanes) for name, groups in GROUPS.items() for lanes in groups):
        for direction in (factor, 1 / factor):
            before = least
            while (candidate := turned(constants, knob, direction)) != constants and (
                value := loss(candidate)
            ) < least - LEAST_GAIN:
                constants, least = candidate, value
                yield constants, least
            if least < before:
                break


@click.command()
@click.argument("model", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--size", default=65536, show_default=True, help="Bytes taken from each file.")
@click.option("--factor", default=1.6, show_default=True, help="By how much a constant is turned at a time.")
def main(model: Path, files: tuple[Path, ...], size: int, factor: float) -> None:
    """Improve the constants in the JSON file MODEL, in place, by one round of coordinate descent on FILES."""
    samples = [sample_of(path, size) for path in files]
    for constants, loss in descend(json.loads(model.read_text()), samples, factor):
        lines = (f" {json.dumps(name)}: {json.dumps(value)}" for name, value in constants.items())
        model.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        click.echo(f"{math.exp(loss) / 8:.1f} bytes (geometric mean)")


if __name__ == "__main__":
    main()
