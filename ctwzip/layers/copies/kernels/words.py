"""Read and compare bytes eight or more at a time."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.np.arrayobj import populate_array

from ctwzip.native.jit import BYTES, Array, address, intrinsic, kernel
from ctwzip.native.simd import INT64, Lanes

WORD = 8


def _load(context: Any, builder: Any, array: Any, args: Any, kind: Any) -> Any:
    pointer = address(context, builder, array, args[0], args[1])
    return builder.load(builder.bitcast(pointer, kind.as_pointer()), align=1)


@intrinsic
def word_at(_: Any, data: Any, position: Any) -> Any:
    return types.int64(data, types.int64), lambda c, builder, _s, args: _load(c, builder, data, args, INT64)


@intrinsic
def ints_at(_: Any, data: Any, position: Any) -> Any:
    """Read the 64 bytes at `position` as 16 lanes."""
    kind = Lanes(types.int32, 16)
    return kind(data, types.int64), lambda c, builder, _s, args: _load(c, builder, data, args, kind.llvm)


@intrinsic
def trailing_zeros(_: Any, number: Any) -> Any:
    """Count the zero bits below the lowest one: 64 if there is none."""
    return types.int64(types.int64), lambda _c, builder, _s, args: builder.cttz(args[0], ir.IntType(1)(0))


@intrinsic
def bytes_at(_: Any, spans: Any, number: Any) -> Any:
    """View as an array the memory whose address and length are the pair `number` in `spans`."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        array, one = context.make_array(BYTES)(context, builder), INT64(1)
        pair = address(context, builder, spans, args[0], builder.shl(args[1], one))
        data, length = (
            builder.inttoptr(builder.load(pair), array.data.type),
            builder.load(builder.gep(pair, [one])),
        )
        populate_array(array, data=data, shape=[length], strides=[one], itemsize=one, meminfo=None)
        return array._getvalue()

    return BYTES(spans, types.int64), emit


@kernel
def top_bits(number: int, count: int) -> int:
    return int(np.int64(np.uint64(number) >> np.uint64(64 - count)))


@kernel
def agree_forwards(data: Array, position: int, source: Array, place: int) -> int:
    """Count the bytes from `position` on that equal those from `place` on."""
    length, limit = 0, min(len(data) - position, len(source) - place)
    while length + WORD <= limit:
        difference = word_at(data, position + length) ^ word_at(source, place + length)
        if difference:
            return length + int(trailing_zeros(difference) >> 3)
        length += WORD
    while length < limit and data[position + length] == source[place + length]:
        length += 1
    return length


@kernel
def agree_backwards(data: Array, position: int, source: Array, place: int, limit: int) -> int:
    """Count up to `limit` bytes before `position` that equal those before `place`."""
    length, limit = 0, min(limit, place)
    while length < limit and data[np.uint64(position - 1 - length)] == source[np.uint64(place - 1 - length)]:
        length += 1
    return length
