"""Context-tree weighting over a stretch of a sequence whose strings have been numbered in advance."""

from typing import Any

from ctwzip.native.jit import Array, kernel, prefetch
from ctwzip.theory.kernels.weighting import weigh

AHEAD = 4  # symbols between fetching a counter and using it
CACHED_DEPTH = 8  # shorter strings are few, or soon give way to the end of the path


@kernel
def fresh(header: Any, counter: Any, number: int) -> Any:
    """Clear a counter when a pass first meets it, so that a short pass costs no more than its length."""
    if counter.last_pass != number:
        counter.last_pass, counter.count, counter.total = number, 0, 0
        counter.odds, counter.scale = header.prior_odds, header.prior_scale
    return counter


@kernel
def replay_stretch(
    headers: Array, strings: Array, depths: Array, counters: Array, number: int, rows: Array, out: Array
) -> int:
    """Learn the symbols at `rows` with an empty tree, and write the probability of each.

    Row t of `strings` numbers those that end before symbol t, by length: its contexts. The next row has
    the same strings with symbol t added, one column further on.
    """
    header = headers[0]
    width = header.depth + 2
    for index in range(len(out)):
        position, later = rows[index], rows[min(index + AHEAD, len(out) - 1)]
        for depth in range(min(CACHED_DEPTH, depths[later] // 2), depths[later] + 1):
            prefetch(counters, strings[later * width + depth])
            prefetch(counters, strings[(later + 1) * width + depth + 1])
        weighted = 0.0
        for depth in range(depths[position], -1, -1):
            context = fresh(header, counters[strings[position * width + depth]], number)
            follower = fresh(header, counters[strings[(position + 1) * width + depth + 1]], number)
            weighted = weigh(header, context, follower, depth == depths[position], weighted)
        out[index] = weighted
    return 0
