"""The bounded table of nodes: a hash table of slots, each up to 15 nodes of one context."""

import numpy as np

from ctwzip.modelling.layout import SLOT_WORDS, Contexts
from ctwzip.native.bits import leading_zeros
from ctwzip.native.jit import Array, kernel
from ctwzip.native.simd import Ints, shifted, store, where, zeros


@kernel
def scramble(numbers: Ints) -> Ints:
    numbers = numbers * 0x2C1B3C6D
    return (numbers ^ (numbers >> 15)) * 0x297A2D39


@kernel
def hash_terms(features: Ints, contexts: Contexts) -> Ints:
    """A lane's context is its parent's and one more term, so its hash is a sum along the tree."""
    hashes = scramble((features & contexts.mask) + contexts.salt)
    hashes = hashes + where(contexts.depth, shifted(hashes, -1, 0), 0)
    hashes = hashes + where(contexts.depth >> 1, shifted(hashes, -2, 0), 0)
    return hashes + where(contexts.depth >> 2, shifted(hashes, -4, 0), 0)


@kernel
def locate(table: Array, hashes: Ints, slot_number: int) -> tuple[Ints, Ints]:
    """Return where in the table these contexts' slots belong, and their checks."""
    shift = leading_zeros(len(table) // SLOT_WORDS) - 31
    # The later slots of a byte lie near its first, whose page the CPU has just looked up.
    return ((hashes >> shift) ^ (2 * slot_number)) * SLOT_WORDS, (hashes + 2 * slot_number) | 1


@kernel
def find_slot(table: Array, place: int, check: int, count_mask: int) -> np.uint64:
    """Find a slot at its place or next door, or clear the less used of the two for it."""
    slot, one, words = np.uint64(np.uint32(place)), np.uint64(1), np.uint64(SLOT_WORDS)
    if table[slot] != check:
        neighbour = slot ^ words
        if table[slot] != 0 and (
            table[neighbour] == check or table[neighbour + one] & count_mask < table[slot + one] & count_mask
        ):
            slot = neighbour
        if table[slot] != check:
            store(table, slot // words, zeros(SLOT_WORDS))
            table[slot] = check
    return slot
