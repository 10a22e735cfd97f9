"""`ctwzip tree`."""

from typing import TYPE_CHECKING, Any

import click

from ctwzip.cli.parameters import examples
from ctwzip.cli.sequences.job import SHARED, Job, Results

if TYPE_CHECKING:
    from ctwzip.cli.sequences.reading import Sequence


@click.command(
    params=list(SHARED),
    epilog=examples(
        "ctwzip tree song.txt --depth 10 --plot trees.png",
        "ctwzip tree genome.fasta --depth 10 --stop 0.875 --past first --json",
    ),
)
@click.option(
    "--top", type=click.IntRange(1, 10_000), metavar="N", default=3, help="How many trees. By default 3."
)
@click.option(
    "--stop",
    type=float,
    metavar="P",
    default=0.5,
    help="The prior probability that a node is a leaf. By default 0.5.",
)
@click.option(
    "--past",
    type=click.Choice(["zeros", "first"]),
    default="zeros",
    help="The initial context: symbol 0, repeated (the default), or the file's first D symbols.",
)
def tree(top: int, stop: float, past: str, **options: Any) -> None:
    """Show the most probable context trees of FILE, with their posterior probabilities.

    A tree's leaves are the contexts on which the next symbol depends.
    """
    if not 0 <= stop <= 1:  # click's FloatRange lets NaN through
        raise click.UsageError(f"--stop is a probability, from 0 to 1, not {stop}")
    job = Job(**options)

    def work(sequence: "Sequence") -> Results:
        from ctwzip.cli.sequences.tree_report import report

        return report(job, sequence, top, stop, past)

    job.run(work)
