"""Code a slot's decisions with one context tree and no mixer.

With nothing to mix, the lanes hold a slot's 15 nodes rather than the depths: all its decisions are
predicted by one pass up the tree, and none waits for the one before.
"""

import numpy as np

from ctwzip.kernels.coder import CERTAIN, Coder, code_bit
from ctwzip.kernels.jit import Array, Record, kernel
from ctwzip.kernels.lanes import lanes_of, load, store, to_floats, where, zeros
from ctwzip.kernels.layout import ROOT, SLOT_WORDS, Block, Constants, Rates, Shape, State, Tree
from ctwzip.kernels.nodes import WITHOUT_HISTORY, beyond, learn, pack, unpack, weigh

PACKING = WITHOUT_HISTORY


@kernel
def rates_at(rates: Array, depth: int, width: int) -> Rates:
    return Rates(
        rates[depth], rates[depth + width], rates[depth + 2 * width], rates[depth + 3 * width],
        rates[depth + 4 * width], rates[depth + 5 * width], rates[depth + 6 * width],
        rates[depth + 7 * width], rates[depth + 8 * width], rates[depth + 9 * width],
        rates[depth + 10 * width],
    )  # fmt: skip


@kernel
def decide(shape, like, block, constants, tree, state, strand, matches, slots, coder):
    cells, weighted = zeros(SLOT_WORDS), state.decisions[0].inputs
    child_seen, child = cells, to_floats(cells)
    for step in range(shape.lanes):
        depth = shape.lanes - 1 - step
        nodes = unpack(load(state.table, slots[depth] >> 4, cells), PACKING)
        rates = rates_at(constants.rates, depth, len(constants.rates) // 11)
        child_seen, child = nodes.seen, weigh(nodes, where(child_seen, child, beyond(nodes, rates)))
        store(weighted, depth, child)

    node, path, visited, ones, probability = strand.node, strand.path, 0, 0, 1.0
    cell = 1
    while True:
        prediction = weighted[np.uint64(cell)]
        coder, bit = code_bit(block.decoding, coder, block.payload, np.int64(prediction * np.float32(CERTAIN)), path & 1)
        probability *= abs(np.float32(1 - bit) - prediction)
        visited, ones = visited | 1 << cell, ones | bit << cell
        node, path = np.int64(tree.children[np.uint64(2 * node + bit)]), path >> 1
        cell = np.int64(tree.cells[np.uint64(node)])
        if cell == 1:
            break
    strand.node, strand.path = node, path
    return coder, probability, visited | ones << SLOT_WORDS


@kernel
def update(shape, like, constants, state, slots, outcome, rounding):
    visited, bits = lanes_of(outcome, SLOT_WORDS), to_floats(lanes_of(outcome >> SLOT_WORDS, SLOT_WORDS))
    weighted = state.decisions[0].inputs
    prediction = load(weighted, 0, visited)
    for depth in range(shape.lanes):
        words = load(state.table, slots[depth] >> 4, visited)
        nodes = unpack(words, PACKING)
        rates = rates_at(constants.rates, depth, len(constants.rates) // 11)
        nodes = learn(nodes, load(weighted, depth, visited), prediction, bits, nodes.history, rates)
        store(state.table, slots[depth] >> 4, where(visited, pack(nodes, PACKING, rounding), words))
