"""Code a slot's decisions with several context trees and matches, mixed. A lane is one depth of one tree."""

import numpy as np

from ctwzip.kernels import match
from ctwzip.kernels.coder import CERTAIN, Coder, code_bit
from ctwzip.kernels.jit import Array, Record, branch_on, count_ones, kernel
from ctwzip.kernels.lanes import gather, join, lane_bits, load, scatter, store, with_lane
from ctwzip.kernels.layout import ROOT, ROWS_PER_SELECTOR, Block, Constants, Rates, Shape, State, Tree
from ctwzip.kernels.mixer import descend, lane_inputs, mix
from ctwzip.kernels.nodes import WITH_HISTORY, learn, pack, remember, unpack, weigh_depths
import os
X = os.environ.get("X", "")
BR = "nobranch" not in X
PACKING = WITH_HISTORY


@kernel
def load_rates(rates: Array, like) -> Rates:
    return Rates(
        load(rates, 0, like), load(rates, 1, like), load(rates, 2, like), load(rates, 3, like),
        load(rates, 4, like), load(rates, 5, like), load(rates, 6, like), load(rates, 7, like),
        load(rates, 8, like), load(rates, 9, like), load(rates, 10, like),
    )  # fmt: skip


@kernel
def select_rows(shape, keys, rows, features, matches, seen, node):
    rows[0] = count_ones(seen & keys[0]) + 9 * min(count_ones(seen & keys[1]), 27)
    rows[1] = ROWS_PER_SELECTOR + node - ROOT
    for selector in range(2, 2 + shape.matches):
        rows[selector] = selector * ROWS_PER_SELECTOR + matches[selector - 2].grade
    for selector in range(2 + shape.matches, shape.selectors):
        key = features[np.uint32(keys[2 * selector])] & keys[2 * selector + 1]
        rows[selector] = selector * ROWS_PER_SELECTOR + (key * 0x2F0B4A87 >> 24 & 255)


@kernel
def decide(shape, like, block, constants, tree, state, strand, matches, slots, coder):
    node, path, count, probability, cell = strand.node, strand.path, 0, 1.0, 1
    while True:
        decision = state.decisions[np.uint64(count)]
        rates = load_rates(constants.rates, like)
        words = gather(state.table, slots, cell, like)
        nodes = unpack(words, PACKING)
        weighted = weigh_depths(nodes, load(constants.contexts, 4, like), rates)
        store(decision.map_places, 0, nodes.history + load(constants.contexts, 5, like))
        recalled = gather(state.maps, decision.map_places, 0, like)
        inputs = with_lane(lane_inputs(nodes, weighted, recalled, rates), 3 * shape.lanes, np.float32(1))
        for number in range(shape.matches):
            inputs = with_lane(inputs, 3 * shape.lanes + 1 + number, match.vote(matches[number]))
        select_rows(shape, constants.selector_keys, decision.rows, strand.features, matches, lane_bits(words), node)
        store(decision.words, 0, words)
        store(decision.weighted, 0, weighted)
        store(decision.recalled, 0, recalled)
        store(decision.inputs, 0, inputs)
        prediction = mix(constants, state, decision.rows, shape.selectors, inputs)

        coder, bit = code_bit(block.decoding, coder, block.payload, np.int64(prediction * np.float32(CERTAIN)), path & 1)
        if BR and block.decoding:
            bit = branch_on(bit)
        decision.cell, decision.bit, decision.prediction = cell, bit, prediction
        probability *= abs(np.float32(1 - bit) - prediction)
        for number in range(shape.matches):
            match.follow(matches[number], bit)
        node, path, count = np.int64(tree.children[np.uint64(2 * node + bit)]), path >> 1, count + 1
        cell = np.int64(tree.cells[np.uint64(node)])
        if cell == 1:
            break
    strand.node, strand.path = node, path
    return coder, probability, count


@kernel
def update(shape, like, constants, state, slots, count, rounding):
    for number in range(count):
        decision = state.decisions[number]
        rates = load_rates(constants.rates, like)
        bit, prediction = np.float32(decision.bit), decision.prediction
        nodes = unpack(load(decision.words, 0, like), PACKING)
        history = remember(nodes.history, decision.bit, PACKING)
        nodes = learn(nodes, load(decision.weighted, 0, like), prediction, bit, history, rates)
        scatter(state.table, slots, decision.cell, pack(nodes, PACKING, rounding))
        recalled = load(decision.recalled, 0, like)
        target = np.float32(1 / 65536) + bit * np.float32(65534 / 65536)
        scatter(state.maps, decision.map_places, 0, recalled + (target - recalled) * rates.map_rate)
        inputs = load(decision.inputs, 0, join(join(like, like), join(like, like)))
        descend(constants, state, decision.rows, shape.selectors, inputs, bit - prediction)
