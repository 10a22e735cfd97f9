"""A sequence of numbered symbols, with what is known of where it came from."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctwzip.errors import CTWError
from ctwzip.theory.checks import Integers

BYTE_LABELS = [chr(value) if 32 <= value < 127 else f"\\x{value:02x}" for value in range(256)]
BYTE_VALUES = {label: value for value, label in enumerate(BYTE_LABELS)}
BINARY_FORMS, LETTER_FORMS, WORD_FORMS = ("bytes", "bits"), ("chars", "fasta", "fastq"), ("tokens", "lines")
CHOICE = (
    "--ambiguous drop leaves such things out, --ambiguous restart also starts the context afresh, "
    "--ambiguous keep counts them as symbols"
)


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
    positions: NDArray[np.int32] = field(repr=False)
    """For each symbol, how many came before it in its part of the file, those that were dropped included."""
    row_labels: NDArray[np.object_] | None = field(default=None, repr=False)
    """For each symbol, the text of its row in the column `label`."""
    before_gap: NDArray[np.bool_] | None = field(default=None, repr=False)
    """Whether the context starts afresh after each symbol."""
    column: str | None = None
    edges: list[float] | None = None
    """Between the bins, if numbers were put in bins."""
    notes: list[str] = field(default_factory=list)
    """What the user may not have meant."""
    layout: str = field(default="", repr=False)
    """The characters with their line feeds, if there were any."""
    unbinned: "Sequence | None" = field(default=None, repr=False)

    @property
    def labels(self) -> list[str]:
        """The symbols as a list of their labels."""
        return list(np.array(self.alphabet, object)[self.symbols])

    @property
    def runs(self) -> list[int]:
        """The lengths of the stretches with an unbroken context: the parts, cut at their gaps."""
        if self.before_gap is None or not len(self.symbols):
            return self.lengths
        ends = np.union1d(np.cumsum(self.lengths), np.flatnonzero(self.before_gap) + 1)
        return [*np.diff(ends, prepend=0).tolist(), *[0] * int(self.before_gap[-1])]

    def parts(self) -> Iterator["Sequence"]:
        """Yield each part as a sequence of its own, with the alphabet of all."""
        spans = itertools.pairwise(itertools.accumulate(self.lengths, initial=0))
        for name, (start, end) in zip(self.names, spans, strict=True):
            yield self._cut(slice(start, end), [end - start], [name])

    def __getitem__(self, span: slice) -> "Sequence":
        """Return a stretch of the symbols. It keeps the alphabet, the positions, and where parts end."""
        start, stop, step = span.indices(len(self.symbols))
        if step != 1:
            raise ValueError("a slice of a sequence cannot have a step")
        sizes = np.diff(np.clip(np.cumsum([0, *self.lengths]), start, max(start, stop))).tolist()
        return self._cut(span, list(filter(None, sizes)), list(itertools.compress(self.names, sizes)))

    def _cut(self, span: slice, lengths: list[int], names: list[str]) -> "Sequence":
        arrays = {name: array[span] for name, array in self.arrays().items()}
        return replace(self, lengths=lengths, names=names, layout="", unbinned=None, **arrays)

    def arrays(self) -> dict[str, Any]:
        """Return the fields that have an entry for each symbol."""
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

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


def stray_line(line: int, problem: str, *, as_is: bool = False) -> SequenceError:
    ending = ", and --as-is takes it as written" * as_is
    return SequenceError(f"line {line} {problem}; --skip-lines {line} leaves the line out{ending}")


def listing(names: list[str], most: int = 12) -> str:
    return ", ".join(name if len(name) <= 40 else f"{name[:37]}..." for name in names[:most]) + (
        ", ..." if len(names) > most else ""
    )
