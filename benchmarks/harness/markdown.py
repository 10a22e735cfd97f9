"""Tables that read well in a terminal and paste into a Markdown page."""

import re
from collections.abc import Iterable, Sequence

import click

from ctwzip.tables import align, printable


def escape(text: str) -> str:
    """Make a name from the user's disk plain text, for a terminal and for Markdown."""
    return re.sub(r"[\\|<>&*`\[\]]", r"\\\g<0>", printable(text))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Lay out a table whose first column is labels and whose others are figures."""
    escaped = [[escape(cell) for cell in row] for row in (header, *rows)]
    top, rule, *body = align([escaped[0], ["---"] * len(header), *escaped[1:]], left={0})
    rule = ["-" * len(rule[0]), *(":".rjust(len(cell), "-") for cell in rule[1:])]
    return "\n".join(f"| {' | '.join(row)} |" for row in (top, rule, *body))


def show(caption: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    click.echo(f"{caption}\n\n{table(header, rows)}\n")
