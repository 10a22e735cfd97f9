"""Compile a kernel once, cache its object code, and call it without importing numba."""

from ctwzip.native.buffer import Buffer
from ctwzip.native.loader import Kernel

__all__ = ["Buffer", "Kernel"]
