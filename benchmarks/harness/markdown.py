"""Tables that read well in a terminal and paste into a Markdown page."""

import re
from collections.abc import Iterable, Sequence

import click


def escape(text: str) -> str:
    """Make a name from the user's disk plain text, for a terminal and for Markdown."""
    printable = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
    return re.sub(r"[\\|<>&*`\[\]]", r"\\\g<0>", printable)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Lay out a table whose first column is labels and whose others are figures."""
    cells = [[escape(cell) for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    return "\n".join(
        "| " + " | ".join([label.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]) + " |"
        for label, *figures in cells
    )


def show(caption: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    click.echo(f"{caption}\n\n{table(header, rows)}\n")
