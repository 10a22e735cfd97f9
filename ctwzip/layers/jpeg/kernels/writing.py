"""Write a block in a scan's Huffman code (ITU-T T.81, F.1.2 and G.1.2). What passes its end is dropped."""

import numpy as np

from ctwzip.layers.jpeg.kernels.structs import Bits, at_least, between, swapped
from ctwzip.native.bits import bit_length, count_ones, low_bits, trailing_zeros
from ctwzip.native.branchless import rarely
from ctwzip.native.jit import Array, Struct, kernel
from ctwzip.native.memory import item, store_word

SIXTEEN_ZEROS = 0xF0


@kernel
def write_byte(scan: Struct, data: Array, at: int, byte: int) -> int:
    if at < scan.end:
        data[np.uint64(at)] = byte
    return at + 1


@kernel
def drain(scan: Struct, data: Array, held: Bits) -> Bits:
    """Write all whole bytes, with a zero after each 255."""
    bits, count, at = held
    while count >= 8:
        count -= 8
        at = write_byte(scan, data, at, bits >> count & 255)
        if bits >> count & 255 == 255:
            at = write_byte(scan, data, at, 0)
    return Bits(bits, count, at)


@kernel
def write_bits(scan: Struct, data: Array, held: Bits, more: int, length: int) -> Bits:
    """`length` is at most 32."""
    bits, count, at = held.bits << length | low_bits(more, length), held.length + length, held.position
    if count < 32:
        return Bits(bits, count, at)
    word = bits >> count - 32
    if rarely(((~word - 0x01010101) & word & 0x80808080 != 0) | (at + 8 > scan.end)):
        return drain(scan, data, Bits(bits, count, at))
    store_word(data, at, swapped(word << 32))
    return Bits(bits, count - 32, at + 4)


@kernel
def write_symbol(scan: Struct, data: Array, held: Bits, symbol: int, more: int, length: int) -> Bits:
    """`symbol` counts on from table to table."""
    entry = item(scan.codes, symbol)
    return write_bits(scan, data, held, entry << length | low_bits(more, length), (entry >> 16) + length)


@kernel
def write_dc(scan: Struct, data: Array, held: Bits, block: Array, member: int) -> Bits:
    value = item(block, 0) >> scan.shift
    if scan.is_refinement:
        return write_bits(scan, data, held, value, 1)
    step, scan.predictions[member] = value - scan.predictions[member], value
    size = bit_length(abs(step))
    return write_symbol(scan, data, held, 512 * member + size, step + (step >> 63), size)


@kernel
def hold_corrections(scan: Struct, block: Array, places: int) -> None:
    while places:
        scan.corrections[np.uint64(scan.pending)] = abs(item(block, trailing_zeros(places))) >> scan.shift & 1
        scan.pending, places = scan.pending + 1, places & places - 1


@kernel
def write_corrections(scan: Struct, data: Array, held: Bits) -> Bits:
    for index in range(scan.pending):
        held = write_bits(scan, data, held, item(scan.corrections, index), 1)
    scan.pending = 0
    return held


@kernel
def end_run(scan: Struct, data: Array, held: Bits, table: int) -> Bits:
    if scan.run == 0:
        return held
    run, size, scan.run = scan.run, bit_length(scan.run) - 1, 0
    return write_corrections(scan, data, write_symbol(scan, data, held, table + (size << 4), run, size))


@kernel
def write_ac(scan: Struct, data: Array, held: Bits, block: Array, member: int) -> Bits:
    """In a refinement, a coefficient is new if its magnitude is 1. Larger ones each have a correction bit."""
    table, at, shift = 512 * member + 256, max(scan.first, 1), scan.shift
    present = at_least(block, 1 << shift) & between(at, scan.last)
    known = at_least(block, 2 << shift) & present if scan.is_refinement else 0
    new = present ^ known
    if new:
        held = end_run(scan, data, held, table)
    while new:
        place, symbol, value, size = trailing_zeros(new), SIXTEEN_ZEROS, 0, 0
        zeros = place - at - count_ones(low_bits(known, place))
        if rarely(zeros > 15):
            free = ~present & -1 << at
            for _ in range(15):
                free &= free - 1
            place = trailing_zeros(free)
        else:
            magnitude, new = abs(item(block, place)) >> shift, new & new - 1
            size = bit_length(magnitude)
            symbol, value = zeros << 4 | size, magnitude ^ item(block, place) >> 63
        held, at = write_symbol(scan, data, held, table + symbol, value, size), place + 1
        if known:
            hold_corrections(scan, block, low_bits(known, place))
            held, known = write_corrections(scan, data, held), known & -1 << place
    if at <= scan.last:
        hold_corrections(scan, block, known)
        scan.run += 1
        if not scan.is_progressive or scan.run >= scan.longest_run or scan.pending > scan.most_pending:
            held = end_run(scan, data, held, table)
    return held


@kernel
def end_interval(scan: Struct, data: Array, held: Bits, marker: int, padding: int) -> Bits:
    held = end_run(scan, data, held, 256)
    at = drain(scan, data, write_bits(scan, data, held, padding, -held.length & 7)).position
    return Bits(0, 0, write_byte(scan, data, write_byte(scan, data, at, 255), marker) if marker else at)
