"""What the shared parts of models have in common with their callers. This module imports no numba."""

from typing import Any, NamedTuple

# What a context may be made of. `features.py` says what each one holds.
FEATURES = (
    "none", "recent", "older", "oldest", "word", "last_word", "word_before", "above", "column",
    "followers", "pair_followers", "guess", "kinds", "brackets", "trend", "field",
)  # fmt: skip

SLOT_WORDS = 16  # a cache line: a check word, then 15 nodes
ROOT = 256  # of the decision tree; smaller numbers are its leaves, the bytes themselves
FOLLOWER_WORDS = 256 + 65536
MATCH_BYTES = 48
LOGIT_STEPS, LOGIT_LIMIT = 64, 20  # the logistic function is tabulated in 64ths of a bit, to 20 bits


class Contexts(NamedTuple):
    """What each lane's context adds to its parent's: a feature, under a mask."""

    feature: Any
    mask: Any
    salt: Any
    depth: Any  # within its tree
    has_child: Any
    map_start: Any


class Tree(NamedTuple):
    """How a byte is split into binary decisions, and those into slots."""

    children: Any  # of node n, at 2n and 2n + 1
    cells: Any  # the node's word in its slot; 1 for a slot's first node, and for a leaf
    slots: Any  # the number of the node's slot
    paths: Any  # the decisions that lead to a byte, the first in the lowest bit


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
