"""The operations that the model needs and numba lacks."""

from typing import Any

from llvmlite import ir
from numba import types

from ctwzip.native.jit import intrinsic, kernel
from ctwzip.native.simd import INT32, INT64, Lanes, lane_addresses, shuffle


def _reinterpretation(source: Any, target: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], context.get_value_type(target))

    return intrinsic(lambda _, value: (target(source), emit))


double_of = _reinterpretation(types.int64, types.float64)
bits_of_double = _reinterpretation(types.float64, types.int64)
single_of = _reinterpretation(types.int32, types.float32)
bits_of_single = _reinterpretation(types.float32, types.int32)


@intrinsic
def gather_pairs(_: Any, array: Any, indices: Any, offset: Any, like: Any) -> Any:
    """Like two calls of `gather`, for the int32 at each place and the one after it, with half the moves."""
    kind = Lanes(types.int32, like.width)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = ir.VectorType(INT64, kind.width)(ir.Undefined)
        for lane, pointer in enumerate(lane_addresses(context, builder, signature, args)):
            pair = builder.load(builder.bitcast(pointer, INT64.as_pointer()))
            pairs = builder.insert_element(pairs, pair, INT32(lane))
        words = builder.bitcast(pairs, ir.VectorType(INT32, 2 * kind.width))
        halves = [shuffle(builder, words, words, range(half, 2 * kind.width, 2)) for half in (0, 1)]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(kind, 2)(array, indices, types.int64, like), emit


@intrinsic
def scatter_pairs(_: Any, array: Any, indices: Any, offset: Any, first: Any, second: Any) -> Any:
    """Write what `gather_pairs` reads."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        order = (lane + half for lane in range(first.width) for half in (0, first.width))
        pairs = builder.bitcast(shuffle(builder, args[3], args[4], order), ir.VectorType(INT64, first.width))
        for lane, pointer in enumerate(lane_addresses(context, builder, signature, args)):
            builder.store(
                builder.extract_element(pairs, INT32(lane)), builder.bitcast(pointer, INT64.as_pointer())
            )

    return types.void(array, indices, types.int64, first, second), emit


@kernel
def clamp(value: Any, low: Any, high: Any) -> Any:
    """In this order the comparisons turn even a NaN into `low`."""
    value = value if value > low else low
    return value if value < high else high


@kernel
def blend(seed: int, value: int) -> int:
    """Hash `value` into `seed`."""
    mixed = (seed + value + 1) * -0x61C8864680B583EB  # 2^64 over the golden ratio
    return mixed ^ mixed >> 29
