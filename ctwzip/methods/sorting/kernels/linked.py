"""Strengths 2 to 5: networks that read the links' hints say how far each run goes, and guess its byte."""

from typing import NamedTuple

import numpy as np

from ctwzip.coding.binary import CERTAIN, Coder, code_bit
from ctwzip.methods.sorting.kernels.estimators import account, logarithm
from ctwzip.methods.sorting.kernels.features import (
    COMES_BACK,
    GOES_ON,
    describe_guess,
    describe_run,
    remember_error,
)
from ctwzip.methods.sorting.kernels.layout import IMPOSSIBLE, NEVER, ROWS, SURE, VALUES, WIDE, Extras, Job
from ctwzip.methods.sorting.kernels.links import (
    hint_at,
    loudness,
    mark_inside,
    mark_start,
    quiet_rows,
    start_links,
)
from ctwzip.methods.sorting.kernels.mixture import (
    ROOT,
    Panel,
    chance,
    code_byte,
    following_panel,
    large_panel,
    learn_byte,
    predict,
    root_symbol,
)
from ctwzip.methods.sorting.kernels.network import Network, activate, chance_of_yes, descend
from ctwzip.methods.sorting.kernels.runs import begin, follow_trends, pause, read_run, write_run
from ctwzip.methods.sorting.kernels.state import JOB, NOBODY
from ctwzip.native.branchless import choose, pointer
from ctwzip.native.jit import BYTES, FLOATS, INTS, NUMBER, Entry, Struct, group, kernel
from ctwzip.native.simd import Ints, zeros

STRIDE_SHIFT = 3  # a stride is at most an eighth of the run so far
COST_SHIFT = 2  # how slowly the trends of costs move


class Mode(NamedTuple):
    decoding: bool
    is_wide: bool
    like: Ints  # has a lane for each of a network's units


@kernel
def panel_of(mode: Mode, state: Struct, extras: Extras) -> Panel:
    first, second = state.recent[0], state.recent[1]
    if mode.is_wide:
        return large_panel(first, second)
    return following_panel(first, second, int(np.int64(pointer(extras.followers)[first * VALUES + second])))


@kernel
def ask(
    mode: Mode, coder: Coder, job: Job, extras: Extras, question: int, row: int, answer: bool
) -> tuple[Coder, int]:
    """Code the answer to a question whose inputs are set, and learn from it."""
    state, network = job.state[0], Network(extras.networks, question * ROWS, mode.like)
    units = activate(network, state.inputs)
    yes = chance_of_yes(network, units)
    probability = int(np.int64(yes * np.float32(CERTAIN)))
    coder, bit = code_bit(mode.decoding, coder, job.payload, probability, 1 if answer else 0)
    error = np.float32(bit) - yes
    descend(network, state.inputs, units, error, extras.rates)
    remember_error(state, extras.hints, question, row, error)
    likelihood = np.float32(1) - abs(error)
    state.answer_cost = -logarithm(likelihood)
    state.spent += state.answer_cost
    if not mode.decoding:
        account(job, likelihood)
    return coder, bit


@kernel
def code_first_row(
    mode: Mode, coder: Coder, job: Job, extras: Extras, panel: Panel, row: int, byte: int
) -> tuple[Coder, int]:
    state, refused = job.state[0], NOBODY
    guess, root = state.recent[1], predict(state, panel, ROOT)
    if guess != NOBODY and extras.least_chance < NEVER:
        node, likely = pointer(state.node)[guess], SURE * chance(state, root, root_symbol(state, guess))
        if node != ROOT and likely >= extras.least_chance:
            likely *= chance(state, predict(state, panel, node), pointer(state.symbol)[guess])
        if likely >= extras.least_chance:
            describe_guess(state, panel, extras.hints, row, int(likely))
            coder, is_right = ask(mode, coder, job, extras, COMES_BACK, row, byte == guess)
            if is_right:
                return coder, guess
            refused = guess
    coder, byte, cost = code_byte(mode.decoding, coder, job, panel, root, refused, byte)
    state.spent += cost
    return coder, byte


@kernel
def open_run(state: Struct, extras: Extras, row: int, byte: int, byte_cost: int, end_cost: int) -> None:
    pointer(extras.followers)[state.recent[0] * VALUES + state.recent[1]] = byte
    state.recent[2] = choose(byte == state.recent[1], state.recent[2], state.recent[1])
    state.recent[1], state.recent[0] = state.recent[0], byte
    state.opening_hint = loudness(hint_at(extras.hints, row))
    link, trend = pointer(state.link), pointer(state.byte_cost_trend)
    mark_start(
        extras.hints, row, link[byte], end_cost + byte_cost, state.spent - pointer(state.spent_until)[byte]
    )
    link[byte] += 1
    pointer(state.gap)[byte] = row - pointer(state.end)[byte]
    trend[byte] += byte_cost - trend[byte] >> COST_SHIFT
    state.cost_trend += byte_cost - state.cost_trend >> COST_SHIFT


@kernel
def code_length(
    mode: Mode, coder: Coder, job: Job, extras: Extras, start: int, byte_cost: int, length: int
) -> tuple[Coder, int]:
    """Ask again and again if the run goes on. Strides grow while all is quiet, and halve after a no."""
    state, hints = job.state[0], extras.hints
    byte, link, before = state.recent[0], pointer(state.link), state.spent
    longest = min(pointer(state.link_end)[byte] - link[byte] + 1, len(job.column) - start)
    known, doubt = 1, 0  # unless `doubt` is 0, one of so many next rows has another byte
    while known < longest and doubt != 1:
        row = start + known
        stride = doubt >> 1
        if doubt == 0:
            stride = max(min(quiet_rows(hints, row, link[byte]), known >> STRIDE_SHIFT, longest - known), 1)
        describe_run(state, hints, row, stride, doubt, known, byte_cost, state.spent - before)
        coder, goes_on = ask(mode, coder, job, extras, GOES_ON, row, known + stride <= length)
        if goes_on:
            mark_inside(hints, row, link[byte], stride)
            link[byte] += stride
            known, doubt = known + stride, max(doubt - stride, 0)
        else:
            doubt = stride
    return coder, known


@kernel
def code_runs(mode: Mode, end: int, job: Job, extras: Extras) -> int:
    """Code the runs that start before `end`."""
    state, decoding = job.state[0], mode.decoding
    coder = begin(decoding, job, panel_of(mode, state, extras))
    if state.row == 0:
        start_links(state, extras.counts)
    while state.row < end:
        row, before, end_cost = state.row, state.spent, state.answer_cost
        byte, length = (0, 0) if decoding else read_run(job.column, row)
        state.runs += 1
        panel = panel_of(mode, state, extras)
        coder, byte = code_first_row(mode, coder, job, extras, panel, row, byte)
        if pointer(state.link)[byte] == pointer(state.link_end)[byte]:
            return IMPOSSIBLE
        byte_cost = state.spent - before
        learn_byte(state, panel, byte)
        open_run(state, extras, row, byte, byte_cost, end_cost)
        coder, length = code_length(mode, coder, job, extras, row, byte_cost, length)
        if decoding:
            write_run(job.column, row, byte, length)
        follow_trends(state, byte, length)
        state.row = pointer(state.end)[byte] = row + length
        pointer(state.length)[byte], pointer(state.spent_until)[byte] = (
            length,
            state.spent - state.answer_cost,
        )
    return pause(decoding, job, coder, end)


def linked(units: int) -> Entry:
    def code(end: int, job: Job, decoding: int, extras: Extras) -> int:
        return code_runs(Mode(decoding != 0, units == WIDE, zeros(units)), end, job, extras)

    extras = group(
        Extras(hints=BYTES, followers=BYTES, counts=INTS, networks=FLOATS, rates=FLOATS, least_chance=NUMBER)
    )
    return Entry(kernel(code), (NUMBER, JOB, NUMBER, extras))
