"""`ctwzip analyze`."""

from typing import TYPE_CHECKING, Any

import click

from ctwzip.cli import parameters
from ctwzip.cli.parameters import examples
from ctwzip.cli.sequences.job import CONTEXT_LENGTH, SHARED, Job, Results

if TYPE_CHECKING:
    from ctwzip.cli.sequences.reading import Sequence


@click.command(
    params=list(SHARED),
    epilog=examples(
        "ctwzip analyze genome.fasta --plot loss.png",
        "ctwzip analyze poem.txt --html poem.html",
        "ctwzip analyze events.txt --symbols tokens --order 1 --order 5 --json",
    ),
)
@click.option(
    "--order",
    "orders",
    type=CONTEXT_LENGTH,
    metavar="N",
    multiple=True,
    default=(1, 2, 3),
    help="A Markov order to try; repeat it for several. By default 1, 2 and 3.",
)
@click.option(
    "--html", type=parameters.PATH, metavar="FILE", help="Shade the text by what each character cost."
)
def analyze(orders: tuple[int, ...], **options: Any) -> None:
    """Compare predictors on FILE: their log loss, their regret and its bound, beside the compressor.

    Regret is the loss above that of the best model in a class, chosen in hindsight.
    """
    job = Job(**options)

    def work(sequence: "Sequence") -> Results:
        from ctwzip.cli.sequences.loss_report import report

        return report(job, sequence, sorted(set(orders)))

    job.run(work)
