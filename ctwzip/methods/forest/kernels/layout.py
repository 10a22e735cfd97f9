"""The arrays that the forest's kernel shares with its callers. This module imports no numba.

A member of the named tuples is a buffer in Python, and an array inside the kernel.
"""

from typing import Any, NamedTuple

from ctwzip.modelling import layout

# What a context may be made of. `features.py` says what the added ones hold.
FEATURES = (
    *layout.FEATURES,
    "third_word", "topic", "line_word", "endings", "shape", "gap", "sentence", "folded", "folded_older",
    "sounds", "token", "last_token", "outer", "openers", "indents", "margin", "aligned", "cell", "last_cell",
    "triple_followers", "word_followers", "next_word", "bases", "position",
)  # fmt: skip
# What is known only at a decision, and may choose an expert too. `loop.py` and `experts.py` set them.
CUES = ("none", "node", "depth", "seen", "votes", "network", "base")

GROUP = 16  # lanes in a vector; a context tree lies within one group
MAX_LANES = 64
MAX_EMBEDDINGS = 32  # that are added up for one byte
MAX_EXPERTS = GROUP - 1
MAX_MATCHES = 4
MAX_PERIOD = 8

INPUTS_PER_LANE = 3
# The mixer's last group of inputs. Each match has two.
BIAS, NETWORK_LOGIT, NETWORK_LEAN, BASE_LOGIT, FIRST_MATCH_INPUT = range(5)
BASE_ROWS = GROUP + 1  # one for each number of nodes seen
FINAL_ROWS = BASE_ROWS + 256  # the same, then one for each node of the decision tree
GRADES = 64
UNITS = 64  # in each of the network's two layers
EMBEDDING_UNIT = 1 / 32  # what a step of a stored embedding is worth

RECALL_BITS = 18
CELLS, NESTING = 64, 64  # of a line, and of brackets, that are told apart
PLACE_BYTES, SCRATCH_BYTES = 2816, 4096


class Shape(NamedTuple):
    """How much of everything a model has."""

    groups: int
    embeddings: int
    experts: int
    matches: int
    counted_lanes: int  # a mask of the first group: how many of these are seen chooses the base weights


# A second, slim kernel is compiled for this shape alone, and keeps up only these features. That suits lines.
SLIM_SHAPE = Shape(groups=1, embeddings=0, experts=4, matches=2, counted_lanes=0x1F)
SLIM_FEATURES = {
    "none", "recent", "guess", "kinds", "column", "openers", "aligned", "cell", "last_cell", "bases",
}  # fmt: skip


class Rates(NamedTuple):
    """How a model learns. `docs/methods/forest.md` has the formulas."""

    # Nodes, as in `modelling/nodes.py`.
    pseudo_count: float
    first_pseudo_count: float
    discount: float
    patience: float
    inherit: float
    first_weight: float
    keep: float
    share: float
    beyond: float
    residual_keep: float
    residual_gain: float
    # The sizes of a lane's three inputs.
    weighted_scale: float
    lean_scale: float
    residual_scale: float
    # A row of weights learns at `rate + boost / (1 + fading * its squared errors)`.
    base_rate: float
    base_boost: float
    expert_rate: float
    expert_boost: float
    final_rate: float
    final_boost: float
    fading: float
    trust_rate: float
    # The network.
    embedding_rate: float
    embedding_fading: float
    hidden_rate: float
    output_rate: float
    teamwork: float  # the share of its error that is the whole model's rather than its own
    # Smaller errors teach nothing.
    negligible_to_nodes: float
    negligible_to_weights: float
    negligible_to_network: float


class Constants(NamedTuple):
    """A model."""

    shape: Any
    rates: Any
    contexts: Any  # for each group, a row for each member of Contexts: lanes, embeddings, then experts
    cues: Any  # of the experts
    key_lengths: Any  # of the matches
    logistic: Any


class Mixer(NamedTuple):
    """Rows of weights. Beside each kind are the sums of its rows' squared errors."""

    base: Any
    base_errors: Any
    experts: Any
    expert_errors: Any
    final: Any
    final_errors: Any
    trust: Any  # for each match and grade, the logit of its being right


class Network(NamedTuple):
    embeddings: Any
    embedding_errors: Any
    hidden: Any
    outputs: Any  # a row for each node of the decision tree


class Memory(NamedTuple):
    """What all the models of a block share."""

    checkpoint: Any
    place: Any
    scratch: Any
    matches: Any
    table: Any
    positions: Any
    followers: Any
    recall: Any


class Tape(NamedTuple):
    """The bytes that one run reads and writes."""

    decoding: Any
    start: Any  # where in `past` the source belongs
    record_length: Any
    period: Any
    source: Any  # when encoding, the bytes to code
    past: Any  # the bytes coded so far, zeros for the rest, and two zeros more
    payload: Any
