"""Read a block from a scan's Huffman code (ITU-T T.81, F.2.2 and G.1.2). A fault sets `has_failed`."""

import numpy as np

from ctwzip.layers.jpeg.kernels.layout import LARGEST, MAX_PENDING, TABLE_BYTES
from ctwzip.layers.jpeg.kernels.structs import QUICK_BITS, Bits, at_least, between, swapped
from ctwzip.native.bits import count_ones, low_bits, trailing_zeros
from ctwzip.native.branchless import rarely
from ctwzip.native.jit import Array, Struct, kernel
from ctwzip.native.memory import item, load_word


@kernel
def fill(scan: Struct, data: Array, held: Bits) -> Bits:
    """Hold at least 31 bits. Those beyond a marker are made up."""
    bits, count, at = held
    if count >= 31:
        return held
    if at + 8 <= scan.end:
        word = load_word(data, at)
        if (~word - 0x01010101) & word & 0x80808080 == 0:  # none of four bytes is 255
            return Bits(bits << 32 | swapped(word) >> 32 & 0xFFFFFFFF, count + 32, at + 4)
    while count < 31:
        byte = item(data, at) if at < scan.end else 255
        if byte == 255 and (at + 1 >= scan.end or data[at + 1]):
            byte, scan.made_up = 0, scan.made_up + 8
        else:
            at += 1 + (byte == 255)
        bits, count = bits << 8 | byte, count + 8
    return Bits(bits, count, at)


@kernel
def take(held: Bits, count: int) -> tuple[Bits, int]:
    return Bits(held.bits, held.length - count, held.position), low_bits(
        held.bits >> held.length - count, count
    )


@kernel
def read_symbol(scan: Struct, data: Array, held: Bits, table: int) -> tuple[Bits, int]:
    """After it, 15 more bits can be taken."""
    held = fill(scan, data, held)
    entry = item(scan.quick, (table << QUICK_BITS) + take(held, QUICK_BITS)[1])
    if not rarely(entry == 0):
        return take(held, entry >> 8)[0], entry & 255
    first, symbols = 0, TABLE_BYTES * table + 16
    for length in range(1, 17):
        after, code = take(held, length)
        count = item(scan.tables, TABLE_BYTES * table + length - 1)
        if code - first < count:
            return after, item(scan.tables, symbols + code - first)
        first, symbols = 2 * (first + count), symbols + count
    scan.has_failed = True
    return held, 0


@kernel
def read_value(held: Bits, size: int) -> tuple[Bits, int]:
    held, bits = take(held, size)
    return held, bits - ((1 << size) - 1) * (bits < 1 << size >> 1)


@kernel
def put(scan: Struct, block: Array, at: int, value: int) -> None:
    if rarely((at > scan.last) | (abs(value) > LARGEST)):
        scan.has_failed = True
    else:
        block[np.uint64(at)] = value


@kernel
def read_dc(scan: Struct, data: Array, held: Bits, block: Array, member: int) -> Bits:
    if scan.is_refinement:
        held, bit = take(fill(scan, data, held), 1)
        put(scan, block, 0, item(block, 0) | bit << scan.shift)
        return held
    held, size = read_symbol(scan, data, held, 2 * member)
    held, step = read_value(held, size & 15)
    scan.has_failed |= size > 15
    scan.predictions[member] += step
    put(scan, block, 0, scan.predictions[member] << scan.shift)
    return held


@kernel
def correct(scan: Struct, data: Array, held: Bits, block: Array, places: int) -> Bits:
    while places:
        at, places = trailing_zeros(places), places & places - 1
        held, bit = take(fill(scan, data, held), 1)
        put(scan, block, at, item(block, at) + (bit << scan.shift) * (item(block, at) >> 63 | 1))
    return held


@kernel
def read_ac(scan: Struct, data: Array, held: Bits, block: Array, member: int) -> Bits:
    """A refinement counts only zeros in a run, and has a correction bit for each coefficient between."""
    at, last, run = max(scan.first, 1), scan.last, scan.run
    known = at_least(block, 1) & between(at, last) if scan.is_refinement else 0
    if run:
        scan.most_pending = max(scan.most_pending, min(scan.pending, MAX_PENDING))
    while at <= last and not run:
        held, symbol = read_symbol(scan, data, held, 2 * member + 1)
        zeros, size = symbol >> 4, symbol & 15
        if size == 0 and zeros < 15:
            held, more = take(held, zeros * scan.is_progressive)
            run, scan.pending = more + (1 << zeros * scan.is_progressive), 0
            scan.longest_run = max(scan.longest_run, run)
            break
        held, value = read_value(held, size)
        if known:
            free = ~known & -1 << at
            for _ in range(zeros):
                free &= free - 1
            at, passed = trailing_zeros(free), known & (free ^ free - 1)
            held, known = correct(scan, data, held, block, passed), known ^ passed
        else:
            at += zeros
        if size:
            put(scan, block, at, value << scan.shift)
        at += 1
    if run:
        scan.run, scan.pending = run - 1, scan.pending + count_ones(known)
        held = correct(scan, data, held, block, known)
    return held


@kernel
def end_interval(scan: Struct, data: Array, held: Bits, marker: int) -> tuple[Bits, int]:
    """Pass the restart marker, unless that is 0.

    Return the padding bits, with the first repeated to fill a byte; or -1 if there are none.
    """
    count = held.length & 7
    held, padding = take(fill(scan, data, held), count)
    if marker:
        at = held.position
        scan.has_failed |= held.length != scan.made_up or at + 2 > scan.end or data[at + 1] != marker
        held, scan.made_up, scan.run = Bits(0, 0, at + 2), 0, 0
    return held, (padding << 64 - count >> 64 - count) & 255 if count else -1
