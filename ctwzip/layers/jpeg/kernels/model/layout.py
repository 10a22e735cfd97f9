"""What the kernel shares with its callers. This module imports no numba."""

from typing import Any, NamedTuple

# All that is known around a block stands on *sheets* of 64 numbers, one for each coefficient.
(
    OWN, ABOVE, LEFT, ABOVE_LEFT, ABOVE_RIGHT, USUAL, FIRST_PLANE, LAST_PLANE, REACH_ABOVE, REACH_LEFT,
    EDGES, SHEETS,
) = range(12)  # fmt: skip
SIDE_LANES = 16  # at one edge of a block: the jump at each frequency, and the kink
EDGE_LANES = 2 * SIDE_LANES  # the upper edge, then the left
ZERO = 64 * EDGES + EDGE_LANES  # nothing is ever written there
KINDS = 4  # of coefficients, each with a network: AC and DC of the first plane, and of the others
PLACES = 4 * 64  # a place is a coefficient of a plane
ROWS = 2 * 64  # of tables that all planes after the first share
QUESTIONS = 16
PROJECTIONS = 10  # for each of one, two, three and four blocks that become one
TRACE_BYTES, WORKSPACE_BYTES, FORECAST_BYTES, LONGEST_BATCH = 704, 4096, 832, 8


class Shape(NamedTuple):
    taps: int  # so many magnitudes are read off the sheets, and as many signed numbers
    units: int  # of the hidden layer
    in_trees: int  # so many of a block's coefficients have context trees too
    node_bytes: int


SHAPES = [Shape(8, 16, 1, 1 << 18), Shape(32, 32, 28, 1 << 20)]  # by strength


class Rates(NamedTuple):
    """How fast the weights learn, and how fast `usual` magnitudes are forgotten."""

    hidden: float
    biases: float
    outputs: float
    offsets: float
    mixer: float
    slopes: float
    usual: float


class Model(NamedTuple):
    """The arrays of a model's file, in its order. From `hidden` on they go on learning."""

    taps: Any
    pooling: Any
    edges: Any
    projections: Any
    rates: Any
    hidden: Any
    biases: Any
    outputs: Any
    offsets: Any
    mixer: Any
    slopes: Any


def lengths(shape: Shape) -> Model:
    """In numbers of four bytes."""
    taps, units = shape[:2]
    return Model(
        ROWS * 2 * taps, ROWS * taps, 64 * 2 * EDGE_LANES, PROJECTIONS * 2 * 8 * 64, 16,
        KINDS * 2 * taps * units, ROWS * units, KINDS * units * QUESTIONS, PLACES * QUESTIONS,
        KINDS * 2 * QUESTIONS, PLACES * taps,
    )  # fmt: skip


class Job(NamedTuple):
    decoding: Any
    planes: Any
    ring: Any
    steps: Any  # of quantisation, by place
    traces: Any  # one for each block of the ring
    model: Any
    nodes: Any
    workspace: Any
    forecasts: Any
    payload: Any
    checkpoint: Any
