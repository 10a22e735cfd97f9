"""Deflate's symbols and canonical codes (RFC 1951, 3.2), and the words in which a script holds them."""

import numpy as np

from ctwzip.layers.deflate.kernels.layout import MAX_MATCH, MIN_MATCH
from ctwzip.native.bits import bit_length
from ctwzip.native.jit import Array, kernel

END_OF_BLOCK, FIRST_LENGTH, LAST_LENGTH = 256, 257, 285
LAST_DISTANCE = 29
LITERAL_SYMBOLS, DISTANCE_SYMBOLS, RUN_SYMBOLS = 288, 32, 19
SYMBOLS = LITERAL_SYMBOLS + DISTANCE_SYMBOLS
LONGEST_CODE, LONGEST_RUN_CODE = 15, 7

# A dynamic head spells its code lengths in runs. Symbols below 16 are one length each.
REPEAT, FEW_ZEROS, MANY_ZEROS = 16, 17, 18
RUN_ORDER = np.array([16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15])

# A literal's token is its byte. A match's is length << 16 | distance, and this flag if a length of 258
# is spelled as symbol 284 with 31 added, where symbol 285 would do.
LONG_SPELLING = 1 << 25


@kernel
def match_token(length: int, distance: int) -> int:
    return length << 16 | distance


@kernel
def length_of(token: int) -> int:
    """Return a match's length, or 0 for a literal."""
    return token >> 16 & 511


@kernel
def distance_of(token: int) -> int:
    return token & 0xFFFF


@kernel
def run_word(symbol: int, count: int, length: int) -> int:
    return symbol | count << 8 | length << 16


@kernel
def run_fields(word: int) -> tuple[int, int, int]:
    return word & 255, word >> 8 & 255, word >> 16


@kernel
def run_range(symbol: int) -> tuple[int, int]:
    """Return the least count of a run's symbol, and how many extra bits add to it."""
    if symbol < REPEAT:
        return 1, 0
    return (11, 7) if symbol == MANY_ZEROS else (3, symbol - REPEAT + 2)


@kernel
def slot_range(slot: int, fine: int) -> tuple[int, int]:
    """Return a slot's least value and its extra bits. Each doubling of the values has 2^`fine` slots."""
    extra = max((slot >> fine) - 1, 0)
    return (slot - (extra << fine)) << extra, extra


@kernel
def slot_of(value: int, fine: int) -> tuple[int, int]:
    """Return the slot that holds `value`, and its extra bits."""
    extra = max(bit_length(value) - fine - 1, 0)
    return (extra << fine) + (value >> extra), extra


@kernel
def length_symbol(token: int) -> tuple[int, int]:
    """Return the symbol of a match's length, and its extra bits."""
    if token >> 16 == MAX_MATCH:
        return LAST_LENGTH, 0
    slot, extra = slot_of(length_of(token) - MIN_MATCH, 2)
    return FIRST_LENGTH + slot, extra


@kernel
def fill_fixed_lengths(lengths: Array) -> None:
    for symbol in range(SYMBOLS):
        length = 9 if 144 <= symbol < 256 else 7 if 256 <= symbol < 280 else 8
        lengths[symbol] = length if symbol < LITERAL_SYMBOLS else 5


@kernel
def assign_codes(lengths: Array, codes: Array, firsts: Array) -> int:
    """Fill `codes` with the canonical codes, first bit lowest, each shifted over its length in 4 bits.

    Return the share of all codes that stays free, which is negative if the lengths ask for too many.
    """
    for length in range(LONGEST_CODE + 1):
        firsts[length] = 0
    for length in lengths:
        firsts[length] += 1
    taken = 0
    for length in range(1, LONGEST_CODE + 1):
        firsts[length], taken = 2 * taken, 2 * taken + firsts[length]
    for symbol in range(len(lengths)):
        length = lengths[symbol]
        code = firsts[length]
        firsts[length] += 1
        code = (code & 0x5555) << 1 | code >> 1 & 0x5555
        code = (code & 0x3333) << 2 | code >> 2 & 0x3333
        code = (code & 0x0F0F) << 4 | code >> 4 & 0x0F0F
        code = (code & 0x00FF) << 8 | code >> 8
        codes[symbol] = code >> (16 - length) << 4 | length
    return (1 << LONGEST_CODE) - taken
