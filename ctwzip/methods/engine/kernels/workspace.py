"""What every step of the engine is handed, and the steps that its two predictors share.

After inlining, the tuple is gone and its shape is constant.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ctwzip.coding.binary import CERTAIN, Coder, code_bit
from ctwzip.methods.engine.kernels.layout import Constants, Shape, State, Tape
from ctwzip.modelling.layout import Contexts, Rates, Tree
from ctwzip.native.jit import Array, kernel
from ctwzip.native.simd import Floats, Ints, load

RATE_COUNT = len(Rates._fields)


class Workspace(NamedTuple):
    shape: Shape
    like: Ints  # zeros, as wide as the lanes
    tape: Tape
    constants: Constants
    tree: Tree
    state: State


@kernel
def contexts_of(work: Workspace) -> Contexts:
    rows, like = work.constants.contexts, work.like
    return Contexts(
        load(rows, 0, like), load(rows, 1, like), load(rows, 2, like),
        load(rows, 3, like), load(rows, 4, like), load(rows, 5, like),
    )  # fmt: skip


def rates_reader(read: Callable[[Array, int, Any], Any]) -> Callable[[Workspace, Any], Rates]:
    @kernel
    def read_rates(work: Workspace, lanes: Any) -> Rates:
        rows = work.constants.rates
        return Rates(
            read(rows, 0, lanes), read(rows, 1, lanes), read(rows, 2, lanes), read(rows, 3, lanes),
            read(rows, 4, lanes), read(rows, 5, lanes), read(rows, 6, lanes), read(rows, 7, lanes),
            read(rows, 8, lanes), read(rows, 9, lanes),
        )  # fmt: skip

    return read_rates


@kernel
def load_one(rows: Array, row: int, lane: int) -> Any:
    return rows[row * (len(rows) // RATE_COUNT) + lane]


rates_of_all, rates_of_one = rates_reader(load), rates_reader(load_one)


@kernel
def code_decision(work: Workspace, coder: Coder, prediction: Floats, path: int) -> tuple[Coder, int]:
    """Here model and coder meet: a probability goes in, and a bit comes out."""
    probability = int(prediction * np.float32(CERTAIN))
    return code_bit(work.tape.decoding, coder, work.tape.payload, probability, path & 1)


@kernel
def chance(prediction: Floats, bit: int) -> float:
    return float(abs(np.float32(1 - bit) - prediction))


@kernel
def step_down(work: Workspace, node: int, path: int, bit: int) -> tuple[int, int, int]:
    """Return the child, the rest of the path, and the child's cell: 1 means that the slot is done."""
    child = work.tree.children[np.uint64(2 * node + bit)]
    return child, path >> 1, work.tree.cells[np.uint64(child)]
