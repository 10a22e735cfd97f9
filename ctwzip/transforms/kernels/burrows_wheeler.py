"""The loops of the Burrows-Wheeler transform, beside the sorting, and of its inverse."""

import numpy as np
from numba import types

from ctwzip.native.branchless import pointer, rarely
from ctwzip.native.jit import BYTES, INTS, NUMBER, Array, Entry, kernel, prefetch

AHEAD = 48  # rows between asking for a cache line and needing it
WORDS = types.uint32[::1]
MAX_PACKED_ROWS = 1 << 24  # up to here a row's word has room for its byte, which saves a cache miss


@kernel
def read_column(
    start: int, end: int, text: Array, order: Array, column: Array, entries: Array, inverse: int
) -> int:
    """Write the byte before each suffix, and note the rows at which stretches end.

    `inverse` is that of the stretches' length, modulo 2^32. Multiplying by it divides the length's
    multiples, and gives a large number for all else.
    """
    symbols, positions = pointer(text), pointer(order)
    for row in range(start, end):
        prefetch(text, positions[row + AHEAD] - 1)
        at = int(np.int64(positions[row]))
        if rarely(at == 0):
            at = len(text)
        pointer(column)[row] = symbols[at - 1]
        stretch = (len(text) - at) * inverse & 0xFFFFFFFF
        if rarely(stretch < len(entries)):
            entries[stretch] = row
    return 0


@kernel
def rank_rows(start: int, end: int, column: Array, first_row: int, ranks: Array, counts: Array) -> None:
    """Note how many rows before each have its byte.

    The whole text's row goes first: its byte is the text's last, which is the smallest suffix of its bucket.
    """
    seen, shift = pointer(counts), 8 if len(column) <= MAX_PACKED_ROWS else 0
    if start == 0:
        counts[column[first_row]] = 1
    for row in range(start, end):
        byte, rank = np.int64(pointer(column)[row]), 0
        if not rarely(row == first_row):
            rank = seen[byte]
            seen[byte] = rank + 1
        pointer(ranks)[row] = rank << shift | byte & (1 << shift) - 1
    if end == len(column):
        total = 0
        for value in range(256):
            seen[value], total = total, total + seen[value]


@kernel
def walk(
    start: int, end: int, column: Array, ranks: Array, buckets: Array, cursors: Array, text: Array
) -> None:
    """Move every cursor back through its stretch. They go by turns, so that their cache misses overlap."""
    rows, stretch = pointer(cursors), len(text) // len(cursors)
    for step in range(start, end):
        at = len(text) - 1 - step
        for cursor in range(len(cursors)):
            word = np.int64(pointer(ranks)[rows[cursor]])
            if len(column) <= MAX_PACKED_ROWS:
                byte, rank = word & 255, word >> 8
            else:
                byte, rank = np.int64(pointer(column)[rows[cursor]]), word
            rows[cursor] = row = pointer(buckets)[byte] + rank
            prefetch(ranks, row)
            pointer(text)[at] = byte
            at -= stretch


@kernel
def undo(
    walking: bool,
    start: int,
    end: int,
    column: Array,
    ranks: Array,
    buckets: Array,
    cursors: Array,
    text: Array,
) -> int:
    if walking:
        walk(start, end, column, ranks, buckets, cursors, text)
    else:
        rank_rows(start, end, column, cursors[0], ranks, buckets)
    return 0


def forward() -> Entry:
    return Entry(read_column, (NUMBER, NUMBER, BYTES, INTS, BYTES, INTS, NUMBER))


def backward() -> Entry:
    return Entry(undo, (NUMBER, NUMBER, NUMBER, BYTES, WORDS, INTS, INTS, BYTES))
