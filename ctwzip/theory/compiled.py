"""The library's kernels as cached native code, called with numpy arrays."""

import contextlib
import ctypes
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ctwzip.native import Kernel, cache, loader


class ArrayKernel(Kernel):
    """The entry that `ctwzip.theory.kernels.entries.<factory>()` describes, loaded on first use."""

    def __init__(self, factory: str) -> None:
        super().__init__("theory", factory)

    def run(self, *arguments: np.ndarray[Any, Any] | int) -> int:
        """Arrays must be contiguous, and of the entry's types."""
        words: list[int] = []
        for argument in arguments:
            words += (
                (argument.ctypes.data, argument.nbytes) if isinstance(argument, np.ndarray) else (argument,)
            )
        return self.load()((ctypes.c_int64 * len(words))(*words))

    def _find(self, on_compile: Callable[[], None] | None) -> tuple[int, Any]:
        factory = self.source[1]
        name = _cache_name(factory)
        if name and (code := cache.read(name)):
            with contextlib.suppress(RuntimeError):
                return loader._link(code)
        if on_compile:
            on_compile()
        from ctwzip.native import compiler
        from ctwzip.theory.kernels import entries

        compiled = entries.compile_entry(getattr(entries, factory)())
        try:
            code = compiler.object_code(compiled, loader.SYMBOL)
            linked = loader._link(code)
        except RuntimeError:
            return compiled.address, compiled
        if name:
            cache.write(name, code)
        return linked


def _cache_name(factory: str) -> str | None:
    from ctwzip.native import target

    try:
        sources = [path.read_bytes() for path in sorted(Path(__file__).with_name("kernels").glob("*.py"))]
    except OSError:
        return None
    fingerprint = target.fingerprint()
    if not sources or not fingerprint:
        return None
    return f"theory-{factory}-{hashlib.sha256(b''.join(sources)).hexdigest()[:24]}-{fingerprint}"
