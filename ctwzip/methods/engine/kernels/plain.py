"""Code a slot's decisions with one context tree and no mixer.

To predict, the lanes hold a slot's 15 nodes: one pass up the tree serves all its decisions, and none
waits for the one before. To learn, they hold the depths, since only a few of the nodes were visited.
"""

import numpy as np

from ctwzip.coding.binary import Coder
from ctwzip.methods.engine.kernels.workspace import (
    Workspace,
    chance,
    code_decision,
    rates_of_all,
    rates_of_one,
    step_down,
)
from ctwzip.modelling.layout import SLOT_WORDS
from ctwzip.modelling.nodes import beyond, learn, weigh
from ctwzip.modelling.packing import Packing, pack, unpack
from ctwzip.native.bits import leading_zeros
from ctwzip.native.jit import Array, Struct, kernel
from ctwzip.native.simd import Floats, gather, load, load_column, scatter, store, to_floats, where, zeros

PACKING = Packing(estimate=16, weight=9, history=0, visits=7)


@kernel
def predict(work: Workspace) -> None:
    """Leave P_w of every cell in `weighted`, a row for each depth. Cell 0 is the check word, and unused."""
    cells = zeros(SLOT_WORDS)
    child_seen, child = cells, to_floats(cells)
    for height in range(work.shape.lanes):
        depth = work.shape.lanes - 1 - height
        slot = np.uint32(work.state.slots[depth]) // np.uint32(SLOT_WORDS)
        nodes = unpack(load(work.state.table, slot, cells), PACKING)
        child = weigh(nodes, where(child_seen, child, beyond(nodes, rates_of_one(work, depth))))
        child_seen = nodes.seen
        store(work.state.weighted, depth, child)


@kernel
def decide(work: Workspace, substream: Struct, _matches: Array, coder: Coder) -> tuple[Coder, float, int]:
    """Return the coder, the decisions' probability, and 16 bits each: the cells to teach, and their bits."""
    predict(work)
    node, path, cell, outcome, probability = substream.node, substream.path, 1, 0, 1.0
    while True:
        prediction = work.state.weighted[np.uint64(cell)]
        coder, bit = code_decision(work, coder, prediction, path)
        probability *= chance(prediction, bit)
        surprising = abs(np.float32(bit) - prediction) >= work.constants.negligible[0]
        outcome |= (surprising | bit << SLOT_WORDS) << cell
        node, path, cell = step_down(work, node, path, bit)
        if cell == 1:
            substream.node, substream.path = node, path
            return coder, probability, outcome


@kernel
def update_nodes(work: Workspace, cell: int, bit: Floats, rounding: Floats) -> None:
    nodes = unpack(gather(work.state.table, work.state.slots, cell, work.like), PACKING)
    weighted = load_column(work.state.weighted, cell, SLOT_WORDS, work.like)
    prediction = work.state.weighted[np.uint64(cell)]
    nodes = learn(nodes, weighted, prediction, bit, nodes.history, rates_of_all(work, work.like))
    scatter(work.state.table, work.state.slots, cell, pack(nodes, PACKING, rounding), work.shape.lanes)


@kernel
def update(work: Workspace, outcome: int, rounding: Floats) -> None:
    cells, bits = outcome & (1 << SLOT_WORDS) - 1, outcome >> SLOT_WORDS
    while cells:
        cell = 63 - leading_zeros(cells)
        update_nodes(work, cell, np.float32(bits >> cell & 1), rounding)
        cells ^= 1 << cell
