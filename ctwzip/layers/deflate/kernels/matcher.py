"""Choose tokens as zlib and its relatives do: hash chains, and greedy or lazy matching."""

import numpy as np

from ctwzip.layers.deflate.kernels.alphabet import distance_of, length_of, match_token
from ctwzip.layers.deflate.kernels.layout import MAX_MATCH, MIN_MATCH, WINDOW
from ctwzip.layers.deflate.kernels.state import CHAIN_SIZE, MAX_CANDIDATES
from ctwzip.native.bits import bit_length, low_bits
from ctwzip.native.jit import Array, Struct, kernel
from ctwzip.native.memory import item, load_word

TOO_FAR = 4096  # a lazy encoder takes no match of three bytes from further away
MULTIPLIER = 2654435761  # Knuth's, for hashing four bytes


@kernel
def hash_through(state: Struct, plain: Array, last: int) -> None:
    """Enter the positions up to `last` into the chains."""
    bits, wide = state.hash_bits, state.hash_width > MIN_MATCH
    shift = (bits + 2) // 3
    for at in range(state.hashed, last + 1):
        word = load_word(plain, at)
        if wide:
            key = low_bits(word * MULTIPLIER, 32) >> (32 - bits)
        else:
            key = low_bits((word & 255) << 2 * shift ^ (word >> 8 & 255) << shift ^ word >> 16 & 255, bits)
        before = item(state.newest, key) - CHAIN_SIZE
        distance = at - before if before >= state.first_hashed else CHAIN_SIZE
        state.links[at & CHAIN_SIZE - 1] = min(distance, CHAIN_SIZE - 1)
        state.newest[np.uint64(key)] = at + CHAIN_SIZE
    state.hashed = max(state.hashed, last + 1)


@kernel
def link(state: Struct, at: int) -> int:
    return item(state.links, at & CHAIN_SIZE - 1)


@kernel
def first_link(state: Struct, plain: Array, at: int) -> int:
    """Return the distance to the first candidate for a match at `at`. It may be out of reach."""
    if at < state.first_hashed or at + state.hash_width > state.size:
        return CHAIN_SIZE
    hash_through(state, plain, at)
    return link(state, at)


@kernel
def match_length(plain: Array, at: int, distance: int, limit: int) -> int:
    length = 0
    while length < limit:
        difference = load_word(plain, at + length) ^ load_word(plain, at + length - distance)
        if difference:
            return min(length + (bit_length(~difference & difference - 1) >> 3), limit)
        length += 8
    return limit


@kernel
def find_match(state: Struct, plain: Array, at: int, best: int, tries: int) -> int:
    """Return the token of a match at `at` that is longer than `best`, or 0."""
    limit, distance = min(MAX_MATCH, state.size - at), first_link(state, plain, at)
    if best >= limit or distance > state.reach or tries == 0:
        return 0
    nice, reach, found = min(state.nice, limit), state.reach, 0
    # A longer match must agree in the bytes that end one past the best: that test dismisses most.
    probe, mask = at + max(best - 3, 0), 0xFFFFFFFF if best >= MIN_MATCH else 0xFFFFFF
    wanted = load_word(plain, probe)
    while True:
        if (load_word(plain, probe - distance) ^ wanted) & mask == 0:
            length = match_length(plain, at, distance, limit)
            if length > best:
                best, found = length, distance
                if best >= nice:
                    break
                probe, mask = at + best - 3, 0xFFFFFFFF
                wanted = load_word(plain, probe)
        distance += link(state, at - distance)
        tries -= 1
        if distance >= reach or tries == 0:  # only the first candidate may lie at the very reach
            break
    if found == 0 or best < state.shortest or (best == MIN_MATCH and found > TOO_FAR and not state.greedy):
        return 0
    return match_token(best, found)


@kernel
def predict(state: Struct, plain: Array, at: int) -> tuple[int, int]:
    """Return the match at `at`, and a longer one at the next byte for which it gives way. 0 means none."""
    match = state.deferred or find_match(state, plain, at, MIN_MATCH - 1, state.tries)
    length = length_of(match)
    if match == 0 or state.greedy or length >= state.lazy:
        return match, 0
    return match, find_match(
        state, plain, at + 1, length, state.tries >> 2 if length >= state.good else state.tries
    )


@kernel
def pass_over(state: Struct, at: int, token: int) -> int:
    """Return the position after the token at `at`."""
    length = max(length_of(token), 1)
    if state.greedy and length > state.lazy:
        state.hashed = at + length
    return at + length


@kernel
def list_candidates(state: Struct, plain: Array, at: int, token: int) -> tuple[int, int, bool]:
    """List the matches on the chain at `at`, nearest first, and count them by length.

    Return their number, the greatest length, and whether one has the distance of `token`.
    """
    limit, distance = min(MAX_MATCH, state.size - at), first_link(state, plain, at)
    count, longest, listed = 0, 0, False
    for length in range(limit + 1):
        state.tally[length] = 0
    for _ in range(MAX_CANDIDATES):
        if distance > WINDOW:
            break
        length = match_length(plain, at, distance, limit)
        if length >= MIN_MATCH:
            state.candidates[np.uint64(count)] = match_token(length, distance)
            state.tally[np.uint64(length)] += 1
            count, longest, listed = (
                count + 1,
                max(longest, length),
                listed | (distance == distance_of(token)),
            )
        distance += link(state, at - distance)
    return count, longest, listed
