"""The library's kernels, called with numpy arrays."""

from typing import Any

import numpy as np

from ctwzip.kernels import THEORY


class ArrayKernel:
    """The entry that `ctwzip.theory.kernels.entries.<factory>()` describes."""

    def __init__(self, factory: str) -> None:
        self._kernel = THEORY[factory]

    def run(self, *arguments: np.ndarray[Any, Any] | int) -> int:
        """Arrays must be contiguous, and of the entry's types."""
        return self._kernel(
            *((x.ctypes.data, x.nbytes) if isinstance(x, np.ndarray) else int(x) for x in arguments)
        )
