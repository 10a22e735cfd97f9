"""The options that the analysis commands share. Each is named after the keyword that it becomes."""

import itertools
import math
import re
from typing import Any

import click

from ctwzip.cli.parameters import PATH, flag

CONTEXT_LENGTH = click.IntRange(0, 1024)


class StopType(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    name = "P|bct"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float | str:
        if str(value).lower() == "bct":
            return "bct"
        if not 0 <= (stop := _number(value)) <= 1:
            self.fail(f"it is a probability, from 0 to 1, or bct, not {value}.", param, ctx)
        return stop


class AlphaType(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    name = "A|auto"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float | str:
        if str(value).lower() != "auto" and not 1e-12 <= _number(value) <= 1e12:
            self.fail(f"it is a number from 1e-12 to 1e12, or auto, not {value}.", param, ctx)
        return "auto" if str(value).lower() == "auto" else _number(value)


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


def _lines(_context: click.Context, _parameter: click.Parameter, lists: tuple[str, ...]) -> list[range]:
    spans = [
        re.fullmatch(r" *([1-9]\d{0,9})(?:-([1-9]\d{0,9}))? *", each)
        for text in lists
        for each in text.split(",")
    ]
    lines = [range(int(span[1]), int(span[2] or span[1]) + 1) for span in spans if span]
    if len(lines) < len(spans) or not all(lines):
        raise click.BadParameter("it takes numbers of lines, from 1, such as 1-3,402.")
    return lines


def count(*names: str, default: int | None, most: int, help: str, least: int = 1) -> click.Option:
    text = help if default is None else f"{help} By default {default:,}."
    return click.Option(names, type=click.IntRange(least, most), metavar="N", default=default, help=text)


def file(*names: str, help: str, multiple: bool = False) -> click.Option:
    return click.Option(names, type=PATH, metavar="FILE", multiple=multiple, help=help)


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
    click.Option(["--label"], metavar="COLUMN", help="Report rows by the dates or ids in COLUMN."),
    click.Option(
        ["--ambiguous"],
        type=click.Choice(["stop", "drop", "restart", "keep"]),
        default="stop",
        help="What to do with a missing value, an N among bases, and the like. By default, stop.",
    ),
    click.Option(
        ["--missing"], metavar="TEXT", multiple=True, help="A code for a missing value; repeatable."
    ),
    click.Option(
        ["--skip-lines"],
        metavar="LINES",
        multiple=True,
        callback=_lines,
        help="Leave out these, such as 1-3,402.",
    ),
    click.Option(["--decimal"], type=click.Choice(["point", "comma"]), help="The decimal sign, if in doubt."),
    flag("--merge-spellings", help="Join labels that differ only in case or spacing."),
    flag("--as-is", help="Take what looks like a slip, a total or a footer for data."),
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


def model(usual_stop: str = "0.5") -> list[click.Option]:
    stop = f"The prior chance that a node is a leaf. By default {usual_stop}; bct is 1 - 2^(1-k)."
    past = "What precedes the data: nothing (the default), symbol 0, or their first D symbols."
    alpha = "What a leaf adds to each count. By default the data choose; 0.5 with --past zeros or first."
    return [
        DEPTH,
        click.Option(["--stop"], type=StopType(), metavar="P|bct", help=stop),
        click.Option(["--past"], type=click.Choice(["none", "zeros", "first"]), help=past),
        click.Option(["--alpha"], type=AlphaType(), metavar="A|auto", help=alpha),
    ]


SAVE = file("--save", help="Save the fitted model, for --model.")
SAVED = file("--model", "saved", help="Use a model that --save wrote.")
SEED = count("--seed", default=0, least=0, most=2**63, help="For what is drawn at random.")
OUTPUT = [
    flag("--json", "as_json", help="Print JSON, for scripts."),
    file("--plot", help="Draw a .png, .svg or .pdf figure."),
    flag("-f", "--force", help="Replace existing output files."),
]
