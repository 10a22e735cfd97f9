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
MOST_LANES = 32
MOST_STRANDS = 4
MOST_MATCHES = 2
MOST_SELECTORS = 8
HISTORY_STATES = 64
FOLLOWER_WORDS = 256 + 65536
INPUTS_PER_LANE = 2
ROWS_PER_SELECTOR = 256
LOGIT_STEPS, LOGIT_LIMIT = 64, 20  # the logistic function is tabulated in 64ths of a bit, to 20 bits

TALLY_BYTES, STRAND_BYTES, MATCH_BYTES, DECISION_BYTES = 64, 512, 48, 896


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


class Rates(NamedTuple):
    """How each lane's nodes learn. `nodes.py` has the formulas."""

    pseudo_count: Any
    first_pseudo_count: Any
    discount: Any
    patience: Any
    inherit: Any
    first_weight: Any
    keep: Any
    share: Any
    beyond: Any
    map_rate: Any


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

    tally: Any
    strands: Any
    matches: Any
    decisions: Any  # with a mixer: those of the slot in use
    weighted: Any  # without: its P_w, a row for each depth
    slots: Any  # where in the table the slots in use lie
    table: Any
    positions: Any
    followers: Any
    maps: Any
    weights: Any
    wear: Any


class Block(NamedTuple):
    decoding: Any
    start: Any  # the bytes before it in `past` have been coded already
    strand_count: Any
    record_length: Any
    source: Any  # when encoding, the bytes to code
    past: Any  # the bytes coded so far, zeros for the rest, and one zero more
    payload: Any


ROOT_BYTES, FORK_BYTES, LEAF_BYTES, STEP_BYTES = 32, 32, 16, 24


class Trie(NamedTuple):
    """The textbook model's tree."""

    root: Any
    forks: Any
    leaves: Any
    steps: Any  # the path of the current context


NOISE_WINDOW = 4096
