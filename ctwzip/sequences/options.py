"""The options for reading, and the checks on them."""

import math
import operator
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from ctwzip.sequences.sequence import BINARY_FORMS, LETTER_FORMS, WORD_FORMS, SequenceError

CHOICES = {
    "symbols": ("auto", *BINARY_FORMS, *LETTER_FORMS, *WORD_FORMS),
    "ambiguous": ("stop", "drop", "restart", "keep"),
    "decimal": (None, "point", "comma"),
}


@dataclass
class ReadingOptions:
    """The columns that were named, how many are to be read, and then the keywords of `read`."""

    columns: list[str]
    count: int
    symbols: str = "auto"
    group: str | int | None = None
    label: str | int | None = None
    header: bool | None = None
    bins: int | list[float] | None = None
    record: str | int | None = None
    pool: bool = False
    ambiguous: str = "stop"
    missing: Collection[str | float] = ()
    skip_lines: Collection[int | range] = ()
    decimal: str | None = None
    merge_spellings: bool = False
    as_is: bool = False
    encoding: str | None = None

    def __post_init__(self) -> None:
        self.wanted = [*self.columns, *(str(each) for each in (self.group, self.label) if each is not None)]
        self.needs_table = bool(self.wanted) or self.header is not None or self.count > 1
        self.missing = list(map(str, [self.missing] if isinstance(self.missing, str) else self.missing))
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {choices}, not {getattr(self, name)!r}")
        if isinstance(self.bins, Iterable):
            self.bins = edges = list(map(float, self.bins))
            if not edges or not all(map(math.isfinite, edges)) or edges != sorted(edges):
                raise ValueError(f"the edges of bins must be finite numbers in rising order, not {edges}")
        elif self.bins is not None and operator.index(self.bins) < 2:
            raise ValueError(f"there must be at least 2 bins, not {self.bins}")
        other = "--record" if self.record is not None else f"--symbols {self.symbols}"
        if (self.needs_table or self.bins) and other.split()[-1] not in ("auto", *WORD_FORMS):
            raise SequenceError(f"--column, --group, --label, --header and --bins are not for {other}")
        if self.record is not None and self.symbols not in ("auto", "fasta", "fastq"):
            raise SequenceError(f"--record is for FASTA and FASTQ, not for --symbols {self.symbols}")
