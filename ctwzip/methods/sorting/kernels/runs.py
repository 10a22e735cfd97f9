"""What every strength does with a run: find it, write it, and remember its length."""

import numpy as np

from ctwzip.coding.binary import Coder
from ctwzip.coding.checkpoint import Likelihood, resume, suspend
from ctwzip.methods.sorting.kernels.estimators import BIT, logarithm
from ctwzip.methods.sorting.kernels.layout import Job
from ctwzip.methods.sorting.kernels.mixture import Panel, start_mixture
from ctwzip.methods.sorting.kernels.state import NOBODY
from ctwzip.methods.sorting.kernels.vectors import FILLED, fill
from ctwzip.native.bits import trailing_zeros
from ctwzip.native.branchless import pointer, rarely
from ctwzip.native.jit import Array, Struct, kernel
from ctwzip.native.masks import comparison

LONGEST_FELT = 15 * BIT // 2  # a longer run moves the trends no further
# A trend moves so many 64ths of the way to each new value.
QUICK_RATE, SLOW_RATE, BYTE_QUICK_RATE, BYTE_SLOW_RATE = 12, 2, 24, 4

unequal = comparison("!=", FILLED)


@kernel
def begin(decoding: bool, job: Job, panel: Panel) -> Coder:
    state, kept = job.state[0], job.checkpoint[0]
    if state.row == 0:
        start_mixture(state, panel, job.frequent)
        state.recent[0] = state.recent[1] = state.recent[2] = NOBODY
    coder, (kept.mantissa, kept.exponent) = resume(kept, decoding, job.payload)
    return coder


@kernel
def pause(decoding: bool, job: Job, coder: Coder, end: int) -> int:
    """Return the code's length so far."""
    kept, finish = job.checkpoint[0], end == len(job.column) and not decoding
    return suspend(kept, coder, Likelihood(kept.mantissa, kept.exponent), finish, job.payload)


@kernel
def read_run(column: Array, start: int) -> tuple[int, int]:
    """Return the byte and the length of the run at `start`."""
    at, changes = start, unequal(column, start, start + 1)
    while rarely(changes == 0) and at < len(column):
        at += FILLED
        changes = unequal(column, at, at + 1)
    end = min(at + trailing_zeros(changes) + 1, len(column))
    return int(np.int64(pointer(column)[start])), end - start


@kernel
def write_run(column: Array, start: int, byte: int, length: int) -> None:
    fill(column, start, byte)
    while rarely(length > FILLED):
        start, length = start + FILLED, length - FILLED
        fill(column, start, byte)


@kernel
def follow_trends(state: Struct, byte: int, length: int) -> None:
    felt = min(logarithm(length), LONGEST_FELT)
    quick, slow = pointer(state.byte_quick_trend), pointer(state.byte_slow_trend)
    quick[byte] += (felt - quick[byte]) * BYTE_QUICK_RATE >> 6
    slow[byte] += (felt - slow[byte]) * BYTE_SLOW_RATE >> 6
    state.quick_trend += (felt - state.quick_trend) * QUICK_RATE >> 6
    state.slow_trend += (felt - state.slow_trend) * SLOW_RATE >> 6
