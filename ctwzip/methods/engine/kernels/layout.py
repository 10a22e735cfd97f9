"""The arrays that kernels share with their callers. This module imports no numba.

A member of the named tuples is a buffer in Python, and an array inside a kernel.
"""

from typing import Any, NamedTuple

MAX_LANES = 32
MAX_SUBSTREAMS = 4
MAX_MATCHES = 2
MAX_SELECTORS = 8
HISTORY_STATES = 64
INPUTS_PER_LANE = 2
ROWS_PER_SELECTOR = 256

SUBSTREAM_BYTES, DECISION_BYTES = 512, 896


class Shape(NamedTuple):
    """What the engine is compiled for. All else that makes a model is data."""

    lanes: int
    matches: int
    selectors: int  # of the mixer's rows; with none there is no mixer

    @property
    def width(self) -> int:
        return 1 << (self.lanes - 1).bit_length()


class Constants(NamedTuple):
    """A model."""

    contexts: Any  # a row for each member of Contexts
    rates: Any  # a row for each member of Rates
    key_lengths: Any  # of the matches
    selector_keys: Any  # two numbers a selector, which `mixed.py` reads
    selector_rates: Any  # three numbers a selector: rate, boost, fading
    input_rates: Any
    negligible: Any  # errors from which nodes, and the mixer, learn nothing
    logistic: Any


class State(NamedTuple):
    """All that the engine has learnt, and where it stands."""

    checkpoint: Any
    substreams: Any
    matches: Any
    decisions: Any  # with a mixer: those of the slot in use
    weighted: Any  # without: its P_w, a row for each depth
    slots: Any  # where in the table the slots in use lie
    table: Any
    positions: Any
    followers: Any
    maps: Any
    weights: Any
    squared_errors: Any


class Tape(NamedTuple):
    """The bytes that the kernel reads and writes."""

    decoding: Any
    start: Any  # the bytes before it in `past` have been coded already
    substream_count: Any
    record_length: Any
    source: Any  # when encoding, the bytes to code
    past: Any  # the bytes coded so far, zeros for the rest, and one zero more
    payload: Any
