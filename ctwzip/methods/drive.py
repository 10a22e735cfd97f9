"""Run a resumable kernel in short spells, so that progress shows and Ctrl-C is heard."""

import math
import struct
from collections.abc import Callable

from ctwzip.methods.recipe import Progress
from ctwzip.native import Buffer


def drive(step: Callable[[int, int], int], size: int, spell: int, progress: Progress | None) -> int:
    """Call `step(start, end)` over `size` bytes, and return its last result."""
    result = 0
    for start in range(0, size, spell):
        end = min(start + spell, size)
        result = step(start, end)
        if progress:
            progress(end - start)
    return result


def silenced(progress: Progress | None) -> Progress | None:
    """Wrap `progress` for work that is no part of the block, but that it must be able to abandon."""
    return progress and (lambda _: progress(0))


def log_loss(tally: Buffer) -> float:
    """Read the model's log loss in bits. It is only reported, so libm may compute it."""
    mantissa, exponent = struct.unpack_from("dq", tally.view)
    return float(exponent - math.log2(mantissa)) if mantissa else 0.0
