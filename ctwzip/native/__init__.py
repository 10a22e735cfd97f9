"""Compile a kernel once, keep its machine code, and call it without importing numba."""

from ctwzip.native.buffer import Buffer
from ctwzip.native.loader import Kernel, KernelSet

__all__ = ["Buffer", "Kernel", "KernelSet"]
