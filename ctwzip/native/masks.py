"""Compare many numbers at once, and get one bit for each."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from ctwzip.native.jit import address, intrinsic


def _load(context: Any, builder: Any, kind: Any, array: Any, index: Any, width: int) -> Any:
    vector = ir.VectorType(ir.IntType(kind.dtype.bitwidth), width).as_pointer()
    return builder.load(builder.bitcast(address(context, builder, kind, array, index), vector), align=1)


def _mask(builder: Any, truths: Any) -> Any:
    return builder.zext(builder.bitcast(truths, ir.IntType(truths.type.count)), ir.IntType(64))


def comparison(relation: str, width: int) -> Callable[..., Any]:
    """Define (array, left, right), whose bit i says if array[left + i] has `relation` to array[right + i]."""

    @intrinsic
    def compare(_: Any, array: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            sides = (_load(context, builder, array, args[0], index, width) for index in args[1:])
            return _mask(builder, builder.icmp_unsigned(relation, *sides))

        return types.int64(array, types.int64, types.int64), emit

    return compare


def sign_test(relation: str, width: int) -> Callable[..., Any]:
    """Define (array, first), whose bit i says if array[first + i] has `relation` to zero."""

    @intrinsic
    def compare(_: Any, array: Any, first: Any) -> Any:
        def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            numbers = _load(context, builder, array, args[0], args[1], width)
            return _mask(builder, builder.icmp_signed(relation, numbers, numbers.type(None)))

        return types.int64(array, types.int64), emit

    return compare


@intrinsic
def mirrored(_: Any, number: Any) -> Any:
    """Reverse the order of 64 bits."""
    return types.int64(types.int64), lambda _c, builder, _s, args: builder.bitreverse(args[0])
