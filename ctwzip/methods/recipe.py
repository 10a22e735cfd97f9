"""What the methods share with their callers."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

# Method ids. They are written into archives: never reuse or renumber one.
STORED, TEXTBOOK, FAST, DEFAULT, STRONG = range(5)

MAX_BLOCK_SIZE = 1 << 27
MAX_DEPTH = 64

# Called on the coding thread, many times a second, with the original bytes done since the last call.
# An exception that it raises abandons the block.
Progress: TypeAlias = Callable[[int], None]


class Recipe(NamedTuple):
    """How a block is coded. Both fields fit a byte."""

    method: int
    parameter: int  # STORED: 0; TEXTBOOK: the depth; the others: log2 of the node table's size in bytes


class Encoded(NamedTuple):
    recipe: Recipe  # the one to decode with: a small block gets a smaller table, and noise is STORED
    payload: bytes
    log_loss: float  # the model's, in bits; 8 a byte where stored
