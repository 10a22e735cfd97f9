"""The structures of planes and scans."""

from typing import Any, NamedTuple

import numpy as np
from numba import types

from ctwzip.layers.jpeg.kernels import layout
from ctwzip.layers.jpeg.kernels.layout import MARGIN, MAX_COMPONENTS, Header, Plane
from ctwzip.native.jit import Struct, address, intrinsic, kernel, structs
from ctwzip.native.simd import INT64, Lanes, spread

TABLES = 2 * MAX_COMPONENTS  # of a scan: for each plane, that of DC and that of AC
QUICK_BITS = 9  # codes up to this length are found by one look-up

PLANES = structs(8 * len(Plane._fields), **dict.fromkeys(Plane._fields, np.int64))
SCANS = structs(
    layout.SCAN_BYTES,
    **dict.fromkeys(Header._fields, np.int64),
    plane_numbers=(np.int64, MAX_COMPONENTS),
    tables=(np.uint8, TABLES * layout.TABLE_BYTES),
    predictions=(np.int64, MAX_COMPONENTS),  # of DC
    bits=np.int64,
    count=np.int64,
    made_up=np.int64,  # zeros among those bits, which stand for what lies beyond a marker
    run=np.int64,  # blocks that end early: reading, those to come; writing, those not yet written
    pending=np.int64,  # correction bits in that run
    codes=(np.int32, TABLES * 256),  # by symbol: length << 16 | code
    quick=(np.int32, TABLES << QUICK_BITS),  # by the next bits: length << 8 | symbol
    corrections=(np.uint8, layout.MAX_PENDING + 128),
)


class Bits(NamedTuple):
    """The bits that are read and not yet used, or not yet written. As a value, it lives in registers."""

    bits: int  # the latest lowest
    length: int
    position: int  # in the file


@intrinsic
def at_least(_: Any, block: Any, magnitude: Any) -> Any:
    """Return a bit for each of a block's coefficients, set if it has that magnitude."""
    kind = Lanes(types.int16, 64)

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        pointer = builder.bitcast(address(context, builder, block, args[0], INT64(0)), kind.llvm.as_pointer())
        values, bar = builder.load(pointer, align=2), spread(context, builder, args[1], types.int64, kind)
        sides = (builder.icmp_signed(">=", side, bar) for side in (values, builder.neg(values)))
        return builder.bitcast(builder.or_(*sides), INT64)

    return types.int64(block, types.int64), emit


@intrinsic
def swapped(_: Any, word: Any) -> Any:
    """Reverse the order of eight bytes."""
    return types.int64(types.int64), lambda _c, builder, _s, args: builder.bswap(args[0])


@kernel
def between(first: int, last: int) -> int:
    return (2 << last) - (1 << first)


@kernel
def block_at(plane: Struct, column: int, row: int) -> int:
    """Return the index of the block's first coefficient."""
    return int(64 * (plane.start + (row & plane.depth - 1) * plane.pitch + MARGIN + column))
