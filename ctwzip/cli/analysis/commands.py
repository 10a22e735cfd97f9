"""The subcommands that analyse sequences."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from ctwzip.cli.analysis import options
from ctwzip.cli.analysis.job import Job
from ctwzip.cli.parameters import examples, flag
from ctwzip.errors import CTWError
from ctwzip.files.errors import Refusal

if TYPE_CHECKING:
    from ctwzip.sequences import Model, Sequence
    from ctwzip.sequences.reports.base import Report


def _command(own: list[click.Option], *lines: str) -> Callable[[Callable[..., None]], click.Command]:
    return click.command(
        params=[options.FILES, *own, *options.READING, *options.OUTPUT], epilog=examples(*lines)
    )


@_command(
    [
        click.Option(
            ["--order", "orders"],
            type=options.CONTEXT_LENGTH,
            metavar="N",
            multiple=True,
            default=(1, 2, 3),
            help="A Markov order to try; repeat it for several. By default 1, 2 and 3.",
        ),
        options.DEPTH,
        options.file("--html", help="Shade the text by what each character cost."),
    ],
    "ctwzip analyze genome.fasta --plot loss.png",
    "ctwzip analyze poem.txt --html poem.html",
    "ctwzip analyze events.txt --symbols tokens --order 1 --order 5 --json",
)
def analyze(orders: tuple[int, ...], **shared: Any) -> None:
    """Compare predictors on FILE: their log loss, their regret and its bound, beside the compressor.

    Regret is the loss above that of the best model in a class, chosen in hindsight.
    """
    job = Job(**shared)

    def work() -> "Report":
        from ctwzip.sequences.reports.losses import LossesReport

        sequence = job.read()
        depth = job.settings(len(sequence.alphabet))[0]
        report = LossesReport(job.name, sequence, sorted(set(orders)), depth, job.progress)
        if job.html is not None:
            job.write("html", report.page())
        return report

    job.run(work)


@_command(
    [options.count("--top", default=3, most=10_000, help="How many trees."), *options.MODEL, options.SAVE],
    "ctwzip tree song.txt --depth 10 --plot trees.png",
    "ctwzip tree genome.fasta --depth 10 --stop bct --past first --json",
    "ctwzip tree visits.csv --column page --group visitor",
)
def tree(top: int, **shared: Any) -> None:
    """Show the most probable context trees of FILE, with their posterior probabilities.

    A tree's leaves are the contexts on which the next symbol depends.
    """
    job = Job(**shared)

    def work() -> "Report":
        from ctwzip.sequences.reports.trees import TreesReport

        sequence = job.read()
        return TreesReport(job.name, sequence, job.fit(sequence), top)

    job.run(work)


@_command(
    [
        options.count("--max-changes", default=10, least=0, most=100, help="The most change points."),
        flag("--exact", help="Do not approximate, though the time grows as the square of the length."),
        options.count("--top", default=1, most=100, help="How many trees for each segment."),
        *options.MODEL,
    ],
    "ctwzip segment song.txt --depth 10 --plot changes.png",
    "ctwzip segment prices.csv --column return --bins 3 --depth 3 --json",
)
def segment(max_changes: int, exact: bool, top: int, **shared: Any) -> None:
    """Find where the source of FILE changes: the posterior over the number and places of change points.

    Each segment has a context tree of its own. From about 10,000 symbols on, the posterior is approximated.
    """
    job = Job(**shared)

    def work() -> "Report":
        from ctwzip.sequences.reports.changes import ChangesReport

        sequence = job.read()
        settings = job.settings(len(sequence.alphabet))
        return ChangesReport(
            job.name, sequence, settings, max_changes=max_changes, exact=exact, top=top, progress=job.progress
        )

    job.run(work)


@_command(
    [
        options.count("--draws", default=1000, most=1_000_000, help="How many draws from the posterior."),
        click.Option(
            ["--level"],
            type=options.Share(),
            default=0.95,
            help="The interval's probability. By default 0.95.",
        ),
        options.count("--seed", default=0, least=0, most=2**63, help="For the draws."),
        *options.MODEL,
    ],
    "ctwzip entropy song.txt --depth 10 --stop bct --plot entropy.png",
)
def entropy(draws: int, level: float, seed: int, **shared: Any) -> None:
    """Estimate the entropy rate of the source of FILE, with its posterior interval.

    The rate is the information in a symbol, given all before it.
    """
    job = Job(**shared)

    def work() -> "Report":
        from ctwzip.sequences.reports.entropy import EntropyReport

        sequence = job.read()
        settings = job.settings(len(sequence.alphabet))
        return EntropyReport(
            job.name, sequence, settings, draws=draws, level=level, seed=seed, progress=job.progress
        )

    job.run(work)


@_command(
    [
        options.file("--train", multiple=True, help="Fit the model to this file; repeat it for several."),
        options.file("--model", "saved", help="Use a model that --save wrote."),
        click.Option(
            ["--split"],
            type=options.Share(or_count=True),
            help="Fit the model to the first part of FILE, and score the rest.",
        ),
        flag("--frozen", help="Learn nothing from the symbols that are scored."),
        options.count("--window", default=20, most=1 << 25, help="The length of a surprising stretch."),
        options.count("--top", default=5, most=1000, help="How many stretches."),
        options.file("--forecasts", help="Write each symbol's forecast, as CSV."),
        *options.MODEL,
        options.SAVE,
    ],
    "ctwzip score song.txt --split 0.9 --depth 10",
    "ctwzip score today.csv --train normal.csv --column event --frozen --plot surprise.png",
    "ctwzip score today.csv --model normal.npz --column event --forecasts forecasts.csv",
)
def score(
    train: tuple[str, ...],
    saved: str | None,
    split: float | None,
    frozen: bool,
    window: int,
    top: int,
    **shared: Any,
) -> None:
    """Score FILE under a model fitted to other data: log loss, errors, and the most surprising stretches.

    The model comes from one of --train, --model and --split.
    """
    job = Job(**shared, other_inputs=train if saved is None else (saved,))
    if bool(train) + (saved is not None) + (split is not None) != 1:
        raise click.UsageError("say where the model comes from, with one of --train, --model and --split")
    if saved is not None and any(
        shared[name] is not None for name in ("depth", "stop", "past", "bins", "save")
    ):
        raise click.UsageError(
            "--model is already fitted, so it takes no --depth, --stop, --past, --bins or --save"
        )

    def work() -> "Report":
        from ctwzip.sequences.reports.scores import ScoresReport
        from ctwzip.sequences.sequence import BINARY_FORMS

        if split is not None:
            model, sequence, offset = _split(job, split)
        else:
            model = (
                _load(saved)
                if saved is not None
                else job.fit(job.read(train, pool=job.pool or len(train) > 1), 0.3)
            )
            form = model.form if job.symbols == "auto" and model.form in BINARY_FORMS else job.symbols
            sequence, offset = job.read(symbols=form, bins=model.edges), 0
        report = ScoresReport(
            job.name,
            sequence,
            model,
            offset=offset,
            frozen=frozen,
            window=window,
            top=top,
            keep_forecasts=job.forecasts is not None,
            progress=job.progress,
        )
        if job.forecasts is not None:
            job.write("forecasts", report.forecasts())
        return report

    job.run(work)


def _split(job: Job, split: float) -> tuple["Model", "Sequence", int]:
    """Return the model of the first symbols, the others, and how many the first are."""
    whole = job.read()
    if len(whole.lengths) > 1:
        raise Refusal(f"it holds {len(whole.lengths):,} sequences, but --split cuts one; use --train")
    size = int(split if split >= 1 else round(split * len(whole.symbols), 6))
    if not 0 < size < len(whole.symbols):
        raise Refusal(f"--split must leave some of its {len(whole.symbols):,} symbols on either side")
    return job.fit(whole[:size], 0.3), whole[size:], size


def _load(path: str) -> "Model":
    from ctwzip.sequences import Model

    try:
        return Model.load(path)
    except CTWError as error:
        raise Refusal(str(error), path) from None


@_command(
    options.MODEL,
    "ctwzip directed trials.csv --column cue --column response --depth 3",
)
def directed(**shared: Any) -> None:
    """Estimate the directed information between two columns of FILE, in both directions.

    It is what the past and present of one column tell about the other, beyond the other's own past.
    Give --column twice, unless the table has only two.
    """
    job = Job(**shared, column_count=2)

    def work() -> "Report":
        from ctwzip.sequences.reports.directed import DirectedReport

        x, y = job.read_columns()
        return DirectedReport(job.name, x, y, job.settings(len(x.alphabet) * len(y.alphabet)), job.progress)

    job.run(work)


@_command([], "ctwzip distance *.txt --symbols bytes", "ctwzip distance genomes.fasta --plot distances.png")
def distance(**shared: Any) -> None:
    """Show how alike files, records or groups are, by how much each helps to compress the other."""
    shared["pool"] = True
    job = Job(**shared)

    def work() -> "Report":
        from ctwzip.sequences.reports.distances import DistancesReport

        sequence = job.read()
        return DistancesReport(sequence, job.progress)

    job.run(work)
