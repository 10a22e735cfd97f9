"""Scalar operations for loops in which a branch would be guessed wrong too often."""

from typing import Any

from llvmlite import ir
from numba import types

from ctwzip.native.jit import intrinsic


@intrinsic
def pointer(_: Any, array: Any) -> Any:
    """Return what indexes like `array`, without numba's test for a negative index."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return context.make_array(array)(context, builder, args[0]).data

    return types.CPointer(array.dtype)(array), emit


@intrinsic
def choose(_: Any, condition: Any, chosen: Any, other: Any) -> Any:
    """Return the integer `chosen if condition else other`. LLVM may not turn it into a branch."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        result = builder.select(*args)
        result.set_metadata("unpredictable", builder.module.add_metadata([]))
        return result

    return types.int64(types.boolean, types.int64, types.int64), emit


@intrinsic
def rarely(_: Any, condition: Any) -> Any:
    """Return `condition`, and tell LLVM to keep the work that it guards off the usual path."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        bit = ir.IntType(1)
        expect = builder.module.declare_intrinsic("llvm.expect", [bit], ir.FunctionType(bit, [bit, bit]))
        return builder.call(expect, [args[0], bit(0)])

    return types.boolean(types.boolean), emit
