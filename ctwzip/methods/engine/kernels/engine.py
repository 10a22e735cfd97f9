"""The loop that codes bytes, shared by encoder and decoder and by every level."""

import numpy as np

from ctwzip.coding.checkpoint import CHECKPOINTS, resume, suspend, times
from ctwzip.methods.engine.kernels import mixed, plain
from ctwzip.methods.engine.kernels.layout import MAX_MATCHES, Constants, Shape, State, Tape
from ctwzip.methods.engine.kernels.slots import find_slots, hash_contexts, prefetch_slots
from ctwzip.methods.engine.kernels.structs import DECISIONS, SUBSTREAMS
from ctwzip.methods.engine.kernels.workspace import Workspace
from ctwzip.modelling import match
from ctwzip.modelling.features import (
    GUESS,
    OLDER,
    OLDEST,
    RECENT,
    note_bytes,
    note_followers,
    note_rows,
    note_text,
)
from ctwzip.modelling.layout import ROOT, Tree
from ctwzip.modelling.match import MATCHES
from ctwzip.modelling.packing import rounding_for
from ctwzip.native.jit import BYTES, FLOATS, INTS, LONGS, NUMBER, Array, Entry, Struct, group, kernel
from ctwzip.native.simd import store, zeros


@kernel
def move_to_root(work: Workspace, substream: Struct) -> None:
    store(substream.hashes, 0, hash_contexts(work, substream.features))
    substream.node = ROOT


@kernel
def deal_substreams(work: Workspace) -> None:
    start, count = work.tape.start, work.tape.substream_count
    size = len(work.tape.past) - 1 - start
    for number in range(count):
        substream = work.state.substreams[number]
        substream.position, substream.end = (
            start + size * number // count,
            start + size * (number + 1) // count,
        )
        move_to_root(work, substream)
        prefetch_slots(work, substream)


@kernel
def start_byte(work: Workspace, substream: Struct, matches: Array) -> None:
    tape, key_lengths = work.tape, work.constants.key_lengths
    if not tape.decoding:
        substream.path = work.tree.paths[tape.source[np.uint64(substream.position - tape.start)]]
    for number in range(work.shape.matches):
        match.look_up(
            matches[number], work.state.positions, tape.past, substream.position, key_lengths[number]
        )
        match.expect(matches[number], tape.past, work.tree.paths)


@kernel
def end_byte(work: Workspace, substream: Struct, matches: Array) -> None:
    byte, past, features = substream.node, work.tape.past, substream.features
    past[np.uint64(substream.position)] = byte
    substream.position += 1
    note_bytes(features, byte)
    if work.shape.selectors:  # without a mixer, contexts are made of bytes alone
        guess, latest = 0, (features[RECENT], features[OLDER], features[OLDEST])
        for number in range(work.shape.matches):
            match.prefetch_bucket(
                matches[number], work.state.positions, latest, work.constants.key_lengths[number]
            )
            match.advance(matches[number], past, byte)
            guess |= match.summary(matches[number], past) << 16 * number
        features[GUESS] = guess
        note_text(features, byte)
        note_rows(substream, past, work.tape.record_length, byte)
        note_followers(features, work.state.followers, byte)
    move_to_root(work, substream)


def engine(lanes: int, match_count: int, selectors: int) -> Entry:
    width = Shape(lanes, match_count, selectors).width
    model = mixed if selectors else plain
    decide, update, count_mask = model.decide, model.update, (1 << model.PACKING.visits) - 1

    @kernel
    def run(goal: int, finish: bool, tape: Tape, constants: Constants, tree: Tree, state: State) -> int:
        """Code `goal` more bytes. A turn is the decisions of one substream that lie in one slot."""
        work = Workspace(Shape(lanes, match_count, selectors), zeros(width), tape, constants, tree, state)
        checkpoint = state.checkpoint[0]
        if checkpoint.turns == 0:
            deal_substreams(work)
        (coder, likelihood), turns = resume(checkpoint, tape.decoding, tape.payload), checkpoint.turns
        while goal > 0:
            number, turns = np.uint64(turns & tape.substream_count - 1), turns + 1
            substream, matches = state.substreams[number], state.matches[number * np.uint64(MAX_MATCHES) :]
            if substream.position == substream.end:
                continue
            for index in range(match_count):
                match.prefetch_candidate(matches[index], state.positions, tape.past)
            find_slots(work, substream, count_mask)
            if substream.node == ROOT:
                start_byte(work, substream, matches)
            coder, probability, outcome = decide(work, substream, matches, coder)
            if substream.node < ROOT:
                end_byte(work, substream, matches)
                goal -= 1
            prefetch_slots(work, substream)
            if selectors and not tape.decoding:  # only now, while the next slots are on their way
                coder, probability = mixed.encode(work, outcome, coder)
            update(work, outcome, rounding_for(turns))
            likelihood = times(likelihood, probability)
        checkpoint.turns = turns
        return suspend(checkpoint, coder, likelihood, finish, tape.payload)

    tape = Tape(NUMBER, NUMBER, NUMBER, NUMBER, BYTES, BYTES, BYTES)
    constants = Constants(INTS, FLOATS, INTS, INTS, FLOATS, FLOATS, FLOATS, FLOATS)
    state = State(
        CHECKPOINTS, SUBSTREAMS, MATCHES, DECISIONS, FLOATS, INTS, INTS, INTS, INTS, FLOATS, FLOATS, FLOATS
    )
    return Entry(run, (NUMBER, NUMBER, *map(group, (tape, constants, Tree(INTS, INTS, INTS, LONGS), state))))
