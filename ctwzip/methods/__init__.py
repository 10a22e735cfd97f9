"""The append-only table of block methods. A block is a pure function of its bytes and its recipe."""

from ctwzip.methods.dictionary import MAX_DICTIONARY_SIZE, Dictionary
from ctwzip.methods.recipe import (
    DEFAULT,
    FAST,
    MAX_BLOCK_SIZE,
    MAX_DEPTH,
    STORED,
    STRONG,
    TEXTBOOK,
    Encoded,
    Progress,
    Recipe,
)
from ctwzip.methods.table import (
    check,
    decode,
    describe,
    encode,
    fitted,
    memory_needed,
    prepare,
    recipe_within,
)

__all__ = [
    "DEFAULT",
    "FAST",
    "MAX_BLOCK_SIZE",
    "MAX_DEPTH",
    "MAX_DICTIONARY_SIZE",
    "STORED",
    "STRONG",
    "TEXTBOOK",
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
