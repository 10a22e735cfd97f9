"""The loop that codes bytes, shared by encoder and decoder and by every level."""

import numpy as np

from ctwzip.kernels import match, mixed, plain
from ctwzip.kernels.features import GUESS, note_bytes, note_followers, note_rows, note_text
from ctwzip.kernels.jit import BYTES, FLOATS, INTS, LONGS, NUMBER, Array, Entry, Record, group, kernel
from ctwzip.kernels.job import Job
from ctwzip.kernels.lanes import store, zeros
from ctwzip.kernels.layout import MOST_MATCHES, ROOT, Block, Constants, Shape, State, Tree
from ctwzip.kernels.packing import rounding_for
from ctwzip.kernels.records import DECISIONS, MATCHES, STRANDS
from ctwzip.kernels.slots import aim, claim, hash_contexts
from ctwzip.kernels.tally import TALLIES, resume, suspend, times


@kernel
def move_to_root(job: Job, strand: Record) -> None:
    store(strand.hashes, 0, hash_contexts(job, strand.features))
    strand.node = ROOT


@kernel
def deal_strands(job: Job) -> None:
    start, count = job.block.start, job.block.strand_count
    size = len(job.block.past) - 1 - start
    for number in range(count):
        strand = job.state.strands[number]
        strand.position, strand.end = start + size * number // count, start + size * (number + 1) // count
        move_to_root(job, strand)
        aim(job, strand)


@kernel
def start_byte(job: Job, strand: Record, matches: Array) -> None:
    block, key_lengths = job.block, job.constants.key_lengths
    if not block.decoding:
        strand.path = job.tree.paths[block.source[np.uint64(strand.position - block.start)]]
    for number in range(job.shape.matches):
        match.look_up(matches[number], job.state.positions, block.past, strand.position, key_lengths[number])
        match.expect(matches[number], block.past, job.tree.paths)


@kernel
def end_byte(job: Job, strand: Record, matches: Array) -> None:
    byte, past, features = strand.node, job.block.past, strand.features
    past[np.uint64(strand.position)] = byte
    strand.position += 1
    note_bytes(features, byte)
    if job.shape.selectors:  # without a mixer, contexts are made of bytes alone
        guess = 0
        for number in range(job.shape.matches):
            match.aim(matches[number], job.state.positions, features, job.constants.key_lengths[number])
            match.advance(matches[number], past, byte)
            guess |= match.summary(matches[number], past) << 16 * number
        features[GUESS] = guess
        note_text(features, byte)
        note_rows(strand, past, job.block.record_length, byte)
        note_followers(features, job.state.followers, byte)
    move_to_root(job, strand)


def engine(lanes: int, match_count: int, selectors: int) -> Entry:
    width = Shape(lanes, match_count, selectors).width
    model = mixed if selectors else plain
    decide, update, count_mask = model.decide, model.update, (1 << model.PACKING.visits) - 1

    @kernel
    def run(goal: int, finish: bool, block: Block, constants: Constants, tree: Tree, state: State) -> int:
        """Code `goal` more bytes. A turn is the decisions of one strand that lie in one slot."""
        job = Job(Shape(lanes, match_count, selectors), zeros(width), block, constants, tree, state)
        tally = state.tally[0]
        if tally.turns == 0:
            deal_strands(job)
        (coder, likelihood), turns = resume(tally, block.decoding, block.payload), tally.turns
        while goal > 0:
            number, turns = np.uint64(turns & block.strand_count - 1), turns + 1
            strand, matches = state.strands[number], state.matches[number * np.uint64(MOST_MATCHES) :]
            if strand.position == strand.end:
                continue
            if strand.node == ROOT:
                start_byte(job, strand, matches)
            claim(job, strand, count_mask)
            coder, probability, outcome = decide(job, strand, matches, coder)
            if strand.node < ROOT:
                end_byte(job, strand, matches)
                goal -= 1
            aim(job, strand)
            update(job, outcome, rounding_for(turns))  # last, to fill the wait for the next slots
            likelihood = times(likelihood, probability)
        tally.turns = turns
        return suspend(tally, coder, likelihood, finish, block.payload)

    block = Block(NUMBER, NUMBER, NUMBER, NUMBER, BYTES, BYTES, BYTES)
    constants = Constants(INTS, FLOATS, INTS, INTS, FLOATS, FLOATS, FLOATS, FLOATS)
    state = State(
        TALLIES, STRANDS, MATCHES, DECISIONS, FLOATS, INTS, INTS, INTS, INTS, FLOATS, FLOATS, FLOATS
    )
    return Entry(run, (NUMBER, NUMBER, *map(group, (block, constants, Tree(INTS, INTS, INTS, LONGS), state))))
