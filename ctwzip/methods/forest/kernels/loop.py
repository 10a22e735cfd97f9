"""The loop that codes bytes, shared by encoder and decoder and by every model."""

from typing import NamedTuple

import numpy as np

from ctwzip.coding.binary import CERTAIN, code_bit
from ctwzip.coding.checkpoint import CHECKPOINTS, resume, suspend, times
from ctwzip.methods.forest.kernels import experts, layout, network, trees
from ctwzip.methods.forest.kernels.features import note
from ctwzip.methods.forest.kernels.layout import (
    GRADES,
    GROUP,
    SLIM_SHAPE,
    Constants,
    Memory,
    Mixer,
    Network,
    Shape,
    Tape,
)
from ctwzip.methods.forest.kernels.structs import PLACES, RATES, SCRATCHES, SHAPES
from ctwzip.modelling import match
from ctwzip.modelling.features import GUESS, OLDER, OLDEST, RECENT, note_bytes
from ctwzip.modelling.layout import ROOT, Tree
from ctwzip.modelling.mixer import squash
from ctwzip.modelling.packing import rounding_for
from ctwzip.native.bits import count_ones
from ctwzip.native.jit import BYTES, FLOATS, INTS, LONGS, NUMBER, Array, Entry, Struct, group, kernel
from ctwzip.native.simd import Floats, lane_bits, load, replaced, to_floats, with_lane, zeros

LEAN_SCALE = np.float32(3)


@kernel
def ask_matches(matches: Array, count: int, trust: Array, inputs: Floats) -> tuple[Floats, int]:
    """Put each match's vote in `inputs`, bare and times its trust. Return the votes too, in base 3."""
    votes = 0
    for number in range(count):
        vote, trusted = match.vote(matches[number]), trust[np.uint64(GRADES * number + matches[number].grade)]
        inputs = replaced(inputs, layout.FIRST_MATCH_INPUT + 2 * number, vote)
        inputs = replaced(inputs, layout.FIRST_MATCH_INPUT + 2 * number + 1, np.float32(vote >> 1) * trusted)
        votes = 3 * votes + (vote >> 1) + 1
    return inputs, votes


@kernel
def update_trust(matches: Array, count: int, trust: Array, rate: Floats, logistic: Array, bit: int) -> None:
    for number in range(count):
        at = np.uint64(GRADES * number + matches[number].grade)
        trust[at] += (np.float32(matches[number].path & 1 == bit) - squash(trust[at], logistic)) * rate


class Work(NamedTuple):
    """All that the steps of the loop share."""

    is_slim: bool
    shape: Shape
    rates: Struct
    scratch: Struct
    first_expert: int  # among the contexts
    tape: Tape
    constants: Constants
    tree: Tree
    memory: Memory
    mixer: Mixer
    net: Network


@kernel
def prefetch_byte(work: Work) -> None:
    shape, scratch = work.shape, work.scratch
    trees.hash_contexts(scratch, work.constants.contexts, work.memory.place[0].features)
    trees.locate_slots(scratch, shape.groups, work.memory.table, 0)
    if work.tape.decoding:
        trees.prefetch_slots(work.memory.table, scratch.places, shape.groups)
    network.prefetch_embeddings(work.net, scratch, GROUP * shape.groups, shape.embeddings)
    experts.prefetch_rows(work.mixer, scratch, shape, work.constants.cues, work.first_expert)


@kernel
def start_byte(work: Work) -> int:
    """Return the byte's decisions, when encoding."""
    shape, tape, matches, positions = work.shape, work.tape, work.memory.matches, work.memory.positions
    position = work.memory.place[0].position
    for number in range(shape.matches):
        match.prefetch_candidate(matches[number], positions, tape.past)
    if shape.embeddings:
        network.activate(work.net, work.scratch, GROUP * shape.groups, shape.embeddings)
    for number in range(shape.matches):
        match.look_up(matches[number], positions, tape.past, position, work.constants.key_lengths[number])
        match.expect(matches[number], tape.past, work.tree.paths)
    return 0 if tape.decoding else int(work.tree.paths[tape.source[np.uint64(position - tape.start)]])


@kernel
def predict(work: Work, node: int, cell: int, depth: int) -> tuple[Floats, ...]:
    """Return the probability of a one, the base's logit, the network's probability, and the last inputs."""
    shape, scratch, cues, logistic = work.shape, work.scratch, work.scratch.cues, work.constants.logistic
    if cell == 1:
        trees.find_slots(scratch, shape.groups, work.memory.table)
    for number in range(shape.groups):
        trees.predict(scratch, number, work.constants.contexts, work.rates, work.memory.table, cell)
    opinion = np.float32(0)
    if shape.embeddings:
        opinion = experts.limited(network.logit(work.net, scratch, node - ROOT))
    expected = squash(opinion, logistic)
    last = with_lane(with_lane(to_floats(zeros(GROUP)), layout.BIAS, 1), layout.NETWORK_LOGIT, opinion)
    last = with_lane(last, layout.NETWORK_LEAN, (expected - experts.HALF) * LEAN_SCALE)
    cues[experts.NODE], cues[experts.DEPTH] = node - ROOT, depth
    cues[experts.NETWORK] = experts.as_cue(opinion)
    cues[experts.SEEN] = count_ones(lane_bits(load(scratch.words, 0, zeros(GROUP))) & shape.counted_lanes)
    last, cues[experts.VOTES] = ask_matches(work.memory.matches, shape.matches, work.mixer.trust, last)
    base, logit = experts.mix(work.mixer, scratch, shape, work.constants.cues, work.first_expert, last)
    return squash(logit, logistic), base, expected, last


@kernel
def learn(work: Work, node: int, cell: int, bit: int, forecast: tuple[Floats, ...], turns: int) -> Floats:
    """Return how much the decision surprised the network."""
    shape, scratch, rates, logistic = work.shape, work.scratch, work.rates, work.constants.logistic
    (prediction, base, expected, last), outcome, blame = forecast, np.float32(bit), np.float32(0)
    error, base_error = outcome - prediction, outcome - squash(base, logistic)
    if abs(error) >= rates.negligible_to_nodes:
        lesson = outcome, prediction, base_error, rounding_for(turns)
        for number in range(shape.groups):
            trees.update(scratch, number, rates, work.memory.table, cell, lesson)
    if abs(error) >= rates.negligible_to_weights:
        experts.update(work.mixer, scratch, shape, rates, logistic, (last, outcome, base, base_error, error))
        update_trust(work.memory.matches, shape.matches, work.mixer.trust, rates.trust_rate, logistic, bit)
        if shape.embeddings:
            own = outcome - expected
            blame = own + (error - own) * rates.teamwork
            network.update_output(work.net, scratch, rates, node - ROOT, blame)
    for number in range(shape.matches):
        match.follow(work.memory.matches[number], bit)
    return abs(blame)


@kernel
def end_byte(work: Work, byte: int) -> None:
    memory, tape, place = work.memory, work.tape, work.memory.place[0]
    features = place.features
    tape.past[np.uint64(place.position)] = byte
    place.position += 1
    note_bytes(features, byte)
    guess, latest = 0, (features[RECENT], features[OLDER], features[OLDEST])
    for number in range(work.shape.matches):
        each = memory.matches[number]
        match.prefetch_bucket(each, memory.positions, latest, work.constants.key_lengths[number])
        match.advance(each, tape.past, byte)
        guess |= match.summary(each, tape.past) << 16 * number
    features[GUESS] = guess
    note(place, tape.past, memory, (tape.record_length, tape.period), byte, work.is_slim)


@kernel
def look_ahead(work: Work) -> None:
    """An encoder knows the byte, so it can end it early, and fetch the next one's slots meanwhile."""
    place, tape, table = work.memory.place[0], work.tape, work.memory.table
    end_byte(work, int(np.int64(tape.source[np.uint64(place.position - tape.start)])))
    trees.prefetch_first_slots(
        work.scratch, work.shape.groups, work.constants.contexts, place.features, table
    )


@kernel
def run(work: Work, goal: int, finish: bool) -> int:
    """Code `goal` more bytes.

    Fetching a byte's slots and embeddings takes long, so the network learns from the byte before meanwhile.
    """
    tape, tree, checkpoint = work.tape, work.tree, work.memory.checkpoint[0]
    coder, likelihood = resume(checkpoint, tape.decoding, tape.payload)
    turns, surprise = checkpoint.turns, np.float32(0)
    while True:
        prefetch_byte(work)
        if work.shape.embeddings and surprise > work.rates.negligible_to_network:
            network.update_layers(work.net, work.scratch, work.rates, work.shape.embeddings)
        if goal == 0:
            checkpoint.turns = turns
            return suspend(checkpoint, coder, likelihood, finish, tape.payload)
        path, node, cell, depth, surprise = start_byte(work), ROOT, 1, 0, np.float32(0)
        if not tape.decoding:
            look_ahead(work)
        while node >= ROOT:
            forecast = predict(work, node, cell, depth)
            probability = int(forecast[0] * np.float32(CERTAIN))
            coder, bit = code_bit(tape.decoding, coder, tape.payload, probability, path & 1)
            child, turns = tree.children[np.uint64(2 * node + bit)], turns + 1
            likelihood = times(likelihood, float(abs(np.float32(1 - bit) - forecast[0])))
            if child >= ROOT and tree.cells[np.uint64(child)] == 1:
                slot_number = tree.slots[np.uint64(child)]
                trees.locate_slots(work.scratch, work.shape.groups, work.memory.table, slot_number)
                trees.prefetch_slots(work.memory.table, work.scratch.places, work.shape.groups)
            surprise += learn(work, node, cell, bit, forecast, turns)
            node, cell, path, depth = child, tree.cells[np.uint64(child)], path >> 1, depth + 1
        if tape.decoding:
            end_byte(work, node)
        goal -= 1


def loop(is_slim: int) -> Entry:
    @kernel
    def enter(
        goal: int,
        finish: bool,
        tape: Tape,
        constants: Constants,
        tree: Tree,
        memory: Memory,
        mixer: Mixer,
        net: Network,
    ) -> int:
        own, scratch = constants.shape[0], memory.scratch[0]
        shape = (
            SLIM_SHAPE
            if is_slim
            else Shape(own.groups, own.embeddings, own.experts, own.matches, own.counted_lanes)
        )
        first_expert = GROUP if is_slim else len(constants.contexts) // trees.CONTEXT_ROWS - GROUP
        parts = tape, constants, tree, memory, mixer, net
        return run(Work(is_slim != 0, shape, constants.rates[0], scratch, first_expert, *parts), goal, finish)

    arguments = (
        Tape(NUMBER, NUMBER, NUMBER, NUMBER, BYTES, BYTES, BYTES),
        Constants(SHAPES, RATES, INTS, INTS, INTS, FLOATS),
        Tree(INTS, INTS, INTS, LONGS),
        Memory(CHECKPOINTS, PLACES, SCRATCHES, match.MATCHES, INTS, INTS, INTS, INTS),
        Mixer(*[FLOATS] * len(Mixer._fields)),
        Network(*[FLOATS] * len(Network._fields)),
    )
    return Entry(enter, (NUMBER, NUMBER, *map(group, arguments)))
