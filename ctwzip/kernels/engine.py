"""The loop that codes bytes, shared by encoder and decoder and by every level."""

import numpy as np

from ctwzip.kernels import match, mixed, plain
from ctwzip.kernels.features import GUESS, note_bytes, note_followers, note_rows, note_text
from ctwzip.kernels.jit import BYTES, FLOATS, INTS, LONGS, NUMBER, Entry, group, kernel
from ctwzip.kernels.lanes import load, store, zeros
from ctwzip.kernels.layout import *
from ctwzip.kernels.records import DECISIONS, MATCHES, STRANDS
from ctwzip.kernels.slots import aim, claim, hash_contexts, X
from ctwzip.kernels.tally import TALLIES, resume, suspend, times
DITHER = "nodither" not in X

@kernel
def enter_byte(like, constants, strand):
    rows = constants.contexts
    contexts = Contexts(load(rows, 0, like), load(rows, 1, like), load(rows, 2, like), load(rows, 3, like), load(rows, 4, like), load(rows, 5, like))
    store(strand.hashes, 0, hash_contexts(strand.features, rows, contexts))
    strand.node = ROOT


@kernel
def start_byte(shape, block, constants, tree, state, strand, matches):
    if not block.decoding:
        strand.path = tree.paths[block.source[np.uint64(strand.position - block.start)]]
    for number in range(shape.matches):
        match.look_up(matches[number], state.positions, block.past, strand.position, constants.key_lengths[number])
        match.expect(matches[number], block.past, tree.paths)


@kernel
def end_byte(shape, block, constants, state, strand, matches):
    byte = strand.node
    block.past[np.uint64(strand.position)] = byte
    strand.position += 1
    note_bytes(strand.features, byte)
    if shape.selectors:
        guess = 0
        for number in range(shape.matches):
            match.aim(matches[number], state.positions, strand.features, constants.key_lengths[number])
            match.advance(matches[number], block.past, byte)
            guess |= match.summary(matches[number], block.past) << 16 * number
        strand.features[GUESS] = guess
        note_text(strand.features, byte)
        note_rows(strand, block.past, block.record_length, byte)
        note_followers(strand.features, state.followers, byte)


def engine(lanes: int, match_count: int, selectors: int) -> Entry:
    width = Shape(lanes, match_count, selectors).width
    model = mixed if selectors else plain
    decide, update, count_mask = model.decide, model.update, (1 << model.PACKING.count) - 1

    @kernel
    def run(goal, finish, block, constants, tree, state):
        shape, like, tally = Shape(lanes, match_count, selectors), zeros(width), state.tally[0]
        if tally.mantissa == 0:
            size = len(block.past) - 1 - block.start
            for number in range(block.strand_count):
                strand = state.strands[number]
                strand.position = block.start + size * number // block.strand_count
                strand.end = block.start + size * (number + 1) // block.strand_count
                enter_byte(like, constants, strand)
                aim(state.table, strand, 0, like, lanes)
        coder, likelihood = resume(tally, block.decoding, block.payload)
        turns, slots = tally.turns, state.slots
        while goal > 0:
            number = np.uint64(turns & block.strand_count - 1)
            strand, matches = state.strands[number], state.matches[number * np.uint64(MOST_MATCHES) :]
            turns += 1
            if strand.position == strand.end:
                continue
            if strand.node == ROOT:
                start_byte(shape, block, constants, tree, state, strand, matches)
            claim(state.table, strand, slots, lanes, count_mask)
            coder, probability, outcome = decide(shape, like, block, constants, tree, state, strand, matches, slots, coder)
            if strand.node < ROOT:
                end_byte(shape, block, constants, state, strand, matches)
                enter_byte(like, constants, strand)
                goal -= 1
            # Learning comes last, to fill the wait for the next slots.
            aim(state.table, strand, tree.slots[np.uint64(strand.node)], like, lanes)
            rounding = np.float32(turns * 40503 & 65535) * np.float32(1 / 65536) if DITHER else np.float32(0.5)
            update(shape, like, constants, state, slots, outcome, rounding)
            likelihood = times(likelihood, probability)
        tally.turns = turns
        return suspend(tally, coder, likelihood, finish, block.payload)

    block = Block(NUMBER, NUMBER, NUMBER, NUMBER, BYTES, BYTES, BYTES)
    constants = Constants(INTS, FLOATS, INTS, INTS, FLOATS, FLOATS, FLOATS)
    state = State(TALLIES, STRANDS, MATCHES, DECISIONS, INTS, INTS, INTS, INTS, FLOATS, FLOATS, FLOATS)
    return Entry(run, (NUMBER, NUMBER, *map(group, (block, constants, Tree(INTS, INTS, INTS, LONGS), state))))
