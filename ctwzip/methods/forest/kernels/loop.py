"""The loop that codes bytes, shared by encoder and decoder and by every model."""

import numpy as np

from ctwzip.coding.binary import CERTAIN, code_bit
from ctwzip.coding.checkpoint import CHECKPOINTS, resume, suspend, times
from ctwzip.methods.forest.kernels import experts, layout, network, trees
from ctwzip.methods.forest.kernels.features import note
from ctwzip.methods.forest.kernels.layout import GRADES, GROUP, Constants, Memory, Mixer, Network, Tape
from ctwzip.methods.forest.kernels.structs import PLACES, RATES, SCRATCHES, SHAPES
from ctwzip.modelling import match
from ctwzip.modelling.features import GUESS, OLDER, OLDEST, RECENT, note_bytes
from ctwzip.modelling.layout import ROOT, Tree
from ctwzip.modelling.mixer import squash
from ctwzip.modelling.packing import rounding_for
from ctwzip.native.bits import count_ones
from ctwzip.native.jit import BYTES, FLOATS, INTS, LONGS, NUMBER, Array, Entry, Struct, group, kernel
from ctwzip.native.simd import Floats, lane_bits, load, zeros

LEAN_SCALE = np.float32(3)


@kernel
def ask_matches(matches: Array, count: int, trust: Array, inputs: Array) -> int:
    """Give the mixer each match's vote, bare and times its trust. Return the votes, as digits in base 3."""
    votes = 0
    for number in range(count):
        vote, trusted = match.vote(matches[number]), trust[np.uint64(GRADES * number + matches[number].grade)]
        inputs[layout.FIRST_MATCH_INPUT + 2 * number] = vote
        inputs[layout.FIRST_MATCH_INPUT + 2 * number + 1] = np.float32(vote >> 1) * trusted
        votes = 3 * votes + (vote >> 1) + 1
    return votes


@kernel
def update_trust(matches: Array, count: int, trust: Array, rate: Floats, logistic: Array, bit: int) -> None:
    for number in range(count):
        at = np.uint64(GRADES * number + matches[number].grade)
        trust[at] += (np.float32(matches[number].path & 1 == bit) - squash(trust[at], logistic)) * rate


@kernel
def end_byte(
    place: Struct, matches: Array, key_lengths: Array, positions: Array, past: Array, byte: int
) -> None:
    features = place.features
    past[np.uint64(place.position)] = byte
    place.position += 1
    note_bytes(features, byte)
    guess, latest = 0, (features[RECENT], features[OLDER], features[OLDEST])
    for number in range(len(key_lengths)):
        match.prefetch_bucket(matches[number], positions, latest, key_lengths[number])
        match.advance(matches[number], past, byte)
        guess |= match.summary(matches[number], past) << 16 * number
    features[GUESS] = guess


@kernel
def run(
    goal: int,
    finish: bool,
    tape: Tape,
    constants: Constants,
    tree: Tree,
    memory: Memory,
    mixer: Mixer,
    net: Network,
) -> int:
    """Code `goal` more bytes.

    Fetching a byte's slots and embeddings takes long, so the network learns from the byte before meanwhile.
    """
    shape, rates, logistic, contexts = (
        constants.shape[0],
        constants.rates[0],
        constants.logistic,
        constants.contexts,
    )
    checkpoint, place, scratch = memory.checkpoint[0], memory.place[0], memory.scratch[0]
    table, matches, past, key_lengths, cues = (
        memory.table,
        memory.matches,
        tape.past,
        constants.key_lengths,
        scratch.cues,
    )
    groups, embeddings, first_embedding = shape.groups, shape.embeddings, GROUP * shape.groups
    first_expert = len(contexts) // trees.CONTEXT_ROWS - GROUP
    last_inputs = scratch.inputs[np.uint64(layout.INPUTS_PER_LANE * GROUP * groups) :]
    for index in range(GROUP):
        last_inputs[index] = index == layout.BIAS
    (coder, likelihood), turns, surprise = (
        resume(checkpoint, tape.decoding, tape.payload),
        checkpoint.turns,
        np.float32(0),
    )

    while True:
        trees.hash_contexts(scratch, contexts, place.features)
        trees.prefetch_slots(scratch, groups, table, 0)
        network.prefetch_embeddings(net, scratch, first_embedding, embeddings)
        experts.prefetch_rows(mixer, scratch, shape, constants.cues, first_expert)
        if embeddings and surprise > rates.negligible_to_network:
            network.update_layers(net, scratch, rates, embeddings)
        if goal == 0:
            checkpoint.turns = turns
            return suspend(checkpoint, coder, likelihood, finish, tape.payload)

        for number in range(shape.matches):
            match.prefetch_candidate(matches[number], memory.positions, past)
        if embeddings:
            network.activate(net, scratch, first_embedding, embeddings)
        for number in range(shape.matches):
            match.look_up(matches[number], memory.positions, past, place.position, key_lengths[number])
            match.expect(matches[number], past, tree.paths)
        path = 0 if tape.decoding else tree.paths[tape.source[np.uint64(place.position - tape.start)]]
        node, cell, depth, surprise = ROOT, 1, 0, np.float32(0)

        while node >= ROOT:
            if cell == 1:
                trees.find_slots(scratch, groups, table)
            for number in range(groups):
                trees.predict(scratch, number, contexts, rates, table, cell)
            opinion = (
                experts.limited(network.logit(net, scratch, node - ROOT)) if embeddings else np.float32(0)
            )
            expected = squash(opinion, logistic)
            last_inputs[layout.NETWORK_LOGIT] = opinion
            last_inputs[layout.NETWORK_LEAN] = (expected - experts.HALF) * LEAN_SCALE
            cues[experts.NODE], cues[experts.DEPTH], cues[experts.NETWORK] = (
                node - ROOT,
                depth,
                experts.as_cue(opinion),
            )
            cues[experts.SEEN] = count_ones(
                lane_bits(load(scratch.words, 0, zeros(GROUP))) & shape.counted_lanes
            )
            cues[experts.VOTES] = ask_matches(matches, shape.matches, mixer.trust, last_inputs)
            base, logit = experts.mix(mixer, scratch, shape, constants.cues, first_expert)
            prediction = squash(logit, logistic)

            probability = int(prediction * np.float32(CERTAIN))
            coder, bit = code_bit(tape.decoding, coder, tape.payload, probability, path & 1)
            child, outcome, turns = tree.children[np.uint64(2 * node + bit)], np.float32(bit), turns + 1
            likelihood = times(likelihood, float(abs(np.float32(1 - bit) - prediction)))
            if child >= ROOT and tree.cells[np.uint64(child)] == 1:
                trees.prefetch_slots(scratch, groups, table, tree.slots[np.uint64(child)])

            error, base_error = outcome - prediction, outcome - squash(base, logistic)
            if abs(error) >= rates.negligible_to_nodes:
                for number in range(groups):
                    trees.update(
                        scratch,
                        number,
                        rates,
                        table,
                        cell,
                        (outcome, prediction, base_error, rounding_for(turns)),
                    )
            if abs(error) >= rates.negligible_to_weights:
                experts.update(mixer, scratch, shape, rates, logistic, (outcome, base, base_error, error))
                update_trust(matches, shape.matches, mixer.trust, rates.trust_rate, logistic, bit)
                if embeddings:
                    own = outcome - expected
                    blame = own + (error - own) * rates.teamwork
                    network.update_output(net, scratch, rates, node - ROOT, blame)
                    surprise += abs(blame)
            for number in range(shape.matches):
                match.follow(matches[number], bit)
            node, cell, path, depth = child, tree.cells[np.uint64(child)], path >> 1, depth + 1

        end_byte(place, matches, key_lengths, memory.positions, past, node)
        note(place, past, memory.followers, memory.recall, (tape.record_length, tape.period), node)
        goal -= 1


def loop() -> Entry:
    arguments = (
        Tape(NUMBER, NUMBER, NUMBER, NUMBER, BYTES, BYTES, BYTES),
        Constants(SHAPES, RATES, INTS, INTS, INTS, FLOATS),
        Tree(INTS, INTS, INTS, LONGS),
        Memory(CHECKPOINTS, PLACES, SCRATCHES, match.MATCHES, INTS, INTS, INTS, INTS),
        Mixer(*[FLOATS] * len(Mixer._fields)),
        Network(*[FLOATS] * len(Network._fields)),
    )
    return Entry(run, (NUMBER, NUMBER, *map(group, arguments)))
