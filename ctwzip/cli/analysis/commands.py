"""The subcommands that analyse sequences. Each is given an Analysis and its own options."""

import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from ctwzip.cli.analysis import options
from ctwzip.cli.analysis.analysis import Analysis
from ctwzip.cli.parameters import PATH, examples, flag
from ctwzip.files.errors import Refusal

if TYPE_CHECKING:
    from ctwzip.sequences import Model, Sequence
    from ctwzip.sequences.reports.base import Findings

FITTING = 0.3  # a rough share of the time of `score`


def _command(
    own: list[click.Option], *lines: str, needs_file: bool = True, **fixed: Any
) -> Callable[[Callable[..., "Findings"]], click.Command]:
    """`lines` are examples, and `fixed` are settings of the Analysis that the user has no say in."""
    metavar = "FILE..." if needs_file else "[FILE]..."
    files = click.Argument(["files"], nargs=-1, required=needs_file, type=PATH, metavar=metavar)

    def decorate(work: Callable[..., "Findings"]) -> click.Command:
        @click.command(params=[files, *own, *options.READING, *options.OUTPUT], epilog=examples(*lines))
        @functools.wraps(work)
        def run(**given: Any) -> None:
            taken = [given.pop(name) for name in list(inspect.signature(work).parameters)[1:]]
            analysis = Analysis.of(given | fixed)
            analysis.run(lambda: work(analysis, *taken))

        return run

    return decorate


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
        click.Option(
            ["--past"], type=click.Choice(["none", "zeros"]), help="What precedes the data. By default none."
        ),
        options.file("--html", help="Shade the text by what each character cost."),
    ],
    "ctwzip analyze genome.fasta --plot loss.png",
    "ctwzip analyze poem.txt --html poem.html",
    "ctwzip analyze events.txt --symbols tokens --order 1 --order 5 --json",
    alpha=0.5,  # the bounds are KT's
)
def analyze(analysis: Analysis, orders: tuple[int, ...]) -> "Findings":
    """Compare predictors on FILE: their log loss, their regret and its bound, beside the compressor.

    Regret is the loss above that of the best model in a class, chosen in hindsight.
    """
    from ctwzip.sequences.reports.losses import LossesReport

    sequence = analysis.read()
    model = analysis.model_options(len(sequence.alphabet))
    report = LossesReport(analysis.name, sequence, sorted(set(orders)), model, analysis.progress)
    if analysis.html is not None:
        analysis.write("html", report.page())
    return report


@_command(
    [options.count("--top", default=3, most=10_000, help="How many trees."), *options.model(), options.SAVE],
    "ctwzip tree song.txt --depth 10 --plot trees.png",
    "ctwzip tree genome.fasta --depth 10 --stop bct --past first --json",
    "ctwzip tree visits.csv --column page --group visitor",
)
def tree(analysis: Analysis, top: int) -> "Findings":
    """Show the most probable context trees of FILE, with their posterior probabilities.

    A tree's leaves are the contexts on which the next symbol depends.
    """
    from ctwzip.sequences.reports.trees import TreesReport

    sequence = analysis.read()
    return TreesReport(analysis.name, sequence, analysis.fit(sequence), top)


@_command(
    [
        options.count("--steps", default=1, most=10_000, help="How many symbols ahead."),
        options.count("--simulate", default=None, most=1_000_000, help="Draw a continuation of N symbols."),
        options.SEED,
        options.SAVED,
        *options.model(),
        options.SAVE,
    ],
    "ctwzip predict weather.csv --column sky --steps 7",
    "ctwzip predict song.txt --simulate 200 --seed 1",
    "ctwzip predict today.csv --column event --model normal.npz --json",
    needs_file=False,
)
def predict(analysis: Analysis, steps: int, simulate: int | None, seed: int) -> "Findings":
    """Give the probabilities of the symbols that come after the end of FILE.

    With --model, FILE gives only the context. Without FILE, the model goes on from its own data.
    """
    if not analysis.files and analysis.saved is None:
        raise click.UsageError("give FILE, --model or both")
    from ctwzip.sequences.reports.forecast import ForecastReport

    if analysis.saved is None:
        model = analysis.fit(sequence := analysis.read())
        return ForecastReport(analysis.name, sequence, model, steps, simulate or 0, seed)
    model = analysis.load()
    recent = analysis.read_for(model) if analysis.files else None
    return ForecastReport(analysis.name, recent, model, steps, simulate or 0, seed)


@_command(
    [
        options.count(
            "--max-changes",
            default=None,
            least=0,
            most=500,
            help="Make 0 to N changes equally likely, and allow no more.",
        ),
        flag("--exact", help="Do not approximate, though the time grows as the square of the length."),
        options.count("--top", default=1, most=100, help="How many trees for each segment."),
        *options.model(),
    ],
    "ctwzip segment song.txt --depth 10 --plot changes.png",
    "ctwzip segment prices.csv --column return --bins 3 --depth 3 --label date",
)
def segment(analysis: Analysis, max_changes: int | None, exact: bool, top: int) -> "Findings":
    """Find where the source of FILE changes: the posterior over the number and places of change points.

    Each segment has a context tree of its own. From about 10,000 symbols on, the posterior is approximated.
    """
    from ctwzip.sequences.reports.changes import ChangesReport

    sequence = analysis.read()
    method = {"max_changes": max_changes, "exact": exact or None, "progress": analysis.progress}
    return ChangesReport(
        analysis.name, sequence, analysis.model_options(len(sequence.alphabet)), top, **method
    )


@_command(
    [
        options.count("--draws", default=1000, most=1_000_000, help="How many draws from the posterior."),
        click.Option(
            ["--level"],
            type=options.Share(),
            default=0.95,
            help="The interval's probability. By default 0.95.",
        ),
        options.SEED,
        *options.model("1 - 1/k"),
    ],
    "ctwzip entropy song.txt --plot entropy.png",
)
def entropy(analysis: Analysis, draws: int, level: float, seed: int) -> "Findings":
    """Estimate the entropy rate of the source of FILE, with its posterior interval.

    The rate is the information in a symbol, given all before it.
    """
    from ctwzip.sequences.reports.entropy import EntropyReport

    sequence = analysis.read()
    k = len(sequence.alphabet)
    model = analysis.model_options(k, 1 - 1 / max(k, 2))  # under any less, the prior's trees grow without end
    return EntropyReport(
        analysis.name, sequence, model, draws=draws, level=level, seed=seed, progress=analysis.progress
    )


@_command(
    [
        options.file("--train", multiple=True, help="Fit the model to this file; repeat it for several."),
        options.SAVED,
        click.Option(
            ["--split"],
            type=options.Share(or_count=True),
            help="Fit the model to the first part of FILE, and score the rest.",
        ),
        flag("--frozen", help="Learn nothing from the symbols that are scored."),
        click.Option(
            ["--continues/--separate"], default=None, help="Whether FILE goes on where the training data end."
        ),
        options.count("--window", default=20, most=1 << 25, help="The length of a surprising stretch."),
        options.count("--top", default=5, most=1000, help="How many stretches."),
        options.file("--forecasts", help="Write each symbol's forecast, as CSV."),
        *options.model(),
        options.SAVE,
    ],
    "ctwzip score song.txt --split 0.9 --depth 10",
    "ctwzip score today.csv --train normal.csv --column event --frozen --plot surprise.png",
    "ctwzip score today.csv --model normal.npz --column event --forecasts forecasts.csv",
)
def score(
    analysis: Analysis, split: float | None, frozen: bool, continues: bool | None, window: int, top: int
) -> "Findings":
    """Score FILE under a model fitted to other data: log loss, errors, and any unusual stretches.

    The model comes from one of --train, --model and --split.
    """
    train = analysis.train
    if bool(train) + (analysis.saved is not None) + (split is not None) != 1:
        raise click.UsageError("say where the model comes from, with one of --train, --model and --split")
    from ctwzip.sequences.reports.scores import ScoresReport

    if split is not None:
        (model, sequence), continues = _split(analysis, split), continues is not False
    else:
        pool = analysis.reading["pool"] or len(train) > 1
        model = analysis.fit(analysis.read(train, pool=pool), FITTING) if train else analysis.load()
        sequence = analysis.read_for(model)
    method = {"frozen": frozen, "continues": continues, "keep_forecasts": analysis.forecasts is not None}
    report = ScoresReport(analysis.name, sequence, model, window, top, progress=analysis.progress, **method)
    if analysis.forecasts is not None:
        analysis.write("forecasts", report.forecasts())
    return report


def _split(analysis: Analysis, split: float) -> tuple["Model", "Sequence"]:
    """Return the model of the first symbols, and the others. The first alone decide the bins."""
    from ctwzip.sequences.values import binned

    whole = analysis.read()
    if len(whole.lengths) > 1:
        raise Refusal(f"it holds {len(whole.lengths):,} sequences, but --split cuts one; use --train")
    size = int(split if split >= 1 else round(split * len(whole.symbols), 6))
    if not 0 < size < len(whole.symbols):
        raise Refusal(f"--split must leave some of its {len(whole.symbols):,} symbols on either side")
    if whole.unbinned:
        whole = binned(whole.unbinned, analysis.reading["bins"], size)
    return analysis.fit(whole[:size], FITTING), whole[size:]


@_command(
    [
        flag("--lagged", help="Count only the other column's past, not its present."),
        options.count(
            "--surrogates",
            default=None,
            least=0,
            most=100_000,
            help="How many to judge by. By default 199, and down to 39 on long data.",
        ),
        options.SEED,
        *options.model(),
    ],
    "ctwzip directed trials.csv --column cue --column response --lagged",
    column_count=2,
)
def directed(analysis: Analysis, lagged: bool, surrogates: int | None, seed: int) -> "Findings":
    """Estimate the directed information between two columns of FILE, both ways, and test it against none.

    It is what the past and present of one column tell about the other, beyond the other's own past.
    Give --column twice, unless the table has only two.
    """
    from ctwzip.sequences.reports.directed import DirectedReport

    x, y = analysis.read_columns()
    model = analysis.model_options(len(x.alphabet) * len(y.alphabet))
    method = {"lagged": lagged, "surrogates": surrogates, "seed": seed, "progress": analysis.progress}
    return DirectedReport(analysis.name, x, y, model, **method)


@_command(
    [flag("--compressor", help="Measure by the size under ctwzip, which knows more kinds of large file.")],
    "ctwzip distance *.txt --symbols bytes",
    "ctwzip distance genomes.fasta --plot distances.png",
    pool=True,
)
def distance(analysis: Analysis, compressor: bool) -> "Findings":
    """Show how alike files, records or groups are, by how much each helps to compress the other."""
    from ctwzip.sequences.reports.distances import DistancesReport

    return DistancesReport(analysis.read(), compressor, analysis.progress)
