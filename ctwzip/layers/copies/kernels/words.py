"""Read and compare bytes eight or more at a time."""

from typing import Any

import numpy as np
from numba import types
from numba.np.arrayobj import populate_array

from ctwzip.native.bits import trailing_zeros
from ctwzip.native.jit import BYTES, Array, address, intrinsic, kernel
from ctwzip.native.memory import load_word
from ctwzip.native.simd import INT64

WORD = 8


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
        difference = load_word(data, position + length) ^ load_word(source, place + length)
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
