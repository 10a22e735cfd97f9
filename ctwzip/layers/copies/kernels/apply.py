"""Take copied bytes out of a block, and put them back. The list has been checked."""

import numpy as np

from ctwzip.layers.copies.kernels.layout import FIRST_EARLIER, THIS_BLOCK
from ctwzip.layers.copies.kernels.structs import COPIES
from ctwzip.native.jit import BYTES, NUMBER, Array, Entry, kernel


@kernel
def move(target: Array, start: int, source: Array, place: int, length: int) -> None:
    for step in range(length):
        target[np.uint64(start + step)] = source[np.uint64(place + step)]


@kernel
def exchange_new(copies: Array, block: Array, new: Array, gathering: bool) -> int:
    """Move the bytes that no copy covers from the block to `new`, or back. Return their number."""
    free, count = 0, 0
    for index in range(len(copies) + 1):
        gap = (copies[index].start if index < len(copies) else len(block)) - free
        if gathering:
            move(new, count, block, free, gap)
        else:
            move(block, free, new, count, gap)
        free, count = free + gap + (copies[index].length if index < len(copies) else 0), count + gap
    return count


@kernel
def repeat(copies: Array, block: Array) -> int:
    """Carry out the copies within the block. One may overlap itself: each pass doubles what can be copied."""
    for copy in copies:
        done = 0
        while copy.source == THIS_BLOCK and done < copy.length:
            step = min(copy.start + done - copy.place, copy.length - done)
            move(block, copy.start + done, block, copy.place, step)
            done += step
    return 0


@kernel
def borrow(copies: Array, number: int, block: Array, source: Array) -> int:
    """Carry out the copies from one source, given the number of the last."""
    while number:
        copy = copies[number - 1]
        move(block, copy.start, source, copy.place, copy.length)
        number = copy.note
    return 0


@kernel
def mark(copies: Array, marks: Array, mark_of_source: Array) -> int:
    """Give each byte the mark of the earlier block that it comes from, by however many copies."""
    for copy in copies:
        if copy.source >= FIRST_EARLIER:
            marks[copy.start : copy.start + copy.length] = mark_of_source[copy.source]
    return repeat(copies, marks)


@kernel
def keep_unmarked(block: Array, marks: Array, kept: Array) -> int:
    """`kept` is one byte longer than `block`."""
    count = 0
    for position in range(len(block)):
        kept[np.uint64(count)] = block[position]
        count += marks[position] == 0
    return count


def exchanger() -> Entry:
    return Entry(exchange_new, (COPIES, BYTES, BYTES, NUMBER))


def repeater() -> Entry:
    return Entry(repeat, (COPIES, BYTES))


def borrower() -> Entry:
    return Entry(borrow, (COPIES, NUMBER, BYTES, BYTES))


def marker() -> Entry:
    return Entry(mark, (COPIES, BYTES, BYTES))


def keeper() -> Entry:
    return Entry(keep_unmarked, (BYTES, BYTES, BYTES))
