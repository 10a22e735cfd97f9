"""Take every scan through one band: from its code to the coefficients, or back."""

import numpy as np
from numba import types

from ctwzip.layers.jpeg.kernels import reading, writing
from ctwzip.layers.jpeg.kernels.layout import MAX_COMPONENTS, TABLE_BYTES
from ctwzip.layers.jpeg.kernels.structs import PLANES, QUICK_BITS, SCANS, TABLES, Bits, block_at
from ctwzip.native.jit import BYTES, NUMBER, Array, Entry, Struct, kernel
from ctwzip.native.memory import item

FIRST_RESTART = 0xD0


@kernel
def assign_codes(scan: Struct) -> None:
    """The tables have been checked: none has more codes than there is room for."""
    for table in range(TABLES):
        code, at = 0, TABLE_BYTES * table + 16
        for length in range(1, 17):
            for _ in range(item(scan.tables, TABLE_BYTES * table + length - 1)):
                symbol, spare = item(scan.tables, at), QUICK_BITS - length
                scan.codes[256 * table + symbol] = length << 16 | code
                for index in range(1 << spare if spare >= 0 else 0):
                    scan.quick[(table << QUICK_BITS) + (code << spare) + index] = length << 8 | symbol
                code, at = code + 1, at + 1
            code *= 2


@kernel
def end_interval(is_writing: bool, scan: Struct, data: Array, held: Bits, padding: Array) -> Bits:
    """The list of padding has a byte for each interval. The last in the list serves all later ones."""
    number = (scan.done - 1) // scan.interval if scan.interval else 0
    marker, at = FIRST_RESTART + number % 8 if scan.done < scan.units else 0, scan.padding_start + number
    latest = min(at + is_writing, scan.padding_end) - 1
    bits = item(padding, latest) if latest >= scan.padding_start else 255
    if is_writing:
        held = writing.end_interval(scan, data, held, marker, bits)
    else:
        held, found = reading.end_interval(scan, data, held, marker)
        if at < scan.padding_end:
            padding[at] = bits if found < 0 else found
    for member in range(MAX_COMPONENTS):
        scan.predictions[member] = 0
    return held


@kernel
def code_unit(
    is_writing: bool,
    scan: Struct,
    planes: Array,
    blocks: Array,
    data: Array,
    held: Bits,
    place: tuple[int, int],
) -> Bits:
    y, x = place
    for member in range(scan.planes):
        plane = planes[scan.plane_numbers[member]]
        across, down = (plane.across, plane.down) if scan.planes > 1 else (1, 1)
        for row in range(y * down, (y + 1) * down):
            for column in range(x * across, (x + 1) * across):
                block = blocks[np.uint64(block_at(plane, column, row)) :]
                if scan.first == 0 and is_writing:
                    held = writing.write_dc(scan, data, held, block, member)
                elif scan.first == 0:
                    held = reading.read_dc(scan, data, held, block, member)
                if scan.last and is_writing:
                    held = writing.write_ac(scan, data, held, block, member)
                elif scan.last:
                    held = reading.read_ac(scan, data, held, block, member)
    return held


@kernel
def code_band(
    is_writing: bool,
    band: int,
    mcus: int,
    scans: Array,
    planes: Array,
    blocks: Array,
    data: Array,
    padding: Array,
) -> int:
    """`mcus` is their number in a band. Return how many scans have not failed."""
    for number in range(len(scans)):
        scan = scans[number]
        if band == 0:
            assign_codes(scan)
            scan.position = scan.start
        plane = planes[scan.plane_numbers[0]]
        width, rows = (mcus, band + 1) if scan.planes > 1 else (plane.columns, (band + 1) * plane.down)
        held, (y, x) = Bits(scan.bits, scan.count, scan.position), divmod(scan.done, width)
        while scan.done < scan.units and y < rows and not scan.has_failed:
            held = code_unit(is_writing, scan, planes, blocks, data, held, (y, x))
            if scan.has_failed or held.length < scan.made_up:
                scan.has_failed = True
                break
            scan.done, (y, x) = scan.done + 1, (y, x + 1) if x + 1 < width else (y + 1, 0)
            if scan.done == scan.units or (scan.interval and scan.done % scan.interval == 0):
                held = end_interval(is_writing, scan, data, held, padding)
        scan.bits, scan.count, scan.position = held
        if scan.has_failed:
            return number
    return len(scans)


def band_coder(direction: int) -> Entry:
    is_writing = bool(direction)

    @kernel
    def run(
        band: int, mcus: int, scans: Array, planes: Array, blocks: Array, data: Array, padding: Array
    ) -> int:
        return code_band(is_writing, band, mcus, scans, planes, blocks, data, padding)

    return Entry(run, (NUMBER, NUMBER, SCANS, PLANES, types.int16[::1], BYTES, BYTES))
