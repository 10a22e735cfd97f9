"""Read and write an array without numba's tests, and several bytes at once."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from ctwzip.native.jit import Array, address, intrinsic, kernel

WORD = ir.IntType(64)


@kernel
def item(array: Array, index: int) -> int:
    """Return `array[index]` as a signed number, without numba's test for a negative index."""
    return int(np.int64(array[np.uint64(index)]))


@intrinsic
def load_word(_: Any, array: Any, index: Any) -> Any:
    """Read eight bytes at any address, the first in the lowest bits."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.load(
            builder.bitcast(address(context, builder, array, *args), WORD.as_pointer()), align=1
        )

    return types.int64(array, types.int64), emit


@intrinsic
def store_word(_: Any, array: Any, index: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        pointer = address(context, builder, array, args[0], args[1])
        builder.store(args[2], builder.bitcast(pointer, WORD.as_pointer()), align=1)

    return types.void(array, types.int64, types.int64), emit
