"""A sequence of numbered symbols, with what is known of where it came from."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ctwzip.errors import CTWError
from ctwzip.theory.checks import Integers

BYTE_LABELS = [chr(value) if 32 <= value < 127 else f"\\x{value:02x}" for value in range(256)]
BYTE_VALUES = {label: value for value, label in enumerate(BYTE_LABELS)}
BINARY_FORMS, LETTER_FORMS, WORD_FORMS = ("bytes", "bits"), ("chars", "fasta", "fastq"), ("tokens", "lines")
CHOICE = "--ambiguous drop leaves such things out, and --ambiguous keep counts them as symbols"


class SequenceError(CTWError, ValueError):
    """The file cannot be read as the kind of sequence asked for."""

    filename: str | None = None


@dataclass(frozen=True, eq=False)
class Sequence:
    """One sequence, or several *parts* that share an alphabet and lie end to end in `symbols`."""

    form: str
    """What a symbol is, as in `read`."""
    alphabet: list[str]
    """The symbols' labels; only those that occur, but for bits."""
    symbols: Integers = field(repr=False)
    """Each symbol's place in the alphabet."""
    lengths: list[int]
    names: list[str]
    """Of the parts: their files, records or groups."""
    column: str | None = None
    edges: list[float] | None = None
    """Between the bins, if numbers were put in bins."""
    notes: list[str] = field(default_factory=list)
    """What the user may not have meant."""
    layout: str = field(default="", repr=False)
    """The characters with their line feeds, if there were any."""

    @property
    def labels(self) -> list[str]:
        """The symbols as a list of their labels."""
        return list(np.array(self.alphabet, object)[self.symbols])

    def parts(self) -> Iterator["Sequence"]:
        """Yield each part as a sequence of its own, with the alphabet of all."""
        for name, symbols in zip(self.names, self.arrays(), strict=True):
            yield replace(self, symbols=symbols, lengths=[len(symbols)], names=[name], layout="")

    def arrays(self) -> Iterator[Integers]:
        """Yield the numbered symbols of each part."""
        for start, end in itertools.pairwise(itertools.accumulate(self.lengths, initial=0)):
            yield self.symbols[start:end]

    def __getitem__(self, span: slice) -> "Sequence":
        """Return a stretch of the symbols. It keeps the alphabet, and the boundaries between parts."""
        start, stop, step = span.indices(len(self.symbols))
        if step != 1:
            raise ValueError("a slice of a sequence cannot have a step")
        sizes = np.diff(np.clip(np.cumsum([0, *self.lengths]), start, max(start, stop))).tolist()
        names = list(itertools.compress(self.names, sizes))
        return replace(
            self, symbols=self.symbols[span], lengths=list(filter(None, sizes)), names=names, layout=""
        )

    def to_bytes(self) -> bytes:
        """Return the symbols without their file's layout, as the compressor gets them."""
        if self.form == "bits":
            return np.packbits(self.symbols.astype(np.uint8), bitorder="little").tobytes()
        if self.form == "bytes":
            return np.array([BYTE_VALUES[label] for label in self.alphabet], np.uint8)[self.symbols].tobytes()
        return (" " if self.form in WORD_FORMS else "").join(self.labels).encode()

    def is_like(self, form: str, alphabet: list[str]) -> bool:
        """Whether a sequence of this form and alphabet was read in a way that can share a model with ours."""
        if self.form in BINARY_FORMS or form in BINARY_FORMS:
            return self.form == form
        are_letters = all(len(label) == 1 for label in (*self.alphabet, *alphabet))
        return are_letters or (self.form in WORD_FORMS and form in WORD_FORMS)


def listing(names: list[str], most: int = 12) -> str:
    return ", ".join(name if len(name) <= 40 else f"{name[:37]}..." for name in names[:most]) + (
        ", ..." if len(names) > most else ""
    )
