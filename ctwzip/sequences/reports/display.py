"""The phrases and JSON fields that several reports share."""

import math
from collections import Counter
from typing import Any

from ctwzip.sequences.sequence import Sequence
from ctwzip.tables import printable
from ctwzip.theory.checks import Context
from ctwzip.theory.numerics import BIT
from ctwzip.theory.trees.prior import Stop
from ctwzip.theory.trees.ranking import Outline

MAX_LISTED_SYMBOLS = 24
LONGEST_LABEL, SHORT_LABEL = 24, 13  # in text, and in figures
SETTINGS = ("depth", "stop", "past")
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


def labels(sequence: Sequence, longest: int = LONGEST_LABEL) -> list[str]:
    """The symbols' names, short, safe to show and distinct. Those with spaces are quoted."""
    names = [shortened(printable(name), longest) for name in sequence.alphabet]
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


def model(settings: tuple[int, Stop, str], names: list[str]) -> str:
    depth, stop, past = settings
    start = (
        f"the first {depth} symbols as the past" if past == "first" else f"the past padded with {names[0]}"
    )
    return f"CTW of depth {depth}, stop {stop}, {start}"


def predicted(sequence: Sequence, start: int) -> int:
    """How many symbols follow the first `start` of their part."""
    return sum(max(length - start, 0) for length in sequence.lengths)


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


def facts(name: str, sequence: Sequence, settings: tuple[int, Stop, str] | None = None) -> dict[str, Any]:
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
    return found | given | dict(zip(SETTINGS, settings or (), strict=False))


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
