"""The options that the analysis commands share. Each is named after its field of a Job, or its argument."""

import itertools
import math
from typing import Any

import click

from ctwzip.cli.parameters import PATH, flag

CONTEXT_LENGTH = click.IntRange(0, 1024)


class Stop(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    name = "P|bct"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float | str:
        if str(value).lower() == "bct":
            return "bct"
        if not 0 <= (stop := _number(value)) <= 1:
            self.fail(f"it is a probability, from 0 to 1, or bct, not {value}.", param, ctx)
        return stop


class Share(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """A number between 0 and 1; if `or_count`, also a whole number."""

    def __init__(self, or_count: bool = False) -> None:
        self.name, self._or_count = "SHARE|N" if or_count else "P", or_count

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number = _number(value)
        if not (0 < number < 1 or (self._or_count and number >= 1 and number.is_integer())):
            self.fail(f"{value} is not between 0 and 1{', nor a whole number' * self._or_count}.", param, ctx)
        return number


class Bins(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    name = "N|EDGES"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> int | list[float]:
        if value.isdecimal() and len(value) < 10 and int(value) >= 2:
            return int(value)
        edges = [_number(edge) for edge in value.removesuffix(",").split(",")]
        if (
            value.isdecimal()
            or not all(map(math.isfinite, edges))
            or any(a >= b for a, b in itertools.pairwise(edges))
        ):
            self.fail(
                f"'{value}' is neither a count from 2 nor rising edges, such as 0.0 or -1,0,2.5.", param, ctx
            )
        return edges


def _number(text: Any) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _encoding(_context: click.Context, _parameter: click.Parameter, name: str | None) -> str | None:
    try:
        "".encode(name or "utf-8")
    except (LookupError, UnicodeError):
        raise click.BadParameter(f"Python knows no text encoding named '{name}'.") from None
    return name


def count(*names: str, default: int, most: int, help: str, least: int = 1) -> click.Option:
    text = f"{help} By default {default:,}."
    return click.Option(names, type=click.IntRange(least, most), metavar="N", default=default, help=text)


def file(*names: str, help: str, multiple: bool = False) -> click.Option:
    return click.Option(names, type=PATH, metavar="FILE", multiple=multiple, help=help)


FILES = click.Argument(["files"], nargs=-1, required=True, type=PATH, metavar="FILE...")
COLUMN = click.Option(
    ["--column", "columns"], metavar="NAME|NUMBER", multiple=True, help="Which column of a table to read."
)
READING = [
    click.Option(
        ["--symbols"],
        type=click.Choice(["auto", "bytes", "bits", "chars", "tokens", "lines", "fasta", "fastq"]),
        default="auto",
        help="What a symbol is. By default it is guessed.",
    ),
    COLUMN,
    click.Option(
        ["--header/--no-header"], default=None, help="Whether a table has one. By default it is guessed."
    ),
    click.Option(
        ["--bins"],
        type=Bins(),
        help="Put numbers in N bins of equal counts, or between edges such as -1,0,2.5.",
    ),
    click.Option(["--record"], metavar="NAME|NUMBER", help="Which FASTA or FASTQ record to read."),
    flag("--pool", help="Read all records and files, each as a sequence of its own."),
    click.Option(
        ["--group"], metavar="COLUMN", help="Make a sequence of the rows with each value in COLUMN."
    ),
    click.Option(
        ["--ambiguous"],
        type=click.Choice(["stop", "drop", "keep"]),
        default="stop",
        help="What to do with a missing value, an N among bases, and the like. By default, stop.",
    ),
    click.Option(
        ["--encoding"], metavar="NAME", callback=_encoding, help="Such as cp1252. By default UTF-8."
    ),
]
DEPTH = click.Option(
    ["--depth"],
    type=CONTEXT_LENGTH,
    metavar="D",
    help="CTW's depth. By default as many symbols as hold 20 bits, and at least 4.",
)
MODEL = [
    DEPTH,
    click.Option(
        ["--stop"],
        type=Stop(),
        metavar="P|bct",
        help="The prior probability that a node is a leaf. By default 0.5; bct is 1 - 2^(1-k) for k symbols.",
    ),
    click.Option(
        ["--past"],
        type=click.Choice(["zeros", "first"]),
        help="The initial context: symbol 0, repeated (the default), or the file's first D symbols.",
    ),
]
SAVE = file("--save", help="Save the fitted model, for score --model.")
OUTPUT = [
    flag("--json", "as_json", help="Print JSON, for scripts."),
    file("--plot", help="Draw a .png, .svg or .pdf figure."),
    flag("-f", "--force", help="Replace existing output files."),
]
