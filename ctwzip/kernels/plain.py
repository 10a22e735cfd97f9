"""Code a slot's decisions with one context tree and no mixer.

With nothing to mix, the lanes hold a slot's 15 nodes rather than the depths: one pass up the tree
predicts all its decisions, and none waits for the one before. Lane 0, the check word, is never used.
"""

import numpy as np

from ctwzip.kernels.coder import Coder
from ctwzip.kernels.jit import Array, Record, kernel
from ctwzip.kernels.job import Job, rates_of_one
from ctwzip.kernels.lanes import Floats, Ints, lanes_of, load, store, to_floats, where, zeros
from ctwzip.kernels.layout import SLOT_WORDS
from ctwzip.kernels.nodes import beyond, learn, weigh
from ctwzip.kernels.packing import Packing, pack, unpack
from ctwzip.kernels.walk import chance, code_decision, step_down

PACKING = Packing(estimate=16, weight=9, history=0, visits=7)


@kernel
def slot_row(job: Job, depth: int) -> Ints:
    return np.uint32(job.state.slots[depth]) // np.uint32(SLOT_WORDS)


@kernel
def decide(job: Job, strand: Record, _matches: Array, coder: Coder) -> tuple[Coder, float, int]:
    """Return the coder, the decisions' probability, and 16 bits each: the cells visited, and their bits."""
    cells, weighted = zeros(SLOT_WORDS), job.state.weighted
    child_seen, child = cells, to_floats(cells)
    for height in range(job.shape.lanes):
        depth = job.shape.lanes - 1 - height
        nodes = unpack(load(job.state.table, slot_row(job, depth), cells), PACKING)
        child = weigh(nodes, where(child_seen, child, beyond(nodes, rates_of_one(job, depth))))
        child_seen = nodes.seen
        store(weighted, depth, child)

    node, path, cell, outcome, probability = strand.node, strand.path, 1, 0, 1.0
    while True:
        prediction = weighted[np.uint64(cell)]
        coder, bit = code_decision(job, coder, prediction, path)
        probability *= chance(prediction, bit)
        outcome |= (1 | bit << SLOT_WORDS) << cell
        node, path, cell = step_down(job, node, path, bit)
        if cell == 1:
            strand.node, strand.path = node, path
            return coder, probability, outcome


@kernel
def update(job: Job, outcome: int, rounding: Floats) -> None:
    visited, bits = lanes_of(outcome, SLOT_WORDS), to_floats(lanes_of(outcome >> SLOT_WORDS, SLOT_WORDS))
    table, weighted = job.state.table, job.state.weighted
    prediction = load(weighted, 0, visited)
    for depth in range(job.shape.lanes):
        words = load(table, slot_row(job, depth), visited)
        nodes, rates = unpack(words, PACKING), rates_of_one(job, depth)
        nodes = learn(nodes, load(weighted, depth, visited), prediction, bits, nodes.history, rates)
        store(table, slot_row(job, depth), where(visited, pack(nodes, PACKING, rounding), words))
