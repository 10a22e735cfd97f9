"""The inputs of the two networks, and the memory of their errors."""

import numpy as np

from ctwzip.methods.sorting.kernels.estimators import BIT, ONE
from ctwzip.methods.sorting.kernels.layout import VALUES
from ctwzip.methods.sorting.kernels.links import hint_at, linked_hint, loudness, quietness
from ctwzip.methods.sorting.kernels.mixture import ROOT, Panel, opinions
from ctwzip.methods.sorting.kernels.network import OCTAVE
from ctwzip.methods.sorting.kernels.vectors import lane, vector_of
from ctwzip.native.branchless import pointer
from ctwzip.native.jit import Array, Struct, kernel
from ctwzip.native.simd import bits_of, store, to_floats

GOES_ON, COMES_BACK = range(2)  # the questions: does the run go on? has the next run the byte before last?
YES = 15  # as an input
QUARTER = BIT // 4
MAX_COUNT = 1 << 20
BYTE_SHIFT, QUESTION_SHIFT, PAIR_SHIFT, LINKED_SHIFT = 3, 4, 5, 4  # how slowly errors are forgotten


@kernel
def put_counts(state: Struct, group: int, counts: tuple[int, ...]) -> None:
    """Set eight inputs to log2(1 + count) / 4 - 1/2."""
    patterns = bits_of(to_floats(vector_of(counts) + 1))
    store(state.inputs, group, to_floats(patterns - 129 * OCTAVE) * (1 / 4 / OCTAVE))


@kernel
def pair_of(state: Struct, question: int) -> int:
    return int((question * VALUES + state.recent[0]) * VALUES + state.recent[1])


@kernel
def loudness_for(state: Struct, hints: Array, row: int, byte: int) -> int:
    """How loudly the links deny that `byte` comes next."""
    return loudness(linked_hint(hints, row, pointer(state.link)[byte], 0))


@kernel
def describe_byte(state: Struct, hints: Array, question: int, row: int, stride: int, byte: int) -> None:
    """Set the inputs that both networks have, for the question whether `stride` rows hold `byte`."""
    link = pointer(state.link)[byte]
    here, there = hint_at(hints, row), linked_hint(hints, row, link, 0)
    put_counts(state, 0, (
        loudness(here), quietness(here), YES * (here > 0), loudness(hint_at(hints, row + stride)),
        loudness(there), quietness(there), YES * (there > 0), loudness(linked_hint(hints, row, link, stride)),
    ))  # fmt: skip
    levels = (
        pointer(state.byte_quick_trend)[byte], pointer(state.byte_slow_trend)[byte],
        state.quick_trend, state.cost_trend >> 1,
        pointer(state.byte_errors)[byte], pointer(state.linked_errors)[byte],
        state.question_errors[question], pointer(state.pair_errors)[pair_of(state, question)],
    )  # fmt: skip
    store(state.inputs, 1, to_floats(vector_of(levels)) * (1 / 2 / BIT))


@kernel
def describe_run(
    state: Struct, hints: Array, row: int, stride: int, doubt: int, length: int, byte_cost: int, cost: int
) -> None:
    """Set the inputs for GOES_ON. The run has `length` rows so far, and must end within `doubt`, if not 0."""
    byte, second, third = state.recent[0], state.recent[1], state.recent[2]
    lengths, link = pointer(state.length), pointer(state.link)[byte]
    describe_byte(state, hints, GOES_ON, row, stride, byte)
    put_counts(state, 2, (
        length, stride - 1, doubt, lengths[byte],
        abs(length + stride - 1 - lengths[byte]), pointer(state.gap)[byte],
        row - length - pointer(state.end)[third], state.slow_trend // QUARTER,
    ))  # fmt: skip
    put_counts(state, 3, (
        byte_cost // BIT, min(cost // QUARTER, MAX_COUNT), state.answer_cost // QUARTER, state.opening_hint,
        loudness(linked_hint(hints, row, link, -1)), loudness_for(state, hints, row, second),
        loudness_for(state, hints, row, third), lengths[second],
    ))  # fmt: skip


@kernel
def describe_guess(state: Struct, panel: Panel, hints: Array, row: int, chance: int) -> None:
    """Set the inputs for COMES_BACK, to which the mixture gives a `chance` in 1024ths."""
    previous, byte, third = state.recent[0], state.recent[1], state.recent[2]
    lengths, node, symbol = pointer(state.length), pointer(state.node)[byte], pointer(state.symbol)[byte]
    experts = opinions(state, panel, node, symbol)
    describe_byte(state, hints, COMES_BACK, row, 1, byte)
    put_counts(state, 2, (
        chance, lane(experts, 1) >> 8, lane(experts, 3) >> 8, lengths[byte],
        lengths[previous], pointer(state.gap)[byte],
        row - pointer(state.end)[third], pointer(state.byte_cost_trend)[byte] // QUARTER,
    ))  # fmt: skip
    put_counts(state, 3, (
        min((state.spent - pointer(state.spent_until)[byte]) // BIT, MAX_COUNT), lane(experts, 0) >> 10,
        state.answer_cost // QUARTER, state.opening_hint,
        loudness(linked_hint(hints, row, pointer(state.link)[byte], -1)),
        loudness_for(state, hints, row, previous), loudness_for(state, hints, row, third),
        YES * (node != ROOT),
    ))  # fmt: skip


@kernel
def remember_error(state: Struct, hints: Array, question: int, row: int, error: float) -> None:
    byte, scaled = state.recent[question], np.int64(error * np.float32(ONE))
    of_byte, of_pair, linked = (
        pointer(state.byte_errors),
        pointer(state.pair_errors),
        pointer(state.linked_errors),
    )
    of_byte[byte] += scaled - of_byte[byte] >> BYTE_SHIFT
    of_pair[pair_of(state, question)] += scaled - of_pair[pair_of(state, question)] >> PAIR_SHIFT
    state.question_errors[question] += scaled - state.question_errors[question] >> QUESTION_SHIFT
    if question == GOES_ON:
        linked[byte] += (scaled - linked[byte] >> LINKED_SHIFT) * (loudness_for(state, hints, row, byte) > 0)
