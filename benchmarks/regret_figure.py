"""Draw the regret of Laplace, KT and NML against their bounds, for docs/theory.md.

python -m benchmarks.regret_figure [OUTPUT]
"""

from collections.abc import Callable
from pathlib import Path

import click
import numpy as np
from matplotlib.figure import Figure

from ctwzip import theory

HORIZON = 100
HORIZONS = np.unique(np.geomspace(1, 10_000, 60).round().astype(int)).tolist()
PREDICTORS: list[tuple[str, Callable[[int], theory.Predictor], Callable[[int, int], float], str]] = [
    ("Laplace", lambda _: theory.Laplace(2), theory.laplace_bound, "ln(T + 1)"),
    ("KT", lambda _: theory.KT(2), theory.kt_bound, "1/2 ln T + ln 2"),
    ("NML", lambda horizon: theory.NML(2, horizon), theory.minimax_regret, "minimax regret"),
]


def regret(make: Callable[[int], theory.Predictor], horizon: int, ones: int) -> float:
    """These predictors' losses depend on the counts alone, so one sequence stands for all its orders."""
    return theory.regret(make(horizon), np.arange(horizon) < ones)


@click.command(help=__doc__)
@click.argument(
    "output", type=click.Path(path_type=Path), default=Path(__file__).parents[1] / "docs/regret.png"
)
def main(output: Path) -> None:
    figure = Figure(figsize=(10, 4), layout="constrained")
    by_count, by_horizon = figure.subplots(1, 2)
    for index, (name, make, bound, formula) in enumerate(PREDICTORS):
        color = f"C{index}"
        by_count.plot([regret(make, HORIZON, ones) for ones in range(HORIZON + 1)], color=color, alpha=0.7)
        by_count.axhline(bound(2, HORIZON), color=color, linestyle="--")
        by_horizon.plot(
            HORIZONS, [regret(make, length, 0) for length in HORIZONS], color=color, alpha=0.7, label=name
        )
        by_horizon.plot(
            HORIZONS, [bound(2, length) for length in HORIZONS], "--", color=color, label=f"bound: {formula}"
        )
    by_count.set(
        title=f"Every sequence of T = {HORIZON} bits", xlabel="number of ones", ylabel="regret, nats"
    )
    by_horizon.set(
        title="The worst sequence, a constant one", xlabel="T", ylabel="regret, nats", xscale="log"
    )
    by_horizon.legend(frameon=False)
    figure.savefig(output, dpi=90, metadata={"Software": None})


if __name__ == "__main__":
    main()
