"""The kinds of CPU that kernels are compiled for. All give the same results."""

import os
import sys
from typing import NamedTuple


class Variant(NamedTuple):
    name: str
    triple: str  # these three are LLVM's terms
    cpu: str
    features: str = ""


def _of_this_machine() -> list[Variant]:
    """From the plainest up. Kernels call nothing, so systems differ only in how they call a function."""
    if sys.platform == "win32":
        machine, system, suffix = (
            "arm64" if "ARM64" in sys.version else "x86_64",
            "pc-windows-msvc-elf",
            "-windows",
        )
    else:
        machine, system, suffix = os.uname().machine, "unknown-linux-gnu", ""
    if machine in ("x86_64", "amd64"):
        cpus = {"baseline": "x86-64", "avx2": "x86-64-v3", "avx512": "x86-64-v4"}
        return [Variant(f"x86-{name}{suffix}", f"x86_64-{system}", cpu) for name, cpu in cpus.items()]
    if machine in ("aarch64", "arm64"):  # macOS and Windows keep a register for themselves
        return [Variant(f"arm64{suffix}", f"aarch64-{system}", "generic", "+reserve-x18")]
    return [Variant(machine, "", "generic")]


VARIANTS = _of_this_machine()
