"""The arrays that kernels share with their callers. This module imports no numba.

A member of the named tuples is a buffer in Python, and an array inside a kernel.
"""

from typing import Any, NamedTuple

# What a context may be made of. `features.py` says what each one holds.
FEATURES = (
    "none", "recent", "older", "oldest", "word", "last_word", "word_before", "above", "column",
    "followers", "pair_followers", "guess", "kinds", "brackets", "trend", "field",
)  # fmt: skip

SLOT_WORDS = 16  # a cache line: a check word, then 15 nodes
ROOT = 256  # of the decision tree; smaller numbers are its leaves, the bytes themselves
MAX_LANES = 32
MAX_SUBSTREAMS = 4
MAX_MATCHES = 2
MAX_SELECTORS = 8
HISTORY_STATES = 64
FOLLOWER_WORDS = 256 + 65536
INPUTS_PER_LANE = 2
ROWS_PER_SELECTOR = 256

SUBSTREAM_BYTES, MATCH_BYTES, DECISION_BYTES = 512, 48, 896


class Shape(NamedTuple):
    """What the engine is compiled for. All else that makes a model is data."""

    lanes: int
    matches: int
    selectors: int  # of the mixer's rows; with none there is no mixer

    @property
    def width(self) -> int:
        return 1 << (self.lanes - 1).bit_length()


class Contexts(NamedTuple):
    """What each lane's context adds to its parent's: a feature, under a mask."""

    feature: Any
    mask: Any
    salt: Any
    depth: Any  # within its tree
    has_child: Any
    map_start: Any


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


class Tree(NamedTuple):
    """How a byte is split into binary decisions, and those into slots."""

    children: Any  # of node n, at 2n and 2n + 1
    cells: Any  # the node's word in its slot; 1 for a slot's first node, and for a leaf
    slots: Any  # the number of the node's slot
    paths: Any  # the decisions that lead to a byte, the first in the lowest bit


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
