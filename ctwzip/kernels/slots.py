"""The bounded table of nodes: a hash table of slots, each up to 15 nodes of one context."""

import numpy as np

from ctwzip.kernels.jit import Array, Record, kernel, leading_zeros, prefetch
from ctwzip.kernels.job import Job, contexts_of
from ctwzip.kernels.lanes import Ints, gather, load, shifted, store, where, zeros
from ctwzip.kernels.layout import SLOT_WORDS


@kernel
def scramble(numbers: Ints) -> Ints:
    numbers = numbers * 0x2C1B3C6D
    return (numbers ^ (numbers >> 15)) * 0x297A2D39


@kernel
def hash_contexts(job: Job, features: Array) -> Ints:
    """A lane's context is its parent's and one more term, so its hash is a sum along the tree."""
    contexts = contexts_of(job)
    terms = gather(features, job.constants.contexts, 0, job.like) & contexts.mask  # row 0 names the features
    hashes = scramble(terms + contexts.salt)
    hashes = hashes + where(contexts.depth, shifted(hashes, -1, 0), 0)
    hashes = hashes + where(contexts.depth >> 1, shifted(hashes, -2, 0), 0)
    return hashes + where(contexts.depth >> 2, shifted(hashes, -4, 0), 0)


@kernel
def aim(job: Job, strand: Record) -> None:
    """Work out where the strand's next slots belong, and start to fetch them."""
    table, slot_number = job.state.table, job.tree.slots[np.uint64(strand.node)]
    hashes, shift = load(strand.hashes, 0, job.like), leading_zeros(len(table) // SLOT_WORDS) - 31
    # The later slots of a byte lie near its first, whose page the CPU has just looked up.
    store(strand.places, 0, ((hashes >> shift) ^ (2 * slot_number)) * SLOT_WORDS)
    store(strand.checks, 0, (hashes + 2 * slot_number) | 1)
    for lane in range(job.shape.lanes):
        prefetch(table, strand.places[lane])
        prefetch(table, strand.places[lane] ^ SLOT_WORDS)


@kernel
def claim(job: Job, strand: Record, count_mask: int) -> None:
    """Find each slot at its place or next door, or clear the less used of the two for it."""
    table, one, words = job.state.table, np.uint64(1), np.uint64(SLOT_WORDS)
    for lane in range(job.shape.lanes):
        slot, check = np.uint64(np.uint32(strand.places[lane])), strand.checks[lane]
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
        job.state.slots[lane] = slot
