"""The library's kernels as cached native code, called with numpy arrays."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from ctwzip.native import Kernel


class ArrayKernel(Kernel):
    """The entry that `ctwzip.theory.kernels.entries.<factory>()` describes, loaded on first use."""

    on_compile: ClassVar[Callable[[], None] | None] = None  # lets a command explain its slow first run

    def __init__(self, factory: str) -> None:
        super().__init__("ctwzip.theory.kernels.entries", factory)

    def run(self, *arguments: np.ndarray[Any, Any] | int) -> int:
        """Arrays must be contiguous, and of the entry's types."""
        self.load(ArrayKernel.on_compile)
        return self(*((x.ctypes.data, x.nbytes) if isinstance(x, np.ndarray) else int(x) for x in arguments))
