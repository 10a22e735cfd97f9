"""Find the wrappers that deflate streams come in, by their signatures."""

from typing import Any

from llvmlite import ir
from numba import types

from ctwzip.layers.deflate.kernels import layout
from ctwzip.native.bits import bit_length
from ctwzip.native.jit import BYTES, NUMBER, Array, Entry, address, intrinsic, kernel
from ctwzip.native.memory import WORD, item, load_word

STRIDE = layout.SIGNATURE_BYTES - 1  # positions that are screened at once
LONGEST_WRAPPER = 4096  # a header with more bytes of names and extras is not followed

# As words, whose lowest bits are the first byte.
GZIP_SIGNATURE, ZIP_SIGNATURE = 0x088B1F, 0x04034B50
GZIP_EXTRA, GZIP_NAME, GZIP_COMMENT, GZIP_CHECKSUM = 4, 8, 16, 2


@intrinsic
def suspects(_: Any, data: Any, at: Any) -> Any:
    """Return a bit for each of STRIDE positions, set if a wrapper may start with the two bytes there.

    A zlib header (RFC 1950) has method 8, a window of at most 32 KiB and no preset dictionary, and is a
    multiple of 31.
    """

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        pairs, row = ir.VectorType(ir.IntType(16), STRIDE), ir.VectorType(ir.IntType(8), STRIDE)

        def bytes_from(offset: int) -> Any:
            pointer = address(context, builder, data, args[0], builder.add(args[1], WORD(offset)))
            return builder.zext(builder.load(builder.bitcast(pointer, row.as_pointer()), align=1), pairs)

        def compare(lanes: Any, relation: str, number: int) -> Any:
            return builder.icmp_unsigned(relation, lanes, pairs([number] * STRIDE))

        pair = builder.or_(builder.shl(bytes_from(0), pairs([8] * STRIDE)), bytes_from(1))
        found = builder.and_(
            compare(builder.and_(pair, pairs([0x8F20] * STRIDE)), "==", 0x0800),
            compare(builder.urem(pair, pairs([31] * STRIDE)), "==", 0),
        )
        for signature in (GZIP_SIGNATURE, ZIP_SIGNATURE):
            found = builder.or_(found, compare(pair, "==", (signature & 255) << 8 | signature >> 8 & 255))
        return builder.zext(builder.bitcast(found, ir.IntType(STRIDE)), WORD)

    return types.int64(data, types.int64), emit


@kernel
def next_suspect(data: Array, at: int, end: int) -> int:
    while at < end:
        found = suspects(data, at)
        if found:
            return min(at + bit_length(~found & found - 1), end)
        at = min(at + STRIDE, end)
    return at


@kernel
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


@kernel
def read_wrapper(data: Array, at: int) -> tuple[int, int]:
    """Return the kind of wrapper at a suspect position, or BARE, and where its stream starts."""
    word = load_word(data, at)
    if word & 0xE0FFFFFF == GZIP_SIGNATURE:
        return layout.GZIP, skip_gzip_header(data, at)
    method, is_encrypted = load_word(data, at + 8) & 0xFFFF, word >> 48 & 1
    if word & 0xFFFFFFFF == ZIP_SIGNATURE and method == 8 and not is_encrypted:
        sizes = load_word(data, at + 22) >> 32
        return layout.ZIP, at + 30 + (sizes & 0xFFFF) + (sizes >> 16 & 0xFFFF)
    return layout.ZLIB if word & 15 == 8 else layout.BARE, at + 2


@kernel
def next_wrapper(data: Array, at: int) -> int:
    """Return where the next wrapper starts, or the first position that is too close to the end to tell."""
    end = len(data) - layout.SIGNATURE_BYTES + 1
    at = next_suspect(data, at, end)
    while at < end and read_wrapper(data, at)[0] == layout.BARE:
        at = next_suspect(data, at + 1, end)
    return at


def screen() -> Entry:
    return Entry(next_wrapper, (BYTES, NUMBER))
