"""Find what is not worth modelling: noise, and long repeats."""

import numpy as np

from ctwzip.native.jit import BYTES, INTS, NUMBER, Array, Entry, kernel
from ctwzip.transforms.kernels.layout import NOISE_WINDOW

FLAT_PERCENT = 115  # of the collisions that uniform bytes have; a model could save about 1% at this point
GUESSED_ONE_IN = 40  # uniform bytes repeat their pair's last follower once in 256
SHORTEST_NOISE_COPY = 24
ANCHOR_BITS, LONGEST_GAP = 4, 64
GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@kernel
def is_flat(window: Array, lag: int, counts: Array) -> bool:
    """Do the bytes, or their differences at `lag` if that is not 0, look uniform?"""
    for value in range(256):
        counts[value] = 0
    for index in range(lag, len(window)):
        counts[np.uint8(window[index] - (window[np.uint64(index - lag)] if lag else 0))] += 1
    pairs, size = 0, len(window) - lag
    for value in range(256):
        pairs += counts[value] * (counts[value] - 1)
    return 256 * 100 * pairs < FLAT_PERCENT * size * (size - 1)


@kernel
def is_noise(window: Array, counts: Array, followers: Array) -> bool:
    if len(window) < NOISE_WINDOW // 4:
        return False
    if not (is_flat(window, 0, counts) and is_flat(window, 1, counts)):
        return False
    if not (is_flat(window, 2, counts) and is_flat(window, 12, counts)):  # records of 2, 3, 4 or 6 bytes
        return False
    pair, guessed = 0, 0
    for byte in window:
        guessed += followers[np.uint16(pair)] == byte
        followers[np.uint16(pair)], pair = byte, pair << 8 | byte
    return GUESSED_ONE_IN * guessed < len(window)


@kernel
def find_copies(data: Array, noise: Array, shortest: int, anchors: Array, copies: Array) -> int:
    """Fill `copies` with (start, length, distance) in order, and return how many numbers that is.

    Only anchors are looked up: places chosen by a hash of the last 32 bytes, so that a repeat has its
    anchors where its source had them. A hit is then extended both ways.

    The time is linear whatever the hash does: a hit either is short, or moves the position past itself.
    """
    found, free, anchored, position, rolling = 0, 0, 0, 0, np.uint64(0)
    while position < len(data) and found + 3 <= len(copies):
        rolling = (rolling << np.uint64(2)) + data[np.uint64(position)]
        position += 1
        key = (rolling ^ rolling >> np.uint64(32)) * GOLDEN + GOLDEN
        if key >> np.uint64(64 - ANCHOR_BITS) and position - anchored < LONGEST_GAP:
            continue  # the limit on gaps gives anchors to runs and short periods too
        bucket = key >> np.uint64(32) & np.uint64(len(anchors) - 1)
        source, anchors[bucket], anchored = anchors[bucket], position, position
        if source == 0:
            continue
        start, end, distance = position, position, position - source
        while start > max(free, distance) and data[start - 1] == data[start - 1 - distance]:
            start -= 1
        while end < len(data) and data[np.uint64(end)] == data[np.uint64(end - distance)]:
            end += 1
        # The model never sees noise, so it could not find even a short repeat of it.
        needed = SHORTEST_NOISE_COPY if noise[source // NOISE_WINDOW] else shortest
        if end - start >= needed:
            copies[found], copies[found + 1], copies[found + 2] = start, end - start, distance
            found, free, anchored, position = found + 3, end, end, end
    return found


@kernel
def scan(
    data: Array, shortest: int, noise: Array, copies: Array, counts: Array, followers: Array, anchors: Array
) -> int:
    for number in range(len(noise)):
        noise[number] = is_noise(data[number * NOISE_WINDOW : (number + 1) * NOISE_WINDOW], counts, followers)
    return find_copies(data, noise, shortest, anchors, copies)


def repeats() -> Entry:
    return Entry(scan, (BYTES, NUMBER, BYTES, INTS, INTS, BYTES, INTS))
