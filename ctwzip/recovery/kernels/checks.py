"""A shard's check: its bytes as one number, modulo a prime. Unlike a CRC, this vectorises on every CPU."""

from numba import types

from ctwzip.native.branchless import pointer
from ctwzip.native.jit import NUMBER, Array, Entry, kernel
from ctwzip.recovery.kernels.field import SYMBOLS

PRIME = 2_654_435_761  # far from a power of two, so that no few flipped bits cancel
WORDS = types.uint32[::1]


@kernel
def check_shards(data: Array, width: int, places: Array, checks: Array) -> int:
    """A shard has `width` symbols, and `places` is room for as many numbers."""
    value = 1
    for place in range(width):
        places[place], value = value, (value << 16) % PRIME
    for shard in range(len(checks)):
        total = 0
        for place in range(width):
            total += types.int64(pointer(data)[shard * width + place]) * types.int64(pointer(places)[place])
        checks[shard] = total % PRIME
    return 0


def checker() -> Entry:
    return Entry(check_shards, (SYMBOLS, NUMBER, WORDS, WORDS))
