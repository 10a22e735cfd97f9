"""Sequences and tables as text for a terminal, and as JSON."""

import json
from collections import Counter
from collections.abc import Container
from typing import Any

from ctwzip.cli.sequences.reading import Sequence
from ctwzip.tables import printable

MOST_LISTED_SYMBOLS = 24
LONGEST_LABEL = 24
FORMS = {
    "bytes": "bytes",
    "bits": "bits (each byte's least significant first)",
    "chars": "chars (characters, without line breaks)",
    "tokens": "tokens",
    "fasta": "fasta (FASTA residues, in upper case)",
}


def labels(sequence: Sequence, longest: int = LONGEST_LABEL) -> list[str]:
    """The symbols' names, safe to show and distinct. Long ones lose their middle, and spaces are quoted."""
    front = (longest - 3) // 2
    names = [printable(name) for name in sequence.alphabet]
    names = [
        name if len(name) <= longest else f"{name[:front]}...{name[front + 3 - longest :]}" for name in names
    ]
    copies = Counter(names)
    names = [name if copies[name] == 1 else f"{name}#{symbol}" for symbol, name in enumerate(names)]
    return [f"'{name}'" if " " in name else name for name in names]


def heading(name: str, sequence: Sequence) -> list[str]:
    listed = labels(sequence)[:MOST_LISTED_SYMBOLS]
    more = len(sequence.alphabet) - len(listed)
    return [
        f"{printable(name)}: {len(sequence.symbols):,} symbols, read as {FORMS[sequence.form]}",
        f"alphabet of {len(sequence.alphabet):,}: {' '.join(listed)}"
        + (f" and {more:,} more" if more else ""),
    ]


def table(rows: list[list[str]], left: Container[int]) -> list[str]:
    """Align the columns to the right, but for those in `left`."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell.ljust(width) if column in left else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]


def as_json(name: str, sequence: Sequence, findings: dict[str, Any]) -> str:
    facts = {
        "file": name,
        "symbols": sequence.form,
        "length": len(sequence.symbols),
        "alphabet": sequence.alphabet,
    }
    return json.dumps(facts | findings, indent=2, allow_nan=False) + "\n"
