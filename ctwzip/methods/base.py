"""What the methods share with their callers."""

from typing import NamedTuple, Protocol

from ctwzip.dictionary import Dictionary
from ctwzip.native.chunked import Progress

# Method ids. They are written into archives: never reuse or renumber one.
STORED, TEXTBOOK, FAST, DEFAULT, STRONG, SORTING, LINES, BEST, EXTREME, WORDS = range(10)

MAX_DEPTH = 64


class Recipe(NamedTuple):
    """How a block is coded. Both fields fit a byte."""

    method: int
    parameter: int  # STORED: 0; TEXTBOOK: the depth; SORTING: the strength; else log2 of the table's size


class Encoded(NamedTuple):
    recipe: Recipe  # the one to decode with: a small block gets a smaller table, and noise is STORED
    payload: bytes
    log_loss: float  # the model's, in bits; 8 a byte where stored


class Method(Protocol):
    """A way to code a block. Each also has an `encode`, which takes what the policy has chosen for it."""

    @property
    def parameters(self) -> range: ...

    def describe(self, parameter: int) -> str:
        """Name a recipe for people."""

    def memory_needed(self, parameter: int, size: int, dictionary_size: int) -> int:
        """Bound the bytes that coding one block takes in either direction, its input and output included."""

    def decode(
        self,
        parameter: int,
        payload: bytes,
        size: int,
        dictionary: Dictionary | None,
        progress: Progress | None,
    ) -> bytes:
        """Return `size` bytes or raise CorruptError. A bad payload may give wrong bytes: check them."""
