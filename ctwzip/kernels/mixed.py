"""Code a slot's decisions with context trees and matches, mixed. A lane is one depth of one tree."""

import numpy as np

from ctwzip.kernels import match
from ctwzip.kernels.coder import Coder
from ctwzip.kernels.jit import Array, Record, branch_on, count_ones, kernel
from ctwzip.kernels.job import Job, contexts_of, rates_of_all
from ctwzip.kernels.lanes import Floats, gather, join, lane_bits, load, scatter, store, with_lane
from ctwzip.kernels.layout import ROOT, ROWS_PER_SELECTOR
from ctwzip.kernels.mixer import descend, mix, stretch
from ctwzip.kernels.nodes import learn, weigh_depths
from ctwzip.kernels.packing import Packing, pack, remember, unpack
from ctwzip.kernels.walk import chance, code_decision, step_down

PACKING = Packing(estimate=14, weight=6, history=6, visits=6)
MAP_MARGIN = 1 / 65536  # keeps a map's probabilities off 0 and 1
FIRST_MATCH_SELECTOR = 2


@kernel
def select_rows(job: Job, rows: Array, features: Array, matches: Array, seen: int, node: int) -> None:
    """Choose the mixer's rows: by how many nodes are seen, the decision, each match, and some features."""
    keys, first_feature = job.constants.selector_keys, FIRST_MATCH_SELECTOR + job.shape.matches
    rows[0] = count_ones(seen & keys[0]) + 9 * count_ones(seen & keys[1])  # at most 8 and 27
    rows[1] = ROWS_PER_SELECTOR + node - ROOT
    for selector in range(FIRST_MATCH_SELECTOR, first_feature):
        rows[selector] = selector * ROWS_PER_SELECTOR + matches[selector - FIRST_MATCH_SELECTOR].grade
    for selector in range(first_feature, job.shape.selectors):
        key = features[np.uint32(keys[2 * selector])] & keys[2 * selector + 1]
        rows[selector] = selector * ROWS_PER_SELECTOR + (key * 0x2F0B4A87 >> 24 & 255)


@kernel
def predict(job: Job, decision: Record, features: Array, matches: Array, node: int, cell: int) -> Floats:
    """Return the probability of a one, and leave in `decision` what learning will need."""
    contexts = contexts_of(job)
    words = gather(job.state.table, job.state.slots, cell, job.like)
    nodes = unpack(words, PACKING)
    weighted = weigh_depths(nodes, contexts.has_child, rates_of_all(job, job.like))
    # Each lane has a map from a node's latest bits to what has followed such bits.
    store(decision.map_places, 0, nodes.history + contexts.map_start)
    recalled = gather(job.state.maps, decision.map_places, 0, job.like)

    # A bias and the matches' votes replace inputs that add little: those of the shallowest nodes.
    inputs = with_lane(join(stretch(weighted), stretch(recalled)), job.shape.lanes, 1)
    for number in range(job.shape.matches):
        inputs = with_lane(inputs, 1 + number, match.vote(matches[number]))
    select_rows(job, decision.rows, features, matches, lane_bits(words), node)

    store(decision.words, 0, words)
    store(decision.weighted, 0, weighted)
    store(decision.recalled, 0, recalled)
    store(decision.inputs, 0, inputs)
    return mix(job, decision.rows, inputs)


@kernel
def decide(job: Job, strand: Record, matches: Array, coder: Coder) -> tuple[Coder, float, int]:
    """Return the coder, the decisions' probability, and their number."""
    node, path, cell, count, probability = strand.node, strand.path, 1, 0, 1.0
    while True:
        decision = job.state.decisions[np.uint64(count)]
        prediction = predict(job, decision, strand.features, matches, node, cell)
        coder, bit = code_decision(job, coder, prediction, path)
        if job.block.decoding:
            bit = branch_on(bit)
        decision.cell, decision.bit, decision.prediction = cell, bit, prediction
        probability, count = probability * chance(prediction, bit), count + 1
        for number in range(job.shape.matches):
            match.follow(matches[number], bit)
        node, path, cell = step_down(job, node, path, bit)
        if cell == 1:
            strand.node, strand.path = node, path
            return coder, probability, count


@kernel
def update_nodes(job: Job, decision: Record, rounding: Floats) -> None:
    rates, bit = rates_of_all(job, job.like), np.float32(decision.bit)
    nodes = unpack(load(decision.words, 0, job.like), PACKING)
    history = remember(nodes.history, decision.bit, PACKING)
    nodes = learn(nodes, load(decision.weighted, 0, job.like), decision.prediction, bit, history, rates)
    scatter(job.state.table, job.state.slots, decision.cell, pack(nodes, PACKING, rounding), job.shape.lanes)

    recalled = load(decision.recalled, 0, job.like)
    target = np.float32(MAP_MARGIN) + bit * np.float32(1 - 2 * MAP_MARGIN)
    recalled = recalled + (target - recalled) * rates.map_rate
    scatter(job.state.maps, decision.map_places, 0, recalled, job.shape.lanes)


@kernel
def update(job: Job, count: int, rounding: Floats) -> None:
    """Learn from the decisions that were not all but certain: the others cost time and blur the counts."""
    for number in range(count):
        decision = job.state.decisions[number]
        error = np.float32(decision.bit) - decision.prediction
        if abs(error) >= job.constants.negligible[0]:
            update_nodes(job, decision, rounding)
        if abs(error) >= job.constants.negligible[1]:
            descend(job, decision.rows, load(decision.inputs, 0, join(job.like, job.like)), error)
