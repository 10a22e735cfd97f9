"""What object code depends on: the CPU, the compilers and the kernels' sources."""

import functools
import hashlib
import importlib.util
import os
import sys

import llvmlite
import llvmlite.binding as llvm

ROOT = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
# A kernel may import from these and from its own package, and from nowhere else.
SHARED_PACKAGES = ("ctwzip.coding", "ctwzip.modelling", "ctwzip.native")


@functools.cache
def cpu() -> tuple[str, str]:
    """Return the CPU's name and features, with numba's overrides."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.initialize_native_asmparser()
    name, features = os.environ.get("NUMBA_CPU_NAME"), os.environ.get("NUMBA_CPU_FEATURES")
    if features is None:
        try:
            features = "" if name == "generic" else llvm.get_host_cpu_features().flatten()
        except RuntimeError:  # LLVM cannot ask every operating system
            features = ""
    return name or llvm.get_host_cpu_name(), features


def machine() -> llvm.TargetMachine:
    name, features = cpu()
    # LLVM's linker aborts on Windows' own object format when the code has AVX-512's constants.
    target = llvm.Target.from_triple(llvm.get_process_triple() + ("-elf" if sys.platform == "win32" else ""))
    return target.create_target_machine(name, features, opt=3, reloc="pic", codemodel="small")


def _files_below(folder: str) -> list[str]:
    paths = []
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name != "__pycache__":
            paths += _files_below(entry.path) if entry.is_dir() else [entry.path]
    return paths


def sources(package: str) -> list[str]:
    paths = []
    for layer in sorted({*SHARED_PACKAGES, package}):
        paths += _files_below(os.path.join(ROOT, *layer.split(".")))
    numba = importlib.util.find_spec("numba")  # importing it would take longer than most runs
    if numba and numba.origin:
        paths.append(os.path.join(os.path.dirname(numba.origin), "_version.py"))
    return [path for path in paths if path.endswith((".py", ".pyc"))]


@functools.cache
def fingerprint(package: str) -> str | None:
    """Hash all that a package's object code depends on, or return None if the sources cannot be read."""
    facts = (cpu(), llvm.get_process_triple(), llvmlite.__version__, sys.version_info[:2])
    digest = hashlib.sha256(repr(facts).encode())
    try:
        for path in sources(package):
            with open(path, "rb") as file:
                digest.update(hashlib.sha256(file.read()).digest())
    except OSError:
        return None
    return digest.hexdigest()[:24]
