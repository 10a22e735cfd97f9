"""Count and cut the bits of a number."""

from typing import Any

from llvmlite import ir
from numba import types

from ctwzip.native.jit import intrinsic, kernel


@intrinsic
def leading_zeros(_: Any, number: Any) -> Any:
    """Count the zero bits above the highest one of a 64-bit number that is not zero."""
    return types.int64(types.int64), lambda _c, builder, _s, args: builder.ctlz(args[0], ir.IntType(1)(1))


@intrinsic
def trailing_zeros(_: Any, number: Any) -> Any:
    """Count the zero bits below the lowest one of a 64-bit number: 64 if there is none."""
    return types.int64(types.int64), lambda _c, builder, _s, args: builder.cttz(args[0], ir.IntType(1)(0))


@intrinsic
def count_ones(_: Any, number: Any) -> Any:
    return types.int64(types.int64), lambda _c, builder, _s, args: builder.ctpop(args[0])


@kernel
def bit_length(number: int) -> int:
    return int(63 - leading_zeros(2 * number + 1))


@kernel
def low_bits(word: int, count: int) -> int:
    return word & (1 << count) - 1
