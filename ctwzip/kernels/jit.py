"""The one way in which kernel code is compiled, and the scalar operations that numba lacks."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

from llvmlite import ir
from numba import extending, njit, types

Function = TypeVar("Function", bound=Callable[..., Any])
Array: TypeAlias = Any  # a one-dimensional numba array; numpy's stubs do not describe those

# Reference counts on array arguments cost more than the helpers' own work, hence `_nrt`.
# The numpy error model leaves no exception paths, so the object code needs no Python runtime.
OPTIONS = {"_nrt": False, "forceinline": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile `function` to be inlined into its callers. It may not allocate or raise."""
    return cast(Function, njit(no_cfunc_wrapper=True, **OPTIONS)(function))


def intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    """Define an operation by the LLVM code that it emits."""
    return cast(Callable[..., Any], extending.intrinsic(prefer_literal=True)(typer))


@intrinsic
def leading_zeros(_: Any, number: Any) -> Any:
    """Count the zero bits above the highest one of a 64-bit number that is not zero."""
    return types.int64(types.int64), lambda _c, builder, _s, args: builder.ctlz(args[0], ir.IntType(1)(1))
