"""Code a slot's decisions with context trees and matches, mixed. A lane is one depth of one tree."""

import numpy as np

from ctwzip.coding.binary import Coder
from ctwzip.methods.engine.kernels.layout import ROWS_PER_SELECTOR
from ctwzip.methods.engine.kernels.workspace import (
    Workspace,
    chance,
    code_decision,
    contexts_of,
    rates_of_all,
    step_down,
)
from ctwzip.modelling import match
from ctwzip.modelling.layout import ROOT
from ctwzip.modelling.mixer import Mixer, descend, mix, stretch
from ctwzip.modelling.nodes import learn, weigh_depths
from ctwzip.modelling.packing import Packing, pack, remember, unpack
from ctwzip.native.bits import count_ones
from ctwzip.native.jit import Array, Struct, branch_on, kernel
from ctwzip.native.simd import Floats, gather, join, lane_bits, load, scatter, store, with_lane

PACKING = Packing(estimate=14, weight=6, history=6, visits=6)
MAP_MARGIN = 1 / 65536  # keeps a map's probabilities off 0 and 1
FIRST_MATCH_SELECTOR = 2


@kernel
def mixer_of(work: Workspace) -> Mixer:
    state, constants = work.state, work.constants
    return Mixer(
        work.shape.selectors, state.weights, state.squared_errors,
        constants.selector_rates, constants.input_rates, constants.logistic,
    )  # fmt: skip


@kernel
def describe(
    work: Workspace, decision: Struct, features: Array, matches: Array, node: int, cell: int
) -> None:
    """Note the matches' votes. Choose the mixer's rows by the decision, each match, and some features."""
    keys, first_feature = work.constants.selector_keys, FIRST_MATCH_SELECTOR + work.shape.matches
    decision.cell, rows = cell, decision.rows
    rows[1] = ROWS_PER_SELECTOR + node - ROOT
    for number in range(work.shape.matches):
        selector = FIRST_MATCH_SELECTOR + number
        rows[selector] = selector * ROWS_PER_SELECTOR + matches[number].grade
        decision.votes[number] = match.vote(matches[number])
    for selector in range(first_feature, work.shape.selectors):
        key = features[np.uint32(keys[2 * selector])] & keys[2 * selector + 1]
        rows[selector] = selector * ROWS_PER_SELECTOR + (key * 0x2F0B4A87 >> 24 & 255)


@kernel
def consult_trees(work: Workspace, decision: Struct) -> None:
    """Work out the mixer's inputs and its first row, and keep what learning will need."""
    contexts, keys = contexts_of(work), work.constants.selector_keys
    words = gather(work.state.table, work.state.slots, decision.cell, work.like)
    nodes = unpack(words, PACKING)
    weighted = weigh_depths(nodes, contexts.has_child, rates_of_all(work, work.like))
    # Each lane has a map from a node's latest bits to what has followed such bits.
    store(decision.map_places, 0, nodes.history + contexts.map_start)
    recalled = gather(work.state.maps, decision.map_places, 0, work.like)

    # A bias and the matches' votes replace inputs that add little: those of the shallowest nodes.
    inputs = with_lane(join(stretch(weighted), stretch(recalled)), work.shape.lanes, 1)
    for number in range(work.shape.matches):
        inputs = with_lane(inputs, 1 + number, decision.votes[number])
    seen = lane_bits(words)
    decision.rows[0] = count_ones(seen & keys[0]) + 9 * count_ones(seen & keys[1])  # at most 8 and 27

    store(decision.words, 0, words)
    store(decision.weighted, 0, weighted)
    store(decision.recalled, 0, recalled)
    store(decision.inputs, 0, inputs)


@kernel
def inputs_of(work: Workspace, decision: Struct) -> Floats:
    return load(decision.inputs, 0, join(work.like, work.like))


@kernel
def predict(work: Workspace, decision: Struct) -> None:
    decision.prediction = mix(mixer_of(work), decision.rows, inputs_of(work, decision))


@kernel
def decide(work: Workspace, substream: Struct, matches: Array, coder: Coder) -> tuple[Coder, float, int]:
    """Return the coder, the decisions' probability, and their number. An encoder only notes them."""
    node, path, cell, count, probability = substream.node, substream.path, 1, 0, 1.0
    while True:
        decision = work.state.decisions[np.uint64(count)]
        describe(work, decision, substream.features, matches, node, cell)
        bit = path & 1
        if work.tape.decoding:
            consult_trees(work, decision)
            predict(work, decision)
            coder, bit = code_decision(work, coder, decision.prediction, path)
            bit = branch_on(bit)
            probability *= chance(decision.prediction, bit)
        decision.bit, count = bit, count + 1
        for number in range(work.shape.matches):
            match.follow(matches[number], bit)
        node, path, cell = step_down(work, node, path, bit)
        if cell == 1:
            substream.node, substream.path = node, path
            return coder, probability, count


@kernel
def encode(work: Workspace, count: int, coder: Coder) -> tuple[Coder, float]:
    """Code the noted decisions. None needs another's result, so the CPU overlaps them in short loops."""
    decisions, probability = work.state.decisions, 1.0
    for number in range(count):
        consult_trees(work, decisions[number])
    for number in range(count):
        predict(work, decisions[number])
    for number in range(count):
        decision = decisions[number]
        coder, bit = code_decision(work, coder, decision.prediction, decision.bit)
        probability *= chance(decision.prediction, bit)
    return coder, probability


@kernel
def update_nodes(work: Workspace, decision: Struct, rounding: Floats) -> None:
    rates, bit = rates_of_all(work, work.like), np.float32(decision.bit)
    nodes = unpack(load(decision.words, 0, work.like), PACKING)
    history = remember(nodes.history, decision.bit, PACKING)
    nodes = learn(nodes, load(decision.weighted, 0, work.like), decision.prediction, bit, history, rates)
    scatter(
        work.state.table, work.state.slots, decision.cell, pack(nodes, PACKING, rounding), work.shape.lanes
    )

    recalled = load(decision.recalled, 0, work.like)
    target = np.float32(MAP_MARGIN) + bit * np.float32(1 - 2 * MAP_MARGIN)
    recalled = recalled + (target - recalled) * rates.map_rate
    scatter(work.state.maps, decision.map_places, 0, recalled, work.shape.lanes)


@kernel
def update(work: Workspace, count: int, rounding: Floats) -> None:
    """Learn from the decisions that were not all but certain: the others cost time and blur the counts."""
    for number in range(count):
        decision = work.state.decisions[number]
        error = np.float32(decision.bit) - decision.prediction
        if abs(error) >= work.constants.negligible[0]:
            update_nodes(work, decision, rounding)
        if abs(error) >= work.constants.negligible[1]:
            descend(mixer_of(work), decision.rows, inputs_of(work, decision), error)
