"""What the kernels share with their callers. This module imports no numba."""

from typing import Any, NamedTuple

CAPITAL, ALL_CAPITALS, ESCAPE = 1, 2, 3  # bytes that stand before a code, or before a byte that is none
FIRST_CODE_BYTE = 128
LINES = WORDS_PER_LINE = 256 - FIRST_CODE_BYTE
CODES = LINES * WORDS_PER_LINE  # a code's number is its line times WORDS_PER_LINE, plus its place there
LONGEST_WORD = 13  # so that a word, as a number in base 27, fits 63 bits
KEY_BITS = 16
KEY_SLOTS = 1 << KEY_BITS


class Index(NamedTuple):
    """Buffers in Python, and arrays inside a kernel."""

    vocabulary: Any  # as in its file
    ends: Any  # for each code, where its word ends in the vocabulary; 0 if it has none
    keys: Any  # a hash table of the words, as numbers in base 27
    codes: Any  # beside each key
