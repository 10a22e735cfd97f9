"""Vector operations that only this method needs, most of them on 16-bit numbers without a sign."""

from typing import Any, TypeAlias

from llvmlite import ir
from numba import types

from ctwzip.methods.sorting.kernels.state import SYMBOLS
from ctwzip.native.jit import address, intrinsic
from ctwzip.native.simd import INT32, Lanes, lanewise, spread

Shorts: TypeAlias = Any

FILLED = 32  # bytes that `fill` writes


@intrinsic
def symbols(_: Any) -> Any:
    """Return 16-bit lanes that hold their own numbers."""
    kind = Lanes(types.uint16, SYMBOLS)
    return kind(), lambda *_: kind.llvm(list(range(SYMBOLS)))


def _high_product(builder: Any, left: Any, right: Any) -> Any:
    wide = ir.VectorType(INT32, left.type.count)
    product = builder.mul(builder.zext(left, wide), builder.zext(right, wide))
    return builder.trunc(builder.lshr(product, wide([16] * wide.count)), left.type)


scaled = lanewise(None, _high_product)  # left * right >> 16
at_most = lanewise(None, lambda builder, x, y: builder.sext(builder.icmp_unsigned("<=", x, y), x.type))


@intrinsic
def lane(_: Any, vector: Any, number: Any) -> Any:
    """Read one lane of integers."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return context.cast(builder, builder.extract_element(*args), vector.scalar, types.int64)

    return types.int64(vector, types.int64), emit


@intrinsic
def vector_of(_: Any, numbers: Any) -> Any:
    """Put a tuple of integers in 32-bit lanes."""
    kind = Lanes(types.int32, len(numbers))

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        vector = kind.llvm(ir.Undefined)
        for index, member in enumerate(numbers):
            value = context.cast(builder, builder.extract_value(args[0], index), member, types.int32)
            vector = builder.insert_element(vector, value, INT32(index))
        return vector

    return kind(numbers), emit


@intrinsic
def fill(_: Any, array: Any, start: Any, byte: Any) -> Any:
    """Write FILLED copies of a byte."""
    kind = Lanes(types.uint8, FILLED)

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        place = builder.bitcast(address(context, builder, array, args[0], args[1]), kind.llvm.as_pointer())
        builder.store(spread(context, builder, args[2], types.int64, kind), place, align=1)

    return types.void(array, types.int64, types.int64), emit
