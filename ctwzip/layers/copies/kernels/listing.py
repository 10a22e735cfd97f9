"""Code a block's list of copies. Both directions share one loop, and the decoder checks every copy."""

import numpy as np

from ctwzip.coding.binary import Coder, code_bit, finish_encoder, start_decoder, start_encoder
from ctwzip.layers.copies.kernels.layout import (
    LENGTH_BITS,
    NUMBER_CONTEXTS,
    OUTSIDE_BLOCK,
    OUTSIDE_SOURCE,
    THIS_BLOCK,
)
from ctwzip.layers.copies.kernels.structs import COPIES
from ctwzip.native.bits import leading_zeros
from ctwzip.native.jit import BYTES, INTS, LONGS, NUMBER, Array, Entry, kernel

MODELLED_BITS = 2  # of a number, after its leading one; the others are taken to be uniform
LONGEST_NUMBER = 40  # bits
MAX_COUNT = 1 << 10  # at which a context's counts are halved
GAP, MOVE, SOURCE, SHIFT, PLACE, LENGTH = range(6)  # the numbers, each with contexts of its own
# Where a copy's place is, given the last copy from its source.
SAME_DIAGONAL, SAME_END, SHIFTED, ELSEWHERE = range(4)


@kernel
def code_counted(
    decoding: bool, coder: Coder, code: Array, counts: Array, context: int, bit: int
) -> tuple[Coder, int]:
    """Code a bit with the KT estimate of its context."""
    zeros, ones = counts[2 * context], counts[2 * context + 1]
    coder, bit = code_bit(decoding, coder, code, ((2 * ones + 1) << 31) // (zeros + ones + 1), bit)
    shift = int(zeros + ones + 1 == MAX_COUNT)
    counts[2 * context], counts[2 * context + 1] = (zeros + 1 - bit) >> shift, (ones + bit) >> shift
    return coder, bit


@kernel
def code_number(
    decoding: bool, coder: Coder, code: Array, counts: Array, kind: int, number: int
) -> tuple[Coder, int]:
    """Code the length of `number` in bits, and then the bits below its leading one."""
    length, node = 64 - leading_zeros(number) if number else 0, 1
    for place in range(LENGTH_BITS - 1, -1, -1):
        coder, bit = code_counted(
            decoding, coder, code, counts, kind * NUMBER_CONTEXTS + node, length >> place & 1
        )
        node = 2 * node + bit
    length, value = min(node - (1 << LENGTH_BITS), LONGEST_NUMBER), 1
    for place in range(length - 2, -1, -1):
        if value < 1 << MODELLED_BITS:
            context = kind * NUMBER_CONTEXTS + (node << MODELLED_BITS) + value
            coder, bit = code_counted(decoding, coder, code, counts, context, number >> place & 1)
        else:
            coder, bit = code_bit(decoding, coder, code, 1 << 31, number >> place & 1)
        value = 2 * value + bit
    return coder, value if length else 0


@kernel
def code_list(decoding: bool, copies: Array, sizes: Array, latest: Array, counts: Array, code: Array) -> int:
    """Return the code's length when encoding; when decoding, the bytes copied or a negative reason.

    `latest` holds three numbers for each source: its last copy's diagonal, end, and number from 1.
    After them it has room for one copy's numbers.
    """
    coder = start_decoder(code) if decoding else start_encoder()
    free, source, copied = 0, THIS_BLOCK, 0
    numbers = latest[3 * len(sizes) :]
    for index in range(len(copies)):
        copy = copies[index]
        if not decoding:
            shift = copy.place - copy.start - latest[3 * copy.source]
            folded = 2 * shift if shift >= 0 else -2 * shift - 1
            absolute = copy.start - copy.place if copy.source == THIS_BLOCK else copy.place
            move = SHIFTED if 4 * folded < absolute else ELSEWHERE
            move = (
                SAME_DIAGONAL
                if shift == 0
                else SAME_END
                if copy.place == latest[3 * copy.source + 1]
                else move
            )
            numbers[GAP], numbers[MOVE] = copy.start - free, move + 4 * (copy.source != source)
            numbers[SOURCE], numbers[SHIFT], numbers[PLACE] = copy.source, folded, absolute
            numbers[LENGTH] = copy.length - 1
        for kind in range(LENGTH + 1):
            move = numbers[MOVE] & 3
            if (kind == SOURCE and numbers[MOVE] < 4) or (
                kind in (SHIFT, PLACE) and move != kind - SHIFT + SHIFTED
            ):
                continue
            # Lengths after a small edit differ from those of fresh copies.
            contexts = kind + (kind == LENGTH and move == ELSEWHERE)
            coder, numbers[kind] = code_number(decoding, coder, code, counts, contexts, numbers[kind])
        start, length, move = free + numbers[GAP], numbers[LENGTH] + 1, numbers[MOVE] & 3
        source = numbers[SOURCE] if numbers[MOVE] >= 4 else source
        if start + length > sizes[THIS_BLOCK]:
            return OUTSIDE_BLOCK
        if source >= len(sizes) or numbers[MOVE] > 7:
            return OUTSIDE_SOURCE
        place = latest[3 * source + 1] if move == SAME_END else start + latest[3 * source]
        if move == SHIFTED:
            place += numbers[SHIFT] >> 1 ^ -(numbers[SHIFT] & 1)
        elif move == ELSEWHERE:
            place = start - numbers[PLACE] if source == THIS_BLOCK else numbers[PLACE]
        if place < 0 or (place >= start if source == THIS_BLOCK else place + length > sizes[source]):
            return OUTSIDE_SOURCE
        if decoding:
            copy.start, copy.length, copy.source, copy.place = start, length, source, place
            copy.note = latest[3 * source + 2]
        latest[3 * source], latest[3 * source + 1], latest[3 * source + 2] = (
            place - start,
            place + length,
            index + 1,
        )
        free, copied = start + length, copied + length
    return int(np.int64(copied)) if decoding else finish_encoder(coder, code)


def list_coder() -> Entry:
    return Entry(code_list, (NUMBER, COPIES, LONGS, LONGS, INTS, BYTES))
