"""Tell from samples whether a block has noise or long repeats."""

import numpy as np

from ctwzip.native.bits import count_ones
from ctwzip.native.branchless import pointer
from ctwzip.native.jit import BYTES, INTS, NUMBER, Array, Entry, kernel
from ctwzip.native.masks import comparison
from ctwzip.native.memory import load_word

NOISE_STEP, NOISE_SAMPLE = 2048, 64
NOISY_VALUES = 35  # of the high six bits in a sample: uniform bytes show about 41, and ASCII at most 32
# The two steps share no factor, so a long repeat has a place that is looked up where its source was noted.
NOTING_STEP, LOOKING_STEP = 32, 31
CONFIRMED, COMPARED = 512, 64
GOLDEN = np.uint64(0x9E3779B97F4A7C15)

unequal = comparison("!=", COMPARED)


@kernel
def looks_like_noise(data: Array, start: int) -> bool:
    seen = 0
    for at in range(start, start + NOISE_SAMPLE):
        seen |= 1 << int(np.int64(pointer(data)[at]) >> 2)
    return bool(count_ones(seen) >= NOISY_VALUES)


@kernel
def slot_of(data: Array, start: int, slots: int) -> int:
    key = (np.uint64(load_word(data, start)) * GOLDEN + np.uint64(load_word(data, start + COMPARED))) * GOLDEN
    return int(np.int64(key >> np.uint64(32)) * slots >> 32)


@kernel
def repeats(data: Array, source: int, start: int) -> bool:
    matched = 0
    while matched < CONFIRMED and not unequal(data, source + matched, start + matched):
        matched += COMPARED
    return matched == CONFIRMED


@kernel
def is_partly_easy(data: Array, enough: int, noted: Array) -> int:
    """Return whether samples suggest that more than `enough` bytes are noise or long repeats."""
    easy, places = 0, pointer(noted)
    for start in range(0, len(data) - NOISE_SAMPLE, NOISE_STEP):
        easy += NOISE_STEP * looks_like_noise(data, start)
    for start in range(NOTING_STEP, len(data) - CONFIRMED, LOOKING_STEP):
        if easy > enough:
            break
        earlier = start - 1 & -NOTING_STEP
        places[slot_of(data, earlier, len(noted))] = earlier
        easy += NOTING_STEP * LOOKING_STEP * repeats(data, places[slot_of(data, start, len(noted))], start)
    return easy > enough


def ease() -> Entry:
    return Entry(is_partly_easy, (BYTES, NUMBER, INTS))
