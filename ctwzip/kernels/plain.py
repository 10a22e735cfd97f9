"""Code a slot's decisions with one context tree and no mixer.

To predict, the lanes hold a slot's 15 nodes: one pass up the tree serves all its decisions, and none
waits for the one before. To learn, they hold the depths, since only a few of the nodes were visited.
"""

import numpy as np

from ctwzip.kernels.coder import Coder
from ctwzip.kernels.jit import Array, Record, kernel, leading_zeros
from ctwzip.kernels.job import Job, rates_of_all, rates_of_one
from ctwzip.kernels.lanes import Floats, gather, load, load_column, scatter, store, to_floats, where, zeros
from ctwzip.kernels.layout import SLOT_WORDS
from ctwzip.kernels.nodes import beyond, learn, weigh
from ctwzip.kernels.packing import Packing, pack, unpack
from ctwzip.kernels.walk import chance, code_decision, step_down

PACKING = Packing(estimate=16, weight=9, history=0, visits=7)


@kernel
def predict(job: Job) -> None:
    """Leave P_w of every cell in `weighted`, a row for each depth. Cell 0 is the check word, and unused."""
    cells = zeros(SLOT_WORDS)
    child_seen, child = cells, to_floats(cells)
    for height in range(job.shape.lanes):
        depth = job.shape.lanes - 1 - height
        slot = np.uint32(job.state.slots[depth]) // np.uint32(SLOT_WORDS)
        nodes = unpack(load(job.state.table, slot, cells), PACKING)
        child = weigh(nodes, where(child_seen, child, beyond(nodes, rates_of_one(job, depth))))
        child_seen = nodes.seen
        store(job.state.weighted, depth, child)


@kernel
def decide(job: Job, strand: Record, _matches: Array, coder: Coder) -> tuple[Coder, float, int]:
    """Return the coder, the decisions' probability, and 16 bits each: the cells to teach, and their bits."""
    predict(job)
    node, path, cell, outcome, probability = strand.node, strand.path, 1, 0, 1.0
    while True:
        prediction = job.state.weighted[np.uint64(cell)]
        coder, bit = code_decision(job, coder, prediction, path)
        probability *= chance(prediction, bit)
        surprising = abs(np.float32(bit) - prediction) >= job.constants.negligible[0]
        outcome |= (surprising | bit << SLOT_WORDS) << cell
        node, path, cell = step_down(job, node, path, bit)
        if cell == 1:
            strand.node, strand.path = node, path
            return coder, probability, outcome


@kernel
def update_nodes(job: Job, cell: int, bit: Floats, rounding: Floats) -> None:
    nodes = unpack(gather(job.state.table, job.state.slots, cell, job.like), PACKING)
    weighted = load_column(job.state.weighted, cell, SLOT_WORDS, job.like)
    prediction = job.state.weighted[np.uint64(cell)]
    nodes = learn(nodes, weighted, prediction, bit, nodes.history, rates_of_all(job, job.like))
    scatter(job.state.table, job.state.slots, cell, pack(nodes, PACKING, rounding), job.shape.lanes)


@kernel
def update(job: Job, outcome: int, rounding: Floats) -> None:
    cells, bits = outcome & (1 << SLOT_WORDS) - 1, outcome >> SLOT_WORDS
    while cells:
        cell = 63 - leading_zeros(cells)
        update_nodes(job, cell, np.float32(bits >> cell & 1), rounding)
        cells ^= 1 << cell
