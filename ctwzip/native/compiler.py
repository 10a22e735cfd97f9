"""Compile kernels to images: `python -m ctwzip.native.compiler FOLDER VARIANTS SOURCE...`.

This runs in processes of its own, since it changes numba for good. Any number of them can share a folder, and
each kernel is compiled by one. VARIANTS is `all`, or `best` for the one that this CPU would choose.
"""

import contextlib
import gc
import importlib
import itertools
import os
import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import filelock
import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import types
from numba.core import codegen
from numba.np.arrayobj import populate_array

from ctwzip.native import cache, linker, loader
from ctwzip.native.jit import Entry, intrinsic
from ctwzip.native.variants import VARIANTS, Variant

INT64 = ir.IntType(64)
# Whatever may give other bits on another machine. Calls of libm are left to the linker to refuse.
INEXACT = re.compile(
    r"\b(?:fadd|fsub|fmul|fdiv|fcmp|fneg|select|call) (?:fast|nnan|ninf|nsz|arcp|contract|afn|reassoc)\b"
    r"|\bfrem\b|^declare (?=.*\b(?:float|double)\b).*@llvm\.(?!fabs\.|is\.fpclass\.|masked\.)[\w.]+",
    re.MULTILINE,
)


def spare_numba() -> None:
    """numba optimises and emits each inner function by itself, which is half of its time. We need neither."""
    library, addresses = codegen.JITCodeLibrary, itertools.count(1)
    library._optimize_functions = lambda self, module: setattr(
        module, "data_layout", self._codegen._data_layout
    )
    library._optimize_final_module = library._finalize_specific = codegen.JITCPUCodegen.set_env = lambda *_: (
        None
    )
    library.get_pointer_to_function = lambda self, _: self._ensure_finalized() or next(addresses)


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


def translate(source: str) -> str:
    """Return LLVM code, for any CPU, of a C function that takes one int64 pointer."""
    module, factory, *options = source.split("-")
    entry: Entry = getattr(importlib.import_module(module), factory)(*map(int, options))
    function, unpack = entry.function, _unpacker(entry.arguments)
    signature = types.int64(types.CPointer(types.int64))
    compiled = numba.cfunc(signature, error_model="numpy")(lambda words: function(*unpack(words)))
    code = re.sub(rf'@"?{re.escape(compiled.native_name)}"?\(', f"@{linker.ENTRY}(", compiled.inspect_llvm())
    code = code.replace("{ noinline }", "{ alwaysinline }")  # so that LLVM sees that nothing is raised
    # LLVM would otherwise turn plain loops into calls of memset and its like.
    return re.sub(r"^(define .*) \{$", r'\1 nounwind "no-builtins" {', code, flags=re.MULTILINE)


def emit(code: str, variant: Variant) -> bytes:
    triple = variant.triple or llvm.get_process_triple()
    machine = llvm.Target.from_triple(triple).create_target_machine(
        variant.cpu, variant.features, opt=3, reloc="pic", codemodel="small"
    )
    module = llvm.parse_assembly(code)
    module.triple, module.data_layout = triple, str(machine.target_data)
    for value in [*module.functions, *module.global_variables]:
        if value.name != linker.ENTRY and not value.is_declaration:
            value.linkage = "internal"
    for level in (1, 3):  # numba's tuples must dissolve before loops can be seen for what they are
        options = llvm.create_pipeline_tuning_options(speed_level=level)
        options.loop_vectorization = level == 3
        builder = llvm.create_pass_builder(machine, options)
        builder.getModulePassManager().run(module, builder)
    if inexact := INEXACT.search(str(module)):
        raise RuntimeError(f"the kernel's results may differ between machines: {inexact[0]}")
    return linker.link(machine.emit_object(module))


def compile_into(folder: str, sources: Sequence[str], variants: Sequence[Variant]) -> None:
    """Take first the kernels that nobody is working on, and then wait for the others."""
    for timeout, source in itertools.product((0, -1), sources):
        names = {cache.name_of(source, variant.name): variant for variant in variants}
        lock = filelock.FileLock(os.path.join(folder, f"{cache.name_of(source, 'any')}.lock"), timeout)
        with contextlib.suppress(filelock.Timeout), lock:
            if missing := [name for name in names if not cache.read(folder, name)]:
                code = translate(source)
                for name in missing:
                    cache.write(folder, name, emit(code, names[name]))
                gc.freeze()  # numba keeps it all, so collecting would only cost time


def main(folder: str, wanted: str, *sources: str) -> None:
    gc.set_threshold(100_000)
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.initialize_native_asmparser()
    spare_numba()
    if len(VARIANTS) > 1:
        compile_into(folder, [loader.PROBE], VARIANTS[:1])
    best = loader.best_variant(folder)
    assert best is not None
    compile_into(folder, sources, VARIANTS if wanted == "all" else [best])


if __name__ == "__main__":
    main(*sys.argv[1:])
