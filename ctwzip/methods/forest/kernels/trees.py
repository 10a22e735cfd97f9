"""The context trees, a group of lanes at a time. A lane is one depth of one tree."""

import numpy as np

from ctwzip.methods.forest.kernels.layout import GROUP, INPUTS_PER_LANE
from ctwzip.modelling.layout import SLOT_WORDS, Contexts
from ctwzip.modelling.mixer import stretch
from ctwzip.modelling.nodes import Nodes, learn, weigh_depths
from ctwzip.modelling.packing import Packing, pack, unpack
from ctwzip.modelling.slots import find_slot, hash_terms, locate
from ctwzip.native.jit import Array, Struct, kernel, prefetch
from ctwzip.native.simd import (
    Floats,
    Ints,
    gather,
    least,
    load,
    most,
    scatter,
    store,
    to_floats,
    to_ints,
    where,
    zeros,
)

# In place of its latest bits, a node keeps a residual: the recent errors of the mixer in its context.
PACKING = Packing(estimate=14, weight=6, history=6, visits=6)
NO_RESIDUAL, LARGEST_RESIDUAL = 32, 63
VISITS_MASK = (1 << PACKING.visits) - 1
DOUBTED_VISITS = 2.0
CONTEXT_ROWS = len(Contexts._fields)


@kernel
def contexts_of(rows: Array, group: int) -> Contexts:
    row, like = CONTEXT_ROWS * group, zeros(GROUP)
    return Contexts(
        load(rows, row, like), load(rows, row + 1, like), load(rows, row + 2, like),
        load(rows, row + 3, like), load(rows, row + 4, like), like,
    )  # fmt: skip


@kernel
def hashes_of(contexts: Array, group: int, features: Array) -> Ints:
    names = contexts[np.uint64(CONTEXT_ROWS * GROUP * group) :]
    return hash_terms(gather(features, names, 0, zeros(GROUP)), contexts_of(contexts, group))


@kernel
def hash_contexts(scratch: Struct, contexts: Array, features: Array) -> None:
    """Hash every context of the model: those of the network and of the experts too."""
    for group in range(len(contexts) // (CONTEXT_ROWS * GROUP)):
        store(scratch.hashes, group, hashes_of(contexts, group, features))


@kernel
def locate_slots(scratch: Struct, groups: int, table: Array, slot_number: int) -> None:
    for group in range(groups):
        places, checks = locate(table, load(scratch.hashes, group, zeros(GROUP)), slot_number)
        store(scratch.places, group, places)
        store(scratch.checks, group, checks)


@kernel
def prefetch_slots(table: Array, places: Array, groups: int) -> None:
    for lane in range(GROUP * groups):
        prefetch(table, places[lane])
        prefetch(table, places[lane] ^ SLOT_WORDS)


@kernel
def prefetch_first_slots(
    scratch: Struct, groups: int, contexts: Array, features: Array, table: Array
) -> None:
    """Start to fetch the first slots of the byte that will have these features."""
    for group in range(groups):
        store(scratch.ahead, 0, locate(table, hashes_of(contexts, group, features), 0)[0])
        prefetch_slots(table, scratch.ahead, 1)


@kernel
def find_slots(scratch: Struct, groups: int, table: Array) -> None:
    for lane in range(GROUP * groups):
        scratch.slots[lane] = find_slot(table, scratch.places[lane], scratch.checks[lane], VISITS_MASK)


@kernel
def residual(nodes: Nodes) -> Floats:
    return to_floats(where(nodes.seen, nodes.history - NO_RESIDUAL, 0))


@kernel
def predict(scratch: Struct, group: int, contexts: Array, rates: Struct, table: Array, cell: int) -> None:
    """Give the mixer each lane's P_w, how far its own estimate leans, and its residual."""
    words = gather(table, scratch.slots[np.uint64(GROUP * group) :], cell, zeros(GROUP))
    nodes = unpack(words, PACKING)
    weighted = weigh_depths(nodes, contexts_of(contexts, group).has_child, rates)
    lean = (nodes.estimate - 0.5) * (nodes.visits / (nodes.visits + DOUBTED_VISITS))
    store(scratch.words, group, words)
    store(scratch.weighted, group, weighted)
    store(scratch.inputs, INPUTS_PER_LANE * group, stretch(weighted) * rates.weighted_scale)
    store(scratch.inputs, INPUTS_PER_LANE * group + 1, lean * rates.lean_scale)
    store(scratch.inputs, INPUTS_PER_LANE * group + 2, residual(nodes) * rates.residual_scale)


@kernel
def update(
    scratch: Struct, group: int, rates: Struct, table: Array, cell: int, outcome: tuple[Floats, ...]
) -> None:
    bit, prediction, base_error, rounding = outcome
    nodes = unpack(load(scratch.words, group, zeros(GROUP)), PACKING)
    errors = residual(nodes) * rates.residual_keep + base_error * rates.residual_gain
    history = least(most(to_ints(errors + (np.float32(NO_RESIDUAL) + rounding)), 0), LARGEST_RESIDUAL)
    nodes = learn(nodes, load(scratch.weighted, group, zeros(GROUP)), prediction, bit, history, rates)
    scatter(table, scratch.slots[np.uint64(GROUP * group) :], cell, pack(nodes, PACKING, rounding), GROUP)
