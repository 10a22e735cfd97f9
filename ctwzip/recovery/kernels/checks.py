"""A shard's check: its bytes as one number, modulo a prime. Unlike a CRC, this vectorises on every CPU."""

from numba import types

from ctwzip.native.branchless import pointer
from ctwzip.native.jit import BYTES, NUMBER, Array, Entry, kernel

PRIME = 2_654_435_761  # far from a power of two, so that no few flipped bits cancel
WORDS = types.uint32[::1]


@kernel
def check_shards(data: Array, start: int, width: int, places: Array, checks: Array) -> int:
    """Those from `start` on. A shard has `width` symbols, and `places` is room for as many numbers."""
    value = 1
    for place in range(width):
        places[place], value = value, (value << 16) % PRIME
    for shard in range(len(checks)):
        total = 0
        for place in range(width):
            at = start + 2 * (shard * width + place)
            symbol = types.int64(pointer(data)[at]) | types.int64(pointer(data)[at + 1]) << 8
            total += symbol * types.int64(pointer(places)[place])
        checks[shard] = total % PRIME
    return 0


def checker() -> Entry:
    return Entry(check_shards, (BYTES, NUMBER, NUMBER, WORDS, WORDS))
