"""Find a kernel's image, or have it compiled, and call it."""

import contextlib
import ctypes
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

from ctwzip.errors import CTWError
from ctwzip.native import cache, linker
from ctwzip.native.buffer import Buffer, executable
from ctwzip.native.variants import VARIANTS, Variant

Argument: TypeAlias = "Buffer | bytes | int | tuple[Argument, ...]"
Function: TypeAlias = Callable[[Any], int]

PROBE = "ctwzip.native.cpuid-probe"
_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)  # ctypes releases the GIL during a call


def _tell_terminal(line: str) -> None:
    with contextlib.suppress(AttributeError, OSError, ValueError):
        if sys.stderr.isatty():
            print(f"ctwzip: {line}", file=sys.stderr, flush=True)


announce: Callable[[str], None] = (
    _tell_terminal  # hears of each wait for the compiler; the command replaces it
)
_compiling = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_compiling._at_fork_reinit)  # type: ignore[attr-defined]


def _load(image: bytes) -> Function:
    """The code is never freed: a daemon thread may still be inside it while Python exits."""
    if not image.startswith(b"\x7fELF"):
        return _SIGNATURE(executable(image) + int.from_bytes(image[-4:], "little"))
    import llvmlite.binding as llvm  # for a CPU that our linker does not know

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine()
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine, use_lmm=True)
    engine.add_object_file(llvm.ObjectFileRef.from_data(image))
    engine.finalize_object()
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(engine))
    return _SIGNATURE(engine.get_function_address(linker.ENTRY))


def _find(source: str, variant: Variant | None, folder: str | None = None) -> Function | None:
    if variant is None:
        return None
    name = cache.name_of(source, variant.name)
    image = cache.read(cache.BUILT, name) or cache.read(folder or cache.folder(), name)
    return _load(image) if image else None


_best: Variant | None = VARIANTS[0] if len(VARIANTS) == 1 else None


def best_variant(folder: str | None = None) -> Variant | None:
    """Return the best that runs here, up to $CTWZIP_CPU; or None until the probe has been compiled."""
    global _best
    if _best is None and (probe := _find(PROBE, VARIANTS[0], folder)):
        usable = VARIANTS[: probe(None) + 1]
        _best = next(
            (each for each in usable if os.environ.get("CTWZIP_CPU") in each.name.split("-")), usable[-1]
        )
    return _best


def compile_side_by_side(folder: str, sources: Sequence[str], wanted: str) -> None:
    """Run a compiler on each core, until all the kernels are in `folder`."""
    import subprocess

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    environment["PYTHONPATH"] = os.pathsep.join(
        [os.path.dirname(cache.PACKAGE), *filter(os.path.isabs, sys.path)]
    )
    environment |= {"OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": "1" * sys.dont_write_bytecode}
    command = [sys.executable, "-P", "-m", "ctwzip.native.compiler", folder, wanted, *sources]
    pipes: dict[str, Any] = {
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.STDOUT,
    }
    with contextlib.ExitStack() as stack:
        compilers = []
        for _ in range(min(cores, len(sources))):
            compilers.append(stack.enter_context(subprocess.Popen(command, env=environment, **pipes)))
            stack.callback(compilers[-1].kill)
        for compiler in compilers:
            output = compiler.communicate()[0].decode(errors="replace").strip()
            if compiler.returncode:
                error = CTWError(
                    f"cannot compile a kernel: {output.rpartition(chr(10))[2] or compiler.returncode}"
                )
                error.add_note(output)
                raise error
    cache.prune(folder)


def _folders() -> Iterator[str]:
    """Yield the cache, and then a temporary folder: a bad cache only costs time."""
    import tempfile

    if (folder := cache.folder()) and os.access(folder, os.W_OK):
        yield folder
    with tempfile.TemporaryDirectory(prefix="ctwzip-") as folder:
        yield folder


def _words(argument: Argument) -> list[int]:
    if isinstance(argument, tuple):
        return [word for member in argument for word in _words(member)]
    if isinstance(argument, bytes):  # for reading only
        return [ctypes.cast(ctypes.c_char_p(argument), ctypes.c_void_p).value or 0, len(argument)]
    return [argument.address, len(argument)] if isinstance(argument, Buffer) else [argument]


class Kernel:
    """Compiled code, which is loaded on first use."""

    def __init__(self, source: str, companions: "KernelSet") -> None:
        self.source, self._companions = source, companions
        self._function: Function | None = None

    def __call__(self, *arguments: Argument) -> int:
        words = _words(arguments)
        while self._function is None and not self.load():
            self._companions.compile()
        return self._function((ctypes.c_int64 * len(words))(*words))  # type: ignore[misc]

    def load(self, folder: str | None = None) -> bool:
        """Return whether the kernel has been compiled."""
        self._function = self._function or _find(self.source, best_variant(folder), folder)
        return self._function is not None


class KernelSet:
    """Kernels that serve one purpose. Where one is missing, all are compiled, in their order."""

    def __init__(self, purpose: str) -> None:
        self.purpose = purpose
        self.kernels: list[Kernel] = []

    def add(self, module: str, factory: str, *options: int) -> Kernel:
        """Return the kernel for the Entry that `<module>.<factory>(*options)` makes."""
        self.kernels.append(Kernel("-".join([module, factory, *map(str, options)]), self))
        return self.kernels[-1]

    def compile(self) -> None:
        with _compiling:
            missing = [kernel for kernel in self.kernels if not kernel.load()]
            if not missing:
                return
            announce(f"compiling the kernels for {self.purpose}; later runs start at once")
            failure = CTWError("cannot compile a kernel: its sources have changed since this process began")
            for folder in _folders():
                try:
                    compile_side_by_side(folder, [kernel.source for kernel in missing], "best")
                except CTWError as error:
                    failure = error
                if all(kernel.load(folder) for kernel in missing):
                    return
            raise failure
