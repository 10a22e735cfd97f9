"""The bounded table of nodes: a hash table of slots, each up to 15 nodes of one context."""

import numpy as np

from ctwzip.methods.engine.kernels.layout import SLOT_WORDS
from ctwzip.methods.engine.kernels.workspace import Workspace, contexts_of
from ctwzip.native.jit import Array, Struct, kernel, leading_zeros, prefetch
from ctwzip.native.simd import Ints, gather, load, shifted, store, where, zeros


@kernel
def scramble(numbers: Ints) -> Ints:
    numbers = numbers * 0x2C1B3C6D
    return (numbers ^ (numbers >> 15)) * 0x297A2D39


@kernel
def hash_contexts(work: Workspace, features: Array) -> Ints:
    """A lane's context is its parent's and one more term, so its hash is a sum along the tree."""
    contexts = contexts_of(work)
    terms = (
        gather(features, work.constants.contexts, 0, work.like) & contexts.mask
    )  # row 0 names the features
    hashes = scramble(terms + contexts.salt)
    hashes = hashes + where(contexts.depth, shifted(hashes, -1, 0), 0)
    hashes = hashes + where(contexts.depth >> 1, shifted(hashes, -2, 0), 0)
    return hashes + where(contexts.depth >> 2, shifted(hashes, -4, 0), 0)


@kernel
def prefetch_slots(work: Workspace, substream: Struct) -> None:
    """Work out where the substream's next slots belong, and start to fetch them."""
    table, slot_number = work.state.table, work.tree.slots[np.uint64(substream.node)]
    hashes, shift = load(substream.hashes, 0, work.like), leading_zeros(len(table) // SLOT_WORDS) - 31
    # The later slots of a byte lie near its first, whose page the CPU has just looked up.
    store(substream.places, 0, ((hashes >> shift) ^ (2 * slot_number)) * SLOT_WORDS)
    store(substream.checks, 0, (hashes + 2 * slot_number) | 1)
    for lane in range(work.shape.lanes):
        prefetch(table, substream.places[lane])
        prefetch(table, substream.places[lane] ^ SLOT_WORDS)


@kernel
def find_slots(work: Workspace, substream: Struct, count_mask: int) -> None:
    """Find each slot at its place or next door, or clear the less used of the two for it."""
    table, one, words = work.state.table, np.uint64(1), np.uint64(SLOT_WORDS)
    for lane in range(work.shape.lanes):
        slot, check = np.uint64(np.uint32(substream.places[lane])), substream.checks[lane]
        if table[slot] != check:
            neighbour = slot ^ words
            if table[slot] != 0 and (
                table[neighbour] == check
                or table[neighbour + one] & count_mask < table[slot + one] & count_mask
            ):
                slot = neighbour
            if table[slot] != check:
                store(table, slot // words, zeros(SLOT_WORDS))
                table[slot] = check
        work.state.slots[lane] = slot
