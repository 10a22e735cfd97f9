"""The phrases and JSON fields that several reports share."""

import heapq
import math
from collections import Counter
from typing import Any

from ctwzip.sequences.model import ModelOptions
from ctwzip.sequences.sequence import Sequence
from ctwzip.tables import printable
from ctwzip.theory import CTW
from ctwzip.theory.checks import Context
from ctwzip.theory.numerics import BIT
from ctwzip.theory.trees.ranking import Outline

MAX_LISTED_SYMBOLS = 24
LONGEST_LABEL, SHORT_LABEL = 24, 13  # in text, and in figures
MAX_COLUMNS, LIKELIEST = 8, 4  # a larger alphabet shows only its likeliest symbols
FORMS = {
    "bytes": "bytes",
    "bits": "bits (each byte's least significant first)",
    "chars": "chars (characters, without line breaks)",
    "tokens": "tokens",
    "fasta": "fasta (FASTA residues, in upper case)",
    "fastq": "fastq (FASTQ bases, in upper case)",
    "lines": "lines (one label each)",
}


def shortened(text: str, longest: int) -> str:
    """A long text loses its middle."""
    front = (longest - 3) // 2
    return text if len(text) <= longest else f"{text[:front]}...{text[front + 3 - longest :]}"


def labels(source: Sequence | CTW, longest: int = LONGEST_LABEL) -> list[str]:
    """The symbols' names, short, safe to show and distinct. Those with spaces are quoted."""
    names = [shortened(printable(name), longest) for name in source.alphabet]
    copies = Counter(names)
    names = [name if copies[name] == 1 else f"{name}#{symbol}" for symbol, name in enumerate(names)]
    return [f"'{name}'" if " " in name else name for name in names]


def heading(name: str, sequence: Sequence) -> list[str]:
    listed = labels(sequence)[:MAX_LISTED_SYMBOLS]
    more, parts = len(sequence.alphabet) - len(listed), len(sequence.lengths)
    size = f"{len(sequence.symbols):,} symbols" + (f" in {parts:,} sequences" if parts > 1 else "")
    origin = (
        f"as {FORMS[sequence.form]}" if sequence.column is None else f"from the column {sequence.column!r}"
    )
    lines = [
        printable(f"{name}: {size}, read {origin}"),
        f"alphabet of {len(sequence.alphabet):,}: {' '.join(listed)}"
        + (f" and {more:,} more" if more else ""),
    ]
    if sequence.edges is not None:
        edges = " ".join(f"{edge:g}" for edge in sequence.edges[:MAX_LISTED_SYMBOLS])
        lines.append(f"bins that end at: {edges}" + " ..." * (len(sequence.edges) > MAX_LISTED_SYMBOLS))
    return lines


def new_labels(new: list[str]) -> list[str]:
    listed = ", ".join(map(repr, new[:MAX_LISTED_SYMBOLS]))
    return [f"{len(new):,} new to the model, and added to its alphabet: {listed}"] * bool(new)


def model(options: ModelOptions, first_label: str = "the first label") -> str:
    depth, stop, past, alpha = options
    pasts = {
        "zeros": f", the past padded with {first_label}",
        "first": f", the first {depth} symbols as the past",
    }
    numbers = [f"{each:.6g}" if isinstance(each, float) else each for each in (stop, alpha)]
    return f"CTW of depth {depth}, stop {numbers[0]}, alpha {numbers[1]}{pasts.get(past, '')}"


def place(sequence: Sequence, index: int) -> str:
    """A symbol's row, by its label if there are any."""
    if sequence.row_labels is None:
        return str(sequence.positions[index])
    return shortened(printable(sequence.row_labels[index]), LONGEST_LABEL)


def span_facts(sequence: Sequence, start: int, end: int) -> dict[str, Any]:
    """`end` is excluded, but a label can only be that of a row inside."""
    found: dict[str, Any] = {
        "start": int(sequence.positions[start]),
        "end": int(sequence.positions[end - 1]) + 1,
    }
    if sequence.row_labels is not None:
        found |= {"first_label": sequence.row_labels[start], "last_label": sequence.row_labels[end - 1]}
    return found


def chance_headings(names: list[str]) -> list[str]:
    return [f"p({name})" for name in names] if len(names) <= MAX_COLUMNS else ["likeliest next"]


def chances(listed: dict[int, float], names: list[str], other: float = 0.0) -> list[str]:
    """The cells below `chance_headings`. Each symbol that is not listed has the `other` probability."""
    if len(names) <= MAX_COLUMNS:
        return [f"{listed.get(symbol, other):.3f}" for symbol in range(len(names))]
    likeliest = heapq.nlargest(LIKELIEST, listed, listed.__getitem__)
    return ["  ".join(f"{names[symbol]} {listed[symbol]:.3f}" for symbol in likeliest)]


def probability(logarithm: float) -> str:
    """From the logarithm, since a large tree's prior is far below the smallest float."""
    if logarithm > math.log(1e-3):
        return f"{math.exp(logarithm):.5f}"
    exponent, fraction = divmod(logarithm / math.log(10), 1)
    digits, carry = f"{10**fraction:.2e}".split("e")
    return f"{digits}e{int(exponent) + int(carry)}"


def contexts(listed: list[Context], names: list[str], most: int = 1) -> str:
    spelled = (" ".join(names[symbol] for symbol in context) or "(root)" for context in listed[:most])
    return "; ".join(spelled) + ("; ..." if len(listed) > most else "")


def facts(name: str, sequence: Sequence, options: ModelOptions | None = None) -> dict[str, Any]:
    found = {
        "file": name,
        "symbols": sequence.form,
        "length": len(sequence.symbols),
        "alphabet": sequence.alphabet,
    }
    optional: dict[str, Any] = {"column": sequence.column, "edges": sequence.edges}
    if len(sequence.lengths) > 1:
        optional |= {"lengths": sequence.lengths, "names": sequence.names}
    given = {key: value for key, value in optional.items() if value is not None}
    return found | given | (options._asdict() if options else {})


def loss_facts(nats: float) -> dict[str, Any]:
    return {"log_loss_nats": nats, "log_loss_bits": nats / BIT}


def tree_facts(tree: Outline) -> dict[str, Any]:
    return {
        "posterior": math.exp(tree.log_posterior),
        "prior": math.exp(tree.log_prior),
        "log_posterior": tree.log_posterior,
        "log_prior": tree.log_prior,
        "depth": tree.depth,
    }
