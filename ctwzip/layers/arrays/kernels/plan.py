"""The shapes of what Python hands to the kernels. Importing this does not import numba."""

from typing import Any, NamedTuple

# The kinds of field. A FRACTION is a float that holds a whole number over `step`.
# An INTEGER's sign is not known yet: it never reaches the model.
UNSIGNED, SIGNED, FLOAT, FRACTION, INTEGER = range(5)
MANTISSA_BITS = {2: 10, 4: 23, 8: 52}  # by the float's size
MAX_CODE, MAX_STEP = (1 << 63) - 1, 1 << 62

TERMS = 32  # of the regression: the target, the level, a constant, and differences between neighbours
FIRST_DIFFERENCE = 3
SHORT_TERMS = 16
ECHO_TAPS, ECHO_WIDTH = 1024, 32
GUESSES = 8
LANES = 16  # of the context trees; also of the experts, two to a guess
NEAR = 16
MIXER_ROWS = 3 * 64


class Form(NamedTuple):
    """One field of the records: how its bytes stand for a code, which is a whole number."""

    start: int  # within the record
    size: int
    big_endian: int
    kind: int
    step: int = 1  # an integer is step * code + remainder; a fraction is code / step
    remainder: int = 0
    low: int = 0  # the least code, and the greatest
    high: int = 0
    has_hole: int = 0
    hole: int = 0  # the bits that mean "no data", as a signed number
    is_noisy: int = 0  # detail much finer than the error of prediction is coded without a model


class Grid(NamedTuple):
    record_size: int
    row: int  # items from one to that above it; 0 in a series


class Taps(NamedTuple):
    """For each field, a row of distances back to other items."""

    minuends: Any
    subtrahends: Any
    guesses: Any  # three rows: a guess is the first plus the second minus the third
    near: Any


class Past(NamedTuple):
    """Rings that hold the latest items. Their lengths are powers of two."""

    codes: Any
    reals: Any
    marks: Any
    errors: Any


class Job(NamedTuple):
    """All that a step of the model is handed."""

    decoding: Any
    grid: Any
    data: Any
    payload: Any
    tuning: Any
    rates: Any
    forms: Any
    taps: Any
    past: Any
    fields: Any
    nodes: Any
    habits: Any
    scratch: Any
    checkpoint: Any


FIELD_BYTES, SCRATCH_BYTES, NODE_BYTES, HABIT_BYTES = 65536, 12288, 8, 16

# The tuned constants in the order of their record, each with its number of lanes.
SINGLES = {
    "first_weights": 2 * LANES,
    "flag_weights": 2 * LANES,
    "input_rates": 2 * LANES,
    "tail_linear": LANES,
    "tail_square": LANES,
    "max_visits": LANES,
    "familiar_nodes": LANES,
    "novel_nodes": LANES,
}
DOUBLES = {
    **dict.fromkeys(["fast_rate", "slow_rate", "fast_share", "slow_share", "above_share"], LANES),
    **dict.fromkeys(["corner_share", "far_share", "field_share", "floor"], LANES),
    **dict.fromkeys(["long_pace", "slow_pace", "short_pace", "best_pace"], 3),
    **dict.fromkeys(["echo_taps", "echo_rates"], 2),
    **dict.fromkeys(["outlier_share", "steady_share", "level_rate"], 1),
    **dict.fromkeys(["window", "habit", "flag_logit", "step", "first_step", "step_fading"], 1),
    **dict.fromkeys(["negligible", "familiar", "term_share"], 1),
}

BIT = 256  # the unit of the survey's costs is 1 / BIT bits
IMPLAUSIBLE = 1 << 48  # the cost of floats that are none
# To the survey, different bytes are BYTE_GAP apart, plus their difference up to MAX_BYTE_GAP.
BYTE_GAP, MAX_BYTE_GAP = 4, 24
