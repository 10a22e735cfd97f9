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


class Context(NamedTuple):
    """What is known about a block beside its bytes. A decoder is told only the dictionary."""

    dictionary: Dictionary | None = None
    item_type: str | None = None  # of the array that the block is part of, as NumPy's `dtype.str`
    shape: tuple[int, ...] = ()  # of that whole array
    offset: int = 0  # of the block's first byte within it


NO_CONTEXT = Context()


class Method(Protocol):
    """A way to code a block. The functions in `registry.py` say what each member is for."""

    @property
    def parameters(self) -> range: ...

    def describe(self, parameter: int) -> str: ...

    def memory_needed(self, parameter: int, size: int, dictionary_size: int) -> int: ...

    def fitted(self, parameter: int, size: int) -> int: ...

    def choices(self, parameter: int) -> range:
        """The parameters that may stand in for this one to save memory, or to use more; best first."""

    def encode(
        self, parameter: int, data: bytes, context: Context, progress: Progress | None
    ) -> Encoded | None:
        """Return None if the payload would not be shorter than `data`."""

    def decode(
        self,
        parameter: int,
        payload: bytes,
        size: int,
        context: Context,
        progress: Progress | None,
    ) -> bytes: ...
