"""The encoder's choices, each from a sample of the block. A decoder needs none of this."""

from ctwzip.kernels import CENSUS, EASE
from ctwzip.methods.sorting.alphabet import LETTERS
from ctwzip.native import Buffer

SAMPLE_SIZE = 1 << 15
EASY_ONE_IN = 64  # with fewer bytes of noise and repeats, finding them takes longer than coding them
BYTES_PER_SLOT = 32
WORDS_PERCENT = 33  # of small letters and spaces, from which a block is taken for text
CALL, CALL_ONE_IN = 0xE8, 2000


def is_partly_easy(data: bytes) -> bool:
    return bool(EASE(data, len(data) // EASY_ONE_IN, Buffer(4 * (len(data) // BYTES_PER_SLOT + 1))))


def count_bytes(data: Buffer, step: int = 1) -> list[int]:
    counts = Buffer(4 * 256)
    CENSUS(data, step, counts)
    return counts.view.cast("i").tolist()


def count_sample(data: Buffer) -> list[int]:
    return count_bytes(data, len(data) // SAMPLE_SIZE | 1)


def is_text(counts: list[int]) -> bool:
    return 100 * sum(counts[byte] for byte in LETTERS + b" ") > WORDS_PERCENT * sum(counts)


def may_hold_calls(counts: list[int]) -> bool:
    return CALL_ONE_IN * counts[CALL] > sum(counts)
