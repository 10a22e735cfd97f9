"""Load a kernel from the cache, or compile it, and call it."""

import contextlib
import ctypes
import os
import threading
from collections.abc import Callable
from typing import Any, TypeAlias

from ctwzip.native import cache
from ctwzip.native.buffer import Buffer, require_room

Argument: TypeAlias = "Buffer | bytes | int | tuple[Argument, ...]"

SYMBOL = "ctwzip_entry"
SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)  # ctypes releases the GIL during a call
# LLVM ends the process when an allocation fails, so the addresses that it will need are asked for first.
_LINKER_ROOM = 8 << 20
_COMPILER_ROOM = 192 << 20

_loading = threading.RLock()
if hasattr(os, "register_at_fork"):  # a child must not inherit LLVM in the middle of a compilation
    os.register_at_fork(
        before=_loading.acquire, after_in_parent=_loading.release, after_in_child=_loading.release
    )


def _link(code: bytes) -> tuple[int, Any]:
    """Return the entry's address, and what must stay alive for it to be valid."""
    import llvmlite.binding as llvm

    from ctwzip.native import target

    require_room(_LINKER_ROOM)
    llvm.check_jit_execution()
    # llvmlite's memory manager keeps an object's sections in one mapping. LLVM's own may put them more than
    # 2 GiB apart, which the code cannot span, and then ends the process.
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target.machine(), use_lmm=True)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    if not (address := engine.get_function_address(SYMBOL)):
        raise RuntimeError("the object code has no entry")
    return address, engine


def _words(argument: Argument) -> list[int]:
    if isinstance(argument, tuple):
        return [word for member in argument for word in _words(member)]
    if isinstance(argument, bytes):  # for reading only
        return [ctypes.cast(ctypes.c_char_p(argument), ctypes.c_void_p).value or 0, len(argument)]
    return [argument.address, len(argument)] if isinstance(argument, Buffer) else [argument]


class Kernel:
    """The entry that `<module>.<factory>(*options)` describes, loaded on first use."""

    def __init__(self, module: str, factory: str, *options: int) -> None:
        self.source = (module, factory, options)
        self._function: Callable[[Any], int] | None = None

    def __call__(self, *arguments: Argument) -> int:
        words = _words(arguments)
        return self.load()((ctypes.c_int64 * len(words))(*words))

    def load(self, on_compile: Callable[[], None] | None = None) -> Callable[[Any], int]:
        if self._function is None:
            with _loading:
                if self._function is None:
                    address, owner = self._find(on_compile)
                    # Never freed: a daemon thread may still be inside the code while Python exits.
                    ctypes.pythonapi.Py_IncRef(ctypes.py_object(owner))
                    self._function = SIGNATURE(address)
        return self._function

    def _find(self, on_compile: Callable[[], None] | None) -> tuple[int, Any]:
        try:
            from ctwzip.native import target
        except OSError:  # llvmlite blames its installation, also when its library found no room
            require_room(_COMPILER_ROOM)
            raise

        module, factory, options = self.source
        fingerprint = target.fingerprint(module.rpartition(".")[0])
        name = "-".join(map(str, [module, factory, *options, fingerprint]))
        if fingerprint and (code := cache.read(name)):
            with contextlib.suppress(RuntimeError):
                return _link(code)
        if on_compile:
            on_compile()
        require_room(_COMPILER_ROOM)  # for importing numba
        from ctwzip.native import compiler

        require_room(_COMPILER_ROOM)
        compiled = compiler.compile_entry(*self.source)
        code = compiler.object_code(compiled, SYMBOL)
        try:
            linked = _link(code)
        except RuntimeError:  # this system's linker is lacking: numba's own copy of the code serves, uncached
            return compiled.address, compiled
        if fingerprint:
            cache.write(name, code)
        return linked
