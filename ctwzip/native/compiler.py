"""Turn a kernel into object code that needs neither numba nor Python to run."""

import importlib
import itertools
from collections.abc import Iterator
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import types
from numba.np.arrayobj import populate_array

from ctwzip.errors import CTWError
from ctwzip.native import target
from ctwzip.native.jit import Entry, intrinsic

INT64 = ir.IntType(64)
# LLVM turns plain loops into calls of these; every process has them, and they decide no bit.
ALLOWED_SYMBOLS = {"memset", "memcpy", "memmove"}
# Calls of those go through a writable table. llvmlite reserves room for it only beside other writable data,
# and ends the process otherwise.
WRITABLE_DATA = "@ctwzip_writable = global i64 1"


def _read(context: Any, builder: Any, kind: Any, words: Iterator[Any]) -> Any:
    """Emit the reading of one argument from int64 words. An array is its address and size in bytes."""
    if isinstance(kind, types.BaseTuple):
        return context.make_tuple(builder, kind, [_read(context, builder, member, words) for member in kind])
    if not isinstance(kind, types.Array):
        return next(words)
    array = context.make_array(kind)(context, builder)
    item = INT64(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    data = builder.inttoptr(next(words), array.data.type)
    shape = [builder.udiv(next(words), item)]
    populate_array(array, data=data, shape=shape, strides=[item], itemsize=item, meminfo=None)
    return array._getvalue()


def _unpacker(kinds: tuple[Any, ...]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words = (builder.load(builder.gep(args[0], [INT64(index)])) for index in itertools.count())
        return _read(context, builder, signature.return_type, words)

    return intrinsic(lambda _, pointer: (types.Tuple(kinds)(pointer), emit))


def compile_entry(module: str, factory: str, options: tuple[Any, ...]) -> Any:
    """Compile `<module>.<factory>(*options)` to a C function of one int64 pointer."""
    if numba.config.DISABLE_JIT:
        raise CTWError("ctwzip's kernels must be compiled: unset NUMBA_DISABLE_JIT")
    entry: Entry = getattr(importlib.import_module(module), factory)(*options)
    function, unpack = entry.function, _unpacker(entry.arguments)
    signature = types.int64(types.CPointer(types.int64))
    return numba.cfunc(signature, error_model="numpy")(lambda words: function(*unpack(words)))


def standalone(compiled: Any, symbol: str) -> llvm.ModuleRef:
    """Return optimised LLVM code whose only visible function is `symbol`."""
    module = llvm.parse_assembly(compiled.inspect_llvm())
    for value in [*module.functions, *module.global_variables]:
        if value.name == compiled.native_name:
            value.name = symbol
        elif not value.is_declaration:
            value.linkage = "internal"
    builder = llvm.create_pass_builder(target.machine(), llvm.create_pipeline_tuning_options(speed_level=3))
    builder.getModulePassManager().run(module, builder)
    return module


def object_code(compiled: Any, symbol: str) -> bytes:
    module = standalone(compiled, symbol)
    needed = {value.name for value in [*module.functions, *module.global_variables] if value.is_declaration}
    if foreign := {name for name in needed if not name.startswith("llvm.")} - ALLOWED_SYMBOLS:
        raise RuntimeError(f"the kernel needs symbols from outside: {sorted(foreign)}")
    module.link_in(llvm.parse_assembly(WRITABLE_DATA))
    return bytes(target.machine().emit_object(module))
