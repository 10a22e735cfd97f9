"""The one way in which kernel code is compiled, and the scalar operations that numba lacks."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import extending, from_dtype, types

Function = TypeVar("Function", bound=Callable[..., Any])
Array: TypeAlias = Any  # a one-dimensional numba array; numpy's stubs do not describe those
Struct: TypeAlias = Any  # an element of a `structs` array: a pointer to its fields

# Reference counts on array arguments cost more than the helpers' own work, hence `_nrt`.
# The numpy error model leaves no exception paths, so the object code needs no Python runtime.
OPTIONS = {"_nrt": False, "forceinline": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile `function` to be inlined into its callers. It may not allocate or raise."""
    return cast(Function, extending.register_jitable(**OPTIONS)(function))


def intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    """Define an operation by the LLVM code that it emits."""
    return cast(Callable[..., Any], extending.intrinsic(prefer_literal=True)(typer))


def address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    """Emit the address of `array[index]`, without numba's test for a negative index."""
    return builder.gep(context.make_array(kind)(context, builder, array).data, [index])


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to bring `array[index]` into the cache, for writing."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        byte, int32 = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [byte, int32, int32, int32])
        function = builder.module.declare_intrinsic("llvm.prefetch", [byte], kind)
        pointer = builder.bitcast(address(context, builder, array, *args), byte)
        builder.call(function, [pointer, int32(1), int32(3), int32(1)])

    return types.void(array, types.int64), emit


@intrinsic
def branch_on(_: Any, bit: Any) -> Any:
    """Return `bit` by way of a real branch, so that the CPU guesses it and runs ahead."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        int64, arms = args[0].type, []
        with builder.if_else(builder.icmp_signed("!=", args[0], int64(0))) as blocks:
            for block, value in zip(blocks, (1, 0), strict=True):
                with block:  # an empty piece of assembly hides the value, or LLVM would drop the branch
                    hidden = builder.asm(
                        ir.FunctionType(int64, [int64]), " " * value, "=r,0", [int64(value)], True
                    )
                    arms.append((hidden, builder.block))
        result = builder.phi(int64)
        for arm in arms:
            result.add_incoming(*arm)
        return result

    return types.int64(types.int64), emit


def structs(size: int, /, **fields: Any) -> Any:
    """Define the numba type of an array of structures that take `size` bytes each."""
    layout = np.dtype({"names": list(fields), "formats": list(fields.values()), "itemsize": size})
    return from_dtype(layout)[::1]


def group(values: Any) -> Any:
    """Return the numba type of a named tuple, given one that holds its members' types."""
    return types.NamedTuple(list(values), type(values))


class Entry(NamedTuple):
    """A kernel that Python can call, and its arguments' types. It returns an int64."""

    function: Callable[..., int]
    arguments: tuple[Any, ...]


BYTES, INTS, LONGS = types.uint8[::1], types.int32[::1], types.int64[::1]
FLOATS, NUMBER = types.float32[::1], types.int64
