"""Find what is not worth modelling: noise, and long repeats."""

import numpy as np

from ctwzip.native.bits import trailing_zeros
from ctwzip.native.branchless import pointer
from ctwzip.native.jit import BYTES, INTS, NUMBER, Array, Entry, kernel
from ctwzip.native.masks import comparison
from ctwzip.native.memory import load_word
from ctwzip.transforms.kernels.layout import NOISE_WINDOW

# Uniform bytes repeat their pair's last follower once in 256. Each percent of excess collisions that is
# allowed allows for one such byte in so many: the frames of compressed sound all begin alike.
GUESSED_ONE_IN = 600
THOROUGH_ONE_IN = 8  # of the windows in long noise; in the others, only the bytes are counted
SHORTEST_NOISE_COPY = 24
ANCHOR_BITS, LONGEST_GAP = 4, 64
LONGEST_DENSE = 1 << 20
WORD, COMPARED, LONGEST_NOISE_GAP = 8, 64, 2048
GOLDEN = np.uint64(0x9E3779B97F4A7C15)

equal = comparison("==", COMPARED)


@kernel
def is_flat(window: Array, lag: int, flat_percent: int, counts: Array) -> bool:
    """Do the bytes, or their differences at `lag` if that is not 0, look uniform?"""
    values, tally = pointer(window), pointer(counts)
    for value in range(256):
        tally[value] = 0
    for index in range(lag, len(window)):
        tally[values[index] - (values[index - lag] if lag else 0) & 255] += 1
    pairs, size = 0, len(window) - lag
    for value in range(256):
        pairs += tally[value] * (tally[value] - 1)
    return 256 * 100 * pairs < flat_percent * size * (size - 1)


@kernel
def has_no_pattern(window: Array, flat_percent: int, counts: Array, followers: Array) -> bool:
    for lag in (1, 2, 4, 6, 12):  # loud sound shows only at the length of its frames
        if not is_flat(window, lag, flat_percent, counts):
            return False
    pair, guessed = 0, 0
    for byte in window:
        guessed += followers[np.uint16(pair)] == byte
        followers[np.uint16(pair)], pair = byte, pair << 8 | byte
    return GUESSED_ONE_IN * guessed < (flat_percent - 100) * len(window)


@kernel
def skip_noise(data: Array, position: int) -> int:
    """Return the place after the next two equal bytes."""
    stop = min(position + LONGEST_NOISE_GAP, len(data))
    while position + COMPARED < stop:
        pairs = equal(data, position - 1, position)
        if pairs:
            return int(position + trailing_zeros(pairs) + 1)
        position += COMPARED
    return stop


@kernel
def find_copies(data: Array, noise: Array, shortest: int, anchors: Array, copies: Array) -> int:
    """Fill `copies` with (start, length, distance) in order, and return how many numbers that is.

    Only anchors are looked up: places chosen by a hash of the last 32 bytes, so that a repeat has its
    anchors where its source had them. A hit is then extended both ways. In long data, noise has far fewer:
    their cache misses would be most of the time that it takes.

    The time is linear whatever the hash does: a hit either is short, or moves the position past itself.
    """
    found, free, anchored, position, rolling = 0, 0, 0, 0, np.uint64(0)
    while position < len(data) and found + 3 <= len(copies):
        if len(data) > LONGEST_DENSE and position >= WORD and pointer(noise)[position // NOISE_WINDOW]:
            position = skip_noise(data, position)
            key = np.uint64(load_word(data, position - WORD)) * GOLDEN
        else:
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
    data: Array,
    shortest: int,
    flat_percent: int,
    noise: Array,
    copies: Array,
    counts: Array,
    followers: Array,
    anchors: Array,
) -> int:
    streak = 0
    for number in range(len(noise)):
        window = data[number * NOISE_WINDOW : (number + 1) * NOISE_WINDOW]
        is_noise = len(window) >= NOISE_WINDOW // 4 and is_flat(window, 0, flat_percent, counts)
        if is_noise and (streak < THOROUGH_ONE_IN or streak % THOROUGH_ONE_IN == 0):
            is_noise = has_no_pattern(window, flat_percent, counts, followers)
        noise[number], streak = is_noise, (streak + 1) * is_noise
    return find_copies(data, noise, shortest, anchors, copies)


def repeats() -> Entry:
    return Entry(scan, (BYTES, NUMBER, NUMBER, BYTES, INTS, INTS, BYTES, INTS))
