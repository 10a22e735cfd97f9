"""The passes of suffix sorting by induction: SA-IS (Nong, Zhang and Chan, 2009).

A suffix is *rising* (S-type) if it is smaller than the next one, else *falling* (L-type); the last is
falling. A *valley* (LMS) is a rising suffix after a falling one. A *bucket* holds the suffixes that begin
with one symbol. Given the valleys in order, two passes put all other suffixes in order.

Every pass covers `start` to `end`, takes a `carry` from its previous call, and returns the next.
"""

import numpy as np

from ctwzip.native.bits import trailing_zeros
from ctwzip.native.branchless import pointer, rarely
from ctwzip.native.jit import BYTES, INTS, NUMBER, Array, Entry, kernel, prefetch
from ctwzip.native.masks import comparison, mirrored, sign_test
from ctwzip.transforms.kernels.passes import OVERREAD, Pass

AFTER_RISING = -1 << 31  # set in an entry of `order` whose suffix follows a rising one
POSITION = ~AFTER_RISING
AHEAD = 48  # entries between asking for a cache line and needing it
WINDOW = OVERREAD  # entries whose flags are read at once
COMPARED = 16

less, equal = comparison("<", OVERREAD), comparison("==", OVERREAD)
unequal = comparison("!=", COMPARED)
positive, negative = sign_test(">", WINDOW), sign_test("<", WINDOW)


@kernel
def count(text: Array, buckets: Array, start: int, end: int) -> None:
    symbols, sizes = pointer(text), pointer(buckets)
    for at in range(start, end):
        sizes[symbols[at] + 1] += 1


@kernel
def accumulate(buckets: Array) -> None:
    """Turn sizes into bounds: the bucket of symbol c lies from buckets[c] to buckets[c + 1]."""
    bounds, total = pointer(buckets), 0
    for symbol in range(len(buckets)):
        total += bounds[symbol]
        bounds[symbol] = total


@kernel
def find_valleys(text: Array, first: int, next_rises: int) -> tuple[int, int]:
    """Return a mask whose bit i marks a valley at first + 64 - i, and whether the suffix at `first` rises.

    A suffix rises if its symbol is less than the next, or equal to it while the next suffix rises. That is
    how a carry moves through a sum, so one addition classifies 64 suffixes.
    """
    inside = -1 << max(first + OVERREAD + 1 - len(text), 0) if first + 1 < len(text) else 0
    generates = mirrored(less(text, first, first + 1)) & inside
    propagates = mirrored(equal(text, first, first + 1)) & inside
    total = np.uint64(generates | propagates) + np.uint64(generates) + np.uint64(next_rises)
    carried = np.int64(total) ^ propagates
    rises = generates | propagates & carried
    return carried & ~rises, rises >> 63 & 1


@kernel
def visit_valleys(
    task: int, text: Array, order: Array, buckets: Array, start: int, end: int, carry: int
) -> int:
    """Do one of four tasks for each valley, from right to left. The result's half counts the valleys.

    No two valleys are neighbours, so each may keep a number at half its position.
    """
    symbols, entries, bounds = pointer(text), pointer(order), pointer(buckets)
    tally, rises = carry >> 1, carry & 1  # when measuring, the tally is the previous valley
    for first in range((end - 1) & -OVERREAD, start - 1, -OVERREAD):
        valleys, rises = find_valleys(text, first, rises)
        while valleys:
            at = first + OVERREAD - trailing_zeros(valleys)
            valleys &= valleys - 1
            if task == Pass.MEASURE_VALLEYS:
                entries[at >> 1] = tally - at + 1 if tally else 0  # the last is like no other
                tally = at
                continue
            tally += 1
            if task == Pass.SCATTER_VALLEYS:
                bounds[symbols[at] + 1] -= 1
                entries[bounds[symbols[at] + 1]] = at
            else:
                entries[len(order) - tally] = entries[at >> 1] if task == Pass.LIST_NAMES else at
    return 2 * tally + rises


@kernel
def look_ahead(text: Array, order: Array, first: int, coming: int) -> int:
    """Ask for the symbols that the first entry marked in `coming` will need, and unmark it."""
    prefetch(text, (pointer(order)[first + trailing_zeros(coming)] & POSITION) - 1)
    return coming & coming - 1


@kernel
def rows_before(end: int, first: int) -> int:
    """Mask the rows of the window at `first` that lie before `end`."""
    return -1 if end - first >= WINDOW else ~(-1 << end - first)


@kernel
def induce_falling(text: Array, order: Array, buckets: Array, start: int, end: int, keeps: int) -> int:
    """From left to right, append each falling predecessor to its bucket. Unless `keeps`, erase its cause."""
    symbols, entries, heads, last = pointer(text), pointer(order), pointer(buckets), len(text) - 1
    if start == 0:
        entries[heads[symbols[last]]] = last | AFTER_RISING * (symbols[max(last - 1, 0)] < symbols[last])
        heads[symbols[last]] += 1
    for first in range(start, end, WINDOW):
        ahead = min(first + 2 * WINDOW, last)
        pending, coming = positive(order, first) & rows_before(end, first), positive(order, ahead)
        while pending:
            coming = look_ahead(text, order, ahead, coming)
            row = first + trailing_zeros(pending)
            pending &= pending - 1
            at = entries[row] - 1
            if not keeps:
                entries[row] = 0
            symbol = symbols[at]
            head = heads[symbol]
            heads[symbol] = head + 1
            prefetch(order, head + AHEAD)
            entries[head] = entry = 0 if rarely(at == 0) else at | AFTER_RISING * (symbols[at - 1] < symbol)
            if rarely(head < first + WINDOW) and entry > 0:
                pending |= 1 << head - first
        while coming:
            coming = look_ahead(text, order, ahead, coming)
    return keeps


@kernel
def induce_rising(
    text: Array, order: Array, buckets: Array, start: int, end: int, gathers: bool, found: int
) -> int:
    """From right to left, prepend each rising predecessor to its bucket. If `gathers`, list the valleys."""
    symbols, entries, tails = pointer(text), pointer(order), pointer(buckets[1:])
    for first in range((end - 1) & -WINDOW, start - 1, -WINDOW):
        ahead = max(first - 2 * WINDOW, 0)
        coming = negative(order, ahead)
        top, pending = first + WINDOW - 1, mirrored(negative(order, first) & rows_before(end, first))
        while pending:
            coming = look_ahead(text, order, ahead, coming)
            row = top - trailing_zeros(pending)
            pending &= pending - 1
            at = (entries[row] & POSITION) - 1
            entries[row] = 0 if gathers else at + 1
            symbol = symbols[at]
            tails[symbol] = tail = tails[symbol] - 1
            prefetch(order, tail - AHEAD)
            entries[tail] = entry = 0 if rarely(at == 0) else at | AFTER_RISING * (symbols[at - 1] <= symbol)
            if rarely(tail >= first) and entry < 0:
                pending |= 1 << top - tail
        while coming:
            coming = look_ahead(text, order, ahead, coming)
        valleys = mirrored(positive(order, first) & rows_before(end, first)) if gathers else 0
        while valleys:
            found += 1
            entries[len(order) - found] = entries[top - trailing_zeros(valleys)]
            valleys &= valleys - 1
    return found


@kernel
def differ(text: Array, left: int, right: int, length: int) -> bool:
    same = trailing_zeros(unequal(text, left, right) | 1 << COMPARED)
    while (same == COMPARED) & (length > COMPARED):
        left, right, length = left + COMPARED, right + COMPARED, length - COMPARED
        same = trailing_zeros(unequal(text, left, right) | 1 << COMPARED)
    return bool(same < length)


@kernel
def name_valleys(text: Array, order: Array, start: int, end: int, carry: int) -> int:
    """Replace each sorted valley's length by a name, shared by those that are equal up to the next valley.

    The carry holds the count of names in its low 32 bits, and the previous length above.
    """
    entries, names, previous_length = pointer(order), carry & POSITION, carry >> 32
    previous = entries[start - 1] if names else 0
    for row in range(start, end):
        coming = entries[min(row + AHEAD, len(order) - 1)]
        prefetch(text, coming)
        prefetch(order, coming >> 1)
        at = entries[row]
        length = entries[at >> 1]
        may_match = (length == previous_length) & (length > 0)
        names += differ(text, previous, at, length * may_match) | (not may_match)
        entries[at >> 1] = names - 1
        previous, previous_length = at, length
    return int(previous_length << 32 | names)


@kernel
def locate_valleys(order: Array, start: int, end: int, valleys: int) -> int:
    """Replace the valleys' numbers, at the front, by their positions, which are listed at the back."""
    entries, positions = pointer(order), pointer(order[len(order) - valleys :])
    for row in range(start, end):
        entries[row] = positions[entries[row]]
    return valleys


@kernel
def spread_valleys(text: Array, order: Array, buckets: Array, start: int, end: int) -> None:
    """Move the sorted valleys from the front to the ends of their buckets."""
    symbols, entries, tails = pointer(text), pointer(order), pointer(buckets[1:])
    for row in range(end - 1, start - 1, -1):
        prefetch(text, entries[max(row - AHEAD, 0)])
        at, entries[row] = entries[row], 0
        tails[symbols[at]] -= 1
        entries[tails[symbols[at]]] = at


@kernel
def run_pass(task: int, start: int, end: int, carry: int, text: Array, order: Array, buckets: Array) -> int:
    if task == Pass.COUNT:
        count(text, buckets, start, end)
        if end == len(text):
            accumulate(buckets)
    elif task == Pass.INDUCE_FALLING:
        return induce_falling(text, order, buckets, start, end, carry)
    elif task in (Pass.INDUCE_RISING, Pass.GATHER_VALLEYS):
        return induce_rising(text, order, buckets, start, end, task == Pass.GATHER_VALLEYS, carry)
    elif task == Pass.NAME_VALLEYS:
        return name_valleys(text, order, start, end, carry)
    elif task == Pass.LOCATE_VALLEYS:
        return locate_valleys(order, start, end, carry)
    elif task == Pass.SPREAD_VALLEYS:
        spread_valleys(text, order, buckets, start, end)
    else:
        return visit_valleys(task, text, order, buckets, start, end, carry)
    return 0


def passes(symbol_size: int) -> Entry:
    return Entry(run_pass, (NUMBER, NUMBER, NUMBER, NUMBER, BYTES if symbol_size == 1 else INTS, INTS, INTS))
