"""Hints about where runs end, from parts of the column that are already coded.

The k-th occurrence of a byte in the column is *linked* to the k-th row whose context begins with that
byte: the same place in the block, one byte earlier. Neighbours stay neighbours along links, so where a
run ends in one row, one tends to end in the linked row too. Whichever of the two is coded first leaves a
hint for the other. A coder that ignores this pays for the same branch of the context tree twice.

A hint is 0 if nothing is known. From LOUD up, it says how surprising the start of a run was. Below, the
row was inside a run, and the smaller the hint, the longer the chain of such rows behind it.
"""

import numpy as np

from ctwzip.methods.sorting.kernels.estimators import BIT, logarithm
from ctwzip.methods.sorting.kernels.state import NOBODY
from ctwzip.native.bits import trailing_zeros
from ctwzip.native.branchless import choose, pointer
from ctwzip.native.jit import Array, Struct, kernel
from ctwzip.native.masks import sign_test

LOUD = 128
NEW_CHAIN, AFTER_LOUD = 10, 16  # the quiet hints that follow none, and a loud one
LONGEST_STRIDE = 64

loud_rows = sign_test("<", LONGEST_STRIDE)


@kernel
def start_links(state: Struct, counts: Array) -> None:
    row = 0
    for byte in range(NOBODY):
        state.link[byte], state.link_end[byte] = row, row + counts[byte]
        row += counts[byte]


@kernel
def hint_at(hints: Array, row: int) -> int:
    return int(np.int64(pointer(hints)[row]))


@kernel
def loudness(hint: int) -> int:
    return max(hint - LOUD + 2, 0)


@kernel
def quietness(hint: int) -> int:
    return int(choose(hint < LOUD, hint, 0))


@kernel
def linked_hint(hints: Array, row: int, link: int, offset: int) -> int:
    """Return the hint near `link`, if that row has been coded."""
    return int(choose(link < row, hint_at(hints, link + offset), 0))


@kernel
def quiet_rows(hints: Array, row: int, link: int) -> int:
    """Count the rows from `row` on for which no hint expects a new run, up to LONGEST_STRIDE."""
    return int(trailing_zeros(loud_rows(hints, row) | choose(link < row, loud_rows(hints, link), 0)))


@kernel
def mark_start(hints: Array, row: int, link: int, cost: int, cost_since_byte: int) -> None:
    """Leave hints for a run's first row: what its start cost, and how much lies behind the byte's last."""
    if link > row:
        pointer(hints)[link] = LOUD + min(logarithm(cost_since_byte + BIT) // (BIT // 8) - 8 * 13, LOUD - 1)
    pointer(hints)[row] = LOUD + min(cost // (BIT // 2), LOUD - 1)


@kernel
def faded(hint: int) -> int:
    quiet = choose(hint == 0, NEW_CHAIN, (5 * hint + 3) // 8)
    return int(choose(hint >= LOUD, AFTER_LOUD + (hint - LOUD) // 4, quiet))


@kernel
def mark_inside(hints: Array, row: int, link: int, rows: int) -> None:
    """Leave hints for rows that continue a run."""
    source, target = min(row, link), max(row, link)
    for offset in range(rows):
        hint = faded(hint_at(hints, source + offset))
        pointer(hints)[row + offset] = NEW_CHAIN
        pointer(hints)[target + offset] = hint
