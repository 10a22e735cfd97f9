"""The match model: predict that the bytes which followed an earlier occurrence follow again."""

import numpy as np

from ctwzip.modelling.layout import MATCH_BYTES
from ctwzip.native.bits import leading_zeros
from ctwzip.native.jit import Array, Struct, kernel, prefetch, structs

LONGEST_CHECK = 24  # bytes compared when a candidate is found; a match this long looks for no other
MAX_MISSES = 8
RECOVERED = 16  # a length at which earlier misses are forgiven

MATCHES = structs(
    MATCH_BYTES,
    pointer=np.int64,  # at the byte that it predicts; 0 if there is no match
    length=np.int64,  # bytes that agreed since the last that did not
    misses=np.int64,
    bucket=np.int64,  # of the latest bytes, in the table of positions
    path=np.int64,  # the predicted decisions that remain in this byte
    grade=np.int64,  # how far to trust it; 0 once it has been wrong in this byte
)


@kernel
def advance(match: Struct, past: Array, byte: int) -> None:
    """Step past `byte`. A wrong match is kept for a while: edited copies often resume."""
    agreed = (match.pointer != 0) & (past[np.uint64(match.pointer)] == byte)
    match.length = match.length + 1 if agreed else 0
    match.misses = 0 if match.length >= RECOVERED else match.misses + (not agreed)
    alive = (match.pointer != 0) & (match.misses <= MAX_MISSES) & (match.pointer + 1 < len(past))
    match.pointer = match.pointer + 1 if alive else 0


@kernel
def summary(match: Struct, past: Array) -> int:
    """Describe the match in 16 bits, for use as a context: the byte that it predicts, and its record."""
    record = 1 + min(match.length, 32) // 8 + 8 * min(match.misses, 2)
    return past[np.uint64(match.pointer)] | record << 8 if match.pointer else 0


@kernel
def low_bytes(feature: int, count: int) -> np.uint64:
    return np.uint64(feature & (1 << 8 * min(max(count, 0), 4)) - 1)


@kernel
def prefetch_bucket(match: Struct, positions: Array, latest: tuple[int, int, int], key_length: int) -> None:
    """Hash the last `key_length` of the twelve `latest` bytes, and start to fetch their bucket."""
    key = low_bytes(latest[0], key_length) * np.uint64(0x2C1B3C6D)
    key = (key + low_bytes(latest[1], key_length - 4)) * np.uint64(0x297A2D39)
    key = key + low_bytes(latest[2], key_length - 8) + np.uint64(key_length)
    match.bucket = np.int64(key * np.uint64(0x2F0B4A879E3779B1) >> np.uint64(40)) & len(positions) - 1
    prefetch(positions, match.bucket)


@kernel
def prefetch_candidate(match: Struct, positions: Array, past: Array) -> None:
    """Start to fetch what `look_up` will compare."""
    prefetch(past, positions[np.uint64(match.bucket)] - 1)


@kernel
def look_up(match: Struct, positions: Array, past: Array, position: int, key_length: int) -> None:
    """Move to the latest occurrence of the key, if it agrees for longer than the match has."""
    candidate = positions[np.uint64(match.bucket)]
    positions[np.uint64(match.bucket)] = position
    if match.length < LONGEST_CHECK and candidate != match.pointer:
        length, limit = 0, min(LONGEST_CHECK, candidate, position)
        while (
            length < limit
            and past[np.uint64(candidate - 1 - length)] == past[np.uint64(position - 1 - length)]
        ):
            length += 1
        if length >= key_length and length > match.length:
            match.pointer, match.length, match.misses = candidate, length, 0


@kernel
def expect(match: Struct, past: Array, paths: Array) -> None:
    """Predict this byte's decisions, and grade the match from 1 to 60 by its length and misses."""
    length = min(match.length, 127) + 1
    half_octaves = 63 - leading_zeros(length * length)
    match.grade = 1 + half_octaves + 15 * min(match.misses, 3) if match.pointer else 0
    match.path = paths[past[np.uint64(match.pointer)]]


@kernel
def vote(match: Struct) -> int:
    """The match's input to the mixer, as a logit."""
    return int((4 * (match.path & 1) - 2) * (match.grade != 0))


@kernel
def follow(match: Struct, bit: int) -> None:
    match.grade = match.grade if match.path & 1 == bit else 0
    match.path >>= 1
