"""Round trips inside this process, for measurements that start-up would blur."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from benchmarks.harness.timing import BenchmarkError, interleave, timed


class Cost(NamedTuple):
    packed_size: int
    compress_seconds: float
    decompress_seconds: float


def round_trip(
    pieces: Sequence[bytes],
    compress: Callable[[bytes], bytes],
    decompress: Callable[[bytes], bytes],
    clock: Callable[[], float] = time.perf_counter,
) -> Cost:
    """Compress each piece alone, restore them all, and check them."""
    packed, there = timed(lambda: [compress(piece) for piece in pieces], clock)
    restored, back = timed(lambda: [decompress(piece) for piece in packed], clock)
    if restored != list(pieces):
        raise BenchmarkError("a round trip gave other bytes")
    return Cost(sum(map(len, packed)), there, back)


def median_costs(jobs: Mapping[str, Callable[[], Cost]], repeats: int) -> dict[str, Cost]:
    """Run the jobs interleaved, and return each one's median times."""
    return {
        name: Cost(
            costs[0].packed_size,
            statistics.median(cost.compress_seconds for cost in costs),
            statistics.median(cost.decompress_seconds for cost in costs),
        )
        for name, costs in interleave(jobs, repeats).items()
    }
