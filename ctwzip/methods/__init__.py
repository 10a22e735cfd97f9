"""The append-only table of block methods. A block is a pure function of its bytes and its recipe."""

from ctwzip.methods.base import (
    BEST,
    DEFAULT,
    EXTREME,
    FAST,
    LINES,
    MAX_DEPTH,
    NO_CONTEXT,
    SORTING,
    STORED,
    STRONG,
    TEXTBOOK,
    Context,
    Encoded,
    Recipe,
)
from ctwzip.methods.dictionary import MAX_PRIMER_SIZE, Dictionary
from ctwzip.methods.registry import (
    check,
    decode,
    describe,
    encode,
    fitted,
    memory_needed,
    prepare,
    recipe_within,
)
from ctwzip.native.chunked import Progress

__all__ = [
    "BEST",
    "DEFAULT",
    "EXTREME",
    "FAST",
    "LINES",
    "MAX_DEPTH",
    "MAX_PRIMER_SIZE",
    "NO_CONTEXT",
    "SORTING",
    "STORED",
    "STRONG",
    "TEXTBOOK",
    "Context",
    "Dictionary",
    "Encoded",
    "Progress",
    "Recipe",
    "check",
    "decode",
    "describe",
    "encode",
    "fitted",
    "memory_needed",
    "prepare",
    "recipe_within",
]
