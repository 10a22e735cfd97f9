"""Anchors: the places that are looked up. Their bytes choose them, so a repeat has its source's."""

import numpy as np

from ctwzip.layers.copies.kernels.layout import BATCH, LOOK_AHEAD, SOURCE_BITS, STRIPE
from ctwzip.layers.copies.kernels.words import WORD, top_bits
from ctwzip.native.bits import count_ones, leading_zeros, trailing_zeros
from ctwzip.native.jit import BYTES, LONGS, NUMBER, Array, Entry, kernel, prefetch
from ctwzip.native.memory import load_word
from ctwzip.native.simd import ints_at, lane_bits

RARITY_BITS = 6  # one place in 64 is an anchor
FORCED_EVERY = 4 * STRIPE  # a run or a short period may have no such place
GOLDEN, SILVER = 0x1E3779B97F4A7C15, 0x6A09E667F3BCC909
LOW_BITS, HIGH_BITS = 0x0101010101010101, -0x7F7F7F7F7F7F7F80

# An entry of a table is part of a key, the number of a source, and a place there.
PLACE_BITS = 36
CHECK_SHIFT = PLACE_BITS + SOURCE_BITS
CHECK_MASK = (1 << 63 - CHECK_SHIFT) - 1


@kernel
def first_anchor(data: Array, stripe: int) -> int:
    """Return the first place in a stripe whose eight bytes have a rare hash, or more than STRIPE."""
    first = 2 * STRIPE
    for shift in range(4):
        hashes = ints_at(data, stripe + shift) * 0x2C1B3C6D + ints_at(data, stripe + shift + 4) * 0x297A2D39
        common = lane_bits((hashes >> (32 - RARITY_BITS)) ^ 21)
        first = min(first, 4 * trailing_zeros(~common) + shift)
    return first


@kernel
def may_be_noise(word: int) -> bool:
    """Text has no high bits, and most other data that a model can shrink has zeros."""
    return bool(count_ones(word & HIGH_BITS) >= 2 and (word - LOW_BITS) & ~word & HIGH_BITS == 0)


@kernel
def key_at(data: Array, position: int) -> int:
    """Hash 16 bytes. In noise 8 are rare enough, and fit between denser edits."""
    word = load_word(data, position)
    key = word * GOLDEN + (0 if may_be_noise(word) else load_word(data, position + WORD)) * SILVER
    return int((key ^ top_bits(key, 32)) * GOLDEN)


@kernel
def bucket_of(key: int, table: Array) -> int:
    return top_bits(key, 63 - leading_zeros(len(table)))


@kernel
def check_of(key: int) -> int:
    return (key >> 16 & CHECK_MASK) | 1


@kernel
def insert(table: Array, key: int, source: int, place: int) -> None:
    table[np.uint64(bucket_of(key, table))] = check_of(key) << CHECK_SHIFT | source << PLACE_BITS | place


@kernel
def look_up(table: Array, key: int) -> tuple[int, int]:
    """Return the source and the place of the latest anchor that may have this key. -1 is no source."""
    entry = table[np.uint64(bucket_of(key, table))]
    source = entry >> PLACE_BITS & (1 << SOURCE_BITS) - 1
    return source if entry >> CHECK_SHIFT == check_of(key) else -1, entry & (1 << PLACE_BITS) - 1


@kernel
def gather_anchors(data: Array, stripe: int, table: Array, anchors: Array) -> tuple[int, int]:
    """List a batch of (position, key), and prefetch their buckets. Return the count and the next stripe."""
    count, stop = 0, min(stripe + BATCH * STRIPE, len(data) - LOOK_AHEAD)
    latest = stripe - FORCED_EVERY // 2
    while stripe < stop:
        first = first_anchor(data, stripe)
        is_anchor = (first < STRIPE) | (stripe - latest >= FORCED_EVERY)
        anchors[np.uint64(2 * count)] = stripe + (first if first < STRIPE else 0)
        latest = stripe if is_anchor else latest
        count, stripe = count + is_anchor, stripe + STRIPE
    for number in range(count):
        key = anchors[2 * number + 1] = key_at(data, anchors[2 * number])
        prefetch(table, bucket_of(key, table))
    return count, stripe


@kernel
def insert_all(data: Array, stripe: int, stop: int, source: int, table: Array, anchors: Array) -> int:
    while stripe < min(stop, len(data) - LOOK_AHEAD):
        count, stripe = gather_anchors(data, stripe, table, anchors)
        for number in range(count):
            insert(table, anchors[2 * number + 1], source, anchors[2 * number])
    return 0


def indexer() -> Entry:
    return Entry(insert_all, (BYTES, NUMBER, NUMBER, NUMBER, LONGS, LONGS))
