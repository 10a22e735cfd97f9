"""Find the next deflate stream by its wrapper's signature, and inflate it."""

import numpy as np

from ctwzip.native.jit import BYTES, INTS, NUMBER, Array, Entry, kernel
from ctwzip.transforms.deflate.kernels import layout
from ctwzip.transforms.deflate.kernels.inflate import INFLATERS, inflate
from ctwzip.transforms.deflate.kernels.words import item, load_word, routine

STRIDE = 128  # positions that are screened at once
LONGEST_WRAPPER = 4096  # a header with more bytes of names and extras is not followed
SHORTEST_STREAM = 26  # bytes; a shorter one cannot pay for its marks
CHANCE_BYTES, CHANCE_OUTPUT = 256, 4096  # a signature that occurs by chance leads to a fault within these

INVERSE_OF_31 = 31711  # modulo 2^16: it maps the multiples of 31 to the smallest numbers
GZIP_EXTRA, GZIP_NAME, GZIP_COMMENT, GZIP_CHECKSUM = 4, 8, 16, 2


@routine
def is_zlib_header(pair: int) -> bool:
    """RFC 1950: method 8, a window of at most 32 KiB, no preset dictionary, and a multiple of 31."""
    return bool((np.uint16(pair & 0x8F20) == 0x0800) & (np.uint16(pair * INVERSE_OF_31) <= 0xFFFF // 31))


@routine
def pair_at(data: Array, at: int) -> int:
    return item(data, at) << 8 | item(data, at + 1)


@routine
def may_start_wrapper(pair: int) -> bool:
    return is_zlib_header(pair) | (pair == 0x1F8B) | (pair == 0x504B) | (pair == 0x8950)


@routine
def next_suspect(data: Array, at: int, end: int) -> int:
    while at + STRIDE <= end:
        first = np.uint16(STRIDE)
        for offset in range(STRIDE):  # free of branches, so that it is vectorised
            found = may_start_wrapper(pair_at(data, at + offset))
            first = min(first, np.uint16(offset if found else STRIDE))
        at += int(first)
        if first < STRIDE:
            return at
    while at < end and not may_start_wrapper(pair_at(data, at)):
        at += 1
    return at


@routine
def skip_gzip_header(data: Array, at: int) -> int:
    flags, start = item(data, at + 3), at + 10
    if flags & GZIP_EXTRA:
        start += 2 + (load_word(data, start) & 0xFFFF)
    for text in (GZIP_NAME, GZIP_COMMENT):
        if flags & text:
            while start < min(len(data), at + LONGEST_WRAPPER) and data[start]:
                start += 1
            start += 1
    return start + (2 if flags & GZIP_CHECKSUM else 0)


@routine
def read_wrapper(data: Array, at: int) -> tuple[int, int]:
    """Return the kind of wrapper at `at` and where its stream starts, or BARE if there is none."""
    word = load_word(data, at)
    if word & 0xE0FFFFFF == 0x00088B1F:
        return layout.GZIP, skip_gzip_header(data, at)
    if word & 0x0001_0000_FFFFFFFF == 0x04034B50 and pair_at(data, at + 8) == 0x0800:  # and not encrypted
        sizes = load_word(data, at + 22) >> 32
        return layout.ZIP, at + 30 + (sizes & 0xFFFF) + (sizes >> 16 & 0xFFFF)
    if word == 0x0A1A0A0D_474E5089:
        return layout.PNG, at + 8
    return layout.ZLIB if is_zlib_header(pair_at(data, at)) else layout.BARE, at + 2


@kernel
def read(data: Array, at: int, history: int, plain: Array, script: Array, states: Array) -> int:
    """Resume a stream at bit `at`. If `history` is negative, search for one from byte `at` on instead.

    A PNG's signature is only reported.
    """
    state, end = states[0], len(data) - layout.SIGNATURE_BYTES + 1
    state.wrapper, state.signature, state.start = layout.BARE, 0, 0
    if history >= 0:
        return inflate(state, data, at, history, plain, script)
    at = next_suspect(data, at, end)
    while at < end:
        wrapper, start = read_wrapper(data, at)
        state.wrapper, state.signature, state.start = wrapper, at, start
        if wrapper == layout.PNG:
            return layout.COMPLETE
        if wrapper != layout.BARE and start - at <= LONGEST_WRAPPER:
            status = inflate(state, data, 8 * start, 0, plain, script)
            size = (state.stop_bit >> 3) - start
            if size >= (CHANCE_BYTES if status == layout.BROKEN else SHORTEST_STREAM):
                return status
            if status == layout.STARVED or status == layout.FULL or state.plain_size > CHANCE_OUTPUT:
                return status
        at = next_suspect(data, at + 1, end)
    state.signature = at
    return layout.NOTHING


def reader() -> Entry:
    return Entry(read, (BYTES, NUMBER, NUMBER, BYTES, INTS, INFLATERS))
