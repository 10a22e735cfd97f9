"""The slots of a substream's contexts, in the table of nodes."""

import numpy as np

from ctwzip.methods.engine.kernels.workspace import Workspace, contexts_of
from ctwzip.modelling.layout import SLOT_WORDS
from ctwzip.modelling.slots import find_slot, hash_terms, locate
from ctwzip.native.jit import Array, Struct, kernel, prefetch
from ctwzip.native.simd import Ints, gather, load, store


@kernel
def hash_contexts(work: Workspace, features: Array) -> Ints:
    named = gather(features, work.constants.contexts, 0, work.like)  # row 0 names the features
    return hash_terms(named, contexts_of(work))


@kernel
def prefetch_slots(work: Workspace, substream: Struct) -> None:
    """Work out where the substream's next slots belong, and start to fetch them."""
    table, slot_number = work.state.table, work.tree.slots[np.uint64(substream.node)]
    places, checks = locate(table, load(substream.hashes, 0, work.like), slot_number)
    store(substream.places, 0, places)
    store(substream.checks, 0, checks)
    for lane in range(work.shape.lanes):
        prefetch(table, substream.places[lane])
        prefetch(table, substream.places[lane] ^ SLOT_WORDS)


@kernel
def find_slots(work: Workspace, substream: Struct, count_mask: int) -> None:
    table, places, checks = work.state.table, substream.places, substream.checks
    for lane in range(work.shape.lanes):
        work.state.slots[lane] = find_slot(table, places[lane], checks[lane], count_mask)
