"""Time the analysis commands on invented sequences, each beside `ctwzip tree` on the same file.

python -m benchmarks.sequences [--symbols 1000000]
"""

import json
import sys
import tempfile
from pathlib import Path

import click
import numpy as np

from benchmarks.harness import markdown, timing

EXACT_LENGTH = 5000
CHANGES = (0.31, 0.72)  # as shares of the length


def changing(length: int) -> bytes:
    """Bits that mostly stay, then mostly flip, then mostly stay: their frequencies show no change."""
    places = np.arange(length) / length
    chances = np.where((CHANGES[0] <= places) & (places < CHANGES[1]), 0.6, 0.3)
    bits = (np.random.default_rng(0).random(length) < chances).cumsum() % 2
    return bytes((bits + ord("0")).astype(np.uint8))


@click.command(help=__doc__)
@click.option("--symbols", type=click.IntRange(1000), default=1_000_000, show_default=True)
def main(symbols: int) -> None:
    inputs = {
        "short": changing(min(EXACT_LENGTH, symbols)),
        "long": changing(symbols),
        "noise": np.random.default_rng(0).bytes(symbols),
        "first": changing(1000),
    }
    jobs = [
        ("segment", "short", ["--depth", "10"]),
        ("segment", "long", ["--depth", "10"]),
        ("segment", "long", []),
        ("entropy", "long", ["--depth", "10"]),
        ("analyze", "noise", []),
    ]
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, data in inputs.items():
            Path(folder, name).write_bytes(data)
        output = Path(folder, "output")

        def run(*arguments: str) -> timing.Usage:
            return timing.run([sys.executable, "-m", "ctwzip", *arguments, "--json"], stdout=output)

        for command in ("segment", "analyze"):  # compiles the kernels
            run(command, str(Path(folder, "first")))
        for command, name, options in jobs:
            base, usage = (run(each, str(Path(folder, name)), *options) for each in ("tree", command))
            found = json.loads(output.read_bytes()).get("change_points", [])
            cells = [
                f"{usage.seconds:.1f}",
                f"{usage.seconds / base.seconds:.1f}",
                f"{usage.peak_bytes >> 20}",
            ]
            title = " ".join(
                [
                    command,
                    *options,
                    f"({len(inputs[name]):,} {'bytes of noise' if name == 'noise' else 'bits'})",
                ]
            )
            rows.append([title, *cells, " ".join(map(str, found))])
    caption = f"The bits change at {CHANGES[0]:.0%} and {CHANGES[1]:.0%} of their length."
    markdown.show(caption, ["Command", "Seconds", "tree = 1", "Peak MiB", "Changes found"], rows)


if __name__ == "__main__":
    main()
