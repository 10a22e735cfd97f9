"""Strength 1: each run is its byte, from the mixture, and its length, from two estimators."""

from ctwzip.coding.binary import HALF, Coder, code_bit
from ctwzip.methods.sorting.kernels.estimators import MASS, ONE, account, code_symbol, estimate, observe
from ctwzip.methods.sorting.kernels.layout import IMPOSSIBLE, Job
from ctwzip.methods.sorting.kernels.mixture import ROOT, code_byte, learn_byte, predict, small_panel
from ctwzip.methods.sorting.kernels.runs import begin, follow_trends, pause, read_run, write_run
from ctwzip.methods.sorting.kernels.state import (
    FIRST_FOR_LENGTHS,
    JOB,
    LENGTH_CONTEXTS,
    NOBODY,
    SYMBOLS,
)
from ctwzip.methods.sorting.kernels.vectors import scaled, symbols
from ctwzip.native.bits import bit_length
from ctwzip.native.branchless import pointer, rarely
from ctwzip.native.jit import NUMBER, Entry, Struct, kernel

SHORT = 16  # lengths up to this have a symbol each; a further symbol covers twice what the last did
FEWEST_BITS, MAX_BITS = 3, 27
FIRST_RATE, SLOWEST_RATE = ONE // 12, 64
WEIGHT = ONE // 2  # of either estimator
TREND_SHIFT = 9  # leaves sixteenths of a bit
FARTHEST = 64  # runs since the byte's last one, beyond which all are alike


@kernel
def start_lengths(state: Struct) -> None:
    """At first the chance of a symbol above s is 1 / (s + 2)."""
    for estimator in range(FIRST_FOR_LENGTHS, FIRST_FOR_LENGTHS + 2 * LENGTH_CONTEXTS):
        state.rates[estimator] = FIRST_RATE
        for symbol in range(SYMBOLS):
            above = MASS // (symbol + 2) - MASS // (SYMBOLS + 1)
            state.estimators[estimator * SYMBOLS + symbol] = MASS - above
    root = 0
    for square in range(len(state.roots)):
        root += (root + 1) * (root + 1) == square
        state.roots[square] = root


@kernel
def length_estimators(state: Struct, byte: int) -> tuple[int, int]:
    """Choose by the trends. Square roots part them finely near 0, where most of them lie."""
    roots, latest = pointer(state.roots), pointer(state.latest_run)
    recency = bit_length(min(state.runs - latest[byte], FARTHEST) - 1)
    quick = roots[pointer(state.byte_quick_trend)[byte] >> TREND_SHIFT]
    slow = roots[pointer(state.byte_slow_trend)[byte] >> TREND_SHIFT]
    overall = roots[state.quick_trend + 2 * state.slow_trend >> TREND_SHIFT + 2]
    return FIRST_FOR_LENGTHS + 16 * quick + recency, FIRST_FOR_LENGTHS + LENGTH_CONTEXTS + 16 * slow + overall


@kernel
def symbol_of(length: int) -> int:
    if rarely(length > SHORT):
        return min(SHORT + bit_length(length - SHORT + (1 << FEWEST_BITS) - 1) - FEWEST_BITS - 1, SYMBOLS - 1)
    return length - 1


@kernel
def code_long_length(decoding: bool, coder: Coder, job: Job, symbol: int, length: int) -> tuple[Coder, int]:
    """Code which of its symbol's lengths it is, in plain bits."""
    bits = symbol - SHORT + FEWEST_BITS
    shortest, excess = SHORT + 1 + (1 << bits) - (1 << FEWEST_BITS), 0
    for place in range((MAX_BITS if symbol == SYMBOLS - 1 else bits) - 1, -1, -1):
        coder, bit = code_bit(decoding, coder, job.payload, HALF, length - shortest >> place & 1)
        excess = 2 * excess + bit
        account(job, 1.0 if decoding else 0.5)
    return coder, shortest + excess


@kernel
def code_length(decoding: bool, coder: Coder, job: Job, byte: int, length: int) -> tuple[Coder, int]:
    state = job.state[0]
    first, second = length_estimators(state, byte)
    masses = (
        scaled(estimate(state, first), WEIGHT) + scaled(estimate(state, second), WEIGHT) + (symbols() + 1)
    )
    coder, symbol, _ = code_symbol(decoding, coder, job, masses, symbol_of(length))
    observe(state, 0, (first, second), symbol, (SLOWEST_RATE, SLOWEST_RATE))
    if rarely(symbol >= SHORT):
        return code_long_length(decoding, coder, job, symbol, length)
    return coder, symbol + 1


@kernel
def code_runs(decoding: bool, end: int, job: Job) -> int:
    """Code the runs that start before `end`."""
    state, coder = job.state[0], begin(decoding, job, small_panel(NOBODY))
    row, previous = state.row, state.recent[0]
    if row == 0:
        start_lengths(state)
    while row < end:
        byte, length = (0, 1) if decoding else read_run(job.column, row)
        state.runs += 1
        panel = small_panel(previous)
        coder, byte, _ = code_byte(decoding, coder, job, panel, predict(state, panel, ROOT), NOBODY, byte)
        learn_byte(state, panel, byte)
        coder, length = code_length(decoding, coder, job, byte, length)
        if decoding:
            if length > len(job.column) - row:
                return IMPOSSIBLE
            write_run(job.column, row, byte, length)
        follow_trends(state, byte, length)
        pointer(state.latest_run)[byte] = state.runs
        row, previous = row + length, byte
    state.row, state.recent[0] = row, previous
    return pause(decoding, job, coder, end)


def plain(decoding: int) -> Entry:
    """Each direction has a kernel of its own: a test of it would slow so short a loop."""
    is_decoder = bool(decoding)
    return Entry(kernel(lambda end, job: code_runs(is_decoder, end, job)), (NUMBER, JOB))
